"""Trips on an ideal bicycle, along arcs that are rounded to cells and headings as Smac's are."""

import itertools
import math
from collections import deque
from concurrent.futures import Future

import numpy as np
import pytest
from cars import SMALL, changed

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.actuators import SteeringResponse
from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.navigation.fit import fit_plan
from ackermann_kinematics.navigation.obstacle_map import Grid, ObstacleMap
from ackermann_kinematics.navigation.replanning import FailureCause
from ackermann_kinematics.navigation.settings import Navigation
from ackermann_kinematics.navigation.speed_zones import SpeedZones
from ackermann_kinematics.navigation.trip import Phase, Trip, run_now
from ackermann_kinematics.pose import Pose, wrapped
from ackermann_kinematics.supervisor.supervisor import Supervisor
from ackermann_kinematics.tracking.settings import Tracking
from ackermann_kinematics.uncertainty import Uncertainty

CAR = Car()
TAIL, NOSE, SIDE = CAR.footprint
CELL = 0.05
MANOEUVRES = {
    "straight": [(4, 0)],
    "in reverse": [(-1.5, 0)],
    "an S": [(1.2, 1), (0.5, 0), (1.2, -1)],
    "turning round": [(1.05, 1), (-1.05, -1), (1.05, 1)],
    "sideways": [(0.3, 1), (-0.5, -1), (-0.5, 1), (0.3, -1)],
    "a short last shunt": [(1, 0), (1.5, 1), (-0.1, -1)],
    "a short first shunt": [(-0.08, 1), (1.5, -1), (1, 0)],
    "a few centimetres": [(0.07, 1), (-0.07, -1)],
}


def long(*values, **named):
    return pytest.param(*values, marks=pytest.mark.long, **named)


any_fit_time = pytest.mark.parametrize("fit_time", [0.3, long(0)])


def planned(arcs, car=CAR):
    """Each arc is a signed length and a side. The path is off by a rounding, but for its goal."""
    poses, goal = [Pose(0.02, -0.02, 0.02)], Pose()
    for length, side in arcs:
        turn = length * side / (1.15 * car.turning_radius)
        goal = goal.advanced(length, 0, turn)
        for _ in range(steps := math.ceil(abs(length) / 0.07)):
            poses.append(poses[-1].advanced(length / steps, 0, turn / steps))
    path = np.array(poses)
    # The rounding at the start is not that at the end.
    path += np.linspace(0, 1, len(path))[:, None] * (np.add(goal, (-0.02, 0.02, -0.02)) - path[-1])
    return np.vstack([path[:-1], goal])


def grid(*boxes):
    """Each box is west, east, south and north."""
    y, x = np.mgrid[-3:3:CELL, -3:9:CELL] + CELL / 2
    occupied = np.zeros(x.shape, bool)
    for west, east, south, north in boxes:
        occupied |= (west < x) & (x < east) & (south < y) & (y < north)
    return Grid(occupied, (-3.0, -3.0), CELL)


