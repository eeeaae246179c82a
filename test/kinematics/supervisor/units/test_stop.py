"""How the obstacle stop joins its lidars, its memory and its check, and what it says."""

import math
from dataclasses import replace

import pytest
from cars import changed
from rig import CAR, LIDAR, close_to, scan, wall

from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.inhibits import Cause
from ackermann_kinematics.supervisor.obstacles.stop import ObstacleStop

FAST, CREEP, REST = Motion(2, 0), Motion(0.4, 0), Motion(0, 0)
OFF = changed(CAR, obstacles={"stop": False})


def seeing(taken, car=CAR, speed=0.0):
    stop = ObstacleStop(car, require_lidars=True)
    show(stop, taken, car, speed)
    return stop


def show(stop, taken, car=CAR, speed=0.0, measured=True):
    stop.lidars["lidar"].on_scan(taken, taken.time)
    stop.update(car, taken.time, Motion(speed, 0), speed if measured else None, 0.0)


def cap(stop, motion=FAST, manual=False):
    return stop.check(motion, motion, motion, manual)


@pytest.mark.parametrize(
    ("car", "why"),
    [
        (OFF, "obstacles.stop is false"),
        (CAR, "no scan has arrived"),
        (changed(CAR, lidar={"enabled": False}), "the car has no lidar"),
    ],
)
def test_an_unguarded_car_says_why_and_is_not_held_back(car, why):
    stop = ObstacleStop(car, require_lidars=False)
    assert (stop.status, stop.blindness, stop.swept_footprints()) == (f"unguarded: {why}", [], [])
    assert (cap(stop), stop.swept_footprints()) == (None, [])


def test_every_lidar_must_see():
    car = replace(CAR, lidars={"rear": replace(LIDAR, topic="rear")})
    stop = seeing(scan(), car)
    assert stop.blindness == [Cause.NO_SCAN_YET("rear", "lidars.rear")]
    stop.update(car, 1, REST, 0, 0)
    assert stop.status == "blind: scans have stopped on scan"
    stop.on_stall(1)
    assert stop.blindness == [Cause.SCANS_AFTER_STALL(topic) for topic in ("scan", "rear")]


@pytest.mark.parametrize(
    ("taken", "motion", "status"),
    [
        (scan(), FAST, "guarded"),
        (wall(1.5), FAST, "an obstacle is ahead, 1.00 m away"),
        (scan(range_max=1.6), FAST, "the lidar sees no farther"),
        (scan(count=90), CREEP, "creeping, because no lidar sees the way ahead"),
    ],
)
def test_it_is_guarded_only_while_the_way_is_seen_to_be_free(taken, motion, status):
    stop = seeing(taken)
    cap(stop, motion)
    assert stop.status == status


def test_the_outlines_reach_to_the_end_of_a_stop_which_allows_for_a_doubtful_stamp():
    stop = ObstacleStop(CAR, True)
    stop.lidars["lidar"].on_scan(scan(time_increment=0.1 / 360), 0.1)
    stop.update(CAR, 0.1, REST, 0, 0)
    cap(stop)
    assert stop.swept_footprints()[-1].real.max() == close_to(1.2 + 2 * 0.7)


@pytest.mark.parametrize(
    ("asked", "rolling", "stays"), [(FAST, 0, True), (REST, 0.001, True), (REST, 0, False)]
)
def test_the_reason_stays_until_the_car_rests_and_is_asked_nothing(asked, rolling, stays):
    stop = seeing(wall(1.5), speed=rolling)
    cap(stop)
    assert stop.check(REST, REST, asked, False) is None
    assert (stop.status != "guarded") == stays
    assert bool(stop.swept_footprints()) == stays


def test_obstacles_come_nearer_by_dead_reckoning():
    stop = seeing(wall(2.5), speed=2)
    assert cap(stop) is None
    stop.update(CAR, 0.5, FAST, 2, 0)
    assert cap(stop).distance == pytest.approx(1, abs=1e-3)


def test_without_a_measured_speed_an_obstacle_may_be_nearer_until_a_scan_shows_otherwise():
    stop = ObstacleStop(CAR, True)
    show(stop, wall(1.5), speed=2, measured=False)
    stop.update(CAR, 0, REST, None, 0)
    assert cap(stop).distance == pytest.approx(1 - 2 * 0.08, abs=1e-3)
    show(stop, wall(1.41, time=0.2), speed=0, measured=False)
    assert cap(stop).distance == pytest.approx(0.91, abs=1e-3)


