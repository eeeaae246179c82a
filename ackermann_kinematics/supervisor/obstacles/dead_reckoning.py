"""Where the car has been lately, so that a late scan can be put where it was taken."""

from collections import deque

from ackermann_kinematics.actuators import SteeringResponse
from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.pose import Pose


class DeadReckoning:
    """From the speed and a model of the steering. Its frame is its own."""

    def __init__(self, car: Car, now: float, steering: float) -> None:
        self.pose = Pose()
        self.steering = steering
        """Where the wheels stand."""
        self._now = now
        self._steps: deque[tuple[float, Pose, float, float]] = deque()
        self._undelayed = SteeringResponse(car.steering.lag, 0.0, steering)

    def advance(self, car: Car, now: float, wheels: Motion, command: float) -> None:
        """Take the mean speed since the last call, the wheels' angle and their command."""
        elapsed, self._now = now - self._now, now
        speed, curvature = (
            wheels.speed,
            car.geometry.curvature((self.steering + wheels.steering) / 2),
        )
        self.pose = self.pose.advanced(speed * elapsed, 0.0, speed * elapsed * curvature)
        self.steering = wheels.steering
        self._steps.append((now, self.pose, speed, curvature))
        while self._steps[0][0] < now - car.obstacles.timeout:
            self._steps.popleft()
        self._undelayed.command(command)
        self._undelayed.advance(elapsed)

    def pose_at(self, time: float) -> Pose:
        """Back along the arc of the step in which that time falls."""
        step = self._steps[-1]
        for earlier in reversed(self._steps):
            if earlier[0] < time:
                break
            step = earlier
        end, pose, speed, curvature = step
        travel = speed * (time - end)
        return pose.advanced(travel, 0.0, travel * curvature)

    def lagging_steering(self, car: Car) -> float:
        """The angle that, held for the servo's delay and lag, turns the car as the servo will."""
        delay, lag = car.calibration.steering_delay, car.steering.lag
        share = delay / 2 / (delay + lag) if delay else 0.0
        return share * self.steering + (1 - share) * self._undelayed.angle
