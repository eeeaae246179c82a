"""One step against what is known. From 2 m/s a stop takes 1.2 m, and from 1.6 m/s 0.8 m."""

import cmath
import math
from types import SimpleNamespace

import numpy as np
import pytest
from cars import changed
from rig import CAR, FOOTPRINT, close_to, coverage, scan, view

from ackermann_kinematics.motion import Motion
from ackermann_kinematics.scan import Mount
from ackermann_kinematics.supervisor.inhibits import Cause
from ackermann_kinematics.supervisor.obstacles.check import Scene, check
from ackermann_kinematics.supervisor.obstacles.fan import Fan
from ackermann_kinematics.supervisor.obstacles.motion_estimate import MotionEstimate

FAST, AT_REST = Motion(2, 0), Motion(0, 0)
RIGID = SimpleNamespace(fan=lambda *_, **__: None)


def judge(
    *points,
    last=FAST,
    step=None,
    asked=None,
    car=CAR,
    measured=None,
    scans=None,
    doubt=0,
    tyres=RIGID,
    age=0,
):
    step, motion = step or last, MotionEstimate(car)
    motion.advance(car, 0, last, last.speed if measured is None else measured, last.steering)
    lidars = [coverage(*map(view, [scan()] if scans is None else scans))]
    scene = Scene(car, FOOTPRINT, motion, np.array(points, complex), lidars, doubt, tyres, -age)
    return check(scene, last, step, asked or step)


def ahead(room):
    return 1.2 + room


def turning(curvature, speed=2):
    return Motion(speed, math.atan(0.5 * curvature))


def on_the_arc(curvature, room, aside=0.3):
    """A point that the front of the margin meets after so far."""
    centre = 1j / curvature
    return centre + (complex(1.2, aside) - centre) * cmath.rect(1, room * curvature)


class TestSpeed:
    def test_a_step_with_room_to_stop_is_taken(self):
        verdict = judge(ahead(1.21), -0.3)
        assert (verdict.cap, verdict.unseen, verdict.length) == (None, None, pytest.approx(1.2))
        assert verdict.path == (FOOTPRINT, 1, 0, 0, 0, None, 1, 1)

    @pytest.mark.parametrize(("way", "point", "word"), [(1, 2, "ahead"), (-1, -1.25, "behind")])
    def test_otherwise_the_speed_is_the_one_that_stops_at_the_margin(self, way, point, word):
        cap, unseen, sweep, length = judge(point, last=Motion(2 * way, 0))
        assert (*cap.motion, cap.distance) == close_to((1.6 * way, 0, 1))
        assert cap.reason == Cause.OBSTACLE(word)
        assert (unseen, sweep.direction, length) == (None, way, pytest.approx(1.2))

    @pytest.mark.parametrize(
        ("changes", "length"),
        [
            ({"doubt": 0.1}, 2 * 0.7),
            ({"measured": 2.5}, 2.5 * 0.6),
            ({"measured": 1}, 2 * 0.6),
            ({"car": changed(CAR, limits={"max_decel": 4})}, 2 * (0.1 + 1 / 2.8)),
        ],
    )
    def test_the_stop_allows_for_old_scans_excess_speed_and_a_reserve_of_braking(
        self, changes, length
    ):
        assert judge(**changes).length == pytest.approx(length)

    @pytest.mark.parametrize(("wheels", "told"), [(-0.395, 0.1), (0.1, -0.395)])
    def test_the_grip_is_that_of_the_sharper_of_the_two_steerings(self, wheels, told):
        car = changed(CAR, tyres={"friction": 0.3})
        verdict = judge(car=car, last=Motion(0.8, wheels), step=Motion(0.8, told))
        assert verdict.length == pytest.approx(0.08 + 0.32 / (0.7 * car.braking(0.8, 0.4, True)))

    @pytest.mark.parametrize(
        ("room", "measured", "emergency"), [(1.11, 2, False), (1.09, 2, True), (1.3, 2.4, True)]
    )
    def test_it_is_an_emergency_if_half_the_reaction_time_is_too_much(
        self, room, measured, emergency
    ):
        assert judge(ahead(room), measured=measured).cap.emergency == emergency

    @pytest.mark.parametrize(("room", "speed"), [(0.005625, 0.05), (0.002, 0), (0, 0)])
    def test_an_approach_ends_under_two_centimetres_a_second(self, room, speed):
        assert judge(ahead(room), last=Motion(0.1, 0)).cap.motion.speed == close_to(speed)

    def test_a_motor_with_a_least_speed_needs_the_room_to_stop_from_that(self):
        car, slow = changed(CAR, drivetrain={"min_speed": 0.4}), Motion(0.1, 0)
        assert judge(ahead(0.081), car=car, last=slow).cap is None
        assert judge(ahead(0.079), car=car, last=slow).cap.motion.speed == 0

    @pytest.mark.parametrize(("measured", "speed"), [(0, 0.4), (0.019, 0.4), (0.02, 0.67)])
    def test_a_car_at_rest_keeps_half_a_margin_in_reserve(self, measured, speed):
        cap = judge(ahead(0.18), last=AT_REST, step=Motion(0.8, 0), measured=measured).cap
        assert cap.motion.speed == pytest.approx(speed, abs=0.015)
        assert judge(last=AT_REST, step=Motion(0.4, 0)).length == pytest.approx(0.08 + 0.1)

    def test_a_near_miss_is_passed_slowly(self):
        speed = judge(1.1 + 0.37j).cap.motion.speed
        assert speed * (0.1 + speed / 4) == pytest.approx(0.2 + 0.0021)

    @pytest.mark.parametrize(("measured", "lag_length"), [(-1, 0.6), (-3, 0.9)])
    def test_the_old_arc_lasts_for_the_servos_lag_and_delay(self, measured, lag_length):
        car = changed(CAR, steering={"lag": 0.1}, calibration={"steering_delay": 0.2})
        sweep = judge(car=car, last=Motion(-2, 0.3), step=turning(0.4, -2), measured=measured).path
        assert sweep[1:5] == pytest.approx((-1, lag_length, math.tan(0.1) / 0.5, 0.4))


