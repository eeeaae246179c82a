"""The `prove` node: drives the proving ground's manoeuvres on the running car, and judges them."""

import math
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from ackermann_msgs.msg import AckermannDriveStamped
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import GetParameters
from sensor_msgs.msg import JointState

from ackermann_bringup.ros.driver_node import DriverNode
from ackermann_bringup.ros.messages import EVERY, seconds
from ackermann_bringup.ros.process import call, interrupted, ros_process, spin_until
from ackermann_kinematics.calibration.recording import Signal
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.pose import Pose
from ackermann_tools.drivers.driver import Driver, Observation
from ackermann_tools.logs.output import output_folder, write_files
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.logs.run_table import numbers_by_role, run_table
from ackermann_tools.proving.manoeuvres import manoeuvres
from ackermann_tools.proving.results import report_files, summary
from ackermann_tools.proving.verdicts import all_passed, judge
from ackermann_tools.report.origin import Origin

_TIMEOUT = 10.0  # s to wait for the car's topics
_FAST = ("understeer", "top-speed-stop")
_SETTLING = 0.3  # s at rest, after a manoeuvre's last command has timed out


class ProveNode(DriverNode):
    def __init__(self) -> None:
        super().__init__("prove", twists=True)
        self._driver: Driver | None = None
        names = self.fixed("manoeuvres", "", "Their names, with commas between; by default, all")
        self._runs = manoeuvres(self.vehicle, names.replace(",", " ").split())
        if not names.strip() and not self._in_gazebo():
            for name in _FAST:
                print(f"{name} is left out on a real car; name it in manoeuvres:= to drive it")
            self._runs = [run for run in self._runs if run.name not in _FAST]
        self._out = self.fixed("out", "", "Where to write; by default, a new folder under runs/")
        self._place = self.fixed("place", "ROS", "What the report calls the simulator")
        self._command = self.fixed(
            "command", "ros2 run ackermann_bringup prove", "What the report gives as its command"
        )
        topics = {
            "truth": (Odometry, self.fixed("truth", "ground_truth", "The true pose's topic")),
            "odom": (Odometry, "odom"),
            "joints": (JointState, "joint_states"),
            "asked": (AckermannDriveStamped, "supervisor/asked"),
            "sent": (AckermannDriveStamped, "supervisor/sent"),
            "actuators": (AckermannDriveStamped, "actuators/drive"),
        }
        self._ticks: list[float] = []
        self._busy_until = math.inf
        self._recorded: dict[str, list[tuple[float, ...]]] = {role: [] for role in topics}
        numbers = numbers_by_role(self.vehicle)
        for role, (kind, topic) in topics.items():
            self.create_subscription(kind, topic, partial(self._record, role, numbers[role]), EVERY)

    def prove(self) -> bool:
        """Drive the manoeuvres and write the report. Return whether the car has passed."""
        if not spin_until(self, lambda: self.is_connected() and self._recorded["sent"], _TIMEOUT):
            raise AckermannError("the supervisor is not ticking; its diagnostics say why")
        just_driving = [run.name for run in self._runs] == ["calibration"]
        if not just_driving and not spin_until(self, lambda: self._recorded["truth"], _TIMEOUT):
            raise AckermannError("there is no true pose to judge by; name its topic with truth:=")
        logs = {}
        for run in self._runs:
            print(f"Driving {run.name} for {run.duration:.0f} s", flush=True)
            logs[run.name] = self._run(run.driver())
        if not self._recorded["truth"]:
            return True
        verdicts = judge(self.vehicle, logs)
        print(summary(verdicts), flush=True)
        folder = output_folder(Path(self._out).expanduser() if self._out else None, "prove")
        origin = Origin(self.vehicle, self._command, "That of the running supervisor")
        write_files(folder, report_files(self.vehicle, logs, verdicts, self._place, origin))
        print(f"Report: {folder / 'report.html'}", flush=True)
        return all_passed(verdicts)

    def _in_gazebo(self) -> bool:
        answer = call(self, GetParameters, "supervisor/get_parameters", _TIMEOUT, names=["gazebo"])
        return bool(answer and answer.values[0].bool_value)

    def _record(self, role: str, numbers: Callable[[Any], Sequence[float]], message: Any) -> None:
        self._recorded[role].append((seconds(message.header.stamp), *numbers(message)))

    def command(self, now: float, sent: Motion) -> Command | None:
        if not self._driver:
            return None
        self._ticks.append(now)
        if not self._driver.finished:
            self._busy_until = now + self.vehicle.commands.timeout + _SETTLING
        elif sent.speed:
            self._busy_until = max(self._busy_until, now + _SETTLING)
        # Manoeuvres are open-loop, and need no pose.
        return self._driver.command(Observation(now - self._ticks[0], Pose(), sent))

    def halted(self, reason: str) -> None:
        sys.exit(f"The supervisor has halted the car: {reason}.")

    def _run(self, driver: Driver) -> RunLog:
        ticks: list[float] = []
        self._driver, self._ticks, self._busy_until = driver, ticks, math.inf
        spin_until(self, lambda: interrupted.is_set() or (ticks and ticks[-1] > self._busy_until))
        if interrupted.is_set():
            sys.exit("Interrupted.")
        tables = {role: np.array(rows) for role, rows in self._recorded.items() if rows}
        signals = {
            role: Signal(rows[:, 0] - ticks[0], rows[:, 1:]) for role, rows in tables.items()
        }
        return run_table(signals, self.vehicle)


def main() -> None:
    with ros_process():
        sys.exit(0 if ProveNode().prove() else 1)
