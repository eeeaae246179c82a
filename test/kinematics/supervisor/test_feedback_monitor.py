"""The supervisor in a loop with hardware that is good, sloppy or broken."""

import math
import random

import numpy as np
import pytest
from cars import PLAIN, changed
from plant import WHEELS, Plant
from support import real_data

from ackermann_kinematics.car import Car
from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.odometry.odometry import Odometry
from ackermann_kinematics.supervisor.feedback import Feedback
from ackermann_kinematics.supervisor.feedback_monitor import FeedbackMonitor
from ackermann_kinematics.supervisor.supervisor import Supervisor

TICK = 0.02
SLOPPY = {"delay": 0.2, "lag": 0.04, "gain": 0.9, "period": 0.1}
AHEAD, LEFT, STAND = Command(1, steering=0), Command(1, steering=0.3), Command(0, steering=0)


class Loop:
    def __init__(self, car=None, controller=False, **plant):
        self.supervisor, self.plant = Supervisor(car or PLAIN, controller), Plant(0.06, **plant)
        self.now, self.active, self.last = 0.0, True, None

    def run(self, seconds, **commands):
        decisions = []
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            for source, command in commands.items():
                self.supervisor.on_command(source, command, self.now)
            if message := self.plant.joint_states(self.now):
                self.supervisor.on_joint_states(self.now, *message)
            if self.active:
                self.supervisor.on_controller_state(self.now)
            if self.supervisor.ready(self.now):
                self.last = self.supervisor.tick(self.now)
                decisions.append(self.last)
            speeds = self.last.wheel_speeds if self.active else (0, 0)
            self.plant.step(self.now, TICK, speeds, self.last.wheel_angles)
        return decisions


@pytest.mark.parametrize("period", [0.02, 0.1])
@pytest.mark.parametrize(
    ("fault", "before", "after", "words"),
    [
        ("blocked", AHEAD, AHEAD, "motor is blocked"),
        ("blocked", STAND, AHEAD, "motor is blocked"),
        ("dead encoder", AHEAD, AHEAD, "rear_left_wheel_joint does not turn"),
        ("stuck steering", AHEAD, LEFT, "steering is stuck"),
        ("stuck steering", LEFT, AHEAD, "steering is stuck"),
        ("frozen", AHEAD, AHEAD, "joint_states is frozen"),
        ("repeated", AHEAD, AHEAD, "joint_states has stopped"),
        ("missing", AHEAD, AHEAD, "joint_states has stopped"),
        ("runaway", STAND, STAND, "turns at 1.8 m/s"),
    ],
)
def test_each_fault_is_named_within_a_second_and_stops_the_car(fault, before, after, words, period):
    loop = Loop(period=period)
    assert not any(each.fault for each in loop.run(3, drive=before))
    loop.plant.fault = fault
    assert words in loop.run(1, drive=after)[-1].stopping
    assert not any(each.sent.speed for each in loop.run(3, drive=after)[15:])


@pytest.mark.parametrize("reports", [("position",), ("velocity",)])
def test_either_a_position_or_a_velocity_shows_a_blocked_wheel(reports):
    loop = Loop()
    loop.plant.reports = reports
    assert loop.run(3, drive=AHEAD)[-1].sent.speed == 1
    loop.plant.fault = "blocked"
    assert "does not turn" in loop.run(1, drive=AHEAD)[-1].fault


def test_after_a_fault_autonomy_needs_a_release_and_a_person_only_a_stop():
    loop = Loop()
    loop.run(2, drive=AHEAD)
    loop.plant.fault = "dead encoder"
    loop.run(2, drive=AHEAD)
    loop.run(1)
    assert loop.supervisor.halted
    assert not any(each.sent.speed for each in loop.run(1, drive=AHEAD))
    assert loop.run(3, teleop=Command(0.5))[-1].sent.speed == 0.5
    loop.plant.fault = ""
    loop.run(1)
    loop.supervisor.release(loop.now)
    assert loop.run(2, drive=AHEAD)[-1].sent.speed == 1


def test_a_stuck_steering_stays_a_fault_until_it_has_moved():
    loop = Loop()
    loop.plant.fault = "stuck steering"
    loop.run(2, teleop=Command(0, steering=0.4))
    assert "steering is stuck" in loop.run(2, teleop=STAND)[-1].fault
    loop.plant.fault = ""
    assert not loop.run(1, teleop=Command(0, steering=0.2))[-1].fault


