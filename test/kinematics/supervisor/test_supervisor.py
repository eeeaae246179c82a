import math
from dataclasses import replace

import numpy as np
import pytest
from cars import PLAIN, SMALL, changed

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command
from ackermann_kinematics.supervisor.settings import DEFAULT_SOURCES, Source
from ackermann_kinematics.supervisor.supervisor import Supervisor

TICK = 0.02
RESUMING = changed(SMALL, commands={"resume_after_take_over": True})


class Drive:
    """A supervisor with a clock."""

    def __init__(self, car=SMALL, now=0.0):
        self.supervisor, self.now = Supervisor(car), now

    def run(self, seconds, every=1, **commands):
        """Each source's command, or (command, every so many ticks). Returns the decisions."""
        decisions = []
        for tick in range(round(seconds / TICK)):
            for source, given in commands.items():
                command, period = (given, every) if isinstance(given, Command) else given
                if tick % period == 0:
                    self.supervisor.on_command(source, command, self.now)
            decisions.append(self.supervisor.tick(self.now))
            self.now += TICK
        return decisions


def speeds(decisions):
    return np.array([decision.sent.speed for decision in decisions])


def steerings(decisions):
    return np.array([decision.sent.steering for decision in decisions])


def with_source(car, **settings):
    return replace(car, sources={**DEFAULT_SOURCES, "joy": Source("joy", **settings)})


class TestWhatATwistMeans:
    @pytest.mark.parametrize(
        ("twist", "steering"), [((1, 0.5), 0.1635), ((2, 1), 0.1635), ((-1, 0.5), -0.1635)]
    )
    def test_it_steers_by_curvature(self, twist, steering):
        sent = Drive().run(2, cmd_vel=Command(*twist))[-1].sent
        assert sent == pytest.approx((twist[0], steering), abs=1e-4)

    def test_every_wheel_gets_its_target(self):
        last = Drive().run(2, cmd_vel=Command(1, 1))[-1]
        assert last.sent.steering == pytest.approx(0.3187, abs=1e-4)
        assert last.wheel_angles == pytest.approx((0.3588, 0.2865), abs=1e-4)
        assert last.wheel_speeds == pytest.approx((17.6, 22.4))

    @pytest.mark.parametrize("speed", [0, 1e-6, -1e-6])
    def test_no_turning_in_place(self, speed):
        decisions = Drive().run(10, cmd_vel=Command(speed, 0.5))
        assert {decision.sent for decision in decisions} == {(0, 0)}
        assert "cannot turn in place" in decisions[-1].stopping

    def test_an_angle_steers_at_a_standstill(self):
        assert Drive().run(1, drive=Command(0, steering=0.3))[-1].sent == (0, 0.3)

    def test_with_reversing_forbidden_it_still_turns_right(self):
        drive = Drive(changed(SMALL, limits={"max_reverse_speed": 0}))
        refused = drive.run(1, cmd_vel=Command(-1))
        assert not speeds(refused).any()
        assert "limit in that direction" in refused[-1].stopping
        assert drive.run(1, cmd_vel=Command(1, -0.5))[-1].sent == pytest.approx(
            (1, -0.1635), abs=1e-4
        )

    def test_a_planner_that_keeps_asking_too_much_is_named(self):
        drive = Drive()
        for _ in range(3):
            drive.run(1, cmd_vel=Command(0.5, 2))
            drive.run(2, cmd_vel=Command(0.5, 0.1))
        assert not drive.supervisor.warnings()
        assert drive.run(2.2, cmd_vel=Command(0.5, 2))[-1].sent == (0.5, 0.5)
        assert "tighter than full lock" in drive.supervisor.warnings()[0]