def test_the_sweep_has_the_fan_of_the_step_and_of_its_stop():
    asked, fan = [], Fan(0.2, [0, 1], [0, 0], [0, 0], 1.25)
    tyres = SimpleNamespace(fan=lambda *step, **stop: asked.append((*step, stop)) or fan)
    assert judge(step=turning(0.2), tyres=tyres, age=0.3, measured=2.5).path.fan is fan
    assert asked == [(turning(0.2), {"stop": (2, 0.1, 0.5), "hardest": 4, "seen_at": -0.3})]


class TestSight:
    @pytest.mark.parametrize(("way", "word"), [(1, "ahead"), (-1, "behind")])
    @pytest.mark.parametrize("speed_before", [0, 0.45])
    def test_into_unseen_space_the_car_creeps(self, way, word, speed_before):
        verdict = judge(last=Motion(way * speed_before, 0), step=Motion(way * 0.5, 0), scans=[])
        assert verdict.cap == ((way * 0.4, 0), False, Cause.UNSEEN_SPACE(word), None)
        assert verdict.unseen == Cause.UNSEEN_SPACE(word)

    def test_a_creeping_car_is_not_slowed_but_is_told(self):
        assert judge(last=Motion(0.4, 0), scans=[])[:2] == (None, Cause.UNSEEN_SPACE("ahead"))

    def test_it_goes_no_faster_than_it_can_stop_in_what_it_sees(self):
        # The corners leave the range after 1.08 m; of 24 steps in 1.4 m, the 18th is the last good.
        cap = judge(scans=[scan(range_max=1.6)]).cap
        speed = cap.motion.speed
        assert speed * (0.1 + speed / 4) == pytest.approx(1.05 - 0.2)
        assert (cap.reason, cap.distance) == (Cause.SHORT_SIGHT(), None)

    def test_the_range_counts_from_the_lidar_and_must_cover_the_margin(self):
        assert (
            judge(last=Motion(-2, 0), scans=[scan(range_max=2.1)]).cap.reason == Cause.SHORT_SIGHT()
        )
        assert judge(last=Motion(-2, 0), scans=[scan(range_max=2.2)]).cap is None

    def test_a_lidar_at_the_rear_axle_must_reach_past_the_nose_the_stop_and_the_margin(self):
        for sight, capped in (2.3, True), (2.45, False):
            assert bool(judge(scans=[scan(range_max=sight, mount=Mount())]).cap) == capped

    def test_an_obstacles_own_shadow_is_not_unseen_space(self):
        verdict = judge(ahead(0.8), scans=[scan({(160, 200): 1.5})])
        assert (verdict.cap.reason, verdict.unseen) == (Cause.OBSTACLE("ahead"), None)

    def test_the_shadow_of_something_beside_the_way_is(self):
        shadowing = scan({(186, 200): 0.9})
        assert judge(0.9 + 0.37j, scans=[shadowing]).unseen == Cause.UNSEEN_SPACE("ahead")

    def test_a_car_that_is_held_at_an_obstacle_needs_to_see_no_farther(self):
        assert judge(ahead(0.15), scans=[]).unseen is None


