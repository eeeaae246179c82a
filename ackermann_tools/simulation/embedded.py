"""A run on the embedded simulator: command, supervisor, MuJoCo and odometry, tick by tick."""

import math
from array import array
from collections.abc import Callable
from contextlib import ExitStack
from numbers import Real
from pathlib import Path

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.odometry.odometry import Odometry
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.supervisor import Decision, Supervisor
from ackermann_tools.drivers.driver import Driver, Observation
from ackermann_tools.logs.output import write_files
from ackermann_tools.logs.run_log import Row, RunLog
from ackermann_tools.report.page import render_page
from ackermann_tools.report.run import run_blocks
from ackermann_tools.simulation.true_car import TrueCar

LONGEST_RUN = 7200.0  # s of commands
_LONGEST_STOP = 300.0  # s more, for the car to come to rest
_RESTING_SPEED = 1e-3  # m/s


class Simulation:
    """One car, at rest at `start`. Each `step` is one tick of its supervisor."""

    def __init__(
        self,
        vehicle: Vehicle,
        *,
        start: tuple[float, float, float] = Pose(),
        truth: TrueCar = TrueCar(),
        view: bool = False,
    ) -> None:
        # MuJoCo is only in pip, and all else in this package must import without it.
        from ackermann_tools.simulation.mujoco_car import MujocoCar

        if not isinstance(vehicle, Vehicle):
            raise AckermannError(f"vehicle is {vehicle!r}; give what load_vehicle() returns")
        start = _start_pose(start)
        self.vehicle = vehicle
        self._car = MujocoCar(vehicle, truth, start, visuals=view)
        self._supervisor, self._odometry = Supervisor(vehicle), Odometry(vehicle)
        self._odometry.reset(start)
        self._rows, self._ticks = array("d"), 0
        self._window = ExitStack()
        self._show: Callable[[], None] = lambda: None
        if view:
            from ackermann_tools.simulation.viewer import open_window

            self._show = open_window(self._car, vehicle, self._window)
        self.observation = self._observe(Motion())
        """What the last step returned; at first, the car at its start."""

    def step(
        self, speed: float, steering: float | None = None, *, yaw_rate: float | None = None
    ) -> Observation:
        """Ask for a speed in m/s, with a steering angle in rad or a yaw rate in rad/s."""
        if steering is not None and yaw_rate is not None:
            raise AckermannError("step takes steering or yaw_rate, not both")
        if yaw_rate is None:
            angle = 0.0 if steering is None else _number("steering", steering)
            self._tick(Command(_number("speed", speed), steering=angle))
        else:
            self._tick(Command(_number("speed", speed), _number("yaw_rate", yaw_rate)))
        return self.observation

    def run(self, driver: Driver) -> RunLog:
        """Step until the driver has finished and the car rests."""
        with self._window:
            for _ in range(round((LONGEST_RUN + _LONGEST_STOP) / self.vehicle.tick)):
                resting = abs(self._car.speed) < _RESTING_SPEED
                decision = self._tick(driver.command(self.observation))
                if resting and not decision.source and not decision.sent.speed and driver.finished:
                    break
        return self.log

    @property
    def log(self) -> RunLog:
        """The columns of `run.csv`, so far."""
        return RunLog(np.array(self._rows))

    def save(self, folder: str | Path) -> None:
        """Write `run.csv` and `report.html`. A file that we did not write is never replaced."""
        if not self._ticks:
            raise AckermannError("there is nothing to save before the first step")
        folder, log = Path(folder), self.log
        page = render_page(folder.resolve().name, run_blocks(self.vehicle, log))
        write_files(folder, {"run.csv": log.csv(), "report.html": page})

    def _tick(self, command: Command | None) -> Decision:
        now, car = self.observation.time, self._car
        if command:
            self._supervisor.offer("cmd_vel" if command.steering is None else "drive", command, now)
        decision = self._supervisor.tick(now)
        joints = car.joint_states(decision.actuators.steering)
        if self.vehicle.imu.enabled:
            self._odometry.imu(now, *car.imu())
        self._odometry.joint_states(now, joints)
        self._rows.extend(
            Row(
                now,
                *car.pose,
                *decision.sent,
                *car.wheel_angles,
                *self._odometry.pose,
                *decision.asked,
                car.speed,
                car.yaw_rate,
                decision.actuators.steering,
                joints.rear_left.velocity,
                joints.rear_right.velocity,
                self._odometry.slipping,
            )
        )
        car.step(decision)
        self._ticks += 1
        self.observation = self._observe(decision.sent)
        self._show()
        return decision

    def _observe(self, sent: Motion) -> Observation:
        tick, (speed, _, yaw_rate) = self.vehicle.tick, self._odometry.twist
        # Odometry was last updated a tick ago, with the command that it may need for its steering.
        odometry = self._odometry.pose.advanced(speed * tick, 0.0, yaw_rate * tick)
        return Observation(self._ticks * tick, self._car.located(), sent, self._car.speed, odometry)


def simulate(
    vehicle: Vehicle,
    driver: Driver,
    truth: TrueCar = TrueCar(),
    start: Pose = Pose(),
    view: bool = False,
) -> RunLog:
    """The log of one whole run on an empty floor."""
    return Simulation(vehicle, start=start, truth=truth, view=view).run(driver)


def check_duration(seconds: float, what: str) -> None:
    """Refuse a run that is known to be too long, before it starts."""
    if not seconds <= LONGEST_RUN:
        raise AckermannError(f"{what} would take {seconds:.0f} s; the limit is {LONGEST_RUN:.0f} s")


def _number(name: str, value: object) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise AckermannError(f"{name} must be one finite number, not {value!r}")
    return float(value)


def _start_pose(start: tuple[float, float, float]) -> Pose:
    if np.shape(start) != (3,):
        raise AckermannError(f"start must be (x, y, yaw), not {start!r}")
    return Pose(*(_number("each of start's x, y and yaw", value) for value in start))
