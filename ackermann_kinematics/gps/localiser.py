"""Estimates the car's pose from odometry and one GPS antenna.

No compass is needed, because a car moves in the direction in which it points. The first heading is
the angle between two measurements of the antenna's first move: by the fixes, and by odometry.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.drift import MAX_VARIANCE, bounded
from ackermann_kinematics.gps.fix import Fix, FixClock, FixNoise
from ackermann_kinematics.gps.pose_filter import Array, Learnt, PoseFilter
from ackermann_kinematics.gps.settings import Gps
from ackermann_kinematics.gps.trail import Antenna, Trail
from ackermann_kinematics.pose import Pose, Twist, wrapped
from ackermann_kinematics.uncertainty import UNKNOWN_HEADING, Uncertainty

_TIMEOUT = 0.5  # s after which odometry, or the IMU's tilt, is too old
_MISSED_FIXES = 3  # periods, after which the fixes have stopped
_JUMP_MARGIN = 0.3  # m beyond twice the top speed's step; a larger step is a reset of odometry
_MIN_TILT_ERROR = 0.01  # rad; of an IMU's roll and pitch, and of ground that is called flat

_ROUGH_HEADING = 0.2  # rad; the standard deviation from which the filter converges
_GOOD_HEADING = 0.06  # rad
_LEVER_ERROR = 0.03  # m that a heading's error may always add to the position's
_RESTING_SPEED = 0.02  # m/s
_LENGTH_ERROR = 0.2  # of the first move
_MIN_HEADING_ERROR = 0.005  # rad, of a second antenna
_UNSTATED_HEADING_ERROR = 0.02  # rad

_DISAGREE_AFTER = 2  # refused fixes in a row
_ACCEPT_AFTER = 5.0  # s of refused fixes
_SHORTEST_DRIFT = 10  # wheelbases
_CLEARLY = 10  # times a fix's noise
_PROVEN_AFTER = 2  # times that plus the wheelbase; the distance that confirms a heading
_OUTLIER_SIGMAS = 2.0


class PoseEstimate(NamedTuple):
    """The car's pose in the map frame, whose origin is the datum, with x east and y north."""

    stamp: float
    """The stamp of the latest odometry."""
    pose: Pose
    covariance: Array
    """The covariance of (x, y, yaw). Until the heading is found, x and y are the antenna's."""
    map_to_odom: Pose
    """The pose of odometry's frame in the map frame."""

    @property
    def uncertainty(self) -> Uncertainty:
        return Uncertainty.of(self.covariance)


class _Sighting(NamedTuple):
    """The antenna's position from a fix, and its position in the trail at the same time."""

    time: float
    fix: complex
    noise: float
    in_trail: complex


