"""What the replay needs of a run."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.logs.map_log import MapLog
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.logs.run_measures import has_true_pose, measured_steering, poses
from ackermann_tools.report.blocks import Playback
from ackermann_tools.report.map_scene import map_scene
from ackermann_tools.report.thinning import telling_rows

MOST_FRAMES = 20_000
_PATH_SPANS = 3000


def playback(
    vehicle: Vehicle,
    log: RunLog,
    path: NDArray[np.float64] | None = None,
    heading: str = "Replay",
    map_log: MapLog | None = None,
) -> list[Playback]:
    """The car is at its true pose, or else at odometry's. With neither, there is no replay."""
    truth = has_true_pose(log)
    pose, odometry = poses(log, "" if truth else "odom_"), poses(log, "odom_")
    if np.isnan(pose).all():
        return []
    frames = {
        "time": log["time"],
        **dict(zip(("x", "y", "yaw"), pose.T, strict=True)),
        **dict(zip(("odom_x", "odom_y", "odom_yaw"), odometry.T, strict=True)),
        "speed": log["true_speed"] if np.isfinite(log["true_speed"]).any() else log["speed"],
        "steering": measured_steering(vehicle, log),
        "left": log["left_steering"],
        "right": log["right_steering"],
    }
    if map_log:
        frames["clearance"] = np.array(map_log.clearances)
    rows = np.r_[0 : len(log) - 1 : math.ceil(len(log) / MOST_FRAMES), len(log) - 1]
    path = np.empty((0, 2)) if path is None else np.asarray(path, float)[:, :2]
    places = np.concatenate([pose[:, :2], odometry[:, :2], path])
    tail, nose, half_width = vehicle.outline
    in_map = map_scene(vehicle, map_log, pose) if map_log else None
    margin = max(nose, in_map["walls"]["margin"]) if in_map else nose
    scene = {
        "car": asdict(vehicle.geometry)
        | {"tail": tail, "nose": nose, "half_width": half_width}
        | {"turning_radius": vehicle.turning_radius},
        "map": in_map,
        "true_pose": truth,
        "frames": {name: _numbers(values[rows]) for name, values in frames.items()},
        "path": _numbers(path[telling_rows(path[:, 0], path[:, 1], _PATH_SPANS)]),
        "bounds": _numbers(np.r_[np.nanmin(places, 0) - margin, np.nanmax(places, 0) + margin]),
    }
    return [Playback(heading, scene)]


def _numbers(values: NDArray[np.float64]) -> Any:
    """As short JSON, which has null for what is not finite."""
    return np.where(np.isfinite(values), values.round(4).astype(object), np.array(None)).tolist()
