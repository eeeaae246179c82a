"""Steady circles of a car that understeers strongly, beside the single-track formulas."""

import math
from typing import NamedTuple

import numpy as np

from ackermann_description.vehicle_file import load_vehicle
from ackermann_tools.simulation.embedded import Simulation
from ackermann_tools.simulation.true_car import TrueCar

FRONT, REAR, WHEELBASE, GRAVITY = 4.0, 8.0, 0.33, 9.81
UNDERSTEER = (1 / FRONT - 1 / REAR) / (GRAVITY * WHEELBASE)
TYRES = {"tyres.cornering_stiffness_front": FRONT, "tyres.cornering_stiffness_rear": REAR}
UNKNOWN_TYRES = dict.fromkeys(TYRES, 0)
ROOM = {"tyres.friction": 1.2, "limits.max_lateral_accel": 6}  # so that no limit slows the car
SPEEDS, WHEEL_ANGLE = (2.0, 3.0, 4.0), 0.12
SETTLING, HOLD = 2.5, 1.0  # s
MOST_ERROR = 0.05


class Circle(NamedTuple):
    """As measured, at the middle of the rear axle."""

    speed: float
    wheel_angle: float
    radius: float
    rear_slip: float

    @staticmethod
    def of(times, poses, left, right):
        x, y, yaw = np.transpose(poses)
        yaw = np.unwrap(yaw)
        moved = (np.diff(x + 1j * y) * np.exp(-0.5j * (yaw[1:] + yaw[:-1]))).sum()
        angle = math.atan(2 / (1 / math.tan(left) + 1 / math.tan(right)))
        speed = moved.real / (times[-1] - times[0])
        return Circle(speed, angle, moved.real / (yaw[-1] - yaw[0]), -np.angle(moved))

    @property
    def rolling_radius(self):
        return WHEELBASE / math.tan(self.wheel_angle)

    @property
    def formula_radius(self):
        return self.rolling_radius * (1 + UNDERSTEER * self.speed**2)

    @property
    def formula_slip(self):
        return self.speed**2 / self.radius / (GRAVITY * REAR)

    def check(self, half_step=0.0):
        """An integrator may add to the slip angle what the car turns in `half_step` seconds."""
        assert self.formula_radius > 1.15 * self.rolling_radius
        assert abs(self.radius / self.formula_radius - 1) < MOST_ERROR, self
        slip = self.rear_slip - half_step * self.speed / self.radius
        assert abs(slip / self.formula_slip - 1) < MOST_ERROR, self


def steering_for(speed):
    """What puts the wheels at WHEEL_ANGLE, if the file states the tyres."""
    return math.atan(math.tan(WHEEL_ANGLE) / (1 + UNDERSTEER * speed**2))


def on_mujoco(settings=TYRES, **truth):
    vehicle = load_vehicle("racer", ROOM | settings)
    simulation, circles = Simulation(vehicle, truth=TrueCar(**truth)), []
    for speed in SPEEDS:
        steering = steering_for(speed) if vehicle.tyres.stiffness_known else WHEEL_ANGLE
        for _ in range(round((SETTLING + HOLD) / vehicle.tick)):
            now = simulation.step(speed, steering).time
        log = simulation.log.between(now - HOLD, now)
        poses = np.c_[log["x"], log["y"], log["yaw"]]
        angles = log["left_steering"].mean(), log["right_steering"].mean()
        circles.append(Circle.of(log["time"], poses, *angles))
    return circles