def test_wheels_that_steer_further_to_make_up_for_slip_are_not_stuck():
    loop = Loop(changed(PLAIN, calibration={"slip_gain": 1}))
    assert not any(each.fault for each in loop.run(3, drive=Command(0, steering=0.52)))


def test_a_runaway_that_has_come_to_rest_still_needs_a_release():
    loop = Loop()
    loop.plant.fault = "runaway"
    loop.run(2, drive=STAND)
    loop.plant.fault = ""
    loop.run(3, drive=STAND)
    assert "turns at 1.8 m/s" in loop.supervisor.halted
    assert not any(each.sent.speed for each in loop.run(2, drive=AHEAD))
    loop.supervisor.release(loop.now)
    loop.run(0.1, drive=STAND)
    assert loop.run(2, drive=AHEAD)[-1].sent.speed == 1


@pytest.mark.parametrize("key", ["rear_left_wheel", "front_right_steering"])
def test_a_misspelt_joint_is_named_and_only_a_person_drives(key):
    loop = Loop(changed(PLAIN, joints={key: "typo"}))
    last = loop.run(1, drive=AHEAD)[-1]
    assert (last.sent.speed, last.stopping) == (0, f"joint_states has {key}_joint but not typo")
    assert loop.run(2, teleop=Command(1))[-1].sent.speed == 1


def test_other_joints_beside_the_cars_own_are_no_mistake():
    loop = Loop()
    loop.supervisor.on_joint_states(0, 0, [("arm_joint", 0.0, 0.0)])
    assert loop.run(2, drive=AHEAD)[-1].sent.speed == 1


@pytest.mark.parametrize(("source", "reverses"), [("command", True), ("sensor", False)])
@pytest.mark.parametrize("reports_velocity", [True, False])
def test_a_sensor_that_counts_up_both_ways(source, reverses, reports_velocity):
    car = changed(PLAIN, odometry={"steering_source": "command", "direction_source": source})
    supervisor, odometry, speed, x, turned = Supervisor(car), Odometry(car), 0.0, 0.0, 0.0
    for tick in range(400):
        now, spin = tick * TICK, abs(speed) / 0.06
        turned, x = turned + spin * TICK, x + speed * TICK
        joints = [("motor_joint", turned, spin if reports_velocity else math.nan)]
        odometry.on_joint_states(now, joints)
        supervisor.on_joint_states(now, now, joints)
        supervisor.on_command("drive", Command(0.5 if now < 2 else -0.5, steering=0), now)
        decision = supervisor.tick(now)
        odometry.on_speed_sent(decision.sent.speed)
        speed += 0.2 * (decision.sent.speed - speed)
    assert (x < -1.5) == reverses
    assert ("turns the wrong way" in decision.fault) != reverses
    assert (odometry.pose.x == pytest.approx(x, abs=0.01)) == reverses


def test_a_silence_stops_a_person_once_and_autonomy_while_it_lasts():
    loop = Loop(changed(PLAIN, commands={"hold_off": 0, "resume_after_take_over": True}))
    loop.run(2, teleop=Command(1))
    loop.plant.fault = "missing"
    assert loop.run(2, teleop=Command(1))[-1].sent.speed == 0
    loop.run(0.1, teleop=Command(0))
    assert loop.run(2, teleop=Command(1))[-1].sent.speed == 1
    assert loop.run(2, drive=AHEAD)[-1].sent.speed == 0
    loop.plant.fault = ""
    assert loop.run(2, drive=AHEAD)[-1].sent.speed == 1


def test_an_inactive_controller_is_named_and_the_car_then_starts_from_rest():
    loop = Loop(controller=True)
    loop.run(3, drive=Command(2, steering=0))
    loop.active = False
    assert "not active" in loop.run(0.3, drive=Command(2, steering=0))[-1].stopping
    loop.active = True
    speeds = [each.sent.speed for each in loop.run(1, drive=Command(2, steering=0))]
    assert speeds == pytest.approx(TICK * np.arange(50))


