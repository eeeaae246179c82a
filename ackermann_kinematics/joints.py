"""The names of the car's joints."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ackermann_kinematics.axles import Wheel
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.settings import Section, setting

_NAME = re.compile(r"[\w./-]+", re.ASCII)
_STEERS, _ROLLS = "Joint name; positive steers left", "Joint name; positive rolls forward"
_IF_THE_REAR_STEERS = "Joint name, if the rear axle steers; positive points the wheel left"


@dataclass(frozen=True)
class Joints(Section):
    """The joints' names in the model, in ros2_control and in `joint_states`."""

    front_left_steering: str = setting("front_left_steering_joint", _STEERS)
    front_right_steering: str = setting("front_right_steering_joint", _STEERS)
    front_left_wheel: str = setting("front_left_wheel_joint", _ROLLS)
    front_right_wheel: str = setting("front_right_wheel_joint", _ROLLS)
    rear_left_wheel: str = setting("rear_left_wheel_joint", _ROLLS)
    rear_right_wheel: str = setting("rear_right_wheel_joint", _ROLLS)
    motor: str = setting(
        "motor_joint", "Joint name that replaces the driven wheels' on a car with one motor"
    )
    rear_left_steering: str = setting("rear_left_steering_joint", _IF_THE_REAR_STEERS)
    rear_right_steering: str = setting("rear_right_steering_joint", _IF_THE_REAR_STEERS)
    centre_steering: str = setting(
        "centre_steering_joint", "Joint name for a single wheel; positive points left"
    )
    centre_wheel: str = setting(
        "centre_wheel_joint", "Joint name for a single wheel; positive rolls forward"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in self.declared():
            if not _NAME.fullmatch(name := getattr(self, key)):
                raise SettingError(
                    key, f"{name!r} is not a valid joint name; use letters, digits, _, -, . and /"
                )

    def check_distinct(self, wheels: Sequence[Wheel]) -> None:
        """Raise an error if two joints of a vehicle with these wheels have the same name."""
        steered = [wheel for wheel in wheels if wheel.steered]
        keys = [f"{wheel.name}_steering" for wheel in steered]
        keys += [*(f"{wheel.name}_wheel" for wheel in wheels), "motor"]
        taken, declared = set(map(trim_joint, steered)), self.declared()
        # Defaults come first, so that the error names the setting that the user changed.
        for key in sorted(keys, key=lambda key: getattr(self, key) != declared[key].default):
            if (name := getattr(self, key)) in taken:
                raise SettingError(f"joints.{key}", f"another joint is already called {name}")
            taken.add(name)

    def steering_of(self, wheel: Wheel) -> str:
        """The name of the joint that steers this wheel."""
        return str(getattr(self, f"{wheel.name}_steering"))

    def rolling_of(self, wheel: Wheel) -> str:
        """The name of the joint on which this wheel rolls."""
        return str(getattr(self, f"{wheel.name}_wheel"))


def trim_joint(wheel: Wheel) -> str:
    """The name of an optional joint in series with the wheel's steering joint."""
    return f"{wheel.name}_trim_joint"