class TestLimits:
    def test_cornering_keeps_the_curvature_and_lowers_the_speed(self):
        last = Drive(PLAIN).run(4, drive=Command(2, steering=math.pi / 6))[-1]
        assert last.sent == pytest.approx((0.9306, math.pi / 6), abs=1e-4)
        assert last.binding == {"limits.max_lateral_accel"}

    def test_a_car_that_is_too_fast_steers_as_far_as_its_speed_allows(self):
        drive = Drive(changed(PLAIN, steering={"max_rate": 20}))
        drive.run(3, drive=Command(2, steering=0))
        turn = drive.run(2, drive=Command(2, steering=0.5))
        lateral = speeds(turn) ** 2 * np.tan(steerings(turn)) / 0.5
        assert lateral[1:20] == pytest.approx(1)
        assert turn[-1].sent.steering == 0.5

    def test_friction_caps_every_acceleration(self):
        drive = Drive(changed(SMALL, tyres={"friction": 0.1}))
        run = drive.run(8, cmd_vel=Command(3, 3))
        drive.supervisor.on_e_stop(True, drive.now)
        run += drive.run(5)
        along = np.diff(speeds(run)) / TICK
        across = (speeds(run) ** 2 * np.tan(steerings(run)) / 0.33)[:-1]
        # The rear axle has half the weight, and does all the driving and braking.
        assert 0.85 < np.hypot(2 * along, across).max() < 0.981
        assert run[-1].sent.speed == 0

    def test_speed_waits_for_the_steering(self):
        run = Drive(PLAIN).run(2, cmd_vel=Command(0.5, 0.5))
        assert not speeds(run)[steerings(run) < 0.25].any()
        assert run[0].stopping == "waiting for the steering"

    def test_small_corrections_at_speed_cause_no_braking(self):
        drive = Drive(PLAIN)
        drive.run(3, drive=Command(2, steering=0))
        for steering in (0.05, -0.04, 0.04, 0.1):
            assert set(speeds(drive.run(0.5, drive=Command(2, steering=steering)))) == {2}

    def test_a_new_percentage_moves_the_wheels_smoothly(self):
        drive = Drive(PLAIN)
        drive.run(2, drive=Command(0, steering=0.5))
        drive.supervisor.car = changed(PLAIN, steering={"ackermann_percent": 0})
        left = [each.wheel_angles[0] for each in drive.run(1.1, drive=Command(0, steering=0.5))]
        assert left[0] > 0.57
        assert np.abs(np.diff(left)).max() < 0.002
        assert left[-1] == 0.5

    def test_the_calibration_is_inverted_once_on_the_way_out(self):
        calibration = {"steering_gain": 0.8, "steering_offset": 0.02, "speed_scale": 1.25}
        drive = Drive(changed(SMALL, calibration={**calibration, "slip_gain": 0.5}))
        last = drive.run(2, drive=Command(1, steering=0.2))[-1]
        assert last.sent == (1, 0.2)
        assert last.actuators == pytest.approx((0.8, 0.25))
        radius = 0.33 / math.tan(0.25)
        ideal = [math.atan(0.33 / (radius + side * 0.12)) for side in (-1, 1)]
        assert last.wheel_angles == pytest.approx(ideal)


class TestSmoothing:
    def staircase(self, smoothing, field):
        drive = Drive(changed(SMALL, commands={"smoothing": smoothing}))
        drive.run(2, every=5, drive=Command(1, steering=0))
        run = []
        for step in range(200):
            wave = 0.1 * math.sin(step / 5)
            run += drive.run(0.1, every=5, drive=Command(1 + wave, steering=wave))
        return field(run)

    @pytest.mark.parametrize("field", [speeds, steerings])
    def test_it_takes_off_the_ripple_for_little_lag(self, field):
        rough, smooth = self.staircase(0, field), self.staircase(0.05, field)
        assert np.std(np.diff(smooth, 2)) < 0.25 * np.std(np.diff(rough, 2))
        wave = np.exp(-2j * np.arange(len(rough)) * TICK)
        rough, smooth = rough - rough.mean(), smooth - smooth.mean()
        assert 0.03 < np.angle((rough @ wave) / (smooth @ wave)) / 2 < 0.06

    def test_it_never_delays_a_stop(self):
        drive = Drive(changed(SMALL, commands={"smoothing": 1}))
        drive.run(6, every=20, cmd_vel=Command(1))
        assert speeds(drive.run(0.52, every=20, cmd_vel=Command(0)))[[0, -1]] == pytest.approx(
            [0.96, 0], abs=1e-3
        )


