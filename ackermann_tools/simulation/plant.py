"""A user's own physics in place of MuJoCo's."""

import cmath
import math
from dataclasses import replace
from typing import Protocol

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.gps.simulated import Reception
from ackermann_kinematics.pose import Pose, Twist
from ackermann_kinematics.supervisor.supervisor import Decision
from ackermann_tools.simulation.simulated_car import SimulatedCar
from ackermann_tools.simulation.true_car import TrueCar

_OF_THE_SENSORS = ("noise", "gyro_scale", "gyro_bias", "pose_noise", "seed", *Reception.declared())


class Plant(Protocol):
    """The physics of a car. It gets the commands of a motor board, and gives the motion."""

    def __init__(self, vehicle: Vehicle, start: Pose) -> None:
        """The car rests at `start`."""

    def step(self, speed: float, steering: float, duration: float) -> tuple[Pose, Twist, float]:
        """The base frame's pose and twist after `duration`, and where the steering really is."""


class PlantCar(SimulatedCar):
    """A plant has no wheels, so they roll with the body, without slip along their own direction."""

    def __init__(self, plant: type[Plant], vehicle: Vehicle, truth: TrueCar, start: Pose) -> None:
        usual = {key: getattr(TrueCar, key) for key in _OF_THE_SENSORS}
        if of_the_physics := replace(truth, **usual).differences:
            raise AckermannError(
                f"{of_the_physics}: the plant decides how its car moves;"
                f" of the true car, set only {', '.join(_OF_THE_SENSORS)}"
            )
        if not callable(getattr(plant, "step", None)) or not isinstance(plant, type):
            raise AckermannError(f"the plant must be a class with a method step, not {plant!r}")
        super().__init__(vehicle, truth, start)
        self._plant = plant(vehicle, start)

    def set_rolling(self, speed: float) -> None:
        raise AckermannError("a plant of your own starts at rest, so the speed must be 0")

    def _drive(self, decision: Decision) -> None:
        vehicle, size = self._vehicle, self._vehicle.geometry
        pose, twist, steering = _checked(self._plant.step(*decision.actuators, vehicle.tick))
        velocity = complex(twist.forward, twist.left)
        self._move_to(pose, velocity * cmath.rect(1, pose.yaw), twist.turn)
        self.wheel_angles = size.wheel_angles(steering, vehicle.steering.ackermann_percent)
        before = zip(self.wheel_turns, self.wheel_speeds, strict=True)
        self.wheel_speeds = tuple(self._spin(it, velocity) for it in vehicle.driven.axles[0].wheels)
        self.wheel_turns = tuple(
            turn + (was + now) / 2 * vehicle.tick
            for (turn, was), now in zip(before, self.wheel_speeds, strict=True)
        )


def _checked(result: tuple[Pose, Twist, float]) -> tuple[Pose, Twist, float]:
    try:
        (x, y, yaw), (forward, left, turn), steering = result
        numbers = [float(each) for each in (x, y, yaw, forward, left, turn, steering)]
    except (TypeError, ValueError):
        raise AckermannError(
            "the plant's step must return (x, y, yaw), (forward, left, turn) and the steering"
            f" angle, not {result!r}"
        ) from None
    if not math.isfinite(sum(numbers)):
        raise AckermannError(f"the plant's step returned a number that is not finite: {result!r}")
    return Pose(*numbers[:3]), Twist(*numbers[3:6]), numbers[6]
