"""Reads a `sensor_msgs/Imu` from its bytes, since building 250 messages a second is costly."""

import math
import struct
from collections.abc import Sequence

from sensor_msgs.msg import Imu

from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.odometry.slip import Tilting

_PREAMBLE = 4  # bytes of CDR, of which the second gives the byte order
# The orientation and the first number of its covariance; the turn rates; the accelerations and the
# first number of their covariance. A covariance of -1 means that the IMU has no such reading.
_READINGS = "5d 64x 3d 72x 4d"
_ROUNDING = 1e-9


def read_imu(
    data: bytes, to_car: Sequence[Sequence[float]]
) -> tuple[float, float, float, float, float, Tilting]:
    """The stamp, the yaw rate, the accelerations forward, left and up, and the car's tilting.

    `to_car` is the rotation matrix from the IMU's axes to the car's. Gravity is removed from the
    forward and left accelerations, if the IMU knows its tilt. Without an accelerometer, all three
    are NaN.
    """
    order = "<" if data[1] & 1 else ">"
    header = f"{order}iII"
    whole, nanoseconds, frame_length = struct.unpack_from(header, data, _PREAMBLE)
    start = struct.calcsize(header) + frame_length
    start += -start % struct.calcsize("d")
    x, y, z, w, variance, *rest = struct.unpack_from(order + _READINGS, data, _PREAMBLE + start)
    rates, acceleration = rest[:3], rest[3:6]
    if rest[6] < 0 or not any(acceleration):
        acceleration = [math.nan] * 3
    levelled = variance >= 0 and any((x, y, z))
    up = _up(x, y, z, w) if levelled else (0.0, 0.0, 0.0)
    forward, left, upward = to_car
    # A gyro with one axis sends NaN or zero for the others.
    tilt_rate = complex(_dot(forward, rates), _dot(left, rates)) or complex(math.nan)
    return (
        whole + nanoseconds * 1e-9,
        _dot(upward, rates),
        _dot(forward, acceleration) - GRAVITY * _dot(forward, up),
        _dot(left, acceleration) - GRAVITY * _dot(left, up),
        _dot(upward, acceleration),
        Tilting(tilt_rate, levelled),
    )


def tilt_of(message: Imu, to_car: Sequence[Sequence[float]]) -> tuple[float, float] | None:
    """The car's roll and pitch in rad, or None. An IMU without them often sends no rotation."""
    turn = message.orientation
    if message.orientation_covariance[0] < 0 or not any((turn.x, turn.y, turn.z)):
        return None
    forward, left, upward = (_dot(axis, _up(turn.x, turn.y, turn.z, turn.w)) for axis in to_car)
    return math.atan2(left, upward), math.atan2(-forward, math.hypot(left, upward))


def _up(x: float, y: float, z: float, w: float) -> tuple[float, float, float]:
    """The vertical, in the axes of an IMU with this orientation."""
    return 2 * (x * z - w * y), 2 * (y * z + w * x), w * w + z * z - x * x - y * y


def _dot(axis: Sequence[float], vector: Sequence[float]) -> float:
    total = axis[0] * vector[0] + axis[1] * vector[1] + axis[2] * vector[2]
    if math.isnan(total):  # A gyro with one axis may send NaN for the others.
        return sum(a * b for a, b in zip(axis, vector, strict=True) if abs(a) > _ROUNDING)
    return total
