"""Turns a model into the settings of a vehicle file, for `ackermann new --from-urdf`."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ackermann_description.model.joint_limits import STOP_MARGIN
from ackermann_description.reading.layout import Layout, find_layout
from ackermann_description.reading.measurements import (
    arrangement,
    check_describable,
    joint_names,
    measurements,
)
from ackermann_description.reading.robot import Robot
from ackermann_description.reading.sensor_settings import sensor_settings
from ackermann_description.vehicle.vehicle import SETTINGS, Vehicle
from ackermann_kinematics.errors import AckermannError, SettingError
from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.settings import Value

# The sections that describe the physical car, and not the software.
_OF_THE_CAR = ("geometry", "steering", "limits", "tyres", "body", "drivetrain")
_STIFFNESSES = ("tyres.cornering_stiffness_front", "tyres.cornering_stiffness_rear")
_NEEDED = (
    *(f"geometry.{name}" for name in ("wheelbase", "rear_track", "wheel_radius")),
    *("steering.axle", "steering.single_wheel"),
)
_LOCK = "steering.max_angle"
_REVERSED = -0.99  # the cosine between the model's x axis and the car's
_DATUM = ("gps.latitude", "gps.longitude")


class Adoption(NamedTuple):
    """The imported settings, and notes for the user."""

    settings: dict[str, object]
    notes: list[str]

    @property
    def defaults(self) -> dict[str, Value]:
        """The settings of the car and of its sensors that the model did not give."""
        vehicle = Vehicle.from_settings(self.settings)
        sections = [*_OF_THE_CAR, *(name for name, it in vehicle.sensors.items() if it.enabled)]
        return {
            key: value
            for key, value in vehicle.settings().items()
            if key in SETTINGS and key.split(".")[0] in sections and key not in self.settings
        }


def adopt(car: Layout, changes: Mapping[str, object] = {}) -> Adoption:
    """Return the settings that the model gives. `changes` override them."""
    check_describable(car)
    arranged = arrangement(car)
    driven = _stated("drivetrain.driven", {**arranged, **changes})
    measured = {**arranged, **dict(measurements(car, str(driven))), **joint_names(car)}
    settings = _tidied(measured) | dict(changes)
    _require_dimensions(car, settings)
    notes = [*_layout_notes(car, changes), *_steering_notes(car, changes)]
    geometry = _geometry(settings, changes)
    measured_lock = measured[_LOCK] or SETTINGS[_LOCK].default
    if _LOCK not in changes and float(measured_lock) > geometry.steering_reach:
        settings[_LOCK] = math.floor(geometry.steering_reach * 1000) / 1000
        notes.append(f"{_LOCK} is cut to {settings[_LOCK]}, to turn about a point outside the car.")
    sensors, sensor_notes = sensor_settings(car, geometry)
    settings = _tidied(sensors) | settings
    return Adoption(settings, notes + sensor_notes + _drop_refused(settings, changes))


def stated_layout(robot: Robot, changes: Mapping[str, object]) -> Layout:
    """Find the car in a model. If `changes` state which axle steers, that is used."""
    axle, ratio = (
        _stated(key, changes) if key in changes else None
        for key in ("steering.axle", "steering.rear_ratio")
    )
    return find_layout(robot, str(axle or ""), float(ratio or 0))


def _stated(key: str, settings: Mapping[str, object]) -> Value:
    return SETTINGS[key].checked(key, settings.get(key, SETTINGS[key].default))


def _require_dimensions(car: Layout, settings: Mapping[str, object]) -> None:
    pair = "front" if car.steered is car.rear and car.rear.is_single else "rear"
    for key in ("geometry.wheelbase", f"geometry.{pair}_track", "geometry.wheel_radius"):
        if key not in settings:
            causes = "".join(f". Or correct {each}" for each in car.robot.unreadable.values())
            raise AckermannError(
                f"it does not give {key}; measure that, and add --set {key}=METRES{causes}"
            )


def _geometry(settings: Mapping[str, object], changes: Mapping[str, object]) -> Geometry:
    """Return the geometry.

    It limits the maximum steering angle, so the smallest one is used here.
    """
    trial = {**settings, _LOCK: SETTINGS[_LOCK].low}
    _drop_refused(trial, changes)
    return Vehicle.from_settings(trial).geometry


def _drop_refused(settings: dict[str, object], changes: Mapping[str, object]) -> list[str]:
    """Remove each value of the model that a vehicle file does not allow, and return notes."""
    notes = []
    while True:
        try:
            Vehicle.from_settings(settings)
        except SettingError as error:
            if error.key in _NEEDED or error.key in changes or error.key not in settings:
                raise
            notes.append(f"{error}. The model's value is not used.")
            for key in _STIFFNESSES if error.key in _STIFFNESSES else [error.key]:
                del settings[key]
        else:
            return notes


def _layout_notes(car: Layout, changes: Mapping[str, object]) -> Iterator[str]:
    if car.steering_axle == "both":
        yield (
            "All four wheels steer, so it is imported with steering.axle: both. The rear wheels"
            " turn against the front ones. It will not move sideways or turn on the spot."
        )
    elif car.steered.is_single or car.steered is car.rear:
        wheels = "one wheel" if car.steered.is_single else "two wheels"
        yield f"It steers with {wheels} at the {car.steering_axle}."
    if (
        car.robot.links[car.robot.root].rotation[0, 0] < _REVERSED
        and "steering.axle" not in changes
    ):
        other = "front" if car.steered is car.rear else "rear"
        yield (
            f"The x axis of its link {car.robot.root} is taken to point backwards."
            f" If it points forwards, import it again with --set steering.axle={other}."
        )
    driven = " and ".join(end for end, axle in car.axles.items() if axle in car.driven_axles)
    if driven != "rear" and "drivetrain.driven" not in changes:
        source = "as in the model" if car.commanded_axles else "which is a guess"
        yield f"It is driven at the {driven}, {source}. If yours is not, change drivetrain.driven."


def _steering_notes(car: Layout, changes: Mapping[str, object]) -> Iterator[str]:
    if _LOCK not in changes:
        stop = car.usable_stop(car.steered) or 0.0
        if stop <= STOP_MARGIN:
            yield "The steering has no usable stops, so the model does not give its full lock."
        elif math.isinf(stop):
            yield "The steering has no stops, so its full lock is 90°."
    if any(axle.steers_in_parallel and not axle.is_single for axle in car.steered_axles):
        yield (
            "One steered wheel mimics the other. A URDF cannot describe a linkage, so ideal"
            " Ackermann steering is used. If the real wheels stay parallel, set"
            " steering.ackermann_percent to 0."
        )


def _tidied(measured: Mapping[str, object]) -> dict[str, object]:
    return {key: _tidy(key, value) for key, value in measured.items() if value is not None}


def _tidy(key: str, value: object) -> object:
    """Round a value, because a model with a rounded π gives values such as 1e-9 for zero."""
    if not isinstance(value, float) or key in _DATUM:
        return value
    return float(f"{round(value, 6):.5g}") + 0.0
