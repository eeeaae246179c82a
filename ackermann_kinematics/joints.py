"""The names of the car's joints. Pairs are (left, right)."""

import re
from dataclasses import dataclass

from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.settings import Section, setting

TRIM_JOINTS = ("front_left_trim_joint", "front_right_trim_joint")

_NAME = re.compile(r"[\w./-]+", re.ASCII)


@dataclass(frozen=True)
class Joints(Section):
    """As they are called in the model, in ros2_control and in `joint_states`."""

    front_left_steering: str = setting("front_left_steering_joint", "Positive steers left")
    front_right_steering: str = setting("front_right_steering_joint", "Positive steers left")
    front_left_wheel: str = setting("front_left_wheel_joint", "Positive rolls forward")
    front_right_wheel: str = setting("front_right_wheel_joint", "Positive rolls forward")
    rear_left_wheel: str = setting("rear_left_wheel_joint", "Positive rolls forward")
    rear_right_wheel: str = setting("rear_right_wheel_joint", "Positive rolls forward")
    motor: str = setting("motor_joint", "Stands in for the driven wheels of a car with one motor")

    def __post_init__(self) -> None:
        super().__post_init__()
        taken = set(TRIM_JOINTS)
        # Defaults come first, so that the name that was stated is the one that is blamed.
        declared = self.declared()
        for key in sorted(declared, key=lambda key: getattr(self, key) != declared[key].default):
            if not _NAME.fullmatch(name := getattr(self, key)):
                raise SettingError(key, f"{name!r} is no name; use letters, digits, _, -, . and /")
            if name in taken:
                raise SettingError(key, f"another joint is already called {name}")
            taken.add(name)

    @property
    def steering(self) -> tuple[str, str]:
        return self.front_left_steering, self.front_right_steering

    @property
    def front_wheels(self) -> tuple[str, str]:
        return self.front_left_wheel, self.front_right_wheel

    @property
    def rear_wheels(self) -> tuple[str, str]:
        return self.rear_left_wheel, self.rear_right_wheel
