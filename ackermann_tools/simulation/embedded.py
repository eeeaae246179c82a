"""A run on the embedded simulator: driver, supervisor, MuJoCo and odometry, tick by tick."""

from array import array
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.odometry.odometry import Odometry
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.supervisor import Supervisor
from ackermann_tools.drivers.driver import Driver, Observation
from ackermann_tools.logs.run_log import Row, RunLog
from ackermann_tools.simulation.true_car import TrueCar

LONGEST_RUN = 7200.0  # s of commands
_LONGEST_STOP = 300.0  # s more, for the car to come to rest
_RESTING_SPEED = 1e-3  # m/s


def check_duration(seconds: float, what: str) -> None:
    """Refuse a run that is known to be too long, before it starts."""
    if not seconds <= LONGEST_RUN:
        raise AckermannError(f"{what} would take {seconds:.0f} s; the limit is {LONGEST_RUN:.0f} s")


def simulate(
    vehicle: Vehicle,
    driver: Driver,
    truth: TrueCar = TrueCar(),
    start: Pose = Pose(),
    view: bool = False,
) -> RunLog:
    """Run until the driver has finished and the car rests."""
    # MuJoCo is only in pip, and all else in this package must import without it.
    from ackermann_tools.simulation.mujoco_car import MujocoCar

    car = MujocoCar(vehicle, truth, start, visuals=view)
    window: AbstractContextManager[Callable[[], None]] = nullcontext(lambda: None)
    if view:
        from ackermann_tools.simulation.viewer import watching

        window = watching(car, vehicle)
    supervisor, odometry = Supervisor(vehicle), Odometry(vehicle)
    odometry.reset(start)
    rows, sent = array("d"), Motion()
    with window as show:
        for tick in range(round((LONGEST_RUN + _LONGEST_STOP) / vehicle.tick)):
            now = tick * vehicle.tick
            if command := driver.command(Observation(now, car.located(), sent)):
                supervisor.offer("cmd_vel" if command.steering is None else "drive", command, now)
            decision = supervisor.tick(now)
            sent = decision.sent

            joints = car.joint_states(decision.actuators.steering)
            if vehicle.imu.enabled:
                odometry.imu(now, *car.imu())
            odometry.joint_states(now, joints)
            row = Row(
                now,
                *car.pose,
                *sent,
                *car.wheel_angles,
                *odometry.pose,
                *decision.asked,
                car.speed,
                car.yaw_rate,
                decision.actuators.steering,
                joints[2][2],
                joints[3][2],
                odometry.slipping,
            )
            rows.extend(row)
            stopped = not decision.source and not sent.speed and abs(car.speed) < _RESTING_SPEED
            if stopped and driver.finished:
                break
            car.step(decision)
            show()
    return RunLog(np.frombuffer(rows))