class Run:
    """`locating` spoils the pose on the map, and `meddling` is called at each tick.

    Each run of the optimiser takes `fit_time`. The wheels spin once the car has reached `stuck_at`.
    """

    def __init__(
        self,
        path,
        car=CAR,
        boxes=(),
        locating=None,
        meddling=None,
        gain=1.0,
        fit_time=0.0,
        stuck_at=math.inf,
        zones=None,
        **settings,
    ):
        jobs = deque()

        def submit(task):
            jobs.append((now + fit_time, task, Future()))
            return jobs[-1][2]

        path, submitting = np.array(path, float), submit if fit_time else run_now
        trip = self.trip = Trip(car, Tracking(), Navigation(**settings), path, submitting)
        self.supervisor, servo = (
            Supervisor(car, require_lidars=False),
            SteeringResponse(car.steering.lag, 0),
        )
        self.pose, odometry, sent, rows = Pose(), Pose(), Motion(), []
        late = deque([(odometry, self.pose)], 2)
        trip.costmap, trip.speed_zones = grid(*boxes), zones
        for now in itertools.count(0, car.tick):
            assert now < 60, "the trip does not end"
            while jobs and jobs[0][0] <= now:
                _, task, result = jobs.popleft()
                if result.set_running_or_notify_cancel():
                    try:
                        result.set_result(task())
                    except AckermannError as problem:
                        result.set_exception(problem)
            counted, true = late[0]
            located = locating(now, true) if locating else true
            age = car.tick if located else math.inf
            command = trip.command(now, counted, located or Pose(), sent, age)
            self.supervisor.on_command("drive", command, now)
            if meddling:
                meddling(now, self)
            sent = self.supervisor.tick(now).sent
            servo.command(sent.steering)
            travel, steering = sent.speed * car.tick, gain * servo.advance(car.tick)
            step = travel, 0, travel * car.geometry.curvature(steering)
            odometry = odometry.advanced(*step)
            self.pose = self.pose.advanced(*step) if self.pose.x < stuck_at else self.pose
            late.append((odometry, self.pose))
            rows.append((now, *self.pose, *sent))
            if (trip.arrived or trip.failure) and not sent.speed:
                break
        self.time, self.x, self.y, self.yaw, self.speed, self.steering = np.array(rows).T
        self.reversals = np.count_nonzero(np.diff(np.sign(self.speed[self.speed != 0])))

    def assert_on(self, goal, within=0.005):
        assert self.trip.arrived, self.trip.failure
        assert math.dist(self.pose[:2], goal[:2]) < within
        assert abs(wrapped(self.pose.yaw - goal[2])) < 0.01

    def clearance(self, box):
        sides = np.linspace(TAIL, NOSE, 70)[:, None] + np.linspace(-SIDE, SIDE, 9) * 1j
        body = (self.x + 1j * self.y) + np.exp(1j * self.yaw) * sides.reshape(-1, 1)
        return np.abs(body - body.real.clip(*box[:2]) - 1j * body.imag.clip(*box[2:])).min()


@pytest.mark.parametrize("car", [CAR, long(SMALL)], ids=["default", "small"])
@pytest.mark.parametrize("arcs", MANOEUVRES.values(), ids=MANOEUVRES)
def test_the_car_ends_on_the_goal_with_no_more_shunts_than_planned(arcs, car):
    path = planned(arcs, car)
    run = Run(path, car)
    run.assert_on(path[-1])
    assert run.reversals <= np.count_nonzero(np.diff(np.sign(np.array(arcs)[:, 0])))


def test_a_short_shunt_that_a_tighter_turn_can_save_is_left_out():
    assert Run(planned(MANOEUVRES["a short first shunt"])).reversals == 0


@pytest.mark.parametrize("goal", [(0, 0.04, 0), (0.03, -0.02, 0.05), (0, 0, -0.05)])
def test_a_goal_within_the_planners_cell_is_shunted_onto(goal):
    Run([goal]).assert_on(goal)


def test_a_forklift_that_is_off_centre_in_a_pallets_place_backs_out_and_comes_again():
    goal, racks = (0, 0.06, 0), [(0.2, 1.7, 0.7, 3), (0.2, 1.7, -3, -0.6), (1.5, 1.7, -3, 3)]
    run = Run([goal], load_vehicle("forklift"), racks)
    run.assert_on(goal, within=0.01)
    assert run.x.min() < -1.1, "its forks have left the place"


def test_a_forklift_is_fitted_between_two_posts_that_uneven_knots_would_step_over():
    forklift, posts = load_vehicle("forklift"), [(2.82, 0.6), (2.82, -0.86)]
    path, settings = planned([(3, 0), (1, 1), (2.5, 0)], forklift), Navigation(margin=0.13)
    plan = fit_plan(forklift, settings, ObstacleMap(forklift, posts), path, Pose()).plan
    poses = [Pose(*pose) for each in plan.segments for pose in each.poses_from(0.0)]
    tail, nose, side = forklift.footprint
    for x, y, _ in (Pose(*post).seen_from(pose) for post in posts for pose in poses):
        assert math.hypot(max(tail - x, x - nose, 0), max(abs(y) - side, 0)) > 0.125