class TestStopping:
    @pytest.mark.parametrize(
        "then", [{}, {"cmd_vel": Command(0)}, {"cmd_vel": Command(math.nan, 1)}], ids=str
    )
    def test_it_brakes_along_the_arc(self, then):
        drive = Drive()
        drive.run(2, cmd_vel=Command(1, 1))
        run = drive.run(2, **then)
        assert steerings(run) == pytest.approx(math.atan(0.33))
        assert (np.argmax(speeds(run) < 1) + 1) * TICK == pytest.approx(TICK if then else 0.5)
        assert run[-1].sent.speed == 0
        assert run[-1].wheel_speeds == (0, 0)

    def test_an_emergency_stop_brakes_at_once_and_nothing_resumes(self):
        drive = Drive()
        drive.run(2, cmd_vel=Command(1))
        drive.supervisor.on_e_stop(True, drive.now)
        assert speeds(drive.run(0.26, cmd_vel=Command(1)))[[0, -1]] == pytest.approx([0.92, 0])
        with pytest.raises(AckermannError, match="still true"):
            drive.supervisor.release(drive.now)
        drive.supervisor.on_e_stop(False, drive.now)
        assert not speeds(drive.run(0.1, cmd_vel=Command(1))).any()
        drive.supervisor.release(drive.now)
        streaming = drive.run(2, cmd_vel=Command(1))
        assert not speeds(streaming).any()
        assert streaming[-1].stopping == "cmd_vel must first send a stop, or fall silent"
        assert drive.run(1)[-1].stopping == "no fresh command"
        assert speeds(drive.run(0.1, cmd_vel=Command(1))).all()

    def test_after_a_release_a_source_that_has_sent_a_stop_is_obeyed(self):
        drive = Drive()
        drive.supervisor.on_e_stop(True, drive.now)
        drive.run(0.1, cmd_vel=Command(0))
        drive.run(0.1, cmd_vel=Command(1))
        drive.supervisor.on_e_stop(False, drive.now)
        drive.supervisor.release(drive.now)
        drive.now += 3  # A stall of our own is not the source's silence.
        assert not speeds(drive.run(1, cmd_vel=Command(1))).any()
        drive.run(TICK, cmd_vel=Command(0))
        assert speeds(drive.run(0.1, cmd_vel=Command(1))).all()

    @pytest.mark.parametrize("tick", [0.02, 0.06, 0.18])
    def test_late_ticks_do_not_weaken_the_brake(self, tick):
        drive = Drive()
        drive.run(2, cmd_vel=Command(2))
        drive.supervisor.on_e_stop(True, drive.now - TICK)
        sent = [drive.supervisor.tick(drive.now - TICK + tick * n).sent.speed for n in range(1, 40)]
        assert 0.3 < tick * sum(sent) <= 2**2 / (2 * 4)

    @pytest.mark.parametrize("silence", [0.3, 0.6])
    def test_raising_the_timeout_gives_an_old_command_no_new_life(self, silence):
        drive = Drive()
        drive.run(1, cmd_vel=Command(1))
        before = drive.run(silence)
        drive.supervisor.car = changed(SMALL, commands={"timeout": 5})
        assert TICK * speeds(before + drive.run(4)).sum() == pytest.approx(0.5 + 0.25, abs=0.04)

    def test_lowering_the_timeout_shortens_the_life_of_the_last_command(self):
        drive = Drive()
        drive.run(1, cmd_vel=Command(1))
        drive.supervisor.car = changed(SMALL, commands={"timeout": 0.1})
        assert drive.run(0.12)[-1].stopping == "no fresh command"

    def test_a_command_just_after_time_zero_is_obeyed(self):
        assert speeds(Drive(now=0.05).run(0.2, every=100, cmd_vel=Command(1))).all()

    @pytest.mark.parametrize(("jump", "speed"), [(-100, 1), (60, 0)])
    def test_after_a_jump_of_the_clock_the_old_command_is_dead(self, jump, speed):
        drive = Drive(now=98)
        drive.run(2, cmd_vel=Command(1))
        drive.now += jump
        assert drive.run(TICK)[0].sent.speed == speed
        assert drive.run(0.6)[-1].sent.speed == 0
        assert drive.run(1, cmd_vel=Command(1))[-1].sent.speed == 1

    @pytest.mark.parametrize(("age", "drives"), [(5, False), (-1.7e9, True)])
    def test_stamps_from_another_clock_are_named_and_the_watchdog_fires(self, age, drives):
        drive = Drive()
        drive.supervisor.on_command("cmd_vel_stamped", Command(1), 0.0, age)
        run = drive.run(1.2)
        assert speeds(run).any() == drives
        assert run[-1].sent.speed == 0
        assert "stamps" in drive.supervisor.warnings()[0]


