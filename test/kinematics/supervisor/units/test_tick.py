"""How the supervisor joins its parts, in a few ticks of 0.02 s each."""

import math
from dataclasses import replace

import pytest
from cars import changed
from rig import CAR, LIDAR, scan, wall

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import STOP, Command
from ackermann_kinematics.supervisor import input_warnings
from ackermann_kinematics.supervisor.inhibits import Cause
from ackermann_kinematics.supervisor.settings import EStop
from ackermann_kinematics.supervisor.supervisor import Supervisor

GO = Command(2)
BARE = changed(CAR, lidar={"enabled": False})
WHEELS = CAR.wheel_joints[2:]


def quick(car=BARE, **changes):
    """It gains 0.16 m/s in a tick, and steers by 0.4 rad."""
    car = changed(
        car, limits={"max_accel": 8}, steering={"max_rate": 20}, commands={"smoothing": 0}
    )
    return changed(car, **changes)


class Loop(Supervisor):
    def __init__(self, car=BARE, **options):
        super().__init__(car, **options)
        self.now = 100.0
        self.tick(self.now)

    def run(self, ticks=1, every=0.02, rim=None, sees=None, **commands):
        for _ in range(ticks):
            self.now += every
            if rim is not None:
                self.on_joint_states(
                    self.now, self.now, [(name, math.nan, 8 * rim) for name in WHEELS]
                )
            if sees:
                self.on_scan(sees._replace(time=self.now), self.now)
            for source, command in commands.items():
                self.on_command(source, command, self.now)
            decision = self.tick(self.now)
        return decision


def at_speed(car=BARE, source="cmd_vel", speed=0.8, **inputs):
    loop = Loop(quick(car))
    assert loop.run(5, every=0.03, **{source: Command(speed)}, **inputs).sent.speed == speed
    return loop


def test_a_bypass_stops_everyone_and_its_end_starts_no_motion():
    loop, rival = at_speed(source="teleop"), Cause.RIVAL_COMMANDS("/mux", "base/cmd_vel")
    loop.on_bypasses([rival])
    decision = loop.run(5, teleop=GO)
    assert decision.sent.speed == pytest.approx(0.8 - 4 * 0.1)
    assert loop.halted == decision.stopping == str(rival)
    loop.on_bypasses([])
    assert loop.run(30, teleop=GO).sent.speed == 0
    loop.run(teleop=STOP)
    loop.on_bypasses([])
    assert loop.run(teleop=GO).sent.speed > 0


