"""Turns a user's points into a plan: segments that the car can drive, with their speeds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import find_objects, label, maximum_filter1d
from scipy.spatial import cKDTree

from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose, wrapped
from ackermann_kinematics.tracking import polyline, waypoints
from ackermann_kinematics.tracking.curvature_limit import limit_curvature
from ackermann_kinematics.tracking.curve import SPACING, curves_through, resampled, smoothing_length
from ackermann_kinematics.tracking.headlands import (
    check_headland_room,
    check_rows_kept,
    swinging,
    with_wider_turns,
)
from ackermann_kinematics.tracking.legs import PathLeg, split_at_cusps
from ackermann_kinematics.tracking.polyline import Array, Indices, format_point
from ackermann_kinematics.tracking.rows import find_headlands
from ackermann_kinematics.tracking.segment import Segment
from ackermann_kinematics.tracking.speeds import creeping_speed
from ackermann_kinematics.tracking.steps import Steps, weigh_steps

MAX_POINTS = 200_000
MAX_SEGMENTS = 1000
LONGEST_PATH = 20_000  # turning radii

_LOCK_FRACTION = 0.95  # of full lock's curvature; the rest is for the tracker's corrections
_CORNER = 0.15  # rad between the directions into and out of a cusp
_LIMITING_PASSES = 3  # One is enough, unless a loop must grow to several times its size.
_SAME_CURVE = 0.25  # turning radii
_PLACES_NAMED = 3
_GOES_NOWHERE = "the path goes nowhere; give two or more different points, in metres"


class TightCurve(NamedTuple):
    """The tightest point of a curve that is too tight for the car, in m."""

    x: float
    y: float
    radius: float


class Outlier(NamedTuple):
    """A given point that was left out, with its number from 1."""

    point: int
    x: float
    y: float


@dataclass(frozen=True)
class Plan:
    """A path made drivable for one car."""

    given: Array
    """The user's points without outliers; for a lap, with the first at the end as well."""
    segments: list[Segment]
    turning_radius: float
    tight_places: list[TightCurve]
    moved: float
    """The largest distance between the segments and the given path without its noise, in m."""
    laps: int = 0
    """The number of laps, or 0 if the path is simply driven once."""
    outliers: tuple[Outlier, ...] = ()
    headland_turns: int = 0
    """How many turns were planned again, to keep the rows as they are."""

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
    def length_in_reverse(self) -> float:
        return sum((segment.length for segment in self.segments if segment.direction < 0), 0.0)

    @property
    def duration(self) -> float:
        """The driving time in s, without the time for steering at rest."""
        return sum(segment.duration for segment in self.segments)

    @property
    def feasibility(self) -> str:
        """Whether the car can drive the path as given, and how far it was moved, in words."""
        moved = f"Smoothing moved it by at most {self.moved:.3f} m."
        if turns := self.headland_turns:
            moved += (
                f" The rows are kept as they are, so {turns} headland"
                f" {'turns go' if turns > 1 else 'turn goes'} farther out than planned."
            )
        if self.segments[0].direction < 0:
            moved += " It begins in reverse."
        if cusps := len(self.segments) - 1:
            moved += f" The car changes direction {cusps} {'times' if cusps > 1 else 'time'}."
        if self.length_in_reverse:
            moved += f" It drives {self.length_in_reverse:.2f} m in reverse."
        if self.outliers:
            moved += f" {describe_outliers(self.outliers)}"
        if not (count := len(self.tight_places)):
            return f"The car can turn every curve of the path. {moved}"
        worst = sorted(self.tight_places, key=lambda place: place.radius)[:_PLACES_NAMED]
        named = [f"{radius:.2f} m at {format_point(x, y)}" for x, y, radius in worst]
        return (
            f"The path is tighter than the car's turning radius of {self.turning_radius:.2f} m"
            f" in {count} {'places' if count > 1 else 'place'}: {_listed(named, count)}. {moved}"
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
    max_error: float = math.inf,
    driven: bool = False,
) -> Plan:
    """Plan the drive along points of shape (n, 2), at up to `speed`.

    - `headings` are the car's yaw at each point. They only tell whether the path begins in reverse,
      and are ignored if they do not match the path.
    - `facing` is the car's present yaw, if it is known. Headings that are all equal and opposite to
      it are taken as never filled in.
    - `speeds` are further speed limits, one for each point.
    - With `laps`, a closed path is driven that many times.
    - The path is refused if smoothing moves it by more than `max_error`, in m.
    - Straight rows stay where they are, unless `driven` says that a car has recorded the path.
    """
    given, radius = np.asarray(points, dtype=float).reshape(-1, 2), car.turning_radius
    order, outliers = driving_order(given, radius, laps)
    lap = given[order]
    steps = weigh_steps(lap, radius)
    legs = split_at_cusps(steps, radius)
    if not legs:
        raise AckermannError(_GOES_NOWHERE)
    if len(legs) > MAX_SEGMENTS:
        raise AckermannError(
            f"the path reverses over {MAX_SEGMENTS} times; are its points in order?"
        )

    direction = 1
    if headings is not None:
        yaws = np.asarray(headings, dtype=float)[order]
        unset = facing is not None and not np.ptp(yaws) and math.cos(yaws[0] - facing) < 0
        if not unset and waypoints.begins_in_reverse(legs, yaws):
            direction = -1

    lines = [leg.points for leg in legs]
    segments, tight_places = _smoothed(lines, steps, car, speed, direction)
    headlands, widened = [] if driven else find_headlands(lines, radius), []
    if too_tight := swinging(headlands, segments, radius):
        # A turn with a reversal is the planner's choice, so it is not replaced by one without.
        widened = [each for each in too_tight if each.before.leg == each.after.leg]
        segments, _ = _segments(with_wider_turns(lines, widened, radius), car, speed, direction)
        check_rows_kept(widened, headlands, segments, radius)
    if speeds is not None:
        limits = np.minimum(np.abs(np.asarray(speeds, dtype=float)[order]), speed)
        segments = _within_speeds(segments, car, legs, limits)
    line = np.concatenate(lines)
    moved, place = _widest_gap(line, segments)
    plan = Plan(
        lap, segments, radius, _once_each(tight_places, radius), moved, laps, outliers, len(widened)
    )
    if tight_places and plan.length < polyline.chords(line).sum() / 2:
        raise _beyond_repair(tight_places[0], radius)  # Loops were dropped, rather than widened.
    check_headland_room(widened, moved, place, max_error, radius)
    if moved > max_error:
        raise AckermannError(
            f"smoothing would move the path by {moved:.2f} m near {format_point(*place)}, which is"
            f" over tracking.max_error ({max_error:g} m); redraw it there with a radius of"
            f" {radius:.2f} m or more, or raise that setting"
        )
    return plan


