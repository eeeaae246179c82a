"""Reads a `sensor_msgs/Imu` from its bytes, since building 250 messages a second is costly."""

import math
import struct
from collections.abc import Sequence

from sensor_msgs.msg import Imu

from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.odometry.slip import Tilting

_PREAMBLE = 4  # bytes of CDR, of which the second gives the byte order
# Orientation and the first of its covariance, then the turn rates, then the accelerations
# and the first of their covariance. A covariance of -1 says that the IMU has no such reading.
_READINGS = "5d 64x 3d 72x 4d"
_ROUNDING = 1e-9


def read_imu(
    data: bytes, to_car: Sequence[Sequence[float]]
) -> tuple[float, float, float, float, float, Tilting]:
    """The stamp, the yaw rate, the accelerations forward, left and up, and the car's tilting.

    Gravity is taken out of the first two, as far as the IMU knows its own tilt.
    Without an accelerometer, all three are NaN.
    """
    order = "<" if data[1] & 1 else ">"
    header = f"{order}iII"
    whole, nanoseconds, frame_length = struct.unpack_from(header, data, _PREAMBLE)
    start = struct.calcsize(header) + frame_length
    start += -start % struct.calcsize("d")
    x, y, z, w, variance, *rest = struct.unpack_from(order + _READINGS, data, _PREAMBLE + start)
    spin, felt = rest[:3], rest[3:6]
    if rest[6] < 0 or not any(felt):
        felt = [math.nan] * 3
    levelled = variance >= 0 and any((x, y, z))
    up = _up(x, y, z, w) if levelled else (0.0, 0.0, 0.0)
    forward, left, upward = to_car
    # A gyro with one axis sends NaN or zero for the others.
    tilt_rate = complex(_dot(forward, spin), _dot(left, spin)) or complex(math.nan)
    return (
        whole + nanoseconds * 1e-9,
        _dot(upward, spin),
        _dot(forward, felt) - GRAVITY * _dot(forward, up),
        _dot(left, felt) - GRAVITY * _dot(left, up),
        _dot(upward, felt),
        Tilting(tilt_rate, levelled),
    )


def tilt_of(message: Imu, to_car: Sequence[Sequence[float]]) -> tuple[float, float] | None:
    """The car's roll and pitch, if the IMU knows them. Many that do not just send no rotation."""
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
