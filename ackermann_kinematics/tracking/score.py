"""Measures how well a run followed its path: cross-track errors, mean speed and lap times."""

import math
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.tracking.plan import Plan
from ackermann_kinematics.tracking.polyline import Array, chords, distances_to, stations

_WIDEST_CROSSING = math.radians(30)  # from the path's direction, for a pass of the start
_SHORTEST_LAP = 0.1  # of a lap; a pass this near to the run's start or end does not count


class Score(NamedTuple):
    """The base frame's errors, speed and lap times, in m, m/s and s."""

    from_given: Array
    """At each tick, the distance from the straight lines through the user's points."""
    from_planned: Array
    end_error: float
    mean_speed: float
    """The mean from the start until the car last moved."""
    lap_times: list[float]

    @property
    def figures(self) -> list[tuple[str, str]]:
        """The figures for a report, each as a label and a text."""
        return [
            ("Worst error from the path", f"{100 * self.from_given.max():.1f} cm"),
            ("Worst error from the smoothed path", f"{100 * self.from_planned.max():.1f} cm"),
            ("Distance from the end, at rest", f"{100 * self.end_error:.1f} cm"),
            ("Mean speed", f"{self.mean_speed:.2f} m/s"),
            *((f"Lap {n}", f"{time:.2f} s") for n, time in enumerate(self.lap_times, 1)),
        ]


def score(plan: Plan, times: Array, driven: Array, speeds: Array, completed: bool = True) -> Score:
    """Score a run that has a time, a point and a commanded speed at each tick."""
    moving = np.flatnonzero(speeds)
    end = times[moving[-1] if moving.size else 0]
    passes = [times[0], *_passes_of_start(plan, times, driven), *[end] * completed]
    return Score(
        distances_to(plan.given, driven),
        distances_to(plan.points, driven),
        math.dist(driven[-1], plan.given[-1]),
        float(chords(driven).sum() / (end - times[0])) if end > times[0] else 0.0,
        np.diff(passes).tolist() if plan.laps else [],
    )


def _passes_of_start(plan: Plan, times: Array, driven: Array) -> Array:
    """When the car crossed the line through the start, between the run's own start and end."""
    x, y, course = plan.segments[0].pose_at(0.0)
    seen = (driven - (x, y)) @ [1, 1j] * np.exp(-1j * course)
    ahead, along = seen.real, stations(driven)
    crossing = (ahead[:-1] < 0) & (ahead[1:] >= 0) & (np.abs(seen[1:]) < plan.turning_radius)
    crossing &= np.abs(np.angle(np.diff(seen))) < _WIDEST_CROSSING
    from_ends = np.minimum(along, along[-1] - along)[1:]
    at = np.flatnonzero(crossing & (from_ends > _SHORTEST_LAP * plan.length / (plan.laps or 1)))
    passes: Array = times[at] - ahead[at] / np.diff(ahead)[at] * np.diff(times)[at]
    return passes