class TestADecision:
    def test_without_a_command_the_car_stands_with_the_wheels_where_they_are(self):
        supervisor = Supervisor(BARE)
        assert supervisor.tick(0) == (
            *[(0, 0)] * 5, "", set(), Cause.NO_COMMAND(), "no fresh command", False, "", None
        )  # fmt: skip
        supervisor.start_from(0.3)
        assert supervisor.tick(0.02)[:2] == ((0, 0.3), (0, 0.3))
        supervisor.on_command("drive", Command(1, steering=0.3), 0.04)
        assert supervisor.tick(0.04).sent == pytest.approx((0.01, 0.3))

    def test_the_first_tick_is_one_tick_long(self):
        supervisor = Supervisor(BARE)
        supervisor.on_command("cmd_vel", GO, 7)
        decision = supervisor.tick(7)
        assert (decision.asked, decision.sent) == ((2, 0), pytest.approx((0.01, 0)))
        assert decision[5:] == ("cmd_vel", {"limits.max_accel"}, None, "", False, "", None)

    def test_a_twist_gives_each_wheel_its_angle_and_speed(self):
        decision = Loop(quick()).run(8, cmd_vel=Command(0.5, 0.5))  # a radius of 1 m
        assert decision.sent == decision.actuators == pytest.approx((0.5, math.atan(0.5)))
        assert decision.wheel_angles == pytest.approx((math.atan(0.5 / 0.8), math.atan(0.5 / 1.2)))
        assert decision.wheel_speeds == pytest.approx((3.2, 4.8))

    def test_the_actuators_get_the_calibration_inverted(self):
        car = quick(
            calibration={"speed_scale": 1.25, "steering_gain": 0.5},
            steering={"ackermann_percent": 0},
        )
        decision = Loop(car).run(drive=Command(0.1, steering=0.05))
        assert (decision.actuators, decision.wheel_angles) == (
            pytest.approx((0.08, 0.1)),
            (0.1, 0.1),
        )
        assert decision.wheel_speeds == pytest.approx((0.64, 0.64))

    def test_a_new_ackermann_percentage_comes_in_over_a_second(self):
        loop = Loop()
        loop.start_from(math.atan(0.5))
        loop.car = changed(BARE, steering={"ackermann_percent": 0})
        assert loop.run(5).wheel_angles[0] == pytest.approx(
            0.9 * math.atan(0.5 / 0.8) + 0.1 * math.atan(0.5)
        )

    @pytest.mark.parametrize(
        ("command", "changes", "cause"),
        [
            (STOP, {}, Cause.ASKED_TO_STOP),
            (Command(0, 1, steering=0), {}, Cause.ASKED_TO_STOP),
            (Command(0.029), {}, Cause.DEADBAND),
            (Command(0.029, 1), {}, Cause.TURN_IN_PLACE),
            (Command(-1), {"limits": {"max_reverse_speed": 0}}, Cause.DIRECTION_FORBIDDEN),
            (
                GO,
                {"limits": {"max_speed": 0.3}, "drivetrain": {"min_speed": 0.4}},
                Cause.UNDER_MIN_SPEED,
            ),
        ],
    )
    def test_a_car_that_brakes_to_a_stop_says_why_at_once(self, command, changes, cause):
        loop = at_speed()
        loop.car = quick(**changes)
        decision = loop.run(cmd_vel=command)
        assert decision.sent == pytest.approx((0.76, 0))
        assert (decision.reason.cause, decision.stopping) == (cause, cause.value.text)

    def test_a_car_that_is_only_slowed_is_not_stopping(self):
        decision = Loop().run(cmd_vel=Command(3))
        assert (decision.reason, decision.stopping) == (Cause.LIMITED("limits.max_speed"), "")
        assert Loop().run(cmd_vel=Command(1, 1)).stopping == "waiting for the steering"

    def test_a_stop_holds_the_steering(self):
        loop = Loop()
        loop.start_from(0.3)
        assert loop.run(cmd_vel=STOP).asked == (0, 0.3)

    def test_a_speed_at_the_dead_band_is_lifted_to_the_motors_least(self):
        decision = Loop(quick(drivetrain={"min_speed": 0.1})).run(cmd_vel=Command(-0.03))
        assert (decision.asked.speed, decision.sent.speed) == (-0.03, -0.1)

    @pytest.mark.parametrize(("gap", "share"), [(1, 1), (2, 0.02 / 0.04), (9, 0.02 / 0.07)])
    def test_commands_are_smoothed_over_the_gaps_that_they_leave(self, gap, share):
        loop = Loop(quick(commands={"smoothing": 0.05}))
        loop.run(drive=STOP)
        for _ in range(gap - 1):
            loop.run()
        assert loop.run(drive=Command(0, steering=0.2)).sent.steering == pytest.approx(0.2 * share)


