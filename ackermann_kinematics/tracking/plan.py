"""From a user's points to segments that the car can drive, with their speeds."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import find_objects, label, maximum_filter1d

from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose, wrapped
from ackermann_kinematics.tracking import polyline, waypoints
from ackermann_kinematics.tracking.curvature_limit import limit_curvature
from ackermann_kinematics.tracking.curve import SPACING, curve_through, resampled, smoothing_length
from ackermann_kinematics.tracking.polyline import Array, written
from ackermann_kinematics.tracking.segment import Segment
from ackermann_kinematics.tracking.speeds import creeping_speed

MOST_POINTS = 200_000
MOST_SEGMENTS = 1000
LONGEST_PATH = 20_000  # turning radii

_LOCK_SHARE = 0.95  # of full lock's curvature; the rest is for the tracker's corrections
_REPEATED = 1e-6  # m
_CORNER = 0.15  # rad between the ways into and out of a cusp
_LIMITING_PASSES = 3  # One is enough, but where a loop has to grow to several times its size.
_PLACES_NAMED = 3


class TightPlace(NamedTuple):
    """The tightest point of a bend that the car cannot turn."""

    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class Plan:
    """A path made drivable for one car."""

    given: Array
    """The user's points; for a lap, with the first at the end as well."""
    segments: list[Segment]
    turning_radius: float
    tight_places: list[TightPlace]
    moved: float
    """The widest gap between the segments and the straight lines through the given points."""
    laps: int = 0
    """How many were asked for, if any."""

    @property
    def points(self) -> Array:
        return np.concatenate([segment.points for segment in self.segments])

    @property
    def start(self) -> Pose:
        """The car's pose at the first point."""
        return self.segments[0].leading(self.segments[0].pose_at(0.0))

    @property
    def length(self) -> float:
        return sum(segment.length for segment in self.segments)

    @property
    def duration(self) -> float:
        """Of the driving, without the time that it takes to steer at a standstill."""
        return sum(segment.duration for segment in self.segments)

    @property
    def feasibility(self) -> str:
        """Whether the car can drive the path as given, and how far it was moved, in words."""
        moved = f"Smoothing moved it by at most {self.moved:.3f} m."
        if self.segments[0].direction < 0:
            moved += " It begins in reverse."
        if cusps := len(self.segments) - 1:
            moved += f" The car changes direction {cusps} time{'s' * (cusps > 1)}."
        if not (count := len(self.tight_places)):
            return f"The car can turn every bend of the path. {moved}"
        worst = sorted(self.tight_places, key=lambda place: place.radius)[:_PLACES_NAMED]
        named = [f"{radius:.2f} m at {written(x, y)}" for x, y, radius in worst]
        return (
            f"The path is tighter than the car's turning radius of {self.turning_radius:.2f} m"
            f" in {count} place{'s' * (count > 1)}: {', '.join(named)}"
            f"{', and others' * (count > len(named))}. {moved}"
        )


def prepare(
    points: ArrayLike,
    car: Car,
    speed: float,
    headings: ArrayLike | None = None,
    facing: float | None = None,
    *,
    speeds: ArrayLike | None = None,
    laps: int = 0,
) -> Plan:
    """Plan the drive along points of shape (n, 2), at up to `speed`.

    `headings`, the car's yaw at each point, only tell whether the path begins in reverse, and are
    ignored unless they fit it. `facing` is the car's yaw now, if it is already somewhere: headings
    that are all alike and oppose it are taken as never filled in. `speeds` are further limits, one
    for each point. With `laps`, a closed path is driven that many times.
    """
    given, radius = np.asarray(points, dtype=float).reshape(-1, 2), car.turning_radius
    _check_size(given, radius)
    distinct = np.append(True, polyline.chords(given) > _REPEATED)
    given = given[distinct]
    noise = waypoints.noise_of(given, radius)
    order = waypoints.lap_order(given, radius, laps, MOST_POINTS)
    lap = given[order]
    if laps:
        _check_size(lap, radius)
    stretches = waypoints.split_at_cusps(lap, radius, noise)
    if not stretches:
        raise AckermannError("the path goes nowhere; give two or more different points, in metres")
    if len(stretches) > MOST_SEGMENTS:
        raise AckermannError(
            f"the path reverses over {MOST_SEGMENTS} times; are its points in order?"
        )

    direction = 1
    if headings is not None:
        yaws = np.asarray(headings, dtype=float)[distinct]
        unset = facing is not None and not np.ptp(yaws) and math.cos(yaws[0] - facing) < 0
        if not unset and waypoints.begins_in_reverse(given, yaws, radius, noise):
            direction = -1

    smoothing = smoothing_length(noise, float(np.median(polyline.chords(given))), radius)
    segments: list[Segment] = []
    tight_places: list[TightPlace] = []
    for stretch in stretches:
        _check_speed(car, speed, direction, stretch[0])
        curve = curve_through(stretch, radius, smoothing)
        start = _turning_back(segments[-1]) if segments else None
        if start and abs(wrapped(start.yaw - polyline.headings(curve)[0])) > _CORNER:
            tight_places.append(TightPlace(start.x, start.y, 0.0))
        tight_places += _tight_places(curve, radius)
        segments.append(Segment(_drivable(curve, radius, start), direction, car, speed))
        direction = -direction
    if speeds is not None:
        limits = np.minimum(np.abs(np.asarray(speeds, dtype=float)[distinct][order]), speed)
        segments = _within_speeds(segments, car, lap, limits)
    plan = Plan(lap, segments, radius, tight_places, _widest_gap(lap, segments), laps)
    if tight_places and plan.length < sum(polyline.chords(each).sum() for each in stretches) / 2:
        raise _beyond_repair(tight_places[0], radius)  # Loops were dropped, rather than widened.
    return plan


