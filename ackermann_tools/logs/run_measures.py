"""Quantities that are computed from a run's log. Each is NaN where the log lacks the data."""

import math

import numpy as np
from numpy.typing import NDArray

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.axles import Wheel
from ackermann_kinematics.geometry import Geometry
from ackermann_tools.logs.run_log import STEERING_COLUMNS, RunLog

_HALF_STEP = 0.1  # s each way, over which poses give a turn
_RESTING_SPEED, _RESTING_YAW_RATE = 0.01, 0.05  # m/s and rad/s
_SHORTEST_CHORD = 1e-6  # m, in a turn in place


def poses(log: RunLog, prefix: str = "") -> NDArray[np.float64]:
    """Rows of x, y and yaw: the true poses, or odometry's with the prefix "odom_"."""
    table = np.stack([log[prefix + name] for name in ("x", "y", "yaw")], axis=1)
    table[~np.isfinite(table).all(axis=1)] = np.nan
    return table


def has_true_pose(log: RunLog) -> bool:
    return not np.isnan(poses(log)).all()


def best_poses(log: RunLog) -> NDArray[np.float64]:
    """The true poses, or odometry's if the log has none."""
    return poses(log, "" if has_true_pose(log) else "odom_")


def moves(table: NDArray[np.float64]) -> NDArray[np.complex128]:
    """The step from each pose to the next, as forward + left·j, in m."""
    headings = (table[1:, 2] + table[:-1, 2]) / 2
    return np.asarray(np.diff(table[:, 0] + 1j * table[:, 1]) * np.exp(-1j * headings))


def turning(
    times: NDArray[np.float64], table: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The curvature of the poses' path, and their slip angle. Both are NaN at rest.

    The turning centre is 1 / curvature to the left of the direction yaw + slip angle.
    """
    before, after = (
        np.array([np.interp(times + way * _HALF_STEP, times, axis) for axis in table.T])
        for way in (-1, 1)
    )
    east, north, turned = after - before
    chord = (east + 1j * north) * np.exp(-0.5j * (before[2] + after[2]))
    way = np.where(chord.real < 0, -1, 1)
    moving = np.maximum(abs(chord) / _RESTING_SPEED, abs(turned) / _RESTING_YAW_RATE)
    length = np.where(moving > 2 * _HALF_STEP, way * np.fmax(abs(chord), _SHORTEST_CHORD), np.nan)
    return 2 * np.sin(turned / 2) / length, np.angle(chord * (1 / length))


def at_ruling_point(vehicle: Vehicle, log: RunLog) -> RunLog:
    """A copy of the log with the poses of the point to which the speed limits apply."""
    moved, lever = log.between(-math.inf, math.inf), vehicle.geometry.ruling_x
    for prefix in ("", "odom_"):
        moved[prefix + "x"][:] += lever * np.cos(moved[prefix + "yaw"])
        moved[prefix + "y"][:] += lever * np.sin(moved[prefix + "yaw"])
    return moved


def wheel_label(size: Geometry, wheel: Wheel) -> str:
    """A label such as `rear left`. If only the front wheels steer, it is `left` or `right`."""
    name = wheel.name if size.rear.steered else wheel.name.removeprefix("front_")
    return name.replace("_", " ")


def wheel_angles(vehicle: Vehicle, log: RunLog) -> dict[Wheel, NDArray[np.float64]]:
    """The measured angle of each steered wheel."""
    columns = zip(vehicle.geometry.steered_wheels, STEERING_COLUMNS, strict=False)
    return {wheel: np.where(np.isinf(log[name]), np.nan, log[name]) for wheel, name in columns}


def measured_steering(vehicle: Vehicle, log: RunLog) -> NDArray[np.float64]:
    """The angle of the equivalent bicycle, from the measured wheel angles."""
    angles = np.column_stack([*wheel_angles(vehicle, log).values()])
    if np.isnan(angles[:, 2:]).all():  # The first steered axle is enough.
        angles = angles[:, :2]
    return np.array([vehicle.geometry.steering_of(*row) for row in angles.tolist()])


def speeds(log: RunLog) -> NDArray[np.float64]:
    """The true speeds, or those that were sent if the log has none."""
    return log["true_speed"] if np.isfinite(log["true_speed"]).any() else log["speed"]


def ruling_speeds(vehicle: Vehicle, log: RunLog) -> NDArray[np.float64]:
    """The true speed, without its sign, of the point to which the speed limits apply."""
    return np.hypot(log["true_speed"], vehicle.geometry.ruling_x * log["true_yaw_rate"])


def steering_less_understeer(vehicle: Vehicle, log: RunLog) -> NDArray[np.float64]:
    """The measured steering less the file's understeer, to compare with what was sent."""
    pairs = np.nan_to_num(speeds(log)).tolist(), measured_steering(vehicle, log).tolist()
    return np.array([*map(vehicle.vehicle_model.steering_at, *pairs)])


def steered_curvature(vehicle: Vehicle, log: RunLog) -> NDArray[np.float64]:
    """The curvature by the measured wheel angles and the file's tyres, in 1/m.

    It is averaged as in `turning`, except at rest and beside a gap in the log.
    """
    times, rolled = log["time"], moves(best_poses(log)).real
    curvature = np.array([*map(vehicle.geometry.curvature, steering_less_understeer(vehicle, log))])
    turned = rolled * (curvature[1:] + curvature[:-1]) / 2

    def in_window(steps: NDArray[np.float64]) -> NDArray[np.float64]:
        sums = np.r_[0, np.nancumsum(steps)]
        before, after = (np.interp(times + way * _HALF_STEP, times, sums) for way in (-1, 1))
        return np.asarray(after - before)

    length, gaps = in_window(rolled), in_window(np.isnan(turned).astype(float))
    known = (abs(length) > 2 * _HALF_STEP * _RESTING_SPEED) & (gaps == 0)
    return np.where(known, in_window(turned) / np.where(known, length, 1), curvature)


def distance(log: RunLog, prefix: str = "") -> float:
    """The length of the path, in m."""
    table = poses(log, prefix)
    steps = np.diff(table[~np.isnan(table[:, 0]), :2], axis=0)
    return float(np.hypot(*steps.T).sum()) if len(steps) else math.nan


def odometry_errors(log: RunLog) -> NDArray[np.float64]:
    """Odometry's distance from the true position, in m, if both start at the same pose."""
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
