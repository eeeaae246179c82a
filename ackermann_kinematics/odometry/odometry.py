"""A car's odometry: a pose and its covariance, from joint states at their own stamps."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.car import Car
from ackermann_kinematics.drift import DeadReckoning, ErrorSource, bounded
from ackermann_kinematics.geometry import RIGHT_ANGLE
from ackermann_kinematics.motion import clamp
from ackermann_kinematics.odometry.cornering import CorneringModel
from ackermann_kinematics.odometry.encoders import LONGEST_GAP
from ackermann_kinematics.odometry.gyro import Gyro
from ackermann_kinematics.odometry.gyro_check import Totals
from ackermann_kinematics.odometry.imu_units import ImuUnits
from ackermann_kinematics.odometry.joint_readings import JointReadings
from ackermann_kinematics.odometry.slip import NO_TILTING, Expected, SlipDetector, Tilting
from ackermann_kinematics.pose import Pose, Twist

_RESTART_GAP = 0.5  # s; stamps this far behind, several in a row, mean that the clock restarted
_RESTART_MESSAGES = 3
_SLIP_PERSISTS = 1.0  # s; the errors of one slide are alike for about this long
_UNSEEN_SLIDE = 5  # times what the detector shows, because its memory is short
_STAMP_ERROR = 0.005  # s between the stamps of the gyro and the wheels
_FORWARD, _LEFT = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0)


class Odometry:
    """Estimates the pose. Call `on_joint_states` with each message, and `on_imu` if there is one.

    `imu_at` is the IMU's x and y from the base frame, in m. For slopes, add its height.
    """

    def __init__(self, car: Car, imu_at: Sequence[float] = (0.0, 0.0)) -> None:
        self.twist = Twist()
        self._imu_units = ImuUnits()
        self._gyro = Gyro(car.odometry, car.geometry.effective_wheelbase)
        self._cornering = CorneringModel(car)
        self._car = car
        self._imu_at = imu_at
        self._by_steering = car.odometry.steering_source != "rear_wheels"
        self._heading = self._wheels_yaw_rate = self._yaw_rate_change = 0.0
        self._steering = 0.0
        self.reset()
        self._forget_readings()

    def _forget_readings(self) -> None:
        car = self._car
        self.stamp = -math.inf
        """The time of `pose` and `twist`, in s."""
        self._stamps_behind = 0
        self._turned = [0.0 for _ in car.driven.main_joints]
        self._joints = JointReadings(car)
        self._slip = SlipDetector(car.odometry, car.terrain, self._imu_at)
        self._gyro.forget_readings()

    @property
    def pose(self) -> Pose:
        return self._reckoning.pose

    @property
    def slipping(self) -> bool:
        return self._slip.slipping and not (self._imu_units.suspect or self._gyro.problem)

    @property
    def imu_problem(self) -> str:
        """Why the IMU is not used, although it has sent readings; otherwise empty."""
        return self._imu_units.problem or self._gyro.problem

    @property
    def gyro_weight(self) -> float:
        """The gyro's present weight in the heading, from 0 to 1. The wheels have the rest."""
        return self._gyro.weight

    @property
    def pose_covariance(self) -> NDArray[np.float64]:
        """The covariance of (x, y, yaw)."""
        return self._reckoning.covariance

    @property
    def twist_covariance(self) -> NDArray[np.float64]:
        """The covariance of (forward, left, turn)."""
        tick = self._car.tick
        errors = self._errors(Twist(*(each * tick for each in self.twist)), tick, tick * tick)
        effects = np.array([error.effect for error in errors]) / tick
        variances = np.array([error.bias**2 + error.variance for error in errors])
        covariance = effects.T * variances @ effects
        # The sideways speed is not known better than the forward speed.
        covariance[1, 1] = max(covariance[1, 1], covariance[0, 0])
        return bounded(covariance)

    def reset(self, pose: Pose = Pose()) -> None:
        """Put the car at a pose that is known exactly."""
        self._reckoning = DeadReckoning(pose)

    def on_imu(
        self,
        stamp: float,
        yaw_rate: float,
        forward_accel: float,
        left_accel: float,
        up_accel: float = 0.0,
        tilting: Tilting = NO_TILTING,
    ) -> None:
        """Add an IMU reading, in rad/s and m/s².

        If `tilting.levelled` is true, gravity has been removed from all but `up_accel`.
        """
        self._imu_units.read(yaw_rate, up_accel, self._wheels_yaw_rate)
        if self._imu_units.problem or self.stamp == -math.inf:
            return
        if stamp >= self.stamp + LONGEST_GAP:
            stamp = -math.inf  # One stamp far in the future must not block all later ones.
        if self._gyro.read(stamp, yaw_rate, self._imu_units.upright):
            accel = complex(forward_accel, left_accel)
            self._slip.on_imu(stamp, yaw_rate - self._gyro.bias.value, accel, tilting)

    def on_steering_sent(self, stamp: float, actuator_angle: float) -> None:
        """Add the steering command. It is used instead of its echo in the joint states."""
        if stamp < self.stamp + LONGEST_GAP:
            self._joints.on_steering_sent(stamp, actuator_angle)

    def on_speed_sent(self, speed: float) -> None:
        """Add the speed command, which gives the direction if the sensors do not."""
        self._joints.on_speed_sent(speed)

    def on_joint_states(self, stamp: float, joints: Iterable[tuple[str, float, float]]) -> bool:
        """Add (name, position, velocity) of any joints, and return whether the pose advanced."""
        self._stamps_behind = self._stamps_behind + 1 if stamp < self.stamp - _RESTART_GAP else 0
        if self._stamps_behind >= _RESTART_MESSAGES:
            self._forget_readings()
        self._joints.read(stamp, joints)
        until = self._joints.known_until()
        if until <= self.stamp:
            return False
        self._advance(until)
        return True

    def missing(self) -> list[str]:
        """The names of the joints that are needed and have not been received yet."""
        return self._joints.missing()

    def _advance(self, until: float) -> None:
        encoders, size = self._joints.wheels.values(), self._car.geometry
        turned = [encoder.at(until) for encoder in encoders]
        duration = until - self.stamp if self.stamp > -math.inf else 0.0
        before, self._steering = self._steering, self._joints.steering_at(until, duration)
        speed, yaw_rate = self._rolled([encoder.speed for encoder in encoders], self._steering)
        cornering, mean = self._cornering, (before + self._steering) / 2
        if duration:
            cornering.steer((self.twist.forward + speed) / 2, size.curvature(mean), duration)
            turns = [now - then for now, then in zip(turned, self._turned, strict=True)]
            self._step(until, duration, turns, mean, self._steering - before)
        else:
            cornering.speed = speed
            cornering.curvature = cornering.steady(size.curvature(self._steering))
        self.stamp, self._turned = until, turned
        if self._by_steering and self._car.tyres.stiffness_known:
            yaw_rate = speed * cornering.curvature
        fused = self._gyro.yaw_rate(speed, yaw_rate)
        self._wheels_yaw_rate, self._yaw_rate_change = yaw_rate, fused - self.twist.turn
        self.twist = Twist(speed, speed * cornering.sideslip, fused)
        self._slip.on_wheels(
            Expected(
                until,
                complex(speed, self.twist.left),
                self._heading,
                abs(speed * cornering.sideslip_error(self.twist.turn)),
                self._turn_error(speed, yaw_rate),
            )
        )

    def _step(
        self, stamp: float, duration: float, turns: Sequence[float], steering: float, steered: float
    ) -> None:
        """Move the pose by what the wheels rolled, corrected for the tyres and by the gyro."""
        distance, turn = self._rolled(turns, steering)
        cornering, gyro, widest = self._cornering, self._gyro, turn
        if self._by_steering:
            turn = distance * cornering.curvature
            widest = turn * cornering.min_turn
        self._heading += turn
        error = self._turn_error(distance, turn)
        rolled = distance / self._car.geometry.advance(steering)
        correction = gyro.correction(stamp, Totals(duration, rolled, turn, widest, error, steered))
        cornering.slide(turn + correction, duration)
        # A late correction also turns the path that has been driven since it was due.
        left = distance * cornering.sideslip + correction * gyro.lateness * cornering.speed
        step = Twist(distance, left, turn + correction)
        slide = min(duration, LONGEST_GAP) * _SLIP_PERSISTS
        self._reckoning.advance(step, self._errors(step, duration, slide))

    def _rolled(self, turns: Sequence[float], steering: float) -> tuple[float, float]:
        """The distance and turn for these wheel rotations; or the speed and yaw rate for speeds."""
        car, model = self._car, self._car.odometry
        radius = car.geometry.wheel_radius * car.calibration.speed_scale
        rims = [radius * turn for turn in turns]
        rims[0] *= 1 - model.radius_mismatch / 2
        rims[-1] *= 1 + model.radius_mismatch / 2
        if not self._by_steering:
            return sum(rims) / 2, (rims[1] - rims[0]) / model.effective_track
        if self._joints.by_motor:
            read = {car.joints.motor: sum(rims) / len(rims)}
        else:
            read = dict(zip(self._joints.wheels, rims, strict=True))
        forward = car.driven.base_speed(read, steering)
        return forward, forward * car.geometry.curvature(steering)

    def _turn_error(self, distance: float, turn: float) -> float:
        """The standard deviation of the wheels' turn; or of their yaw rate, given a speed."""
        by_offset = self._car.odometry.steering_error * distance * self._turn_per_steering()
        return math.hypot(by_offset, turn * self._cornering.turn_error)

    def _turn_per_steering(self) -> float:
        """dκ/dδ. It is smaller for a single wheel, which slows the base frame as it steers."""
        size = self._car.geometry
        slope = (1 + math.tan(clamp(self._steering, RIGHT_ANGLE)) ** 2) / size.effective_wheelbase
        return self._cornering.steady(slope * size.advance(self._steering) ** 2)

    def _errors(self, step: Twist, duration: float, slide: float) -> list[ErrorSource]:
        """The sources of error in one step. At rest, they add nothing.

        `slide`, in s², converts the variance of a slipping speed into the variance of the step.
        """
        model, cornering, bias = self._car.odometry, self._cornering, self._gyro.bias
        distance, by_gyro = step.forward, self._gyro.weight
        by_wheels, curvature = 1 - by_gyro, cornering.curvature
        of_wheels, of_gyro = (0.0, 0.0, by_wheels), (0.0, 0.0, by_gyro)
        gyro_time = duration if distance else 0.0
        understeer = cornering.turn_error * curvature * distance if self._by_steering else 0.0
        sideslip = cornering.sideslip_error(step.turn / duration) if distance else 0.0
        advance = self._car.geometry.advance(self._steering)
        rolled = distance / advance
        errors = [
            ErrorSource(
                (advance, 0.0, by_wheels * curvature * advance),
                model.radius_error * rolled,
                model.wheel_noise**2 * abs(rolled),
            ),
            ErrorSource(
                (
                    -math.copysign(math.sqrt(1 - advance**2), self._steering),
                    0.0,
                    by_wheels * self._turn_per_steering() * advance,
                ),
                model.steering_error * rolled,
                model.steering_noise**2 * abs(rolled),
            ),
            ErrorSource(of_wheels, understeer, 0.0),
            # Real tyres are not linear, so the errors of a left and a right turn do not cancel.
            ErrorSource(_LEFT, sideslip * distance, (sideslip * cornering.speed) ** 2 * slide / 2),
        ]
        if by_gyro or self.slipping:
            errors += [
                ErrorSource(of_gyro, math.sqrt(bias.variance) * gyro_time, bias.noise * gyro_time),
                ErrorSource(of_gyro, model.gyro_scale_error * step.turn, 0.0),
                ErrorSource(of_gyro, _STAMP_ERROR * self._yaw_rate_change, 0.0),
            ]
        if self.slipping:
            shown = self._slip.velocity_error
            fastest = max(abs(shown), abs(self.twist.forward))
            forward, left = (min(_UNSEEN_SLIDE * abs(v), fastest) for v in (shown.real, shown.imag))
            errors += [
                ErrorSource(_FORWARD, 0.0, forward**2 * slide),
                ErrorSource(_LEFT, 0.0, left**2 * slide),
                ErrorSource(of_wheels, 0.0, self._slip.yaw_rate_error**2 * slide),
            ]
        return errors