def _check_size(points: Array, radius: float) -> None:
    if not 2 <= len(points) <= MOST_POINTS:
        raise AckermannError(f"a path needs 2 to {MOST_POINTS:,} points, not {len(points):,}")
    for index in np.flatnonzero(~np.isfinite(points).all(axis=1)):
        raise AckermannError(f"point {index + 1} of the path is not finite; remove it")
    length, longest = polyline.chords(points).sum(), LONGEST_PATH * radius
    if not length <= longest:
        raise AckermannError(
            f"the path is {length:.6g} m long, and the limit for this car is {longest:.0f} m;"
            " give it in metres, or split it"
        )


def _check_speed(car: Car, speed: float, direction: int, start: Array) -> None:
    least = creeping_speed(car)
    if not speed >= least:
        raise AckermannError(
            f"a speed of {speed:g} m/s is too low for commands.deadband; give {least:g} or more"
        )
    if car.limits.top_speed(direction) < least:
        limit = "limits.max_speed" if car.limits.max_speed < least else "limits.max_reverse_speed"
        raise AckermannError(
            f"the path {'goes forward' if direction > 0 else 'reverses'}"
            f" from {written(*start)}, which {limit} forbids; raise it"
        )


def _tight_places(curve: Array, radius: float) -> list[TightPlace]:
    tightness = np.abs(polyline.curvatures(curve))
    # Smoothing makes a corner ring, and its echoes are not places of their own.
    bends = find_objects(label(maximum_filter1d(tightness * radius > 1, round(1 / SPACING)))[0])
    peaks = [bend.start + int(tightness[bend].argmax()) for (bend,) in bends]
    return [
        TightPlace(*row) for row in np.column_stack([curve[peaks], 1 / tightness[peaks]]).tolist()
    ]


def _turning_back(segment: Segment) -> Pose:
    """Where and which way the next segment must start, since a car cannot turn at a standstill."""
    x, y, heading = segment.pose_at(segment.length)
    return Pose(x, y, heading + math.pi)


def _drivable(curve: Array, radius: float, start: Pose | None) -> Array:
    """The nearest curve within the car's lock."""
    for _ in range(_LIMITING_PASSES):
        curve = resampled(limit_curvature(curve, radius / _LOCK_SHARE, start), radius)
        if not (left_over := _tight_places(curve, radius)):
            return curve
    raise _beyond_repair(left_over[0], radius)


def _beyond_repair(place: TightPlace, radius: float) -> AckermannError:
    return AckermannError(
        f"this car can turn nothing like the path near {written(place.x, place.y)};"
        f" redraw it there with a radius of {radius:.2f} m or more"
    )


def _within_speeds(segments: list[Segment], car: Car, given: Array, limits: Array) -> list[Segment]:
    for index in np.flatnonzero(np.isnan(limits)):
        raise AckermannError(f"the speed at {written(*given[index])} is not a number; fill it in")
    planned = np.concatenate([each.points for each in segments])
    along = polyline.matching_stations(given, planned, SPACING * car.turning_radius)
    # Even acceleration between two points is linear in the square of the speed.
    speeds = np.sqrt(np.interp(along, polyline.stations(given), limits**2))
    shares = np.split(speeds, np.cumsum([len(each.points) for each in segments[:-1]]))
    return [
        Segment(each.points, each.direction, car, share)
        for each, share in zip(segments, shares, strict=True)
    ]


def _widest_gap(given: Array, segments: list[Segment]) -> float:
    planned = np.concatenate([segment.points for segment in segments])
    both_ways = polyline.distances_to(given, planned), polyline.distances_to(planned, given)
    return float(np.concatenate(both_ways).max())
