"""A command's own acceleration and steering rate. Ticks are 0.02 s, and the car is `rig.CAR`."""

import math

import pytest
from cars import changed
from rig import CAR, wall
from test_tick import BARE, Loop

from ackermann_kinematics.motion import Command

GENTLE_STOP = Command(0, steering=0, acceleration=0.01)


def driving(speed=1.0, car=BARE, source="drive", **inputs):
    loop = Loop(car)
    assert loop.run(250, **{source: Command(speed, steering=0)}, **inputs).sent.speed == speed
    return loop


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("acceleration", [0.2, -0.2])
def test_the_speed_rises_and_falls_at_the_commands_acceleration(way, acceleration):
    decision = Loop().run(50, drive=Command(way, steering=0, acceleration=acceleration))
    assert decision.sent.speed == pytest.approx(way * 0.2)
    assert decision.binding == {"acceleration"}
    for asked in (0, way * 0.5, -way * 10):
        decision = driving(way).run(50, drive=Command(asked, steering=0, acceleration=acceleration))
        assert decision.sent.speed == pytest.approx(way * 0.8)


@pytest.mark.parametrize("rate", [0, 2, 100, math.inf, math.nan])
def test_a_rate_that_is_missing_or_no_lower_than_the_cars_changes_nothing(rate):
    plain, limited = driving(), driving()
    for speed, steering in [(2, 0), (0.5, 0.45), (0, -0.2)] * 2:
        command = Command(speed, steering=steering)
        with_rates = command._replace(acceleration=rate, steering_rate=rate)
        assert limited.run(8, drive=with_rates) == plain.run(8, drive=command)


def test_the_car_drives_on_while_it_steers_at_the_commands_rate():
    decision = driving().run(100, drive=Command(1, steering=0.45, steering_rate=0.1))
    assert decision.sent == pytest.approx((1, 0.2))
    assert decision.binding == {"steering_angle_velocity"}


def test_commands_that_come_slower_than_the_ticks_get_their_full_rates():
    loop = Loop()
    for _ in range(10):
        loop.run(drive=Command(2, steering=0.45, acceleration=0.2, steering_rate=0.1))
        decision = loop.run(4)
    assert decision.sent == pytest.approx((0.2, 0.1))


def test_a_slowly_tightening_turn_keeps_the_lateral_limit():
    loop, command = driving(2), Command(2, steering=0.5, acceleration=0.01, steering_rate=0.2)
    for _ in range(150):
        speed, steering = loop.run(drive=command).sent
        assert speed**2 * math.tan(steering) / 0.5 <= 2 + 1e-9
    assert steering == pytest.approx(0.5)


class TestSafetyIsNotSoftened:
    """The car brakes at 2 m/s², and at 4 m/s² in an emergency."""

    def test_by_the_watchdog(self):
        loop = driving()
        loop.run(drive=GENTLE_STOP)
        before = loop.run(25).sent.speed
        assert before - loop.run(10).sent.speed == pytest.approx(2 * 0.2)

    def test_in_an_emergency_stop(self):
        loop = driving()
        loop.on_e_stop(True, loop.now)
        assert loop.run(10, drive=GENTLE_STOP).sent.speed == pytest.approx(1 - 4 * 0.2)

    def test_for_a_speed_limit_that_was_lowered(self):
        loop = driving(2)
        loop.car = changed(BARE, limits={"max_speed": 1})
        assert loop.run(20, drive=GENTLE_STOP).sent.speed == pytest.approx(2 - 2 * 0.4)
        assert loop.run(20, drive=GENTLE_STOP).sent.speed == pytest.approx(1, abs=0.05)

    def test_while_the_wheels_are_far_from_their_target(self):
        decision = driving().run(drive=Command(1, steering=0.5, acceleration=0.01))
        assert decision.sent.speed == pytest.approx(1 - 2 * 0.02)

    def test_for_a_person_after_a_fault(self):
        loop = driving(source="keyboard")
        loop.run(rim=1, keyboard=Command(1, steering=0))
        assert "joint_states has stopped" in loop.run(32, keyboard=GENTLE_STOP).fault
        before = loop.run(keyboard=GENTLE_STOP).sent.speed
        assert before - loop.run(5, keyboard=GENTLE_STOP).sent.speed == pytest.approx(2 * 0.1)

    def test_for_a_person_who_overrides_the_obstacle_stop(self):
        loop = driving(source="keyboard")
        loop.override_obstacles(loop.now)
        decision = loop.run(20, keyboard=Command(1, steering=0, acceleration=0.01))
        assert decision.sent.speed == pytest.approx(0.4)

    @pytest.mark.parametrize("asked", [GENTLE_STOP, Command(1, steering=0, acceleration=0.01)])
    def test_before_a_wall(self, asked):
        loop, to_wall = Loop(CAR), 4.0  # from the lidar, which is 0.5 m behind the nose
        for tick in range(400):
            command = Command(1, steering=0) if tick < 110 else asked
            speed = loop.run(sees=wall(to_wall), drive=command).sent.speed
            to_wall -= speed * 0.02
        assert speed == 0
        assert to_wall - 0.5 == pytest.approx(CAR.obstacles.margin, abs=0.03)
