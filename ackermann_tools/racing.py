"""Finds the track and a race line, from a map and a start pose. See docs/racing.md."""

import math
from pathlib import Path

import numpy as np
from scipy import ndimage

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.map_file import read_map
from ackermann_description.world.occupancy_map import FREE, OccupancyMap
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.navigation.obstacle_map import Grid
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.racing.race_line import RaceLine, race_line
from ackermann_kinematics.racing.track import Track, closed_track

__all__ = ["RaceLine", "Track", "find_race_line", "find_track"]


def find_track(
    vehicle: Vehicle,
    map: str | Path | OccupancyMap,
    start: tuple[float, float, float],
    clearance: float | None = None,
) -> Track:
    """The closed track that passes `start`, in the direction of its yaw.

    It must be wide enough for the vehicle with `clearance` on each side, in m.
    """
    if np.shape(start) != (3,) or not np.isfinite(start).all():
        raise AckermannError(f"start must be three finite numbers, (x, y, yaw), not {start!r}")
    width = 2 * (vehicle.footprint.half_width + _clearance(vehicle, clearance))
    grid = map if isinstance(map, OccupancyMap) else read_map(map)
    return closed_track(_walls(grid.upright(), vehicle), Pose(*start), width)


def find_race_line(
    vehicle: Vehicle,
    map: str | Path | OccupancyMap,
    start: tuple[float, float, float],
    clearance: float | None = None,
) -> RaceLine:
    """The fastest line around that track which keeps the whole body `clearance` from the walls."""
    track = find_track(vehicle, map, start, clearance)
    return race_line(vehicle, track, _clearance(vehicle, clearance))


def _clearance(vehicle: Vehicle, given: float | None) -> float:
    """The given clearance. The default is half the car's width, or twice the stop's margin."""
    if given is None:
        return round(max(vehicle.footprint.half_width, 2 * vehicle.margin), 3)
    if not 0 <= given < math.inf:
        raise AckermannError(f"the clearance must be 0 m or more, not {given:g}")
    return given


def _walls(grid: OccupancyMap, vehicle: Vehicle) -> Grid:
    """Cells that are not known to be free, except small holes that SLAM leaves between rays."""
    parts, _ = ndimage.label(grid.cells != FREE, np.ones((3, 3)))
    is_wall = np.bincount(parts.ravel()) > (vehicle.footprint.half_width / grid.resolution) ** 2
    is_wall[parts[grid.cells > FREE]] = True
    is_wall[0] = False
    return Grid(is_wall[parts], (grid.origin.x, grid.origin.y), grid.resolution)
