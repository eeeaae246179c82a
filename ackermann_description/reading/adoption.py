"""The settings of the vehicle file that describes a model."""

from collections.abc import Mapping
from typing import NamedTuple

from ackermann_description.reading.layout import Layout
from ackermann_description.reading.measurements import check_describable, joint_names, measurements
from ackermann_description.reading.sensor_settings import sensor_settings
from ackermann_description.vehicle.vehicle import REQUIRED, SETTINGS, Vehicle
from ackermann_kinematics.errors import AckermannError, SettingError
from ackermann_kinematics.settings import Value

# What a car is, as opposed to how the stack runs it.
_OF_THE_CAR = ("geometry", "steering", "limits", "tyres", "body", "drivetrain")
_STIFFNESSES = ("tyres.cornering_stiffness_front", "tyres.cornering_stiffness_rear")
_DATUM = ("gps.latitude", "gps.longitude")


class Adoption(NamedTuple):
    settings: dict[str, object]
    notes: list[str]

    @property
    def defaults(self) -> dict[str, Value]:
        """The settings of the car and of its sensors that the model did not tell."""
        vehicle = Vehicle.from_settings(self.settings)
        sections = [*_OF_THE_CAR, *(name for name, it in vehicle.sensors.items() if it.enabled)]
        return {
            key: value
            for key, value in vehicle.settings().items()
            if key in SETTINGS and key.split(".")[0] in sections and key not in self.settings
        }


def adopt(car: Layout, changes: Mapping[str, object] = {}) -> Adoption:
    """What the model tells, with `changes` on top."""
    check_describable(car)
    measured = {key: _tidy(key, value) for key, value in measurements(car) if value is not None}
    measured |= joint_names(car)
    for key in REQUIRED:
        if key not in measured and key not in changes:
            causes = "".join(f". Or correct {each}" for each in car.robot.unreadable.values())
            raise AckermannError(
                f"it does not tell {key}; measure that, and add --set {key}=METRES{causes}"
            )
    key = "geometry.wheel_radius"
    radius = SETTINGS[key].checked(key, changes.get(key, measured.get(key)))
    sensors, notes = sensor_settings(car, float(radius))
    settings = {**measured, **{key: _tidy(key, value) for key, value in sensors.items()}, **changes}
    if "steering.max_angle" not in settings:
        notes.append("The steering has no usable stops, so the model does not tell its full lock.")
    if car.steers_in_parallel and car.has_four_wheels:
        notes.append(
            "One front wheel mimics the other, as a URDF cannot hold a linkage, so the model does"
            " not tell steering.ackermann_percent. If the real wheels stay parallel, set it to 0."
        )
    while True:
        try:
            Vehicle.from_settings(settings)
        except SettingError as error:
            if error.key in REQUIRED or error.key in changes or error.key not in settings:
                raise
            notes.append(f"{error}. The model's value is not used.")
            for key in _STIFFNESSES if error.key in _STIFFNESSES else [error.key]:
                del settings[key]
        else:
            return Adoption(settings, notes)


def _tidy(key: str, value: object) -> object:
    """Rounded, since a model with a rounded π gives values such as 1e-9 for zero."""
    if not isinstance(value, float) or key in _DATUM:
        return value
    return float(f"{round(value, 6):.5g}") + 0.0
