"""A follower as the driver of a run, and the score of that run against the truth."""

import pkgutil
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command
from ackermann_kinematics.tracking.follower import Follower
from ackermann_kinematics.tracking.plan import Plan
from ackermann_kinematics.tracking.polyline import Array, chords, distances_to
from ackermann_kinematics.tracking.trackers import DEFAULT_TRACKER, TRACKERS, Tracker
from ackermann_tools.drivers.driver import Observation
from ackermann_tools.logs.run_log import RunLog

TRACKER_HELP = f"How to steer: {', '.join(TRACKERS)}, or module:name for a tracker of your own"
_OVERDUE = 5  # times the planned duration


def load_tracker(name: str) -> Tracker | type:
    """One of ours, or `module:name` from the working directory or Python's path."""
    if ":" not in name:
        if name not in TRACKERS:
            raise AckermannError(f"no tracker {name!r}; give {', '.join(TRACKERS)} or module:name")
        return TRACKERS[name]
    sys.path.insert(0, str(Path.cwd()))
    try:
        tracker: Tracker | type = pkgutil.resolve_name(name.replace(".py:", ":"))
    except (ImportError, AttributeError, ValueError) as error:
        raise AckermannError(f"cannot load the tracker {name}: {error}") from None
    if not callable(tracker):
        raise AckermannError(f"the tracker {name} is neither a function nor a class")
    return tracker


class PathDriver:
    """Follows a plan. Nobody holds a simulated car up, so it also gives up when long overdue."""

    def __init__(self, vehicle: Vehicle, plan: Plan, tracker: str = DEFAULT_TRACKER) -> None:
        self._follower = Follower(vehicle, vehicle.tracking, plan, load_tracker(tracker))
        steering = vehicle.steering
        lock_to_lock = 2 * steering.max_angle / steering.max_rate + 5 * steering.lag
        self._deadline = _OVERDUE * (plan.duration + len(plan.segments) * (lock_to_lock + 1))
        self._overdue = False

    @property
    def finished(self) -> bool:
        return self._overdue or self._follower.finished

    @property
    def lost(self) -> str:
        """Why the path was not driven to its end; empty if it was."""
        overdue = f"the car had not reached the end after {self._deadline:.0f} s"
        return overdue if self._overdue else self._follower.lost

    def command(self, seen: Observation) -> Command | None:
        if self.finished:
            return None
        self._overdue = seen.time > self._deadline
        return self._follower.command(seen.time, seen.pose, seen.sent)


class Score(NamedTuple):
    """How well the true rear axle kept to a path, in m and m/s."""

    from_given: Array
    """At each tick, the distance from the straight lines through the user's points."""
    from_planned: Array
    end_error: float
    mean_speed: float
    """Over the time from the start until the car last moved."""


def score(plan: Plan, log: RunLog) -> Score:
    driven = np.column_stack([log["x"], log["y"]])
    moving = np.flatnonzero(log["speed"])
    took = log["time"][moving[-1]] - log["time"][0] if moving.size else 0.0
    return Score(
        distances_to(plan.given, driven),
        distances_to(plan.points, driven),
        float(np.hypot(*(driven[-1] - plan.given[-1]))),
        float(chords(driven).sum() / took) if took else 0.0,
    )
