"""One tick of the limits. The car gains 0.5 m/s², brakes at 2 or 4, and steers at 2 rad/s."""

import math

import pytest
from cars import changed
from rig import CAR

from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.inhibits import Cause
from ackermann_kinematics.supervisor.limiter import Tick, limit

SLIPPERY = changed(CAR, tyres={"friction": 0.05})
LATERAL = "limits.max_lateral_accel"
BEND = math.atan(0.4)
"""A radius of 1.25 m, which allows √2.5 m/s."""


def step(last, asked, car=CAR, wheels=None, smoothing=0, emergency=False, times=(0.1, 0.1)):
    last, asked = Motion(*last), Motion(*asked)
    tick = Tick(last, asked.steering if wheels is None else wheels, *times)
    return limit(car, tick, asked, smoothing, emergency)


def result(speed, steering, *binding, slowed=None):
    return pytest.approx((speed, steering)), set(binding), slowed


class TestSpeed:
    @pytest.mark.parametrize("way", [1, -1])
    @pytest.mark.parametrize(
        ("asked", "emergency", "reached", "binding"),
        [
            (1.2, False, 1.2, []),
            (1.24, False, 1.24, []),
            (1.5, True, 1.25, ["limits.max_accel"]),
            (0, False, 0.8, ["limits.max_decel"]),
            (-1.4, False, 0.8, ["limits.max_decel"]),
            (0, True, 0.4, ["limits.emergency_decel"]),
        ],
    )
    def test_a_late_tick_brakes_by_all_its_time_but_gains_by_less(
        self, way, asked, emergency, reached, binding
    ):
        limited = step((1.2 * way, 0), (asked * way, 0), emergency=emergency, times=(0.1, 0.2))
        assert limited == result(reached * way, 0, *binding)

    @pytest.mark.parametrize("stated", [1, 2])
    def test_an_emergency_never_brakes_less_than_usual(self, stated):
        car = changed(CAR, limits={"emergency_decel": stated})
        assert step((2, 0), (0, 0), car, emergency=True) == result(1.8, 0, "limits.max_decel")

    @pytest.mark.parametrize("asked", [1, -0.0])
    def test_the_car_stands_before_it_reverses_at_plain_zero(self, asked):
        assert str(step((-0.1, 0), (asked, 0)).motion.speed) == "0.0"

    @pytest.mark.parametrize(
        ("top", "name"), [(2, "limits.max_speed"), (-1.5, "limits.max_reverse_speed")]
    )
    def test_each_direction_has_its_top_speed(self, top, name):
        assert step((top, 0), (top, 0)) == result(top, 0)
        assert step((top, 0), (2 * top, 0)) == result(top, 0, name, slowed=Cause.LIMITED(name))

    @pytest.mark.parametrize(("asked", "name"), [(0.5, "max_speed"), (-0.5, "max_reverse_speed")])
    def test_a_top_speed_of_zero_forbids_that_direction(self, asked, name):
        limited = step((0, 0), (asked, 0), changed(CAR, limits={name: 0}))
        assert (limited.motion, limited.slowed.cause) == ((0, 0), Cause.DIRECTION_FORBIDDEN)

    def test_a_slow_car_is_held_by_the_same_setting(self):
        limited = step((0.25, 0), (0.5, 0), changed(CAR, limits={"max_speed": 0.25}))
        assert limited.binding == {"limits.max_speed"}

    @pytest.mark.parametrize(("last", "wheels"), [(0.3, 0.1), (0.1, -0.3)])
    @pytest.mark.parametrize("way", [1, -1])
    def test_the_grip_in_the_sharper_of_command_and_wheels_limits_both_ways(
        self, last, wheels, way
    ):
        car = changed(SLIPPERY, steering={"tolerance": 1})
        slower, faster = (step((0.2 * way, last), (to * way, last), car, wheels) for to in (0, 0.3))
        braking, gain = car.braking(0.2 * way, 0.3), car.acceleration(0.2 * way, 0.3, way)
        gain = min(gain, car.acceleration((0.2 + 0.1 * gain) * way, 0.3, way))  # at the step's end
        assert slower == result(way * (0.2 - 0.1 * braking), last, "tyres.friction")
        assert faster == result(way * (0.2 + 0.1 * gain), last, "tyres.friction")

    @pytest.mark.parametrize(("error", "speed"), [(0.1, 0.4), (0.125, 0.3), (-0.15, 0.2), (0.3, 0)])
    def test_it_waits_for_wheels_that_are_beyond_the_tolerance(self, error, speed):
        limited = step((speed, 0), (0.4, 0), wheels=error)
        waits = ("steering.tolerance",) * (speed < 0.4)
        assert limited == result(
            speed, 0, *waits, slowed=Cause.WAITING_FOR_STEERING(*waits) if waits else None
        )

    def test_under_the_motors_least_speed_it_stands(self):
        car, name = changed(CAR, drivetrain={"min_speed": 0.15}), "drivetrain.min_speed"
        assert step((0.15, 0), (0.15, 0), car) == result(0.15, 0)
        assert step((0.15, 0), (0.14, 0), car) == result(
            0, 0, name, slowed=Cause.UNDER_MIN_SPEED(name)
        )


