"""A leg is the drive to one station. It is measured with the true pose."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ackermann_description.navigation.sizing import Sizing
from ackermann_description.world.occupancy_map import runs
from ackermann_kinematics.navigation.obstacle_map import Grid
from ackermann_kinematics.pose import Pose, wrapped
from ackermann_kinematics.tracking.polyline import Array, chords
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.logs.run_measures import poses
from ackermann_tools.navigation.clearance import (
    gap_beside,
    nearest_obstacle,
    needed_clearance,
    needed_gap,
)
from ackermann_tools.navigation.costmap import Costmap
from ackermann_tools.navigation.obstruction import Obstruction

_TIGHT = 2.0  # times the needed clearance


class TightPlace(NamedTuple):
    """A place where the car came near a wall. `x` and `y` are on the wall."""

    x: float
    y: float
    time: float
    clearance: float
    too_tight: bool
    """Whether it is a gap or a goal with less clearance than Nav2 needs."""


class Leg(NamedTuple):
    """The result of one drive, in s, m and rad. docs/sites.md describes the fields."""

    station: str
    goal: Pose
    obstruction: Obstruction | None
    start_time: float
    time: float
    distance: float
    reversals: int
    least_clearance: float
    position_error: float
    heading_error: float
    unmapped: float
    tight_places: list[TightPlace]
    new_paths: int = 0
    refusal: str = ""

    @property
    def reached(self) -> bool:
        return self.obstruction is None

    @property
    def too_tight(self) -> bool:
        return any(place.too_tight for place in self.tight_places)


def measure_leg(
    sizing: Sizing,
    costmap: Costmap,
    walls: Grid,
    log: RunLog,
    clearances: Array,
    station: str,
    goal: Pose,
    obstruction: Obstruction | None,
) -> Leg:
    """The leg that `log` holds. `clearances` has the distance to the `walls` for each row."""
    driven, times = poses(log), log["time"]
    steps, speeds = chords(driven[:, :2]), log["speed"]
    directions = np.sign(speeds[np.abs(speeds) >= max(sizing.vehicle.commands.deadband, 1e-9)])
    return Leg(
        station,
        goal,
        obstruction,
        start_time=float(times[0]),
        time=float(times[-1] - times[0]),
        distance=float(steps.sum()),
        reversals=int(np.count_nonzero(np.diff(directions))),
        least_clearance=float(clearances.min()),
        position_error=math.dist(driven[-1, :2], goal[:2]),
        heading_error=abs(wrapped(driven[-1, 2] - goal.yaw)),
        unmapped=float(steps[costmap.is_unknown(driven[1:, 0] + 1j * driven[1:, 1])].sum()),
        tight_places=list(_tight_places(sizing, walls, log, clearances)),
    )


def _tight_places(
    sizing: Sizing, walls: Grid, log: RunLog, clearances: Array
) -> Iterator[TightPlace]:
    """The place with the least clearance, for each time that the car is near a wall."""
    footprint, needed, driven = sizing.vehicle.footprint, needed_clearance(sizing), poses(log)
    for _, first, end in runs(clearances[None] < _TIGHT * needed):
        row = first + clearances[first:end].argmin()
        pose = Pose(*driven[row])
        wall, _ = nearest_obstacle(walls, footprint, pose)
        narrow = gap_beside(walls, footprint, pose) < needed_gap(sizing)
        parked_near = end == len(clearances) and clearances[-1] < needed
        time, clearance = float(log["time"][row]), float(clearances[row])
        yield TightPlace(wall.real, wall.imag, time, clearance, bool(narrow or parked_near))
