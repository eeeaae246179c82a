"""Where the car has been lately, so that a late scan can be put where it was taken."""

import math
from collections import deque

from ackermann_kinematics.actuators import SteeringResponse
from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.pose import Pose

_HISTORY = 6.0  # s; longer than any lidar's timeout and sweep


class MotionEstimate:
    """Dead reckoning, from the speed and a model of the steering. Its frame is its own."""

    def __init__(self, car: Car) -> None:
        self.pose = Pose()
        self.speed = self.steering = 0.0
        """Of the wheels. Without a measured speed, the drive is taken to lag all that it may."""
        self.lag = 0.0
        """By how much the car may be behind `pose`, in s, because its speed is not measured."""
        self._now = 0.0
        self._steps: deque[tuple[float, Pose, float, float]] = deque()
        self._undelayed = SteeringResponse(car.steering.lag, 0.0)

    def advance(
        self, car: Car, now: float, sent: Motion, speed: float | None, steering: float
    ) -> None:
        """Take what was sent since the last call, and the wheels' speed (if known) and angle."""
        elapsed, self._now = now - self._now, now
        self.lag = car.obstacles.reaction_time if speed is None else 0.0
        mean = sent.speed if speed is None else (self.speed + speed) / 2
        if elapsed > (timeout := car.commands.actuator_timeout):
            # In a stall, the car has kept its speed only until the actuators timed out.
            mean = sent.speed + (self.speed - sent.speed) * timeout / elapsed
        if speed is None:
            remaining = math.exp(-elapsed / self.lag) if self.lag else 0.0
            speed = sent.speed + (self.speed - sent.speed) * remaining
        curvature = car.geometry.curvature((self.steering + steering) / 2)
        self.pose = self.pose.advanced(mean * elapsed, 0.0, mean * elapsed * curvature)
        self.speed, self.steering = speed, steering

        self._steps.append((now, self.pose, mean, curvature))
        while self._steps[0][0] < now - _HISTORY:
            self._steps.popleft()
        self._undelayed.command(sent.steering)
        self._undelayed.advance(elapsed)

    def pose_at(self, time: float) -> Pose:
        """Back along the arc of the step in which that time falls."""
        end, pose, speed, curvature = self._step_at(time)
        travel = speed * (time - end)
        return pose.advanced(travel, 0.0, travel * curvature)

    def speed_at(self, time: float) -> float:
        """The one by which `pose` moved then."""
        return self._step_at(time)[2]

    def lagging_steering(self, car: Car) -> float:
        """The angle that, held for the servo's delay and lag, turns the car as the servo will."""
        delay, lag = car.calibration.steering_delay, car.steering.lag
        share = delay / 2 / (delay + lag) if delay else 0.0
        return share * self.steering + (1 - share) * self._undelayed.angle

    def _step_at(self, time: float) -> tuple[float, Pose, float, float]:
        step = self._steps[-1]
        for earlier in reversed(self._steps):
            if earlier[0] < time:
                break
            step = earlier
        return step
