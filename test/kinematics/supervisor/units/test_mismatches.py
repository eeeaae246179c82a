"""The feedback monitor's thresholds. At 16 comparisons a second, 0.35 s are over at 0.375 s."""

import math

import pytest
from cars import changed
from rig import CAR

from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.feedback import Feedback
from ackermann_kinematics.supervisor.feedback_monitor import FeedbackMonitor
from ackermann_kinematics.supervisor.inhibits import Cause

WHEEL = CAR.joints.rear_left_wheel
BLOCKED = Cause.WHEEL_BLOCKED(WHEEL)
BEND = math.atan(0.5)
"""A radius of 1 m, on which the left wheel has 0.8 of the car's speed."""


class Bench:
    def __init__(self, car=CAR):
        self.car, self.feedback, self.now = car, Feedback(car), 10.0
        self.monitor = FeedbackMonitor(self.feedback)

    def run(
        self,
        seconds=1,
        speed=0,
        steering=0,
        rim=None,
        turned=math.nan,
        left=None,
        right=None,
        step=1 / 16,
    ):
        """Each is a number or a function of the time. Returns when a fault first showed."""
        first = None
        for count in range(round(seconds / step)):
            time = count * step
            now = [
                each(time) if callable(each) else each
                for each in (speed, steering, rim, turned, left, right)
            ]
            joints = [
                (name, angle, 0)
                for name, angle in zip(CAR.steering_joints, now[4:], strict=True)
                if angle is not None
            ]
            joints += [] if rim is None else [(WHEEL, now[3], now[2] / 0.125)]
            self.feedback.read(self.now, 0, joints, now[0])
            self.monitor.update(self.now, self.car, Motion(*now[:2]))
            self.now += step
            first = time if first is None and self.faults else first
        return first

    @property
    def faults(self):
        return list(self.monitor.faults.values())


class TestAStall:
    @pytest.mark.parametrize("way", [1, -1])
    @pytest.mark.parametrize(
        ("rim", "cause"),
        [
            (0.41, None),
            (0.39, Cause.WHEEL_BLOCKED),
            (-0.39, Cause.WHEEL_BLOCKED),
            (-0.41, Cause.WHEEL_REVERSED),
        ],
    )
    def test_a_wheel_must_make_a_fifth_of_its_speed(self, way, rim, cause):
        bench = Bench()
        assert bench.run(0.5, speed=2 * way, rim=rim * way) == (cause and 0.375)
        assert bench.faults == ([cause(WHEEL)] if cause else [])

    def test_a_position_that_stands_under_a_speed_is_frozen(self):
        bench = Bench()
        bench.run(speed=2, rim=0.41, turned=lambda time: min(time, 0.01))
        assert bench.faults == [Cause.WHEEL_FROZEN(WHEEL)]

    @pytest.mark.parametrize(("rim", "faults"), [(0.33, []), (0.31, [BLOCKED])])
    def test_the_inner_wheel_is_held_to_its_slowest_speed_of_late(self, rim, faults):
        bench = Bench()
        bench.run(speed=2, steering=lambda time: BEND * (time % 0.125 == 0), rim=rim)
        assert bench.faults == faults

    @pytest.mark.parametrize(("speed", "after"), [(0.5, 0.5625), (-0.3, 0.875), (0, None)])
    def test_a_slow_wheel_must_have_been_told_to_turn_by_two_radians(self, speed, after):
        assert Bench().run(speed=speed, rim=0) == after

    @pytest.mark.parametrize(("least", "after"), [(0.8, 0.375), (0.81, None)])
    def test_under_its_least_speed_a_motor_may_stand(self, least, after):
        assert Bench(changed(CAR, drivetrain={"min_speed": least})).run(speed=0.8, rim=0) == after

    def test_so_it_may_while_the_command_rises_to_half_a_metre_a_second(self):
        # The oldest command that counts is 0.25 s old.
        assert Bench().run(2, speed=lambda time: 0.25 + time / 4, rim=0) == 1.25
        assert Bench().run(speed=lambda time: 0.4 + time / 20, rim=0) == 0.625

    @pytest.mark.parametrize(("delay", "after"), [(0.25, 0.625), (0.5, 0.875)])
    def test_the_wheel_may_answer_late(self, delay, after):
        bench = Bench(changed(CAR, feedback={"delay": delay}))
        bench.run(speed=0, rim=0)
        assert bench.run(speed=2, rim=0) == after

    def test_commands_in_both_directions_ask_for_nothing(self):
        assert Bench().run(speed=lambda time: 2 if time % 0.125 else -2, rim=0) is None

    @pytest.mark.parametrize(("gain", "blocked"), [(0.2, False), (0.1, True)])
    def test_a_wheel_that_gains_speed_gets_more_time(self, gain, blocked):
        assert bool(Bench().run(speed=2, rim=lambda time: gain * time)) == blocked

    def test_the_fault_outlasts_a_stop_and_ends_when_the_wheel_follows(self):
        bench = Bench()
        bench.run(speed=2, rim=0)
        bench.run(speed=0, rim=0)
        assert bench.monitor.faults == {("blocked", WHEEL): BLOCKED}
        bench.run(speed=2, rim=2)
        assert bench.faults == []

    def test_a_wheel_without_a_speed_is_not_judged(self):
        bench = Bench()
        bench.run(0.125, rim=0)
        bench.feedback.restart(0)
        assert bench.run(speed=2) is None


