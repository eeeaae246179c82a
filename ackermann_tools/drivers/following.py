"""Plans a path from a file, and drives it in a simulation with the chosen tracker."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.follower import Follower
from ackermann_kinematics.tracking.plan import Plan, prepare
from ackermann_kinematics.tracking.score import Score, score
from ackermann_kinematics.tracking.trackers import DEFAULT_TRACKER, TRACKERS, Tracker
from ackermann_kinematics.uncertainty import NO_POSE, Uncertainty
from ackermann_tools.drivers.driver import Observation
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.paths.given_path import GivenPath
from ackermann_tools.user_code import load_by_name

TRACKER_HELP = f"How to steer: {', '.join(TRACKERS)}, or module:name for a tracker of your own"
DEFAULT_SPEED = 1.0  # m/s
_OVERDUE = 5  # times the planned duration
POSES = ("truth", "odometry", "gps")
PATIENCE = 60.0  # s
_WARM_UP = 2.0  # s; the car is at rest at first, so that odometry learns the gyro's bias


class Wait(NamedTuple):
    """An interval in which the car waited for a more certain pose, and the last reason."""

    start: float
    end: float
    reason: str


def plan_path(
    file: Path,
    path: GivenPath,
    vehicle: Vehicle,
    speed: float | None = None,
    path_speeds: bool = False,
    laps: int = 0,
) -> Plan:
    """The plan for what `load_path` has read from that file."""
    if path_speeds and path.speeds is None:
        raise AckermannError(
            f"{file}: has no column speed or vx_mps to take the speeds from;"
            " give its name or its number, as in --column speed=3"
        )
    if speed is None:
        speed = vehicle.limits.max_speed if path_speeds else DEFAULT_SPEED
    try:
        return prepare(
            path.points,
            vehicle,
            speed,
            path.headings,
            speeds=path.speeds if path_speeds else None,
            laps=laps,
            max_error=vehicle.tracking.max_error,
            driven=path.recorded,
        )
    except AckermannError as error:
        raise AckermannError(f"{file}: {error}") from None


def load_tracker(name: str) -> Tracker | type:
    """A built-in tracker, or `module:name` from the working directory or Python's path."""
    if ":" not in name:
        if name not in TRACKERS:
            raise AckermannError(f"no tracker {name!r}; give {', '.join(TRACKERS)} or module:name")
        return TRACKERS[name]
    tracker: Tracker | type = load_by_name(name, "tracker")
    if not callable(tracker):
        raise AckermannError(f"the tracker {name} is neither a function nor a class")
    return tracker


class PathDriver:
    """Follows a plan in a simulation. It also gives up if the drive takes far too long.

    `pose` is one of `POSES`. `patience` is how long it waits for a certain enough pose, in s.
    """

    def __init__(
        self,
        vehicle: Vehicle,
        plan: Plan,
        tracker: str = DEFAULT_TRACKER,
        pose: str = "truth",
        patience: float = PATIENCE,
    ) -> None:
        if pose not in POSES:
            raise AckermannError(f"no pose {pose!r}; give {', '.join(POSES)}")
        self.waits: list[Wait] = []
        self._follower = Follower(vehicle, vehicle.tracking, plan, load_tracker(tracker))
        self._pose, self._patience, self._tick = pose, patience, vehicle.tick
        steering = vehicle.steering
        lock_to_lock = 2 * steering.max_angle / steering.max_rate + 5 * steering.lag
        self._deadline = _OVERDUE * (plan.duration + len(plan.segments) * (lock_to_lock + 1))
        self._given_up, self._waiting = "", False

    @property
    def finished(self) -> bool:
        return bool(self._given_up) or self._follower.finished

    @property
    def lost(self) -> str:
        """Why the path was not driven to its end; empty if it was."""
        return self._given_up or self._follower.lost

    def command(self, seen: Observation) -> Command | None:
        if self.finished:
            return None
        if self._pose != "truth" and seen.time < _WARM_UP:
            return Command(0.0, steering=0.0)
        pose, age, uncertainty = seen.pose, 0.0, Uncertainty()
        if self._pose == "odometry":
            pose = seen.odometry
        elif self._pose == "gps" and seen.gps:
            pose, age, uncertainty = seen.gps.pose, seen.time - seen.gps.stamp, seen.gps.uncertainty
        elif self._pose == "gps":
            pose, uncertainty = Pose(), NO_POSE
        command = self._follower.command(seen.time, pose, seen.sent, age, uncertainty)
        self._keep_time(seen.time, self._follower.waiting)
        return command

    def _keep_time(self, now: float, reason: str) -> None:
        if reason:
            start = self.waits.pop().start if self._waiting else now
            self.waits.append(Wait(start, now, reason))
            self._deadline += self._tick
            if now - start > self._patience:
                self._given_up = f"it gave up after {self._patience:.0f} s: {reason}"
        elif now > self._deadline:
            self._given_up = f"the car had not reached the end after {self._deadline:.0f} s"
        self._waiting = bool(reason)


def score_run(plan: Plan, log: RunLog, completed: bool = True) -> Score:
    """Score the run by the simulator's true pose."""
    return score(plan, log["time"], np.column_stack([log["x"], log["y"]]), log["speed"], completed)
