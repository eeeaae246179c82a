"""Writing bags in each format, from rows of numbers."""

import math
import sqlite3
from contextlib import closing

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores

from ackermann_tools.logs.bag import message_types

FORMATS = ("sqlite3", "mcap", "ros1")
EPOCH = 1_700_000_000.0


def drive(speed, steering):
    return "ackermann_msgs/msg/AckermannDriveStamped", {
        "drive.speed": speed,
        "drive.steering_angle": steering,
    }


def twist(speed, yaw_rate):
    return "geometry_msgs/msg/Twist", {"linear.x": speed, "angular.z": yaw_rate}


def pose(x, y, yaw, kind="geometry_msgs/msg/PoseStamped", field="pose"):
    return kind, {
        f"{field}.position.x": x,
        f"{field}.position.y": y,
        f"{field}.orientation.z": np.sin(yaw / 2),
        f"{field}.orientation.w": np.cos(yaw / 2),
    }


def odometry(x, y, yaw, speed):
    kind, fields = pose(x, y, yaw, "nav_msgs/msg/Odometry", "pose.pose")
    return kind, fields | {"twist.twist.linear.x": speed}


def imu(yaw_rate, up=(0, 0, 1)):
    """`up` is the car's vertical, in the IMU's own axes."""
    rates = {
        f"angular_velocity.{axis}": share * yaw_rate for axis, share in zip("xyz", up, strict=True)
    }
    return "sensor_msgs/msg/Imu", rates


def joint_states(positions):
    rows = np.column_stack(list(positions.values()))
    return "sensor_msgs/msg/JointState", {"name": [list(positions)] * len(rows), "position": rows}


def write_bag(folder, times, topics, form="sqlite3", real_time_factor=None):
    """With `real_time_factor`, stamps are simulated time and arrivals are not."""
    stamps = times + (1 if real_time_factor else EPOCH)
    arrivals = EPOCH + times / (real_time_factor or 1) + 0.002
    if form == "ros1":
        path, types = folder / "drive.bag", message_types(Stores.ROS1_NOETIC)
        writer, serialize = rosbag1.Writer(path), types.serialize_ros1
    else:
        path, types = folder / "drive", message_types()
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[form.upper()])
        serialize = types.serialize_cdr
    with writer:
        streams = [
            (writer.add_connection(name, kind, typestore=types), _blank(types, kind), kind, fields)
            for name, (kind, fields) in topics.items()
        ]
        for row, (stamp, arrival) in enumerate(
            zip(stamps.tolist(), arrivals.tolist(), strict=True)
        ):
            for connection, message, kind, fields in streams:
                if hasattr(message, "header"):
                    message.header.stamp.sec = math.floor(stamp)
                    message.header.stamp.nanosec = int(stamp % 1 * 1e9)
                for field, values in fields.items():
                    _assign(message, field, values[row])
                writer.write(connection, int(arrival * 1e9), serialize(message, kind))
    if form == "sqlite3":
        _make_humble(path)
    return path


def _make_humble(path):
    """Humble's recorder stores no message definitions."""
    with closing(sqlite3.connect(next(path.glob("*.db3")))) as database, database:
        database.execute("DELETE FROM message_definitions")


def _assign(message, field, value):
    *parents, name = field.split(".")
    for parent in parents:
        message = getattr(message, parent)
    setattr(message, name, value)


def _blank(types, kind):
    def blank(node, detail):
        if node == Nodetype.NAME:
            return _blank(types, detail)
        if node == Nodetype.BASE:
            return "" if detail[0] == "string" else 0
        return np.zeros(detail[1] if node == Nodetype.ARRAY else 0)

    return types.types[kind](**{name: blank(*field) for name, field in types.fielddefs[kind][1]})
