"""A planner's poses, cut into stretches of one direction each."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.polyline import Array, chords, courses, stations
from ackermann_kinematics.tracking.waypoints import facings

_REPEATED = 1e-6  # m


class Stretch(NamedTuple):
    """A part of a path between two cusps. `direction` is 1 forward and -1 in reverse."""

    poses: Array
    """Rows of x, y and the car's yaw. The last is the first of the next stretch."""
    direction: int

    @property
    def length(self) -> float:
        return float(chords(self.poses[:, :2]).sum())

    def resampled(self, steps: int) -> Array:
        """The poses that divide the stretch into this many equal steps."""
        along = stations(self.poses[:, :2])
        even = np.linspace(0, along[-1], steps + 1)
        return np.column_stack([np.interp(even, along, each) for each in self.poses.T])


def with_headings(poses: Array, radius: float) -> Array:
    """The poses, turned to face along the path if the planner has not set their yaws."""
    distinct: Array = poses[np.append(chords(poses[:, :2]) > _REPEATED, True)]
    points = distinct[:, :2]
    if chords(points).sum() < radius or facings(points, distinct[:, 2]) is not None:
        return distinct
    course = courses(points)
    return np.column_stack([points, np.append(course, course[-1])])


def stretches_of(poses: Array) -> list[Stretch]:
    """Split a path at its cusps, where the next pose changes between ahead and behind."""
    poses = np.column_stack([poses[:, :2], np.unwrap(poses[:, 2])])
    directions = np.where(np.cos(courses(poses[:, :2]) - poses[:-1, 2]) < 0, -1, 1)
    ends = [0, *np.flatnonzero(np.diff(directions)) + 1, len(directions)]
    return [
        Stretch(poses[first : last + 1], int(directions[first]))
        for first, last in itertools.pairwise(ends)
    ]


def still_ahead(poses: Array, car: Pose, radius: float) -> Array:
    """The rest of the path, from the pose nearest the car. That pose is before the first cusp."""
    first = stretches_of(poses)[0].poses if len(poses) > 1 else poses
    turned = np.abs(np.angle(np.exp(1j * (first[:, 2] - car.yaw))))
    distances = np.hypot(*(first[:, :2] - car[:2]).T) + radius * turned
    # On a lap, the end is as near as the start.
    near = np.flatnonzero(distances < distances.min() + radius / 2)
    near = near[near - near[0] == np.arange(len(near))]
    return poses[near[distances[near].argmin()] :]


def starting_beside(poses: Array, car: Pose) -> Array:
    """The poses, with the first moved along its heading until it is beside the car."""
    first = Pose(*poses[0])
    beside = first.advanced(car.seen_from(first).x, 0.0, 0.0)
    return np.vstack([beside, poses[min(1, len(poses) - 1) :]])


def without_short(stretches: list[Stretch], shortest: float) -> list[Stretch]:
    """The path without its stretches under `shortest` m. A tighter turn may replace them."""
    kept = [each for each in stretches if each.length >= shortest]
    return _joined(kept)


def with_shunt_at_end(stretches: list[Stretch], length: float, direction: int) -> list[Stretch]:
    """The path, followed by a straight move of `length` m from its end and back."""
    end = Pose(*stretches[-1].poses[-1])
    return _joined([*stretches, *_shunt(end, length, direction)])


def with_shunt_at_start(stretches: list[Stretch], length: float) -> list[Stretch]:
    """The path, after a straight move of `length` m against its first direction and back."""
    poses, direction = stretches[0]
    return _joined([*_shunt(Pose(*poses[0]), length, -direction), *stretches])


def _shunt(pose: Pose, length: float, direction: int) -> list[Stretch]:
    away = np.array([pose, pose.advanced(direction * length, 0.0, 0.0)])
    return [Stretch(away, direction), Stretch(away[::-1], -direction)]


def _joined(stretches: list[Stretch]) -> list[Stretch]:
    return [
        Stretch(np.concatenate([each.poses for each in group]), direction)
        for direction, group in itertools.groupby(stretches, lambda each: each.direction)
    ]


def stage(start: Pose, goal: Pose, reach: float) -> Pose:
    """The goal, if it is within `reach` m. Otherwise, the pose `reach` m straight towards it."""
    if math.dist(start[:2], goal[:2]) <= reach:
        return goal
    bearing = math.atan2(goal.y - start.y, goal.x - start.x)
    return start._replace(yaw=bearing).advanced(reach, 0.0, 0.0)
