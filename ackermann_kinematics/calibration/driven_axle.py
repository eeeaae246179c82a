"""What the encoders really measured, if their wheels steer.

A recording has the base frame's speed, which was computed with the steering joints' angles. Those
joints may only echo the command, and then they have the error that the calibration looks for. The
fits therefore convert the speed back to the distance that the wheels rolled, which needs no angle.
"""

from typing import NamedTuple

import numpy as np

from ackermann_kinematics.axles import Axle
from ackermann_kinematics.calibration.recording import Array, Recording, Signal
from ackermann_kinematics.car import Car


class DrivenAxle(NamedTuple):
    """A driven axle that steers. With no `axle`, the recording's speed is used as it is."""

    axle: Axle | None = None
    curvature: Signal = Signal(np.zeros(1), np.zeros(1))
    """The curvature by the steering joints, in 1/m."""

    @staticmethod
    def of(recording: Recording, car: Car) -> "DrivenAxle":
        axle, angle = car.driven.axles[0], recording.measured_steering
        if not (axle.steered and recording.speed and angle):
            return DrivenAxle()
        curvatures = np.array([*map(car.geometry.curvature, angle.values.tolist())])
        return DrivenAxle(axle, Signal(angle.times, curvatures))

    def yaw_rate(self, speed: Signal) -> Signal:
        """The yaw rate by the steering joints, in rad/s."""
        return Signal(speed.times, speed.values * self.curvature.at(speed.times))

    def rolled(self, forward: Array, turn: Array) -> Array:
        """The mean distance that the wheels roll, if the base frame moves and turns this much."""
        if not self.axle:
            return forward
        each = [np.hypot(forward - wheel.y * turn, wheel.x * turn) for wheel in self.axle.wheels]
        return np.asarray(np.sign(forward) * np.mean(each, axis=0))
