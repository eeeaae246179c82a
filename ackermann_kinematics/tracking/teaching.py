"""Records the route that a person drives. Odometry gives its shape, and a localiser its place.

A localiser's pose jumps at each correction, and wanders while the car is at rest. Odometry does
neither, and it knows forward from reverse. The points are therefore chosen by odometry, and only
the localiser's corrections are smoothed.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import solveh_banded

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose, wrapped
from ackermann_kinematics.tracking.polyline import Array

# In turning radii.
_SPACING = 0.1  # A shorter move backwards is not a reversal.
_SMOOTHING = 0.5

_AT_REST = 1e-4  # m in one step
_TURN_IN_PLACE = 0.35  # rad more than twice the maximum curvature explains
_BEST_UNCERTAINTY = 0.01  # m
_LEAST_WEIGHT = 1e-9


class Sample(NamedTuple):
    """The car at one instant of the drive."""

    odometry: Pose
    located: Pose | None = None
    """The localiser's pose at the same instant, if it has one."""
    uncertainty: float = 0.0
    """The uncertainty of the localiser's position, in m."""
    speed: float = 0.0
    travel: float = 0.0
    """The distance driven forward, minus the distance driven in reverse."""


class RouteRecorder:
    """Keeps evenly spaced samples, and the one at the tip of each reversal."""

    def __init__(self, turning_radius: float) -> None:
        self.kept: list[Sample] = []
        self._radius, self._spacing = turning_radius, _SPACING * turning_radius
        self._direction = 1
        self._tip: Sample | None = None
        self._latest: tuple[float, Sample] | None = None

    def add(self, time: float, sample: Sample) -> None:
        """Take the next sample. A turn in place is refused, unless the route has not begun."""
        if self._has_turned_in_place(sample.odometry):
            if len(self.kept) > 1:
                raise AckermannError(
                    "the vehicle has turned in place, which the follower cannot repeat, so the"
                    f" route ends here. Turn with a radius of {self._radius:.2f} m or more"
                )
            self.kept = []
        if self._latest:
            before, last = self._latest
            step = sample.odometry.seen_from(last.odometry).x
            speed = step / (time - before) if time > before and step else last.speed
            sample = sample._replace(speed=speed, travel=last.travel + step)
        self._latest, tip = (time, sample), self._tip or sample
        gain = self._direction * (sample.travel - tip.travel)
        if gain <= -self._spacing:
            self.kept, self._direction = self._ending_at(tip), -self._direction
        elif gain < -_AT_REST:
            return
        elif gain > _AT_REST and self._is_clear(tip, self._spacing):
            self.kept.append(tip)
        self._tip = sample

    def forget_localiser(self) -> None:
        """Call this when another localiser takes over, since its frame is different."""
        self.kept = [each._replace(located=None) for each in self.kept]
        self._tip = self._tip and self._tip._replace(located=None)

    @property
    def samples(self) -> list[Sample]:
        """The kept samples, ending with the farthest one so far."""
        return self._ending_at(self._tip) if self._tip else []

    def _has_turned_in_place(self, pose: Pose) -> bool:
        if not self.kept:
            return False
        ahead, left, turned = pose.seen_from(self.kept[-1].odometry)
        return abs(wrapped(turned)) > _TURN_IN_PLACE + 2 * math.hypot(ahead, left) / self._radius

    def _ending_at(self, tip: Sample) -> list[Sample]:
        return [*self.kept[: None if self._is_clear(tip, self._spacing / 2) else -1], tip]

    def _is_clear(self, sample: Sample, distance: float) -> bool:
        return not self.kept or abs(sample.travel - self.kept[-1].travel) >= distance


def route_of(samples: list[Sample]) -> Array:
    """The route as rows of x, y and yaw, in the localiser's frame, or else in odometry's.

    Where the localiser was uncertain or silent, its earlier and later corrections have more weight.
    """
    odometry = np.array([each.odometry for each in samples]).reshape(-1, 3)
    known = np.array([each.located is not None for each in samples])
    if not known.any():
        return odometry
    located = np.array([each.located or each.odometry for each in samples])
    if len(samples) == 1:
        return located
    errors = np.array([each.uncertainty for each in samples]).clip(min=_BEST_UNCERTAINTY)
    weights = known * ((errors[known].min() / errors) ** 2).clip(min=_LEAST_WEIGHT)

    turns = np.zeros(len(samples))
    turns[known] = np.unwrap((located - odometry)[known, 2])
    turns = _smoothed(turns, weights)
    places = located[:, :2] @ [1, 1j]
    steps = np.diff(odometry[:, :2] @ [1, 1j]) * np.exp(0.5j * (turns[:-1] + turns[1:]))
    if (both := known[:-1] & known[1:]).any():
        steps *= np.median((np.diff(places)[both] / steps[both]).real)  # the wheels' scale
    by_odometry = np.append(0, np.cumsum(steps))
    route = by_odometry + _smoothed(places - by_odometry, weights)
    return np.column_stack([route.real, route.imag, odometry[:, 2] + turns])


def _smoothed(values: Array, weights: Array) -> Array:
    """Whittaker's smoother on the first difference, which bridges a gap by a straight line."""
    stiffness = math.pow(_SMOOTHING / _SPACING, 2)
    diagonal = weights + 2 * stiffness
    diagonal[[0, -1]] -= stiffness
    band = np.array([diagonal, np.full(len(values), -stiffness)])
    smoothed: Array = solveh_banded(band, weights * values, lower=True)
    return smoothed
