"""A plant of your own: a single-track car, whose tyres have a slip angle. It understeers.

ackermann demo --plant examples.single_track:SingleTrack
"""

import math

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.pose import Pose, Twist

GRAVITY = 9.81
FRONT, REAR = 5.0, 6.0  # lateral force over load, for each radian of slip
SLOWEST_SLIDE = 0.3  # m/s; a slower car goes where its wheels point
STEPS = 20  # in a tick, because the tyres are stiff at a low speed


class SingleTrack:
    """Its mass is midway between the axles, and its motor and servo obey at once."""

    def __init__(self, vehicle: Vehicle, start: Pose) -> None:
        self.wheelbase, self.pose = vehicle.geometry.wheelbase, start
        self.sideways = self.yaw_rate = 0.0  # of the rear axle

    def step(self, speed: float, steering: float, duration: float) -> tuple[Pose, Twist, float]:
        length, time = self.wheelbase, duration / STEPS
        for _ in range(STEPS):
            if abs(speed) < SLOWEST_SLIDE:
                self.sideways, self.yaw_rate = 0.0, speed * math.tan(steering) / length
            else:
                front_slide = self.sideways + length * self.yaw_rate - speed * math.tan(steering)
                # Each axle carries half of the mass. These are their accelerations to the left.
                front = -FRONT * GRAVITY * front_slide / abs(speed)
                rear = -REAR * GRAVITY * self.sideways / abs(speed)
                self.sideways += (rear - speed * self.yaw_rate) * time
                self.yaw_rate += (front - rear) / length * time
            self.pose = self.pose.advanced(speed * time, self.sideways * time, self.yaw_rate * time)
        return self.pose, Twist(speed, self.sideways, self.yaw_rate), steering
