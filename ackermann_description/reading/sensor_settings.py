"""Reads the settings of a model's lidars, IMU and GPS. Its cameras need no settings."""

import math
import re
from collections.abc import Iterator

from ackermann_description.reading.layout import Layout
from ackermann_description.reading.robot import Array, roll_pitch_yaw
from ackermann_description.reading.sensors import Sensor, read_sensors
from ackermann_description.reading.topics import text_of
from ackermann_description.reading.urdf import numbers
from ackermann_kinematics.geometry import Geometry

ADOPTED = ("lidar", "lidar_3d", "imu", "gps")

_LINK_NAMES = {
    "lidar": re.compile(r"laser|lidar|hokuyo|(\b|_)scan(\b|_)", re.IGNORECASE),
    "imu": re.compile(r"(\b|_)imu(\b|_)", re.IGNORECASE),
}
_NO_SENSOR = re.compile(r"mount|bracket|holder|stand|support", re.IGNORECASE)
_OFF_CENTRE = 0.01  # rad


def sensor_settings(car: Layout, geometry: Geometry) -> tuple[dict[str, object], list[str]]:
    """Return the sensors' settings, and notes for the user.

    They come from the first sensor of each kind, or else from a link that is named after one.
    """
    robot, to_base = car.robot, car.to_base_frame(geometry)
    sensors = read_sensors(robot)
    settings: dict[str, object] = {}
    notes = []
    for kind in ADOPTED:
        found: dict[str, object] = {}
        if sensor := next((each for each in sensors if each.kind == kind), None):
            [topic] = sensor.topics.values()
            found = _mount(to_base @ sensor.pose, sensor.true_frame(robot))
            found |= {"topic": topic, **dict(_details(sensor))}
            notes += _view_notes(sensor)
        elif link := _named_link(car, kind, sensors):
            found = _mount(to_base @ robot.links[link].pose, link)
            notes.append(f"The model has no {kind} sensor, so one is put on its link {link}.")
        elif kind == "lidar":
            found = {"enabled": False}
        settings |= {f"{kind}.{name}": value for name, value in found.items() if value is not None}
    return settings, notes


def _mount(pose: Array, frame: str) -> dict[str, object]:
    values = (*pose[:3, 3], *roll_pitch_yaw(pose))
    placed = dict(zip(("x", "y", "z", "roll", "pitch", "yaw"), values, strict=True))
    return {"enabled": True, "frame": frame, **placed}


def _named_link(car: Layout, kind: str, sensors: list[Sensor]) -> str:
    """Return the outermost link that is named like a sensor which the model lacks."""
    if kind not in _LINK_NAMES or any(each.kind.startswith(kind) for each in sensors):
        return ""
    named = filter(_LINK_NAMES[kind].search, reversed(car.robot.links))
    return next((link for link in named if not _NO_SENSOR.search(link)), "")


def _details(sensor: Sensor) -> Iterator[tuple[str, float | None]]:
    # An IMU keeps our rate, because a slower one in Gazebo looks like slip.
    if sensor.kind != "imu":
        yield "rate", sensor.number("update_rate")
    if sensor.kind == "gps":
        for name in ("latitude", "longitude", "altitude"):
            yield name, sensor.number(f"plugin/reference{name.title()}")
        if noise := text_of(sensor.xml, "plugin/gaussianNoise").split():
            yield "noise", numbers(noise[0], 1, f"the noise of {sensor.name}")[0]
    if sensor.kind.startswith("lidar"):
        view = _angles(sensor, "horizontal")
        yield "samples", sensor.number("*/scan/horizontal/samples")
        yield "field_of_view", min(math.tau, view[1] - view[0]) if view else None
        yield "min_range", sensor.number("*/range/min")
        yield "range", sensor.number("*/range/max")
        yield "noise", sensor.number("*/noise/stddev")
    if sensor.kind == "lidar_3d":
        yield "layers", sensor.number("*/scan/vertical/samples")
        yield from zip(("lowest_angle", "highest_angle"), _angles(sensor, "vertical"), strict=False)


def _angles(lidar: Sensor, way: str) -> list[float]:
    """Return both ends of a lidar's field of view in rising order, if they are given."""
    ends = [lidar.number(f"*/scan/{way}/{end}_angle") for end in ("min", "max")]
    return sorted(end or 0.0 for end in ends) if any(ends) else []


def _view_notes(sensor: Sensor) -> list[str]:
    view = _angles(sensor, "horizontal")
    if not view or abs(sum(view)) < _OFF_CENTRE or view[1] - view[0] > math.tau - _OFF_CENTRE:
        return []
    return [
        f"The sensor {sensor.name} sees from {view[0]:g} to {view[1]:g} rad."
        " Its field of view is now as wide, but centred on its x axis."
    ]
