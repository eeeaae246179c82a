"""The car's recent poses, so that a late scan can be placed where it was measured."""

import math
from collections import deque

from ackermann_kinematics.actuators import SteeringResponse
from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.pose import Pose, Twist
from ackermann_kinematics.vehicle_model import VehicleModel

_HISTORY = 6.0  # s; longer than any lidar's timeout and sweep


class PoseHistory:
    """Dead reckoning by a vehicle model, in a frame of its own. It keeps the recent poses."""

    def __init__(self) -> None:
        self.pose, self.twist = Pose(), Twist()
        self._steps: deque[tuple[float, Pose, Twist]] = deque()

    def step(
        self, model: VehicleModel, now: float, elapsed: float, speed: float, angle: float
    ) -> None:
        """Advance by `elapsed`, at that time's mean ruling speed and mean wheel angle."""
        speed *= model.geometry.advance(angle)
        self.twist = model.next_twist(self.twist, speed, angle, elapsed)
        self.pose = self.pose.moved(self.twist, elapsed)
        self._steps.append((now, self.pose, self.twist))
        while self._steps[0][0] < now - _HISTORY:
            self._steps.popleft()

    def pose_at(self, time: float) -> Pose:
        """The pose at an earlier time, interpolated along the arc of the step at that time."""
        end, pose, twist = self._step_at(time)
        return pose.moved(twist, time - end)

    def speed_at(self, time: float) -> float:
        """The forward speed that the dead reckoning used at an earlier time."""
        return self._step_at(time)[2].forward

    def _step_at(self, time: float) -> tuple[float, Pose, Twist]:
        step = self._steps[-1]
        for earlier in reversed(self._steps):
            if earlier[0] < time:
                break
            step = earlier
        return step


class MotionEstimate(PoseHistory):
    """Dead reckoning by the car's own vehicle model, from the speed and a model of the servo."""

    def __init__(self, car: Car) -> None:
        super().__init__()
        self.speed = self.steering = 0.0
        """The wheels' state. If the speed is not measured, the drive's maximum lag is assumed."""
        self.lag = 0.0
        """How far the car may be behind `pose`, in s, because its speed is not measured."""
        self.now = self.elapsed = self.mean_speed = self.angle = 0.0
        """The last step's end time, duration, mean speed and mean wheel angle."""
        self._undelayed = SteeringResponse(car.steering.lag, 0.0)

    def advance(
        self, car: Car, now: float, sent: Motion, speed: float | None, steering: float
    ) -> None:
        """Advance to `now`, given the last command, the measured speed if any, and the steering."""
        elapsed = now - self.now
        self.lag = car.obstacles.reaction_time if speed is None else 0.0
        mean = sent.speed if speed is None else (self.speed + speed) / 2
        if elapsed > (timeout := car.commands.actuator_timeout):
            # While the supervisor did not run, the car drove only until the actuators timed out.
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
        """The constant angle that turns the car as the servo will, during its delay and lag."""
        delay, lag = car.calibration.steering_delay, car.steering.lag
        fraction = delay / 2 / (delay + lag) if delay else 0.0
        return fraction * self.steering + (1 - fraction) * self._undelayed.angle