class TestMistakes:
    @pytest.mark.parametrize(
        ("command", "age", "mistake", "asked"),
        [
            (GO, 0.5, None, 2),
            (GO, -0.5, None, 2),
            (GO, 0.51, input_warnings.TOO_OLD, 1),
            (GO, -0.51, input_warnings.FROM_THE_FUTURE, 2),
            (Command(math.nan), 0, input_warnings.NOT_FINITE, 0),
            (Command(2, math.inf), 0, input_warnings.NOT_FINITE, 0),
            (Command(2, sideways=1), 0, input_warnings.SIDEWAYS, 2),
            (Command(0, 1), 0, str(Cause.TURN_IN_PLACE()), 0),
        ],
    )
    def test_they_are_named_and_worked_round(self, command, age, mistake, asked):
        loop = Loop()
        loop.run(cmd_vel=Command(1))
        loop.on_command("cmd_vel", command, loop.now, age)
        assert loop.run().asked == (asked, 0)
        assert loop.warnings() == ([f"cmd_vel: {mistake}"] if mistake else [])

    def test_so_is_a_planner_that_keeps_asking_for_more_than_full_lock(self):
        loop = Loop(changed(BARE, commands={"rate": 10}))
        loop.start_from(0.5)
        loop.run(14, every=0.15, cmd_vel=Command(0.5, 2))
        assert loop.warnings() == [f"cmd_vel: {input_warnings.TOO_TIGHT}"]


class TestTime:
    def test_a_late_tick_gains_by_a_tick_and_a_half_but_brakes_by_all_its_time(self):
        assert Loop().run(every=0.1, cmd_vel=GO).sent.speed == pytest.approx(0.5 * 0.03)
        assert at_speed().run(every=0.1, cmd_vel=STOP).sent.speed == pytest.approx(0.6)

    @pytest.mark.parametrize(("every", "source"), [(0, "cmd_vel"), (-0.001, "")])
    def test_a_clock_that_jumps_back_forgets_the_commands(self, every, source):
        assert at_speed().run(every=every).source == source

    def test_so_does_forget_commands(self):
        loop = at_speed()
        loop.forget_commands()
        assert loop.run().source == ""

    @pytest.mark.parametrize(("stall", "source"), [(0.4, "cmd_vel"), (0.6, "")])
    def test_after_a_stall_a_command_is_as_old_as_that_and_the_car_starts_from_rest(
        self, stall, source
    ):
        decision = at_speed().run(every=stall, cmd_vel=GO)
        assert decision.source == source
        assert decision.sent.speed == pytest.approx(8 * 0.03 if source else 0)

    def test_after_a_stall_a_car_with_encoders_is_not_ready_until_they_are_read(self):
        loop = at_speed(rim=0.8)
        assert loop.ready(loop.now)
        loop.now += 1
        assert not loop.ready(loop.now)
        # It brakes from their speed, by no more than the actuators' timeout.
        assert loop.run(every=0.04, rim=0.7).sent.speed == pytest.approx(0.7 - 2 * 0.2)

    def test_a_stall_is_not_blamed_on_the_lidar(self):
        assert at_speed(CAR, sees=scan()).run(every=1).reason == Cause.SCANS_AFTER_STALL("scan")

    def test_a_controller_must_run_and_keep_up(self):
        loop = Loop(controller=True)
        assert loop.run(cmd_vel=GO).reason == Cause.CONTROLLER_INACTIVE()
        loop.on_controller_state(loop.now + 0.02)
        assert loop.run(cmd_vel=GO).sent.speed == pytest.approx(0.01)
        assert loop.run(cmd_vel=GO).sent.speed == pytest.approx(0.01)


