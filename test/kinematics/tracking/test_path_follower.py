"""The follower and the supervisor on an ideal bicycle, with the timing faults of a real system."""

import itertools
import math
import random
from collections import deque

import numpy as np
import pytest
from cars import SMALL, changed
from shapes import arc, eight

from ackermann_kinematics.actuators import SteeringResponse
from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.supervisor import Supervisor
from ackermann_kinematics.tracking.follower import Follower
from ackermann_kinematics.tracking.plan import prepare
from ackermann_kinematics.tracking.polyline import distances_to
from ackermann_kinematics.tracking.settings import Tracking
from ackermann_kinematics.tracking.situation import Situation
from ackermann_kinematics.tracking.trackers import TRACKERS

CAR = Car()
RESUMING = changed(CAR, commands={"resume_after_take_over": True})
LINE = np.array([(0.0, 0), (10, 0)])


class Run:
    """`seeing` spoils the pose, and `meddling` may talk to the supervisor at each tick.

    At each of `renewals`, a time, the follower gets the rest of the path as a new one.
    """

    def __init__(
        self,
        points,
        start=None,
        car=CAR,
        late=0,
        jitter=0,
        seeing=None,
        meddling=None,
        speed=1.0,
        renewals=(),
        queued=0,
        tracker="predictive",
    ):
        plan, renewals = prepare(points, car, speed), list(renewals)
        self.follower, supervisor = (
            Follower(car, Tracking(), plan, TRACKERS[tracker]),
            Supervisor(car, require_lidars=False),
        )
        servo = SteeringResponse(car.steering.lag, car.calibration.steering_delay)
        dice = random.Random(0)
        now, pose, sent, rows = 0.0, start or plan.start, Motion(), []
        under_way, commands = deque([pose], late + 1), deque(maxlen=queued + 1)
        while sent.speed or not self.follower.finished:
            assert now < 100, "the run does not end"
            if renewals and now >= renewals[0]:
                del renewals[0]
                self.follower.follow(prepare(self.follower.poses_ahead()[:, :2], car, speed))
            seen = seeing(now, under_way[0]) if seeing else under_way[0]
            commands.append(self.follower.command(now, seen, sent))
            supervisor.on_command("drive", commands[0], now)
            if meddling:
                meddling(now, supervisor)
            sent = supervisor.tick(now).sent
            servo.command(sent.steering)
            step = car.tick * dice.uniform(1 - jitter, 1 + jitter)
            travel = sent.speed * step
            pose = pose.advanced(travel, 0, travel * car.geometry.curvature(servo.advance(step)))
            now += step
            under_way.append(pose)
            rows.append((now, *pose[:2], sent.speed, self.follower.progress))
        self.time, self.x, self.y, self.speed, self.progress = np.array(rows).T
        self.errors = distances_to(plan.given, np.c_[self.x, self.y])


def test_late_poses_and_uneven_ticks_cost_under_two_centimetres():
    run = Run(eight(), late=2, jitter=0.5)
    assert not run.follower.lost
    assert run.errors.max() < 0.02


def test_a_known_steering_delay_costs_under_a_centimetre_on_a_slalom():
    car = changed(SMALL, calibration={"steering_delay": 0.15})
    along = np.linspace(0, 16, 400)
    assert (
        Run(np.c_[along, 0.5 - 0.5 * np.cos(0.8 * along)], car=car, speed=1.8).errors.max() < 0.01
    )


def test_five_new_paths_a_second_cost_no_speed():
    loop = 2 * eight()[:130]
    once = Run(loop, speed=2.0)
    renewed = Run(loop, speed=2.0, renewals=np.arange(0.2, once.time[-1] - 2, 0.2))
    assert renewed.time[-1] < 1.02 * once.time[-1]
    assert renewed.errors.max() < 0.02


def test_late_commands_do_not_carry_the_car_past_the_end():
    assert Run(LINE, queued=4).x[-1] == pytest.approx(10, abs=0.005)


def test_a_poses_age_is_made_up_for():
    plan = prepare(LINE, CAR, 1.0)
    follower = Follower(CAR, Tracking(), plan)
    for now in np.arange(0, 3, 0.02):
        follower.command(now, Pose(now - 0.1, 0, 0), Motion(1.0), age=0.1)
    assert follower.progress == pytest.approx(now, abs=0.001)


def test_an_old_pose_is_made_up_for_while_the_car_brakes():
    follower = Follower(CAR, Tracking(), prepare(LINE, CAR, 1.0))

    def braking(now):
        """From 1 m/s at 1 m/s², from the second second on."""
        return now - max(0.0, now - 1) ** 2 / 2

    for now in np.arange(0, 1.9, 0.02):
        speed = (braking(now) - braking(now - 0.02)) / 0.02
        follower.command(now, Pose(braking(now - 0.25), 0, 0), Motion(speed), age=0.25)
    assert follower.progress == pytest.approx(braking(now), abs=0.002)


def test_progress_never_jumps_at_the_crossing_of_a_noisy_eight():
    gauss = random.Random(1).gauss
    run = Run(
        eight(), car=SMALL, seeing=lambda _, p: Pose(gauss(p.x, 0.02), gauss(p.y, 0.02), p.yaw)
    )
    assert np.abs(np.diff(run.progress)).max() < 0.05
    assert run.progress[-1] == pytest.approx(30.49, abs=0.02)


