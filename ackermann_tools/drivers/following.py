"""From a path file and a tracker's name to the driver of a run."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command
from ackermann_kinematics.tracking.follower import Follower
from ackermann_kinematics.tracking.plan import Plan, prepare
from ackermann_kinematics.tracking.score import Score, score
from ackermann_kinematics.tracking.trackers import DEFAULT_TRACKER, TRACKERS, Tracker
from ackermann_tools.drivers.driver import Observation
from ackermann_tools.drivers.path_file import read_path
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.user_code import load_by_name

TRACKER_HELP = f"How to steer: {', '.join(TRACKERS)}, or module:name for a tracker of your own"
DEFAULT_SPEED = 1.0  # m/s
_OVERDUE = 5  # times the planned duration


def plan_file(
    file: Path,
    vehicle: Vehicle,
    speed: float | None,
    path_speeds: bool,
    laps: int,
    columns: Mapping[str, str],
) -> tuple[Plan, bool]:
    """The plan, and whether the file has speeds that it does not use."""
    points, headings, speeds = read_path(file, columns)
    if path_speeds and speeds is None:
        raise AckermannError(
            f"{file}: has no column speed or vx_mps to take the speeds from;"
            " give its name or its number, as in --column speed=3"
        )
    if speed is None:
        speed = vehicle.limits.max_speed if path_speeds else DEFAULT_SPEED
    limits, most = speeds if path_speeds else None, vehicle.tracking.max_error
    try:
        plan = prepare(points, vehicle, speed, headings, speeds=limits, laps=laps, max_error=most)
    except AckermannError as error:
        raise AckermannError(f"{file}: {error}") from None
    return plan, limits is not speeds


def load_tracker(name: str) -> Tracker | type:
    """One of ours, or `module:name` from the working directory or Python's path."""
    if ":" not in name:
        if name not in TRACKERS:
            raise AckermannError(f"no tracker {name!r}; give {', '.join(TRACKERS)} or module:name")
        return TRACKERS[name]
    tracker: Tracker | type = load_by_name(name, "tracker")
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


def score_run(plan: Plan, log: RunLog, completed: bool = True) -> Score:
    """By the simulator's true pose."""
    return score(plan, log["time"], np.column_stack([log["x"], log["y"]]), log["speed"], completed)