class GpsLocaliser:
    """Fuses odometry with GPS fixes. Pass each message to its `on_` method, and read `estimate`."""

    def __init__(self, car: Car, gps: Gps) -> None:
        self.heading_found = False
        self.refused = 0
        """The number of fixes that were rejected as outliers."""
        self._car, self._gps = car, gps
        self._filter, self._trail = PoseFilter(car), Trail()
        self._noise, self._clock, self._heading_clock = FixNoise(gps.noise), FixClock(), FixClock()
        self._stamp, self._odometry = -math.inf, Pose()
        self._tilt, self._tilt_at = (0.0, 0.0), -math.inf
        self._placed = self._placed_by_antennas = self._antennas_wrong = False
        self._latest: _Sighting | None = None
        self._anchor: _Sighting | None = None
        self._driven = self._driven_at_fix = self._driven_at_placing = 0.0
        self._outliers, self._innovation, self._agreed_at = 0, 0j, -math.inf

    @property
    def estimate(self) -> PoseEstimate | None:
        """The present estimate, or None before the first fix."""
        if not (latest := self._latest):
            return None
        pose = self._filter.pose if self._placed else Pose(latest.fix.real, latest.fix.imag)
        if self.heading_found:
            covariance = self._filter.covariance
            if self._outliers >= _DISAGREE_AFTER:  # Either the fixes or the filter may be right.
                innovation = self._innovation.real, self._innovation.imag, 0.0
                covariance += np.outer(innovation, innovation)
        else:
            variance = latest.noise**2 + self._filter.lean**2
            variance = MAX_VARIANCE if self._fixes_stopped else variance
            covariance = np.diag([variance, variance, UNKNOWN_HEADING**2])
        map_to_odom = Pose().seen_from(self._odometry).seen_from(Pose().seen_from(pose))
        return PoseEstimate(self._stamp, pose, bounded(covariance), map_to_odom)

    @property
    def learnt(self) -> Learnt:
        return self._filter.learnt

    @property
    def fix_noise(self) -> float:
        """The standard deviation that is assumed for the latest fix, in m."""
        return self._latest.noise if self._latest else math.inf

    @property
    def problem(self) -> str:
        """A message for the user if something is wrong; otherwise empty."""
        if self._stamp == -math.inf:
            return "no odometry has come"
        if not self._latest:
            return "the GPS has given no fix yet"
        if self._fixes_stopped:
            return "the GPS has lost its fix"
        if self._outliers >= _DISAGREE_AFTER:
            return "the fixes disagree with odometry"
        if self._filter.lean > max(2 * self._latest.noise, _LEVER_ERROR):
            return "the antenna may lean on a slope; use an IMU with an orientation, or lower gps.z"
        if self._antennas_wrong:
            return "the second antenna's heading is not where the car goes; check gps.yaw"
        return "" if self.heading_found else "the heading is not known until the car has moved"

    def on_odometry(self, stamp: float, pose: Pose, gyro_weight: float | None = None) -> None:
        """Add the base frame's pose in `odom`, with the gyro's weight in its heading if known."""
        duration = stamp - self._stamp
        if not math.isfinite(stamp + sum(pose)) or -_TIMEOUT < duration <= 0:
            return
        step, first = _step_between(self._odometry, pose), self._stamp == -math.inf
        self._stamp, self._odometry = stamp, pose
        moved = max(math.hypot(step.forward, step.left), abs(step.turn) * self._car.turning_radius)
        was_reset = moved > 2 * self._car.limits.max_speed * duration + _JUMP_MARGIN
        if duration < 0:  # The clock has restarted.
            self._trail, self._anchor, self._tilt_at = Trail(), None, -math.inf
        roll, pitch = self._tilt if (tilted := stamp - self._tilt_at < _TIMEOUT) else (0.0, 0.0)
        self._filter.expect_lean(self._gps.z * self._tilt_error(tilted))
        if first or duration < 0 or was_reset:
            step = Twist()
        else:
            level = math.cos(pitch)
            step = Twist(step.forward * level, step.left, step.turn * math.cos(roll) / level)
            weights = (1.0, 1.0) if gyro_weight is None else (1 - gyro_weight, gyro_weight)
            step = self._filter.predict(step, duration, *weights)
        self._driven += abs(step.forward)
        self._trail.add(stamp, step, self._lever(roll, pitch))

    def on_tilt(self, roll: float, pitch: float) -> None:
        """Set the car's roll and pitch, in rad. Positive is to the right, and nose down."""
        if abs(roll) < 1 and abs(pitch) < 1:
            self._tilt, self._tilt_at = (roll, pitch), self._stamp

    def on_fix(self, fix: Fix, now: float) -> bool:
        """Add a fix that arrives at `now`, by odometry's clock. Return whether it was used."""
        if not fix.has_position or abs(now - self._stamp) > _TIMEOUT:
            return False
        noise, time = self._noise.of(fix, now), self._clock.time_of(fix.stamp, now)
        if time is None or not noise**2 < MAX_VARIANCE:
            return False
        measured_at = time - self.learnt.delay
        if self._fixes_stopped:
            self._agreed_at = now
        seen = _Sighting(now, complex(fix.x, fix.y), noise, self._trail.at(measured_at).antenna)
        self._latest, antenna = seen, self._trail.seen_from_car(measured_at)
        if not self._placed:
            self._seek_heading(seen, antenna)
        elif innovation := self._filter.correct_position(seen.fix, noise, antenna):
            self._on_outlier(seen, antenna, innovation)
            return False
        self._outliers, self._agreed_at, self._driven_at_fix = 0, now, self._driven
        self.heading_found |= (
            self._placed and self._filter.heading_error <= self._allowed_heading_error(noise)
        )
        return True

    def on_heading(self, stamp: float, heading: float, variance: float, now: float) -> None:
        """Add a second antenna's heading, anticlockwise from east. Zero variance is unknown."""
        error = math.sqrt(variance) if variance > 0 else _UNSTATED_HEADING_ERROR
        usable = math.isfinite(heading) and error < _ROUGH_HEADING and not self._antennas_wrong
        if not usable or not self._latest or abs(now - self._stamp) > _TIMEOUT:
            return
        if (time := self._heading_clock.time_of(stamp, now)) is None:
            return
        # Some drivers stamp the heading differently from the fix, so its delay is not known.
        turned = self._trail.seen_from_car(time).yaw
        unsure = self._trail.seen_from_car(time - _TIMEOUT / 4).yaw - turned
        yaw = heading - self._gps.yaw - turned
        if not self._placed and not self._fixes_stopped:
            latest, antenna = self._latest, self._trail.seen_from_car(self._latest.time)
            self._place(latest, antenna, yaw, _ROUGH_HEADING)
            self._placed_by_antennas = True
        variance = max(error, _MIN_HEADING_ERROR) ** 2 + unsure**2
        if self._placed and self._filter.correct_heading(yaw, variance):
            self.heading_found |= self._filter.heading_error <= _GOOD_HEADING

    @property
    def _fixes_stopped(self) -> bool:
        patience = max(_MISSED_FIXES / self._gps.rate, 3 * _TIMEOUT)
        return not self._latest or abs(self._stamp - self._latest.time) > patience

    def _tilt_error(self, tilt_known: bool) -> float:
        unseen = 0.0 if tilt_known else self._car.terrain.max_slope / math.sqrt(2)  # on each axis
        return max(_MIN_TILT_ERROR, unseen)

    def _lever(self, roll: float, pitch: float) -> complex:
        """The antenna's horizontal offset from the base frame, at this roll and pitch."""
        gps = self._gps
        across = complex(gps.y, gps.z) * cmath.rect(1, roll)
        return complex(gps.x * math.cos(pitch) + across.imag * math.sin(pitch), across.real)

    def _allowed_heading_error(self, noise: float) -> float:
        """The heading error at which the car may drive. A distant antenna needs a smaller one."""
        error = max(noise, _LEVER_ERROR)
        lever = max(math.hypot(self._gps.x, self._gps.y), _LEVER_ERROR / _GOOD_HEADING)
        return min(error / lever, _ROUGH_HEADING)

    def _seek_heading(self, seen: _Sighting, antenna: Antenna) -> None:
        """Start the filter once the antenna has moved far enough to give a rough heading."""
        anchor = self._anchor or seen
        by_fixes, by_odometry = seen.fix - anchor.fix, seen.in_trail - anchor.in_trail
        noise = math.hypot(seen.noise, anchor.noise)
        agree = abs(abs(by_fixes) - abs(by_odometry)) < 3 * noise + _LENGTH_ERROR * abs(by_odometry)
        at_rest = abs(by_odometry) <= _RESTING_SPEED * (seen.time - anchor.time)
        if at_rest or not agree or seen.noise < anchor.noise / 2:
            self._anchor = seen
        elif abs(by_odometry) * _ROUGH_HEADING >= noise:
            yaw = self._trail.pose.yaw + cmath.phase(by_fixes / by_odometry)
            self._place(seen, antenna, wrapped(yaw), _ROUGH_HEADING)

    def _place(self, seen: _Sighting, antenna: Antenna, yaw: float, yaw_error: float) -> None:
        self._filter.place(seen.fix, seen.noise, antenna, yaw, yaw_error)
        self._placed, self._placed_by_antennas, self._anchor = True, False, None
        self._outliers, self._agreed_at = 0, seen.time
        self._driven_at_fix = self._driven_at_placing = self._driven

    def _on_outlier(self, seen: _Sighting, antenna: Antenna, innovation: complex) -> None:
        """Ignore a single outlier. If the fixes keep disagreeing, restart the filter from them."""
        self.refused += 1
        self._outliers, self._innovation = self._outliers + 1, innovation
        patience = _ACCEPT_AFTER if self.heading_found else 0.0
        if self._outliers < _DISAGREE_AFTER or seen.time - self._agreed_at < patience:
            return
        wheelbase, blind = self._car.geometry.wheelbase, self._driven - self._driven_at_fix
        reach = wheelbase + _CLEARLY * seen.noise
        carried = abs(innovation) > blind + reach
        lasted = self._driven_at_fix - self._driven_at_placing
        misled = blind + lasted > seen.noise and lasted < _PROVEN_AFTER * reach
        if misled:
            self._filter.relearn_odometry()
            self._antennas_wrong |= self._placed_by_antennas
        if carried or misled:
            self._placed, self.heading_found, self._outliers = False, False, 0
            return
        # An error that appeared within a short distance is a jump, not a wrong heading.
        turned = abs(innovation) * blind / (blind**2 + (_SHORTEST_DRIFT * wheelbase) ** 2)
        yaw_error = math.hypot(self._filter.heading_error, turned)
        noise = self._noise.raise_to(abs(innovation) / _OUTLIER_SIGMAS, seen.time)
        self._latest = seen._replace(noise=noise)
        self._place(self._latest, antenna, self._filter.pose.yaw, yaw_error)
        self.heading_found &= yaw_error <= self._allowed_heading_error(seen.noise)


def _step_between(before: Pose, after: Pose) -> Twist:
    """The inverse of `Pose.advanced`."""
    x, y, yaw = after.seen_from(before)
    half = wrapped(yaw) / 2
    step = complex(x, y) * cmath.rect(half / math.sin(half) if half else 1.0, -half)
    return Twist(step.real, step.imag, 2 * half)
