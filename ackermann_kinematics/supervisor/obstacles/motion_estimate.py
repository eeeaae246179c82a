"""Where the car has been lately, so that a late scan can be put where it was taken."""

import math
from collections import deque

from ackermann_kinematics.actuators import SteeringResponse
from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.pose import Pose, Twist
from ackermann_kinematics.vehicle_model import VehicleModel

_HISTORY = 6.0  # s; longer than any lidar's timeout and sweep


class PoseHistory:
    """The poses that a vehicle model gives. Their frame is its own."""

    def __init__(self) -> None:
        self.pose, self.twist = Pose(), Twist()
        self._steps: deque[tuple[float, Pose, Twist]] = deque()

    def step(
        self, model: VehicleModel, now: float, elapsed: float, speed: float, angle: float
    ) -> None:
        """Take the mean ruling speed and wheel angle of the time that has elapsed."""
        speed *= model.geometry.advance(angle)
        self.twist = model.next_twist(self.twist, speed, angle, elapsed)
        self.pose = self.pose.moved(self.twist, elapsed)
        self._steps.append((now, self.pose, self.twist))
        while self._steps[0][0] < now - _HISTORY:
            self._steps.popleft()

    def pose_at(self, time: float) -> Pose:
        """Back along the arc of the step in which that time falls."""
        end, pose, twist = self._step_at(time)
        return pose.moved(twist, time - end)

    def speed_at(self, time: float) -> float:
        """The one by which `pose` moved then."""
        return self._step_at(time)[2].forward

    def _step_at(self, time: float) -> tuple[float, Pose, Twist]:
        step = self._steps[-1]
        for earlier in reversed(self._steps):
            if earlier[0] < time:
                break
            step = earlier
        return step


class MotionEstimate(PoseHistory):
    """By the car's own vehicle model, from the speed and a model of the steering."""

    def __init__(self, car: Car) -> None:
        super().__init__()
        self.speed = self.steering = 0.0
        """Of the wheels. Without a measured speed, the drive is taken to lag all that it may."""
        self.lag = 0.0
        """By how much the car may be behind `pose`, in s, because its speed is not measured."""
        self.now = self.elapsed = self.mean_speed = self.angle = 0.0
        """The last step's end, its length, and its mean speed and wheel angle."""
        self._undelayed = SteeringResponse(car.steering.lag, 0.0)

    def advance(
        self, car: Car, now: float, sent: Motion, speed: float | None, steering: float
    ) -> None:
        """Take what was sent since the last call, and the wheels' speed (if known) and steering."""
        elapsed = now - self.now
        self.lag = car.obstacles.reaction_time if speed is None else 0.0
        mean = sent.speed if speed is None else (self.speed + speed) / 2
        if elapsed > (timeout := car.commands.actuator_timeout):
            # In a stall, the car has kept its speed only until the actuators timed out.
            mean = sent.speed + (self.speed - sent.speed) * timeout / elapsed
        if speed is None:
            remaining = math.exp(-elapsed / self.lag) if self.lag else 0.0
            speed = sent.speed + (self.speed - sent.speed) * remaining
        self.angle = car.wheel_angle(Motion(sent.speed, (self.steering + steering) / 2))
        self.step(car.vehicle_model, now, elapsed, mean, self.angle)
        self.mean_speed = mean
        self.now, self.elapsed, self.speed, self.steering = now, elapsed, speed, steering
        self._undelayed.command(sent.steering)
        self._undelayed.advance(elapsed)

    def lagging_steering(self, car: Car) -> float:
        """The angle that, held for the servo's delay and lag, turns the car as the servo will."""
        delay, lag = car.calibration.steering_delay, car.steering.lag
        share = delay / 2 / (delay + lag) if delay else 0.0
        return share * self.steering + (1 - share) * self._undelayed.angle
