"""What the encoders really measured, if their wheels steer.

A recording's speed is the base frame's, worked out by the steering joints' angles. But those may
only echo the command, and are then as wrong as the gain that is sought. So the fits turn that
speed back into the distance that the wheels rolled, which depends on no angle.
"""

from typing import NamedTuple

import numpy as np

from ackermann_kinematics.axles import Axle
from ackermann_kinematics.calibration.recording import Array, Recording, Signal
from ackermann_kinematics.car import Car


class DrivenAxle(NamedTuple):
    """With no `axle`, the recording's speed is taken as it is."""

    axle: Axle | None = None
    curvature: Signal = Signal(np.zeros(1), np.zeros(1))
    """What the steering joints show."""

    @staticmethod
    def of(recording: Recording, car: Car) -> "DrivenAxle":
        axle, angle = car.driven.axles[0], recording.measured_steering
        if not (axle.steered and recording.speed and angle):
            return DrivenAxle()
        curvatures = np.array([*map(car.geometry.curvature, angle.values.tolist())])
        return DrivenAxle(axle, Signal(angle.times, curvatures))

    def yaw_rate(self, speed: Signal) -> Signal:
        """By the steering joints."""
        return Signal(speed.times, speed.values * self.curvature.at(speed.times))

    def rolled(self, forward: Array, turn: Array) -> Array:
        """The wheels' mean distance, or speed, for those of the base frame."""
        if not self.axle:
            return forward
        each = [np.hypot(forward - wheel.y * turn, wheel.x * turn) for wheel in self.axle.wheels]
        return np.asarray(np.sign(forward) * np.mean(each, axis=0))
