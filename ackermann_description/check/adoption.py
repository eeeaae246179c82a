"""The settings of the vehicle file that describes a model."""

import math
import statistics
from collections.abc import Iterator, Mapping

import numpy as np

from ackermann_description.check.gazebo_faults import friction
from ackermann_description.check.layout import Layout
from ackermann_description.joint_limits import STOP_MARGIN
from ackermann_description.vehicle import REQUIRED, Vehicle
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
    measured = {
        key: float(f"{value:.5g}") for key, value in _measurements(car) if value is not None
    }
    settings: dict[str, object] = {**measured, **changes}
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
    shapes = [shape for shape in shapes if shape.collides] or shapes
    if shapes and all(shape.size.any() for shape in shapes):
        x = np.vstack([shape.corners for shape in shapes])[:, 0]
        yield "body.front_overhang", max(0, round(x.max() - car.front.centre[0], 6))
        yield "body.rear_overhang", max(0, round(car.rear.centre[0] - x.min(), 6))


def _sensors(car: Layout) -> Iterator[tuple[str, float | None]]:
    """Where the first sensor of each kind is, from the ground under the rear axle."""
    robot = car.robot
    for section, kinds in _SENSORS.items():
        links = [
            robot.links[name]
            for gazebo in robot.xml.findall("gazebo[sensor]")
            if (name := gazebo.get("reference", "")) in robot.links
            and any(sensor.get("type") in kinds for sensor in gazebo.findall("sensor"))
        ]
        if links and car.rear.radius:
            position = links[0].position - car.rear.centre + (0, 0, car.rear.radius)
            for axis, value in zip("xyz", position.round(6) + 0.0, strict=True):
                yield f"{section}.{axis}", value
            if section == "lidar":
                yield "lidar.yaw", round(math.atan2(*links[0].rotation[1::-1, 0]), 6) + 0.0