class TestSteering:
    def test_it_has_a_rate_and_a_lock(self):
        assert step((0, 0.1), (0, -0.4), times=(0.1, 0.2)) == result(0, -0.1, "steering.max_rate")
        assert step((0, -0.4), (0, -0.7)) == result(0, -0.5, "steering.max_angle")

    @pytest.mark.parametrize(("last", "asked"), [(BEND, BEND), (-BEND, -0.3)])
    def test_a_fast_turn_lowers_the_speed_also_on_the_way_out(self, last, asked):
        limited = step((1.6, last), (2, asked))
        assert limited == result(math.sqrt(2.5), asked, LATERAL, slowed=Cause.LIMITED(LATERAL))

    @pytest.mark.parametrize(
        ("last", "reached"),
        [(0, math.atan(1 / 1.8**2)), (0.35, 0.35), (-0.35, math.atan(1 / 1.8**2))],
    )
    def test_a_car_that_is_too_fast_steers_no_farther_but_keeps_its_arc(self, last, reached):
        limited = step((2, last), (0, 0.5), times=(1, 0.1))
        assert limited == result(1.8, reached, "limits.max_decel", LATERAL)

    def test_on_a_slippery_floor_the_grip_is_named_for_the_turn_and_the_rate(self):
        assert step((0, 0.3), (2, 0.3), SLIPPERY).slowed == Cause.LIMITED("tyres.friction")
        reached = 0.02 - 0.01 * SLIPPERY.grip.steering_rate(2, 0.02)
        limited = step((2, 0.02), (2, 0), SLIPPERY, times=(0.01, 0.01))
        assert limited == result(2, reached, "tyres.friction")


class TestSmoothing:
    """A time constant of three ticks goes a quarter of the way."""

    def test_speed_and_steering_are_smoothed(self):
        assert step((1.2, 0.1), (1.36, 0.3), smoothing=0.3) == result(1.24, 0.15)

    @pytest.mark.parametrize("asked", [0, 0.1])
    def test_a_stop_and_the_motors_least_speed_are_not(self, asked):
        car = changed(CAR, drivetrain={"min_speed": 0.1})
        assert step((0.2, 0), (asked, 0), car, smoothing=0.3) == result(asked, 0)
        assert step((0.2, 0), (0, 0), smoothing=0.3) == result(0, 0)
        assert step((1.2, 0), (1, 0), car, smoothing=0.3) == result(1.15, 0)

    @pytest.mark.parametrize(
        ("last", "asked", "wheels", "reached"),
        [
            ((2.1, 0), (2, 0), 0, (2, 0)),
            ((1.7, BEND), (1.5, BEND), BEND, (math.sqrt(2.5), BEND)),
            ((0.3, 0), (0.4, 0), 0.15, (0.2, 0)),
            ((0, 0.6), (0, 0.5), 0.6, (0, 0.5)),
        ],
    )
    def test_nor_is_the_return_to_a_limit(self, last, asked, wheels, reached):
        assert step(last, asked, wheels=wheels, smoothing=0.3).motion == pytest.approx(reached)

    def test_wheels_at_the_tolerance_do_not_cut_it_short(self):
        assert step((0.6, 0), (0.2, 0), wheels=0.1, smoothing=0.3) == result(0.5, 0)

    def test_without_it_what_was_asked_is_reached_exactly(self):
        assert step((0.2, 0.2), (0.01, 0.01), times=(1, 1)).motion == (0.01, 0.01)