@pytest.mark.parametrize(("distance", "remembered"), [(11.1, True), (11.3, False)])
def test_the_memory_reaches_eight_car_lengths_beyond_the_longest_stop(distance, remembered):
    stop = seeing(scan({(179, 181): distance}))
    show(stop, scan({(170, 190): math.nan}))
    stop.update(CAR, 5, FAST, None, 0)
    assert (cap(stop).reason.cause is Cause.OBSTACLE) == remembered


@pytest.mark.parametrize(
    ("age", "sweep", "drifted"), [(0, 0, 0), (0.2, 0, 0.2), (0.2, 0.1, 0.3), (0.9, 0, 0.5)]
)
def test_the_tyres_have_drifted_since_the_oldest_of_the_latest_scans(age, sweep, drifted):
    car = replace(CAR, lidars={"rear": replace(LIDAR, topic="rear")})
    stop = ObstacleStop(car, True)
    stop.lidars["lidar"].on_scan(scan(time=2), 2)
    stop.lidars["lidars.rear"].on_scan(scan(time=2 - age, time_increment=sweep / 360), 2)
    stop.update(car, 2, FAST, 2, 0)
    assert stop._scene().seen_at == pytest.approx(2 - drifted)


@pytest.mark.parametrize(("ray", "confirmed"), [(178, True), (180, False)])
def test_a_thin_post_is_known_again_although_the_car_has_turned_less_than_it_thinks(ray, confirmed):
    turn, stop = Motion(3, 0.1), ObstacleStop(CAR, True)
    # In 0.1 s it thinks that it turns by 3.4°. It may be 1.1° less, and slide by 1.4 cm.
    for tick in range(100):
        if tick in (90, 95):
            seen = {180: 9} if tick == 90 else {ray: 8.7}
            stop.lidars["lidar"].on_scan(scan(seen, time=tick / 50), tick / 50)
        stop.update(CAR, tick / 50, turn, *turn)
    assert len(stop._memory.points) == confirmed


def test_a_new_margin_counts_at_once():
    stop = seeing(wall(1.5))
    stop.update(changed(CAR, obstacles={"margin": 0.52}), 0, REST, 0, 0)
    assert cap(stop).motion.speed == pytest.approx(1.2, abs=1e-3)


def test_what_was_seen_is_not_forgotten_while_the_stop_is_off():
    stop = seeing(wall(1.5))
    stop.update(OFF, 0, REST, 0, 0)
    assert cap(stop) is None
    stop.update(CAR, 0, REST, 0, 0)
    assert cap(stop).distance == pytest.approx(1, abs=1e-3)


def test_what_is_too_near_to_measure_holds_the_car():
    stop = seeing(scan({(170, 190): -math.inf}, range_min=0.7))
    assert cap(stop, CREEP).motion.speed == 0


def test_a_swerve_is_judged_by_the_steering_that_was_asked_for():
    stop, step = (
        seeing(scan({(159, 161): 0.9}), speed=2),
        Motion(2, 0.005),
    )  # before the right corner
    assert stop.check(FAST, step, Motion(2, 0.5), False).motion.steering == 0.005
    assert stop.check(FAST, step, step, False).motion.steering == 0


class TestOverride:
    def overridden(self):
        stop = seeing(wall(0.6))
        stop.override_until = 5
        return stop

    def test_it_is_for_a_person_and_for_its_time(self):
        assert ObstacleStop(CAR, True).override(manual=True) is None
        stop = self.overridden()
        assert (stop.override(True), stop.override(False)) == (Cause.OVERRIDDEN(), None)
        stop.update(CAR, 5, REST, 0, 0)
        assert stop.override(True) is None

    def test_only_a_person_who_creeps_is_unguarded(self):
        stop = self.overridden()
        assert cap(stop, CREEP, manual=False).motion.speed == 0
        assert cap(stop, Motion(0.41, 0), manual=True).motion.speed == 0
        assert cap(stop, CREEP, manual=True) is None
        assert (stop.status, stop.swept_footprints()) == (f"unguarded: {Cause.OVERRIDDEN()}", [])

    @pytest.mark.parametrize("manual", [True, False])
    def test_what_the_car_has_crept_through_is_forgotten(self, manual):
        stop = self.overridden()
        cap(stop, CREEP, manual)
        stop.update(CAR, 1, CREEP, None, 0)
        stop.update(CAR, 2, Motion(-0.4, 0), None, 0)
        assert (cap(stop, CREEP) is None) == manual