class TestSources:
    def test_the_low_source_never_gets_through(self):
        run = Drive().run(60, teleop=(Command(-1), 5), cmd_vel=(Command(1), 2))
        assert {decision.source for decision in run} == {"teleop"}

    def test_equals_do_not_alternate(self):
        drive = Drive()
        drive.run(0.1, drive=Command(1, steering=0))
        run = drive.run(5, cmd_vel=Command(-1), drive=(Command(1, steering=0), 20))
        assert {decision.source for decision in run} == {"drive"}
        assert drive.run(0.6, cmd_vel=Command(-1))[-1].source == "cmd_vel"

    @pytest.mark.parametrize("person", [Command(0), Command(-0.5)])
    def test_a_take_over_ends_the_goal_and_what_it_interrupted_must_start_anew(self, person):
        drive = Drive()
        drive.run(1, cmd_vel=Command(1))
        assert not drive.supervisor.halted
        drive.run(1, cmd_vel=Command(1), teleop=person)
        assert drive.supervisor.halted == "a person has taken over"
        drive.run(TICK, cmd_vel=Command(0), teleop=person)  # too early to count
        drive.run(TICK, cmd_vel=Command(1), teleop=person)
        after = drive.run(20, cmd_vel=Command(1))
        assert not speeds(after)[50:].any()
        assert after[-1].stopping == "cmd_vel must first send a stop, or fall silent"
        assert not drive.supervisor.halted
        drive.run(TICK, cmd_vel=Command(0))
        assert speeds(drive.run(0.1, cmd_vel=Command(1))).all()

    def test_a_source_above_the_person_is_neither_interrupted_nor_held_off(self):
        drive = Drive(with_source(SMALL, priority=101))
        drive.run(1, teleop=Command(-1))
        assert drive.run(2, teleop=Command(-1), joy=Command(1))[-1].sent.speed == 1
        assert not drive.supervisor.halted

    def test_by_a_setting_autonomy_is_only_held_off(self):
        drive = Drive(RESUMING)
        drive.run(1, cmd_vel=Command(1))
        assert drive.run(1, cmd_vel=Command(1), teleop=Command(0))[-1].sent.speed == 0
        assert not drive.supervisor.halted
        after = drive.run(4, cmd_vel=Command(1))
        assert np.argmax(speeds(after) > 0) * TICK == pytest.approx(0.5 + 3, abs=0.05)
        assert "held off" in after[100].stopping

    def test_the_hold_off_can_last_until_it_is_released(self):
        drive = Drive(changed(RESUMING, commands={"hold_until_released": True}))
        drive.run(0.1, teleop=Command(0))
        assert not speeds(drive.run(20, cmd_vel=Command(1))).any()
        drive.supervisor.release(drive.now)
        assert speeds(drive.run(0.1, cmd_vel=Command(1))).all()

    def test_a_joystick_can_yield_while_it_sends_zeros(self):
        drive = Drive(with_source(RESUMING, priority=200, manual=True, yield_when_idle=True))
        assert drive.run(1, cmd_vel=Command(1), joy=Command(0))[-1].source == "cmd_vel"
        assert drive.run(1, cmd_vel=Command(1), joy=Command(-0.5))[-1].source == "joy"
        released = drive.run(3.5, cmd_vel=Command(1), joy=Command(0))
        assert speeds(released)[100] == 0
        assert released[-1].source == "cmd_vel"

    def test_a_source_has_its_own_timeout(self):
        run = Drive(with_source(SMALL, timeout=0.1)).run(1, every=100, joy=Command(1))
        assert [decision.source for decision in run].count("joy") == 5
