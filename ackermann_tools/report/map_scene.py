"""The walls, the scans and the least clearance, as the report draws them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.occupancy_map import OccupancyMap, rectangles
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.scan import Scan
from ackermann_tools.logs.map_log import MapLog
from ackermann_tools.report.blocks import Backdrop

_MARGIN = 2  # lengths of the car
_MAX_RAYS = 270
_CENTIMETRES = 100


def backdrop(vehicle: Vehicle, map_log: MapLog) -> Backdrop:
    """The walls, with a margin that brings the nearest into view."""
    walls = cells_backdrop(map_log.grid, map_log.grid.occupied)
    margin = map_log.least_clearance + _MARGIN * vehicle.footprint.length if walls.path else 0.0
    return walls._replace(margin=margin)


def cells_backdrop(grid: OccupancyMap, cells: NDArray[np.bool_]) -> Backdrop:
    """A backdrop that fills these cells of a map."""
    path = "".join(f"M{x} {y}h{w}v{h}h-{w}z" for x, y, w, h in rectangles(cells).tolist())
    along = grid.resolution * np.exp(1j * grid.origin.yaw)
    matrix = along.real, along.imag, -along.imag, along.real, grid.origin.x, grid.origin.y
    return Backdrop(path, [float(each) for each in matrix])


def map_scene(vehicle: Vehicle, map_log: MapLog, poses: NDArray[np.float64]) -> dict[str, Any]:
    """What scene.js needs of a map. `poses` has x, y and yaw for each row of the log."""
    walls, least = backdrop(vehicle, map_log), map_log.least_clearance
    return {
        "walls": walls._asdict(),
        "scans": [_scan(pose, scan) for pose, scan in map_log.scans],
        "nearest": poses[map_log.nearest_row].round(4).tolist() if least < np.inf else None,
    }


def _scan(pose: Pose, scan: Scan) -> dict[str, Any]:
    """Some rays of a scan in the world's frame. Ranges are whole centimetres, and 0 for none."""
    stride = -(-len(scan.ranges) // _MAX_RAYS)
    ranges = np.nan_to_num(scan.ranges[::stride], posinf=0.0)
    x, y, yaw = pose.advanced(scan.mount.x, scan.mount.y, 0.0)
    return {
        "time": round(scan.time, 4),
        "x": round(x, 4),
        "y": round(y, 4),
        "first": round(yaw + scan.mount.yaw + scan.angle_min, 5),
        "step": stride * scan.angle_increment,
        "centimetres": np.rint(_CENTIMETRES * ranges).astype(int).tolist(),
    }