@pytest.mark.parametrize(
    "start", [Pose(0, 0.8, 0), Pose(-0.7, -0.3, 0.2), Pose(0, 0.1, 0.9), Pose(3, -0.5, 0)]
)
def test_a_car_beside_the_path_joins_it_without_swinging_across(start):
    run = Run(LINE, start)
    assert not run.follower.lost
    assert (run.y * np.sign(start.y)).min() > -0.1
    assert (run.x[-1], run.y[-1]) == pytest.approx((10, 0), abs=0.005)


@pytest.mark.parametrize("tracker", ["pure_pursuit", "stanley"])
def test_the_classic_trackers_join_a_path_with_slow_steering_and_settle(tracker):
    run = Run(2 * LINE, Pose(0, 0.8, 0), speed=2.0, tracker=tracker)
    assert np.abs(run.y[run.x > 12]).max() < 0.005


def test_a_car_just_short_of_a_laps_start_drives_the_whole_lap():
    run = Run(arc(2, math.tau), Pose(-0.6, 0.09, -0.3))
    assert run.y.max() == pytest.approx(4, abs=0.01)


@pytest.mark.parametrize("start", [Pose(0, 1.2, 0), Pose(-1.5, 0, 0), Pose(1, 0, math.pi)])
def test_a_car_far_from_the_path_or_facing_away_is_refused_and_stays(start):
    run = Run(LINE, start)
    assert "the path starts at (0.00, 0.00)" in run.follower.lost
    assert not run.speed.any()


def test_it_goes_on_after_a_person_has_held_the_car_for_long():
    def meddling(now, supervisor):
        if 5 < now < 20:
            supervisor.on_command("teleop", Command(0.0), now)

    run = Run(eight()[:130], car=RESUMING, meddling=meddling)
    assert not run.speed[(run.time > 6) & (run.time < 20)].any()
    assert not run.follower.lost
    assert run.errors.max() < 0.01


def test_it_goes_on_after_a_person_has_backed_the_car_up():
    def meddling(now, supervisor):
        if 5 < now < 10:
            supervisor.on_command("teleop", Command(-0.5, 0.03), now)

    run = Run(LINE, car=RESUMING, meddling=meddling)
    assert run.speed.min() == -0.5
    assert (run.x[-1], run.y[-1]) == pytest.approx((10, 0), abs=0.005)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda pose: pose._replace(y=1.5), "tracking.max_error"),
        (lambda pose: pose._replace(yaw=2.0), "faces away"),
        (lambda pose: Pose(1.5, 0, 0), "gets no farther"),
        (lambda pose: pose._replace(x=math.nan), "not finite"),
    ],
)
def test_a_lost_car_stops_and_says_why(spoil, reason):
    run = Run(LINE, seeing=lambda now, pose: spoil(pose) if now > 2 else pose)
    assert reason in run.follower.lost
    assert run.x[-1] < 7


def test_a_pose_far_beyond_the_end_is_not_an_arrival():
    follower = Follower(CAR, Tracking(), prepare(LINE, CAR, 1.0))
    follower.command(0.0, Pose(), Motion())
    follower.command(5.0, Pose(12, 0, 0), Motion())
    assert "tracking.max_error" in follower.lost


def test_a_stop_holds_one_steering_angle():
    follower = Follower(CAR, Tracking(), prepare(LINE, CAR, 1.0))
    stops = {follower.command(0, Pose(0, 5, 0), Motion(0, angle)) for angle in (0.1, 0.11, 0.1)}
    assert stops == {Command(0.0, steering=0.1)}


def situation(pose, speed):
    [segment] = prepare(LINE, CAR, 1.0).segments
    return Situation(0.0, segment, segment.locate(pose, 0.0), pose, speed, 0.0, 0.0, 0.0, None)


@pytest.mark.parametrize(("speed", "yaw"), list(itertools.product([0.0, 1.0], [0.0, 0.2])))
def test_pure_pursuit_with_a_stated_look_ahead_is_the_textbook_law(speed, yaw):
    reach, stated = 0.8 * speed + 0.4, Tracking(look_ahead=0.4, look_ahead_time=0.8)
    alpha = math.asin(0.1 / reach) - yaw
    steering = TRACKERS["pure_pursuit"](CAR, stated, situation(Pose(2, -0.1, yaw), speed))
    assert steering == pytest.approx(math.atan(2 * 0.5 * math.sin(alpha) / reach), abs=1e-4)


def test_stanley_steers_by_the_front_axle():
    front_offset = 0.2 + 0.5 * math.sin(0.1)
    steering = TRACKERS["stanley"](CAR, Tracking(), situation(Pose(2, 0.2, 0.1), 1.5))
    assert steering == pytest.approx(-0.1 - math.atan(2 * front_offset / (1.5 + 0.5)))


def test_a_tracker_that_gives_no_number_stops_the_car():
    follower = Follower(CAR, Tracking(), prepare(LINE, CAR, 1.0), lambda *_: math.nan)
    assert follower.command(0.0, Pose(), Motion()).speed == 0
    assert "not a number" in follower.lost