def test_a_car_with_its_nose_at_a_corner_backs_away_before_it_drives_past():
    corner = (NOSE + 0.04, 1.2, SIDE + 0.01, 1)
    run = Run(planned([(2, 0)]), boxes=[corner])
    run.assert_on((2, 0, 0))
    assert run.x.min() < -0.1
    assert run.clearance(corner) > 0.03


def test_a_car_that_is_on_its_goal_stays_there():
    run = Run([(0.003, 0.003, 0.003)])
    assert run.trip.arrived
    assert not run.speed.any()


def test_a_car_that_steers_less_than_it_should_shunts_once_more():
    path = planned([(1, 0), (1.5, 1)])
    run = Run(path, gain=0.85, yaw_goal_tolerance=0.01)
    run.assert_on(path[-1], within=0.0125)
    assert run.reversals > 0


def test_a_car_that_may_not_reverse_gets_as_near_as_it_can_or_says_why_not():
    car = changed(CAR, limits={"max_reverse_speed": 0})
    aside = [(0, 0, 0), (0.1, 0, 0), (0.2, 0.06, 0)]
    assert Run(aside, car, xy_goal_tolerance=0.07).trip.arrived
    assert not Run(aside, car).trip.arrived
    refused = Run([(0, 0, 0), (0.1, 0, 0), (0.2, 0.3, 0)], car)
    assert "cannot turn" in refused.trip.failure
    assert not refused.speed.any()


def test_a_path_without_headings_is_driven_forward():
    run = Run([(x, 0.2 * x**2, 2.0) for x in np.linspace(0, 2, 40)])
    run.assert_on((2, 0.8, math.atan(0.79)))
    assert run.reversals == 0


@pytest.mark.parametrize("path", [np.empty((0, 3)), np.array([(0, math.nan, 0)])])
def test_a_path_that_is_none_is_refused(path):
    with pytest.raises(AckermannError, match="empty, or has a pose that is not finite"):
        Trip(CAR, Tracking(), Navigation(), path)


def test_a_path_that_grazes_a_corner_is_moved_clear_of_it():
    post = (2.0, 2.2, SIDE, 1.0)
    run = Run(planned([(4, 0)]), boxes=[post])
    run.assert_on((4, 0, 0))
    assert run.clearance(post) > 0.1


@any_fit_time
def test_a_corner_that_comes_into_view_on_the_way_is_given_room_without_a_stop(fit_time):
    crate = (4.0, 4.6, SIDE + 0.04, 1.0)

    def seeing(now, run):
        if round(now / CAR.tick) % 12 == 0:
            run.trip.costmap = grid(*[crate] * bool(run.pose.x > 2))

    run = Run(planned([(7, 0)]), meddling=seeing, fit_time=fit_time)
    run.assert_on((7, 0, 0))
    assert run.clearance(crate) > 0.1
    assert run.speed[(run.x > 1) & (run.x < 6)].min() > 0.5


def test_smoothing_keeps_to_the_middle_of_a_narrow_door():
    path = planned([(1, 1), (1, -1), (1.5, 0)])
    x, y, _ = path[-1]
    low = round((y - 0.25) / CELL) * CELL
    posts = [(x - 1.2, x - 1.0, -3, low), (x - 1.2, x - 1.0, low + 0.5, 3)]
    run = Run(path, boxes=posts)
    run.assert_on(path[-1])
    assert min(map(run.clearance, posts)) > 0.045  # of the 0.085 m that the door leaves


def test_a_path_through_a_gap_that_is_too_narrow_is_not_driven():
    run = Run(planned([(4, 0)]), boxes=[(2, 2.2, 0.15, 1), (2, 2.2, -1, -0.15)])
    assert "does not fit" in run.trip.failure
    assert not run.speed.any()


def test_a_lap_that_is_closed_off_is_no_arrival():
    run = Run(planned([(2 * math.tau * 0.996, 0.5)]), boxes=[(1, 3, 1.5, 2.5)])
    assert "does not fit" in run.trip.failure


def blocking(until):
    def meddling(now, run):
        if round(now / CAR.tick) % 25 == 0:
            run.trip.costmap = grid(*[(4, 4.4, -0.2, 0.2)] * (2 < now < until))

    return meddling