@pytest.mark.parametrize("reports", [("position",), ("position", "velocity")])
@pytest.mark.parametrize(("rolling_at", "first"), [(2, 2 - 2 * 0.2), (0, 0)])
def test_after_a_stall_a_board_is_braked_from_the_speed_that_it_has(rolling_at, first, reports):
    loop = Loop()
    loop.plant.reports = reports
    loop.run(3, drive=Command(2, steering=0))
    loop.now += 3
    loop.last = loop.last._replace(wheel_speeds=[rolling_at / 0.06] * 2)
    loop.supervisor.on_command("drive", Command(2, steering=0), loop.now)  # from the queue
    speeds = [each.sent.speed for each in loop.run(2)]
    assert speeds[0] == pytest.approx(first)
    assert speeds == sorted(speeds, reverse=True)
    assert speeds[-1] == 0


def test_the_stop_that_the_controllers_timeout_began_is_finished_first():
    loop = Loop(controller=True, lag=0.3)
    loop.run(4, drive=Command(2, steering=0))
    loop.now += 0.3
    while loop.plant.speed > 0.2:
        assert loop.run(TICK, drive=Command(2, steering=0.5))[0].sent == (0, 0)
    assert loop.run(2, drive=AHEAD)[-1].sent.speed == 1


def test_each_rear_wheel_is_held_to_its_own_speed_in_a_very_tight_turn():
    loop = Loop(changed(PLAIN, steering={"max_angle": 1.1}, limits={"max_lateral_accel": 4}))
    assert not any(each.fault for each in loop.run(6, drive=Command(1, steering=1.1)))
    inner, outer = loop.plant.speeds
    assert outer > 3.5 * inner > 0


@pytest.mark.parametrize("lacking", ["all", "steering", "monitor"])
def test_a_car_without_a_sensor_drives_as_before(lacking):
    settings = {
        "all": {},
        "steering": {"odometry": {"steering_source": "command"}},
        "monitor": {"feedback": {"monitor": False}},
    }
    loop = Loop(changed(PLAIN, **settings[lacking]))
    loop.plant.fault = {"all": "missing", "steering": "stuck steering"}.get(lacking, "blocked")
    assert loop.run(4, drive=LEFT)[-1].sent == (1, 0.3)


@pytest.mark.parametrize("quick", [False, True])
@pytest.mark.parametrize(
    "plant",
    [SLOPPY, {**SLOPPY, "gain": 1.1}, {**SLOPPY, "count": math.pi / 2}, {"lag": 0.4}],
    ids=["gain 0.9", "gain 1.1", "four magnets", "sluggish"],
)
def test_a_sloppy_car_raises_no_alarm(plant, quick):
    car = PLAIN
    if quick:
        limits = {"max_speed": 5, "max_accel": 4, "max_decel": 4, "max_lateral_accel": 6}
        car = changed(car, limits=limits, steering={"max_rate": 3.2, "tolerance": 0.25})
    loop, dice, travel = Loop(car, **plant), random.Random(1), 0.0
    for _ in range(120):
        speed = dice.choice([0, 0.08, dice.uniform(-2, 5), dice.uniform(-2, 5)])
        command = Command(speed, steering=dice.uniform(-0.6, 0.6))
        for decision in loop.run(dice.uniform(0.1, 3), drive=command):
            assert not decision.fault
            travel += abs(decision.sent.speed) * TICK
    assert travel > 20


@pytest.mark.parametrize("log", ["10_01_01", "10_27_02"])
def test_a_real_cars_logs_raise_no_alarm(log):
    """They hold no speed command, so the speed by motion capture 0.1 s later stands in for one."""
    [path] = real_data("dart").glob(f"*{log}.csv")
    rows = np.genfromtxt(path, delimiter=",", names=True)[::2]
    time = rows["vicon_time"] - rows["vicon_time"][0]
    place = rows["vicon_x"] + 1j * rows["vicon_y"] - 0.115 * np.exp(1j * rows["vicon_yaw"])
    step = (place[10:] - place[:-10]) * np.exp(-1j * rows["vicon_yaw"][5:-5])
    speeds = step.real / (time[10:] - time[:-10])
    car = Car(geometry=Geometry(0.1735, 0.15, 0.15, 0.03, 0.02))
    feedback = Feedback(car)
    monitor = FeedbackMonitor(feedback)
    for now, speed, row in zip(time, speeds, rows, strict=False):
        joints = [(name, math.nan, row["vel_encoder"] / 0.03) for name in WHEELS]
        feedback.read(now, now, joints, speed)
        monitor.update(now, car, Motion(speed, 0.386 * row["steering"]))
        assert not monitor.faults, now
    assert speeds.max() > 1.4
