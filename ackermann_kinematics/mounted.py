"""The settings that every sensor has: its pose on the car, its frame and its topic."""

import re
from dataclasses import dataclass
from typing import Any

from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.scan import Mount
from ackermann_kinematics.settings import Section, setting

_NAMES = {
    "frame": (re.compile(r"[\w./-]+", re.ASCII), "use letters, digits, _, -, . and /"),
    "topic": (
        re.compile(r"[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII),
        "use words of letters, digits and _ that begin with a letter, with / between",
    ),
}


def enabled_setting(default: bool) -> Any:
    return setting(default, "Whether the car has this sensor")


def x_setting(default: float) -> Any:
    return setting(default, "Distance ahead of the base frame", "m", -8, 8, scales_with="wheelbase")


def z_setting(default: float) -> Any:
    return setting(default, "Height above the ground", "m", 0, 5, scales_with="wheel_radius")


def frame_setting(default: str) -> Any:
    return setting(default, "Its frame: a link of the model, or a new one")


@dataclass(frozen=True)
class Mounted(Section):
    """A sensor's names, and its pose relative to `base_footprint` as in a URDF's `<origin>`."""

    enabled: bool = enabled_setting(False)
    x: float = x_setting(0.0)
    y: float = setting(0.0, "Distance to the left of the centre line", "m", -2, 2)
    z: float = z_setting(0.0)
    roll: float = setting(0.0, "Angle by which it leans to the right", "rad", -3.2, 3.2)
    pitch: float = setting(0.0, "Angle by which it points down", "rad", -1.6, 1.6)
    yaw: float = setting(0.0, "Angle by which it points to the left", "rad", -3.2, 3.2)
    frame: str = frame_setting("")
    topic: str = setting("", "Topic on which it publishes")

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in self.declared():
            if (kind := key.rpartition("_")[2]) in _NAMES:
                # Topics and TF are in the car's namespace, even if they are typed with a leading /.
                name, (pattern, remedy) = getattr(self, key).lstrip("/"), _NAMES[kind]
                if not pattern.fullmatch(name):
                    raise SettingError(key, f"{name!r} is not a valid {kind} name; {remedy}")
                object.__setattr__(self, key, name)

    @property
    def mount(self) -> Mount:
        return Mount(self.x, self.y, self.yaw, self.z, self.roll, self.pitch)