class TestSteering:
    """A stop at 85% of an emergency takes 0.79 m, and the very shortest 0.5 m."""

    @pytest.mark.parametrize(("room", "waits"), [(0.78, True), (0.8, False)])
    def test_a_swerve_towards_something_too_near_waits(self, room, waits):
        cap = judge(on_the_arc(0.4, room), step=turning(0.4)).cap
        assert cap.motion.steering == (0 if waits else turning(0.4).steering)

    def test_at_rest_it_never_does(self):
        cap = judge(on_the_arc(0.4, 0.01), last=AT_REST, step=turning(0.4, 0.4)).cap
        assert cap.motion == turning(0.4, 0)

    @pytest.mark.parametrize(("room_if_held", "waits"), [(0.5, False), (0.7, True)])
    def test_it_goes_on_if_that_gains_room(self, room_if_held, waits):
        cap = judge(on_the_arc(0.4, 0.6), ahead(room_if_held) - 0.3j, step=turning(0.4)).cap
        assert (cap.motion.steering == 0) == waits

    @pytest.mark.parametrize(("touch_at", "waits"), [(0.6, True), (1.15, False)])
    def test_but_not_if_it_trades_a_near_miss_for_a_touch_within_the_stop(self, touch_at, waits):
        near_misses = ahead(0.3) - 0.39j, 0.77 + 0.51j  # after 0.3 m if held, or else after 0.5 m
        cap = judge(*near_misses, on_the_arc(0.4, touch_at), step=turning(0.4)).cap
        assert (cap.motion.steering == 0) == waits

    @pytest.mark.parametrize(
        ("point", "asked", "changes", "waits"),
        [
            (1.37 - 0.3j, 0.5, {}, False),
            (1.39 - 0.3j, 0.5, {}, True),  # Braking will do.
            (1.37 - 0.3j, 0.01, {}, True),  # That swerve is too slight.
            (1.37 - 0.1j, 0.5, {}, True),  # The car is too fast for one that would do.
            (1.37 - 0.1j, 0.5, {"limits": {"max_lateral_accel": 5}}, False),
            (1.37 - 0.28j, 0.5, {"steering": {"max_angle": 0.05}}, True),
        ],
    )
    def test_a_swerve_from_a_crash_goes_on_if_it_can_succeed(self, point, asked, changes, waits):
        cap = judge(
            point, step=turning(0.01), asked=Motion(2, asked), car=changed(CAR, **changes)
        ).cap
        assert (cap.motion.steering == 0) == waits

    @pytest.mark.parametrize(("to_touch", "waits"), [(0.07, False), (0.09, True)])
    def test_the_shortest_stop_goes_with_the_square_of_the_speed(self, to_touch, waits):
        point, last = 1.08 + to_touch - 0.31j, Motion(1.5, 0)  # That stop takes 0.28 m.
        cap = judge(point, last=last, step=turning(0.01, 1.5), asked=Motion(1.5, 0.5)).cap
        assert (cap.motion.steering == 0) == waits

    @pytest.mark.parametrize(("asked", "waits"), [(0.01, False), (0.4, True)])
    def test_a_step_that_gains_room_waits_if_the_arc_that_was_asked_for_loses_it(
        self, asked, waits
    ):
        points = ahead(0.6) - 0.3j, on_the_arc(-0.4, 0.3, aside=-0.3)
        cap = judge(*points, step=turning(-0.01), asked=turning(-asked)).cap
        assert (cap.motion.steering == 0) == waits

    def test_it_waits_if_it_gains_nothing_in_unseen_space(self):
        assert judge(step=turning(0.01), scans=[]).cap.motion == (0.4, 0)

    def test_it_goes_on_out_of_unseen_space(self):
        blind_on_the_left = [scan({(210, 270): 0})]
        last, step = turning(0.5), turning(0)
        cap = judge(ahead(0.6) - 0.3j, last=last, step=step, scans=blind_on_the_left).cap
        assert cap.motion.steering == 0