class TestARunaway:
    @pytest.mark.parametrize(
        ("speed", "steering", "limit"),
        [(0, 0, 0.15), (-2, 0, 3.15), (2, lambda time: -BEND * (time % 0.125 == 0), 3.75)],
    )
    def test_it_is_half_as_fast_again_as_the_wheel_was_told_and_a_little_more(
        self, speed, steering, limit
    ):
        way = math.copysign(1, speed)
        assert Bench().run(0.5, speed, steering, rim=way * (limit - 0.01)) is None
        assert Bench().run(0.5, speed, steering, rim=way * (limit + 0.01)) == 0.375

    def test_it_is_named_with_its_true_speed_and_only_a_reset_ends_it(self):
        bench = Bench(changed(CAR, calibration={"speed_scale": 1.2}))
        bench.run(rim=2)
        bench.run(speed=2, rim=2)
        assert bench.monitor.faults == {("runaway", WHEEL): Cause.RUNAWAY(WHEEL, "2.4")}
        bench.monitor.reset()
        assert bench.faults == []

    @pytest.mark.parametrize(("slowing", "runs_away"), [(0.2, False), (0.1, True), (-0.2, True)])
    def test_a_wheel_that_slows_down_gets_more_time(self, slowing, runs_away):
        assert bool(Bench().run(rim=lambda time: 2 - slowing * time)) == runs_away

    def test_the_time_starts_again_after_a_reset_or_a_pause(self):
        bench = Bench()
        bench.run(0.25, rim=2)
        bench.monitor.reset()
        assert bench.run(0.25, rim=2) is None
        bench.run(0.125, speed=2, rim=2)
        assert bench.run(rim=2) == 0.25 + 0.375

    def test_comparisons_are_at_least_a_twentieth_of_a_second_apart(self):
        assert Bench().run(0.5, rim=2, step=1 / 128) == 7 * 7 / 128


class TestStuckSteering:
    INNER, OUTER = math.atan(0.5 / 0.8), math.atan(0.5 / 1.2)

    @pytest.mark.parametrize("way", [1, -1])
    @pytest.mark.parametrize(("beyond", "after"), [(-0.005, None), (0.005, 0.375)])
    def test_a_wheel_may_be_off_by_35_percent_and_a_little_more(self, way, beyond, after):
        error = 0.35 * self.INNER + 0.07 + beyond
        assert (
            Bench().run(0.5, steering=BEND, left=self.INNER + way * error, right=self.OUTER)
            == after
        )

    def test_each_side_is_named_until_it_follows(self):
        bench = Bench()
        bench.run(steering=-BEND, left=0, right=0)
        right = Cause.STEERING_STUCK("front right", "0.00", "-0.56")
        assert bench.faults == [Cause.STEERING_STUCK("front left", "0.00", "-0.39"), right]
        bench.run(steering=-BEND, left=-self.OUTER, right=0)
        assert bench.monitor.faults == {("steering", "front right"): right}

    @pytest.mark.parametrize(
        ("moved_to", "stuck"), [(0.2, True), (0.26, True), (0.28, False), (0.12, False)]
    )
    def test_it_must_be_seen_to_move_as_well(self, moved_to, stuck):
        bench = Bench()
        bench.run(left=0.2)
        bench.run(steering=0.2, left=moved_to)
        assert bool(bench.faults) == stuck

    def test_the_time_starts_again_after_a_match(self):
        bench = Bench()
        bench.run(0.25, left=0.2)
        bench.run(0.125, left=0)
        assert bench.run(left=0.2) == 0.375

    def test_wheels_that_steer_farther_to_make_up_for_slip_are_not_stuck(self):
        car = changed(CAR, calibration={"slip_gain": 2, "steering_gain": 0.5})
        assert Bench(car).run(steering=0.3, left=0.58, right=0.41) is None  # as for 0.48 rad

    @pytest.mark.parametrize(
        ("left", "right", "stuck"), [(0.22, 0.19, False), (0.6, 0.42, False), (0, 0, True)]
    )
    def test_joints_of_an_unknown_kind_may_show_the_angle_or_its_command(self, left, right, stuck):
        """For 0.2 rad, this servo is told 0.5 rad."""
        unknown = {"steering_source": "unknown"}
        car = changed(CAR, calibration={"steering_gain": 0.4}, odometry=unknown)
        assert bool(Bench(car).run(steering=0.2, left=left, right=right)) == stuck

    def test_a_servos_dead_time_is_allowed_for(self):
        car = changed(CAR, calibration={"steering_delay": 0.25})
        assert Bench(car).run(left=0.2) == 0.625

    def test_anything_between_the_latest_commands_will_do(self):
        assert Bench().run(steering=lambda time: -0.3 if time % 0.125 else 0.3, left=0) is None

    @pytest.mark.parametrize("way", [1, -1])
    @pytest.mark.parametrize(("rate", "stuck"), [(0.08, False), (0.04, True), (-0.08, True)])
    def test_a_wheel_that_comes_nearer_gets_more_time(self, way, rate, stuck):
        assert bool(Bench().run(left=lambda time: way * (0.4 - rate * time))) == stuck