def driving_order(
    points: Array, radius: float, laps: int = 0
) -> tuple[Indices, tuple[Outlier, ...]]:
    """The indices of the points to drive through, and the outliers that are left out."""
    _check_points(points)
    usable, outlying = waypoints.usable_points(points, radius)
    if len(usable) < 2:
        raise AckermannError(_GOES_NOWHERE)
    order = usable[waypoints.lap_order(points[usable], radius, laps, MAX_POINTS)]
    _check_length(points[order], radius)
    return order, tuple(Outlier(index + 1, *points[index].tolist()) for index in outlying.tolist())


def describe_outliers(outliers: Sequence[Outlier]) -> str:
    count = len(outliers)
    named = [f"point {point} at {format_point(x, y)}" for point, x, y in outliers[:_PLACES_NAMED]]
    subject = "outliers are" if count > 1 else "outlier is"
    return f"{count} {subject} left out: {_listed(named, count)}."


def _listed(named: list[str], count: int) -> str:
    return ", ".join([*named, "and others"] if count > len(named) else named)


def _check_points(points: Array) -> None:
    if not 2 <= len(points) <= MAX_POINTS:
        raise AckermannError(f"a path needs 2 to {MAX_POINTS:,} points, not {len(points):,}")
    if not (finite := np.isfinite(points).all(axis=1)).all():
        raise AckermannError(f"point {finite.argmin() + 1} of the path is not finite; remove it")


def _check_length(points: Array, radius: float) -> None:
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
            f" from {format_point(*start)}, which {limit} forbids; raise it"
        )


