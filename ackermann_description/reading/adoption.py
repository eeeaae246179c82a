"""The settings of the vehicle file that describes a model."""

import math
import statistics
from collections.abc import Iterator, Mapping

import numpy as np
from scipy.spatial.transform import Rotation

from ackermann_description.model.joint_limits import STOP_MARGIN
from ackermann_description.reading.friction import friction
from ackermann_description.reading.layout import Layout
from ackermann_description.reading.urdf import numbers
from ackermann_description.vehicle.vehicle import REQUIRED, Vehicle
from ackermann_kinematics.errors import AckermannError, SettingError

_SENSORS = {
    "lidar": ("gpu_lidar", "lidar", "gpu_ray", "ray"),
    "imu": ("imu",),
    "camera": ("camera", "rgbd_camera", "depth_camera", "depth"),
}


def adopt(car: Layout, changes: Mapping[str, object] = {}) -> tuple[dict[str, object], list[str]]:
    """What the model tells, with `changes` on top; and a note on each value that is left out."""
    if car.steered is car.rear:
        raise AckermannError(
            "it steers with its rear wheels, and a vehicle file's car with its front"
        )
    measured = {key: _tidy(value) for key, value in _measurements(car) if value is not None}
    camera = {"camera.enabled": True} if "camera.x" in measured else {}
    settings: dict[str, object] = {**measured, **camera, **changes}
    for key in REQUIRED:
        if key not in settings:
            raise AckermannError(
                f"it does not tell {key}; measure that, and add --set {key}=METRES"
            )
    notes = [] if "steering.max_angle" in settings else ["steering.max_angle: no usable stops"]
    while True:
        try:
            Vehicle.from_settings(settings)
        except SettingError as error:
            if error.key in REQUIRED or error.key in changes or error.key not in settings:
                raise
            notes.append(str(error))
            del settings[error.key]
        else:
            return settings, notes


def _tidy(value: float) -> float:
    """Rounded, since a model with a rounded π gives values such as 1e-9 for zero."""
    return float(f"{round(value, 6):.5g}") + 0.0


def _measurements(car: Layout) -> Iterator[tuple[str, float | None]]:
    tyres = [wheel.tyre for wheel in car.rear.wheels if wheel.tyre and wheel.tyre.axis is not None]
    yield "geometry.wheelbase", car.wheelbase
    yield "geometry.front_track", round(car.front.kingpin_track, 6) or car.front.track or None
    yield "geometry.rear_track", car.rear.track or None
    yield "geometry.wheel_radius", car.rear.radius
    yield "geometry.wheel_width", tyres[0].width if tyres else None
    yield "steering.max_angle", _max_angle(car)
    yield "steering.ackermann_percent", 0 if car.steers_in_parallel and car.front.track else None
    grips = [min(pair) for wheel in car.wheels if (pair := friction(car.robot, wheel))]
    yield "tyres.friction", statistics.median(grips) if grips else None
    yield from _body(car)
    yield from _sensors(car)


def _max_angle(car: Layout) -> float | None:
    """The inverse of `joint_limits`, so that the new car's stops are where the model has them."""
    inner = min(car.inner_stops.values(), default=0) - STOP_MARGIN
    if not car.max_angle or inner <= 0:
        return None
    track = 0 if car.steers_in_parallel else max(car.front.kingpin_track, car.rear.track)
    return math.atan(1 / (1 / math.tan(inner) + track / car.wheelbase / 2))


def _body(car: Layout) -> Iterator[tuple[str, float | None]]:
    robot = car.robot
    joints = [joint for wheel in car.wheels for joint in wheel.joints]
    body = set(robot.links).difference(*map(robot.moved_by, joints), (w.link for w in car.wheels))
    yield "body.mass", robot.mass(body) or None
    if rolling := car.rear.wheels[0].rolling:
        shared = sum(wheel.rolling is rolling for wheel in car.wheels)
        yield "body.wheel_mass", robot.mass(robot.moved_by(rolling)) / shared or None
    shapes = [shape for shape in robot.shapes if shape.link in body]
    solid = {shape.link for shape in shapes if shape.collides}
    shapes = [shape for shape in shapes if shape.collides or shape.link not in solid]
    if shapes and all(shape.size.any() for shape in shapes):
        x = np.vstack([shape.corners for shape in shapes])[:, 0]
        yield "body.front_overhang", max(0, x.max() - car.front.centre[0])
        yield "body.rear_overhang", max(0, car.rear.centre[0] - x.min())


def _sensors(car: Layout) -> Iterator[tuple[str, float | None]]:
    """Where the first sensor of each kind is, from the ground under the rear axle."""
    robot = car.robot
    for section, kinds in _SENSORS.items():
        mounts = [
            (robot.links[name], sensor.findtext("pose") or "0 0 0 0 0 0")
            for gazebo in robot.xml.findall("gazebo")
            for sensor in gazebo.findall("sensor")
            if sensor.get("type") in kinds and (name := gazebo.get("reference", "")) in robot.links
        ]
        if not (mounts and car.rear.radius):
            continue
        link, pose = mounts[0][0], numbers(mounts[0][1], 6, f"the {section}'s <pose>")
        position = link.position + link.rotation @ pose[:3] - car.rear.centre
        position[2] += car.rear.radius
        yield from (
            (f"{section}.{axis}", value) for axis, value in zip("xyz", position, strict=True)
        )
        ahead = link.rotation @ Rotation.from_euler("xyz", pose[3:]).apply([1, 0, 0])
        if section == "lidar":
            yield "lidar.yaw", math.atan2(ahead[1], ahead[0])