def test_the_car_waits_for_a_person_to_pass():
    run = Run(planned([(6, 0)]), meddling=blocking(until=4.9))
    run.assert_on((6, 0, 0))
    assert not run.speed[(run.time > 4.2) & (run.time < 4.9)].any()


def test_a_lasting_block_fails_the_path_with_room_to_steer_round():
    run = Run(planned([(6, 0)]), meddling=blocking(until=math.inf))
    assert "blocked at (3." in run.trip.failure
    assert run.time[-1] < 6
    assert run.x[-1] + NOSE < 4 - CAR.turning_radius
    assert run.trip.detour is None


@pytest.mark.parametrize("way", [1, -1], ids=["forward", "in reverse"])
def test_the_car_stops_at_once_for_what_comes_towards_it_and_then_keeps_right(way):
    def oncoming(now, run):
        near = way * max(2.9 - now, 2.3)
        run.trip.costmap = grid((near - 0.1, near + 0.1, -0.2, 0.2))

    run = Run(planned([(way * 2.9, 0)]), meddling=oncoming)
    assert run.trip.cause is FailureCause.BLOCKED
    assert abs(run.x[-1]) < 0.3
    assert way * run.trip.detour.y < -2 * SIDE - CAR.margin


@pytest.mark.parametrize("side", [0, 1], ids=["its speed", "its steering too"])
def test_a_car_that_the_supervisor_holds_for_long_fails_the_path(side):
    def holding(now, run):
        run.supervisor.on_command("teleop", Command(0.0, steering=0.0), now)

    run = Run(planned([(2, side)]), meddling=holding)
    assert "has held the car" in run.trip.failure
    assert run.time[-1] < 10


def test_a_car_whose_wheels_spin_against_something_unseen_gives_up():
    run = Run(planned([(3, 0)]), stuck_at=1)
    assert "wheels slip" in run.trip.failure
    assert run.time[-1] < 15


@pytest.mark.parametrize("lost", [None, Pose(2, 0, math.nan)], ids=["silent", "NaN"])
def test_a_dead_localiser_ends_the_trip_and_its_return_moves_nothing(lost):
    run = Run(planned([(6, 0)]), locating=lambda now, pose: lost if 2 < now < 30 else pose)
    assert run.trip.cause is FailureCause.NO_POSE
    assert not run.trip.cause.may_retry
    assert run.time[-1] < 6
    assert not run.speed[run.time > 2.7].any()
    assert run.trip.command(31, run.pose, run.pose, Motion()).speed == 0


def test_a_short_gap_in_the_pose_only_stops_the_car():
    run = Run(planned([(6, 0)]), locating=lambda now, pose: None if 2 < now < 4 else pose)
    run.assert_on((6, 0, 0))
    assert not run.speed[(run.time > 2.7) & (run.time < 4)].any()


def test_a_correction_just_before_the_goal_counts_in_full():
    def locating(_, pose):
        return pose.seen_from(Pose(0, 0.07)) if pose.x > 2.97 or corrected else pose

    def meddling(_, run):
        nonlocal corrected
        corrected |= run.pose.x > 2.98

    corrected = False
    run = Run(planned([(3, 0)]), locating=locating, meddling=meddling)
    run.assert_on((3, 0.07, 0))


def test_a_car_that_always_rests_two_tolerances_off_has_not_arrived():
    def locating(_, pose):
        return pose.advanced(0, 0.05 * parkings, 0)

    def meddling(_, run):
        nonlocal parkings
        parkings = run.trip.shunts + (run.trip.phase is Phase.PARKING)

    parkings = 0
    run = Run(planned([(2, 0)]), locating=locating, meddling=meddling, xy_goal_tolerance=0.025)
    assert run.trip.cause is FailureCause.GOAL_MISSED


@pytest.mark.parametrize("aside", [0.6, long(1.0), long(1.4), long(2.5)])
def test_a_goal_behind_a_wall_is_neither_driven_to_nor_counted_as_reached(aside):
    wall = (-3, 9, aside / 2 - 0.05, aside / 2 + 0.05)
    run = Run([(0, aside, 0)], boxes=[wall], xy_goal_tolerance=0.25, yaw_goal_tolerance=0.25)
    assert run.trip.cause is FailureCause.INVALID_PATH
    assert not run.speed.any()


