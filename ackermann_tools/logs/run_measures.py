"""What can be worked out from a run's log. Where the log lacks it, the answer is NaN."""

import math

import numpy as np
from numpy.typing import NDArray

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.logs.run_log import RunLog


def poses(log: RunLog, prefix: str = "") -> NDArray[np.float64]:
    """Rows of x, y and yaw: the truth's, or with "odom_", odometry's."""
    table = np.stack([log[prefix + name] for name in ("x", "y", "yaw")], axis=1)
    table[~np.isfinite(table).all(axis=1)] = np.nan
    return table


def has_true_pose(log: RunLog) -> bool:
    return not np.isnan(poses(log)).all()


def measured_steering(vehicle: Vehicle, log: RunLog) -> NDArray[np.float64]:
    """The angle of the equivalent bicycle, from the two measured wheel angles."""
    pairs = np.c_[log["left_steering"], log["right_steering"]]
    pairs[np.isinf(pairs)] = np.nan
    return np.array([vehicle.geometry.steering_of(*pair) for pair in pairs.tolist()])


def distance(log: RunLog, prefix: str = "") -> float:
    """The length of the path, in m."""
    table = poses(log, prefix)
    steps = np.diff(table[~np.isnan(table[:, 0]), :2], axis=0)
    return float(np.hypot(*steps.T).sum()) if len(steps) else math.nan


def odometry_errors(log: RunLog) -> NDArray[np.float64]:
    """How far odometry is from the truth at each row, in m, had they begun at the same pose."""
    truth, odometry = poses(log), poses(log, "odom_")
    both = np.flatnonzero(~np.isnan(truth[:, 0] + odometry[:, 0]))
    if not both.size:
        return np.full(len(log), np.nan)
    return np.abs(travel(truth, both[0]) - travel(odometry, both[0])).astype(float)


def travel(table: NDArray[np.float64], origin: int = 0) -> NDArray[np.complex128]:
    """Each pose's place as forward + left·j, seen from the pose in the row `origin`."""
    places = table[:, 0] + 1j * table[:, 1]
    seen: NDArray[np.complex128] = (places - places[origin]) * np.exp(-1j * table[origin, 2])
    return seen