def _smoothed(
    lines: list[Array], steps: Steps, car: Car, speed: float, direction: int
) -> tuple[list[Segment], list[TightCurve]]:
    """The legs as smooth segments within the car's turning radius, and the too tight places."""
    whole, radius = np.concatenate(lines), car.turning_radius
    smoothing = smoothing_length(steps.noise, float(np.median(polyline.chords(whole))), radius)
    if not steps.recorded:  # A kink at a cusp of a drawn path is reported, and not smoothed away.
        curves = [curves_through([line], radius, smoothing)[0] for line in lines]
        return _segments(curves, car, speed, direction)
    # Noise that drifted during a pause leaves a sideways step. Limiting the curvature may turn it
    # into a loop, and more smoothing then stays nearer to the path.
    tries = []
    for more in (1, 2, 4):
        result = _segments(curves_through(lines, radius, more * smoothing), car, speed, direction)
        if (moved := _widest_gap(whole, result[0])[0]) < radius / 4:
            return result
        tries.append((moved, result))
    return min(tries, key=lambda each: each[0])[1]


def _once_each(places: list[TightCurve], radius: float) -> list[TightCurve]:
    """These places, without their repeats on later laps."""
    if not places:
        return []
    pairs = cKDTree(np.array(places)[:, :2]).query_pairs(_SAME_CURVE * radius)
    again = {later for _, later in pairs}
    return [place for index, place in enumerate(places) if index not in again]


def _segments(
    curves: list[Array], car: Car, speed: float, direction: int
) -> tuple[list[Segment], list[TightCurve]]:
    segments: list[Segment] = []
    tight_places: list[TightCurve] = []
    for curve in curves:
        _check_speed(car, speed, direction, curve[0])
        start = _turning_back(segments[-1]) if segments else None
        if start and abs(wrapped(start.yaw - polyline.headings(curve)[0])) > _CORNER:
            tight_places.append(TightCurve(start.x, start.y, 0.0))
        tight_places += _tight_places(curve, car.turning_radius)
        segments.append(Segment(_drivable(curve, car.turning_radius, start), direction, car, speed))
        direction = -direction
    return segments, tight_places


def _tight_places(curve: Array, radius: float) -> list[TightCurve]:
    tightness = np.abs(polyline.curvatures(curve))
    # Smoothing makes a corner ring, and its echoes are not places of their own.
    spans = find_objects(label(maximum_filter1d(tightness * radius > 1, round(1 / SPACING)))[0])
    peaks = [span.start + int(tightness[span].argmax()) for (span,) in spans]
    return [
        TightCurve(*row) for row in np.column_stack([curve[peaks], 1 / tightness[peaks]]).tolist()
    ]


def _turning_back(segment: Segment) -> Pose:
    """The pose at which the next segment must start, since a car cannot turn at rest."""
    x, y, heading = segment.pose_at(segment.length)
    return Pose(x, y, heading + math.pi)


def _drivable(curve: Array, radius: float, start: Pose | None) -> Array:
    """The nearest curve that is not too tight for the car."""
    for _ in range(_LIMITING_PASSES):
        curve = resampled(limit_curvature(curve, radius / _LOCK_FRACTION, start), radius)
        if not (left_over := _tight_places(curve, radius)):
            return curve
    raise _beyond_repair(left_over[0], radius)


def _beyond_repair(place: TightCurve, radius: float) -> AckermannError:
    return AckermannError(
        f"this car can turn nothing like the path near {format_point(place.x, place.y)};"
        f" redraw it there with a radius of {radius:.2f} m or more"
    )


def _within_speeds(
    segments: list[Segment], car: Car, legs: list[PathLeg], limits: Array
) -> list[Segment]:
    given = np.concatenate([leg.points for leg in legs])
    # A point of a leg may represent many given points.
    limits = np.minimum.reduceat(limits, np.concatenate([leg.sources for leg in legs]))
    if (missing := np.isnan(limits)).any():
        place = format_point(*given[missing.argmax()])
        raise AckermannError(f"the speed at {place} is not a number; fill it in")
    planned = np.concatenate([each.points for each in segments])
    along = polyline.matching_stations(given, planned, SPACING * car.turning_radius)
    # At constant acceleration, the squared speed is linear in the distance.
    speeds = np.sqrt(np.interp(along, polyline.stations(given), limits**2))
    parts = np.split(speeds, np.cumsum([len(each.points) for each in segments[:-1]]))
    return [
        Segment(each.points, each.direction, car, part)
        for each, part in zip(segments, parts, strict=True)
    ]


def _widest_gap(given: Array, segments: list[Segment]) -> tuple[float, Array]:
    """The Hausdorff distance between the given and the planned path, and where it occurs."""
    planned = np.concatenate([segment.points for segment in segments])
    gaps = np.append(polyline.distances_to(given, planned), polyline.distances_to(planned, given))
    return float(gaps.max()), np.concatenate([planned, given])[gaps.argmax()]