class TestEmergencies:
    def test_a_stop_brakes_hard_and_its_release_starts_nothing(self):
        loop = at_speed()
        loop.on_e_stop(True, loop.now)
        decision = loop.run(cmd_vel=GO)
        assert (decision.sent.speed, decision.emergency) == (pytest.approx(0.72), True)
        assert decision.stopping == loop.halted == "emergency stop on e_stop"
        loop.on_e_stop(False, loop.now)
        loop.release(loop.now)
        assert (loop.run(cmd_vel=GO).reason, loop.halted) == (Cause.INTERRUPTED("cmd_vel"), "")
        assert loop.run(every=1, cmd_vel=GO).reason == Cause.INTERRUPTED("cmd_vel")

    @pytest.mark.parametrize("name", [(), ("gamepad",)])
    def test_each_stop_has_its_own_publishers(self, name):
        loop = Loop()
        loop.on_e_stop(True, loop.now, *name)
        loop.on_e_stop_publishers(2, loop.now, *name)
        with pytest.raises(AckermannError, match="more than one publisher"):
            loop.release(loop.now)

    def test_a_release_with_nothing_latched_only_ends_the_hold_off(self):
        loop = Loop()
        loop.run(teleop=STOP)
        assert loop.halted == "a person has taken over"
        loop.forget_commands()
        assert loop.run(cmd_vel=GO).reason == Cause.HELD_OFF()
        loop.release(loop.now)
        assert loop.run().source == "cmd_vel"

    def test_a_heartbeat_is_timed_by_the_ticks(self):
        loop = Loop(replace(BARE, e_stops={"e_stop": EStop("radio", heartbeat=0.05)}))
        loop.on_e_stop(False, loop.now)
        assert [loop.run().emergency for _ in range(3)] == [False, False, True]

    def test_a_shutdown_is_one(self):
        loop = Loop()
        loop.shut_down()
        assert loop.run(teleop=GO).stopping == loop.halted == "the supervisor is shutting down"


class TestFaults:
    def runaway(self, **commands):
        loop = Loop()
        decision = loop.run(5, every=0.1, rim=2, **commands)
        assert decision.fault == "; ".join(str(Cause.RUNAWAY(name, "2.0")) for name in WHEELS)
        assert (decision.source, decision.emergency) == ("", True)
        return loop

    def test_a_sensor_without_a_sign_is_not_taken_for_reversed(self):
        loop = Loop(quick(odometry={"direction_source": "command"}))
        loop.run(4, every=0.03, cmd_vel=Command(-0.8))
        assert loop.run(9, every=0.1, rim=0.8, cmd_vel=Command(-0.8)).fault == ""

    def test_a_person_may_drive_on_after_a_stop(self):
        loop = self.runaway(teleop=GO)
        assert loop.run(teleop=GO).source == ""
        loop.run(teleop=STOP)
        decision = loop.run(teleop=GO)
        assert (decision.source, decision.emergency) == ("teleop", False)

    def test_autonomy_must_start_anew_after_the_release(self):
        loop = self.runaway(cmd_vel=GO)
        loop.run(cmd_vel=STOP)
        loop.run(cmd_vel=GO)
        loop.release(loop.now)
        assert loop.run(cmd_vel=GO).reason == Cause.INTERRUPTED("cmd_vel")

    def test_or_when_a_blocked_wheel_follows_again(self):
        loop = at_speed()
        assert loop.run(6, every=0.1, rim=0, cmd_vel=GO).fault
        loop.run(every=0.06, rim=3, cmd_vel=GO)
        assert loop.run(cmd_vel=GO).reason == Cause.INTERRUPTED("cmd_vel")

    @pytest.mark.parametrize(("source", "resumes"), [("cmd_vel", True), ("teleop", False)])
    def test_autonomy_sits_out_joints_whose_stamp_has_stuck(self, source, resumes):
        loop = Loop()
        for _ in range(8):
            loop.on_joint_states(loop.now, 5, [(WHEELS[0], 0, 0)])
            decision = loop.run(every=0.1, **{source: GO})
        assert (decision.reason, loop.halted) == (Cause.JOINTS_SILENT(WHEELS[0]), "")
        assert (loop.run(rim=0, **{source: GO}).source == source) == resumes


