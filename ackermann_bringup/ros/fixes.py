"""Converts between `NavSatFix` messages and the library's fixes."""

import math

from sensor_msgs.msg import NavSatFix, NavSatStatus

from ackermann_bringup.ros.messages import seconds, stamp_at
from ackermann_kinematics.geodesy import Datum
from ackermann_kinematics.gps.fix import Fix, Status


def has_position(message: NavSatFix) -> bool:
    """Whether the fix is usable. Some drivers start with zeros or NaN, under any status."""
    latitude, longitude = message.latitude, message.longitude
    on_earth = abs(latitude) <= 90 and abs(longitude) <= 360 and bool(latitude or longitude)
    return on_earth and message.status.status >= Status.FIX


def fix_of(message: NavSatFix, datum: Datum) -> Fix:
    east, north = datum.to_local(message.latitude, message.longitude)
    known = message.position_covariance_type != NavSatFix.COVARIANCE_TYPE_UNKNOWN
    variance = float(max(message.position_covariance[[0, 4]])) if known else 0.0
    return Fix(seconds(message.header.stamp), east, north, variance, message.status.status)


def fix_message(fix: Fix, datum: Datum, altitude: float, frame: str) -> NavSatFix:
    message = NavSatFix(latitude=math.nan, longitude=math.nan, altitude=math.nan)
    message.header.stamp, message.header.frame_id = stamp_at(fix.stamp), frame
    message.status = NavSatStatus(status=int(fix.status), service=NavSatStatus.SERVICE_GPS)
    if fix.has_position:
        message.latitude, message.longitude = datum.to_degrees(fix.x, fix.y)
        message.altitude = altitude
    if fix.variance:
        message.position_covariance[[0, 4, 8]] = fix.variance
        message.position_covariance_type = NavSatFix.COVARIANCE_TYPE_DIAGONAL_KNOWN
    return message
