"""Prepares the data of a run for the replay."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.logs.map_log import MapLog
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.logs.run_measures import (
    best_poses,
    has_true_pose,
    measured_steering,
    poses,
    ruling_speeds,
    speeds,
    steered_curvature,
    turning,
    wheel_angles,
    wheel_label,
)
from ackermann_tools.report.blocks import Mark, Playback
from ackermann_tools.report.map_scene import map_scene
from ackermann_tools.report.reference import ReferencePath
from ackermann_tools.report.thinning import thinned_rows

MOST_FRAMES = 20_000
_PATH_SPANS = 3000


def playback(
    vehicle: Vehicle,
    log: RunLog,
    reference: ReferencePath | None = None,
    map_log: MapLog | None = None,
    marks: Sequence[Mark] = (),
    heading: str = "Replay",
) -> list[Playback]:
    """The replay, at the true poses or else at odometry's. With neither, the list is empty."""
    pose, odometry = best_poses(log), poses(log, "odom_")
    if np.isnan(pose).all():
        return []
    size, angles = vehicle.geometry, wheel_angles(vehicle, log)
    frames = {
        "time": log["time"],
        **dict(zip(("x", "y", "yaw"), pose.T, strict=True)),
        **dict(zip(("odom_x", "odom_y", "odom_yaw"), odometry.T, strict=True)),
        "speed": speeds(log),
        **dict(zip(("curvature", "slip"), turning(log["time"], pose), strict=True)),
        "steered_curvature": steered_curvature(vehicle, log),
        "steering": measured_steering(vehicle, log),
        **{wheel_label(size, wheel): angle for wheel, angle in angles.items()},
    }
    if size.ruling_x:
        frames["wheel_speed"] = ruling_speeds(vehicle, log)
    if reference:
        frames["error"] = reference.errors
    others = [np.transpose(each) for each in zip(*map_log.others, strict=True)] if map_log else []
    for number, (x, y, yaw, *_) in enumerate(others):
        frames |= {f"other_{number}_x": x, f"other_{number}_y": y, f"other_{number}_yaw": yaw}
    if map_log:
        frames["clearance"] = np.array(map_log.clearances)
    rows = np.r_[0 : len(log) - 1 : math.ceil(len(log) / MOST_FRAMES), len(log) - 1]
    times = np.array([mark.time for mark in marks], float)
    # A mark's own row is kept, so that the replay shows the same value as the mark.
    rows = np.union1d(rows, np.flatnonzero(np.isin(log["time"], times)))
    path = reference.points if reference else np.empty((0, 2))
    places = np.concatenate([pose[:, :2], odometry[:, :2], path])
    reach = max(vehicle.footprint[1], -vehicle.footprint[0])
    in_map = map_scene(vehicle, map_log, pose) if map_log else None
    margin = max(reach, in_map["walls"]["margin"]) if in_map else reach
    scene = {
        "car": _car(vehicle),
        "map": in_map,
        "others": [_numbers(other[3:, 0]) for other in others],
        "true_pose": has_true_pose(log),
        "marks": [mark._asdict() for mark in marks],
        "frames": {name: _numbers(values[rows]) for name, values in frames.items()},
        "path": _numbers(path[thinned_rows(path[:, 0], path[:, 1], _PATH_SPANS)]),
        "bounds": _numbers(np.r_[np.nanmin(places, 0) - margin, np.nanmax(places, 0) + margin]),
    }
    return [Playback(heading, scene)]


def _car(vehicle: Vehicle) -> dict[str, Any]:
    """The car's shape. A steered wheel's `label` is also the name of its angle in the frames."""
    size, (tail, nose, half_width) = vehicle.geometry, vehicle.footprint
    return {
        "wheels": [
            {"x": it.x, "y": it.y, "label": wheel_label(size, it) if it.steered else None}
            for it in size.wheels
        ],
        "wheelbase": size.wheelbase,
        "effective_wheelbase": size.effective_wheelbase,
        "rear_axle": size.rear.x,
        "track": min(axle.track for axle in size.axles if axle.track),
        "wheel_radius": size.wheel_radius,
        "wheel_width": size.wheel_width,
        "tail": tail,
        "nose": nose,
        "half_width": half_width,
        "turning_radius": vehicle.turning_radius,
    }


def _numbers(values: NDArray[np.float64]) -> Any:
    """The values as short JSON numbers, with null for a value that is not finite."""
    return np.where(np.isfinite(values), values.round(4).astype(object), np.array(None)).tolist()