class TestObstacles:
    def test_a_lidar_is_awaited_unless_it_is_not_required(self):
        assert Loop(CAR).run(cmd_vel=GO).reason == Cause.NO_SCAN_YET("scan", "lidar")
        assert not Loop(CAR).run().emergency
        assert Loop(CAR, require_lidars=False).run(cmd_vel=GO).reason is None

    @pytest.mark.parametrize(("stamp", "blind_after"), [(-0.2, 0.3), (50, 0.5)])
    def test_a_scan_ages_from_its_stamp_or_from_now_if_that_is_sooner(self, stamp, blind_after):
        loop = Loop(replace(BARE, lidars={"rear": LIDAR}))
        loop.on_scan(scan(time=loop.now + stamp), loop.now, "lidars.rear")
        assert loop.run(4, (blind_after - 0.01) / 4, cmd_vel=GO).reason is None
        assert loop.run(cmd_vel=GO).reason == Cause.SCANS_STOPPED("scan")

    @pytest.mark.parametrize(("asked", "slowed"), [(-2, True), (-0.4, False)])
    def test_without_scans_a_person_creeps(self, asked, slowed):
        decision = Loop(quick(CAR)).run(4, teleop=Command(asked))
        assert (decision.sent.speed, decision.stopping) == (-0.4, "")
        assert decision.reason == (Cause.NO_SCAN_YET("scan", "lidar") if slowed else None)

    @pytest.mark.parametrize(
        ("room", "speed", "stopping"),
        [(0.2301, 0.78, False), (0.21, 0.76, False), (0.1, 0.72, False), (0, 0.72, True)],
    )
    def test_the_car_brakes_for_a_wall_as_hard_as_it_must(self, room, speed, stopping):
        decision = at_speed(CAR, sees=scan(), rim=0.8).run(
            sees=wall(0.7 + room), cmd_vel=Command(0.8)
        )
        assert (decision.sent.speed, decision.obstacle) == pytest.approx(
            (speed, 0.2 + room), abs=1e-3
        )
        assert (decision.reason, decision.binding) == (Cause.OBSTACLE("ahead"), {"obstacles.stop"})
        assert (bool(decision.stopping), decision.emergency) == (stopping, False)

    def test_a_person_whose_lidar_goes_blind_is_braked_as_usual(self):
        loop = at_speed(CAR, "teleop", sees=scan())
        loop.car = quick(CAR, commands={"smoothing": 1}, obstacles={"timeout": 0.05})
        assert loop.run(every=0.15, teleop=GO).sent.speed == pytest.approx(0.8 - 2 * 0.15)

    def test_smoothing_does_not_delay_the_drop_to_a_creep(self):
        loop = at_speed(CAR, "teleop", sees=scan())
        loop.run(5)
        loop.car = quick(CAR, commands={"smoothing": 1}, obstacles={"timeout": 0.05})
        assert loop.run(teleop=GO).sent.speed == pytest.approx(0.8 - 2 * 0.02)

    def test_a_wall_does_not_soften_an_emergency_stop(self):
        loop = at_speed(CAR, sees=scan())
        loop.on_e_stop(True, loop.now)
        decision = loop.run(sees=wall(0.7 + 0.201))
        assert decision.sent.speed == pytest.approx(0.72, abs=1e-3)

    def test_wheels_that_are_faster_than_they_were_told_need_more_room(self):
        sees = wall(0.7 + 0.3)
        assert (
            at_speed(CAR, sees=scan()).run(sees=sees, rim=0.8, cmd_vel=Command(0.8)).reason is None
        )
        assert at_speed(CAR, sees=scan()).run(sees=sees, rim=1.2, cmd_vel=Command(0.8)).obstacle

    def test_an_override_lets_a_person_creep_for_a_while_but_not_autonomy(self):
        loop = Loop(quick(CAR, obstacles={"override_time": 0.15}))
        loop.override_obstacles(loop.now)
        assert loop.run(sees=wall(0.7), cmd_vel=GO).sent.speed == 0
        decision = loop.run(5, teleop=GO)
        assert (decision.sent.speed, decision.reason) == (0.4, Cause.OVERRIDDEN())
        assert loop.run(2, teleop=GO).reason == Cause.OBSTACLE("ahead")