@pytest.mark.parametrize("way", [1, long(-1)])
def test_the_whole_car_is_slow_in_a_speed_zone_and_fast_outside_it(way):
    mask = np.full((2, 1), 70, np.int8)  # 30% of 1 m/s, over the square metre beyond 3 m
    zones = SpeedZones(mask, (3.5 * way - 0.5, -1.0), 1.0, 1.0, -0.01)
    run = Run(planned([(7 * way, 0)]), zones=zones)
    run.assert_on((7 * way, 0, 0))
    inside = np.abs(run.x + (NOSE + TAIL) / 2 - 3.5 * way) < 0.5 + (NOSE - TAIL) / 2
    assert np.abs(run.speed[inside]).max() == pytest.approx(0.3, abs=0.001)
    for outside in (np.abs(run.x) < 2, np.abs(run.x) > 5):
        assert np.abs(run.speed[outside]).max() > 0.45


def test_a_speed_limit_is_kept():
    run = Run(planned([(1, 0)]), meddling=lambda _, run: setattr(run.trip, "speed_limit", 0.3))
    assert run.speed.max() == pytest.approx(0.3)


@pytest.mark.parametrize("jump", [(0, 0.05, 0.03), (0.05, -0.3, -0.1), (-0.6, 0.5, 0)])
@any_fit_time
def test_a_jump_of_the_localiser_neither_jerks_the_wheel_nor_loses_the_path(jump, fit_time):
    def locating(now, pose):
        return pose.seen_from(Pose(*jump)) if now > 2 + fit_time else pose

    run = Run(planned([(7, 0)]), locating=locating, fit_time=fit_time)
    assert run.trip.arrived
    assert math.dist(locating(3, run.pose)[:2], (7, 0)) < 0.0125
    soon = np.abs(run.time - fit_time - 2.05) < 0.05
    assert np.abs(run.steering[soon]).max() < 0.7 * CAR.steering.max_rate * 0.1


@any_fit_time
def test_five_new_paths_a_second_cost_no_speed(fit_time):
    path = planned([(2, 0), (2, 0.5), (2, -0.5), (2, 0)])

    def renewing(now, run):
        if round(now / CAR.tick) % 10 == 0 and run.trip.remaining > 0.3:
            run.trip.set_path(path)

    renewed = Run(path, meddling=renewing, fit_time=fit_time)
    renewed.assert_on(path[-1])
    assert renewed.time[-1] - fit_time < 1.05 * Run(path).time[-1]


@any_fit_time
def test_a_new_path_that_starts_in_reverse_is_taken_from_where_the_car_stops(fit_time):
    def turning_back(now, run):
        if round(now / CAR.tick) == 100:
            run.trip.set_path(planned([(-1, 0), (-1, 1)]) + run.pose)
            run.goal = run.trip.goal

    run = Run(planned([(6, 0)]), meddling=turning_back, fit_time=fit_time)
    run.assert_on(run.goal)
    assert run.reversals == 1


def test_an_uncertain_position_slows_the_car_and_then_holds_it_for_as_long_as_it_lasts():
    reasons = set()

    def doubt(now, run):
        position = 0.14 if 2 < now < 4 else 0.5 if 4 <= now < 20 else 0.05
        run.trip.uncertainty = Uncertainty(position)
        reasons.add(run.trip.waiting)

    path = planned([(6, 0)])
    run = Run(path, meddling=doubt)
    run.assert_on(path[-1])
    assert 0 < run.speed[(run.time > 3.5) & (run.time < 4)].max() < run.speed.max() / 2
    assert not run.speed[(run.time > 4.5) & (run.time < 20)].any()
    assert any("tracking.max_uncertainty" in each for each in reasons)


def test_a_trip_ends_when_the_heading_is_lost_and_may_be_planned_again():
    def lose(now, run):
        run.trip.uncertainty = Uncertainty(0.05, heading_known=now < 1.5)

    run = Run(planned([(6, 0)]), meddling=lose)
    assert run.trip.cause is FailureCause.NO_HEADING
    assert run.trip.cause.may_retry
    assert run.pose.x < 2
