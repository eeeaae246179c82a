"""Checks that TF and the vehicle file agree on a lidar's pose. If not, neither is trusted."""

import math

import numpy as np

from ackermann_kinematics.lidar import Lidar
from ackermann_kinematics.scan import Mount
from ackermann_kinematics.supervisor.inhibits import Cause, Inhibit

_OFFSET = 0.02  # m
_TURN = math.radians(1.5)


def mount_problem(name: str, lidar: Lidar, frame: str, found: Mount | None) -> Inhibit | None:
    """The reason to distrust the lidar's pose, or None. `found` is the pose of `frame` in TF.

    Heights are not compared, because few users measure them from the floor.
    """
    if found is None:
        return None if frame == lidar.frame else Cause.FRAME_UNKNOWN(lidar.topic, frame, name)
    stated = lidar.mount
    cosine = (np.trace(found.rotation.T @ stated.rotation) - 1) / 2
    if math.dist(found[:2], stated[:2]) < _OFFSET and cosine > math.cos(_TURN):
        return None
    return Cause.MOUNTS_DIFFER(frame, _format_mount(found), name, _format_mount(stated))


def _format_mount(mount: Mount) -> str:
    keys = "x", "y", "roll", "pitch", "yaw"
    return " ".join(f"{key}={round(getattr(mount, key), 3) + 0.0:g}" for key in keys)
