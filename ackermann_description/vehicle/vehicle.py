"""A whole vehicle, and the dotted names that the file, `--set` and `ros2 param` use for it."""

import difflib
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, TypeVar

from ackermann_description.vehicle.parts import Base, Gamepad, Hardware, Model
from ackermann_description.vehicle.sensors import Camera, DepthCamera, Imu
from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError, SettingError
from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.gps.settings import Gps
from ackermann_kinematics.lidar import Lidar, Lidar3d
from ackermann_kinematics.limits import Steering
from ackermann_kinematics.mounted import Mounted
from ackermann_kinematics.settings import Section, Setting, Value
from ackermann_kinematics.supervisor.settings import DEFAULT_E_STOPS, DEFAULT_SOURCES, EStop, Source
from ackermann_kinematics.tracking.settings import Tracking

REQUIRED = ("geometry.wheelbase", "geometry.rear_track", "geometry.wheel_radius")
HARDWARE_PARAMETERS = "hardware.parameters."
_ALIKE = 0.65  # difflib's ratio; `rate` and `max_rate` reach it, `width` and `pitch` do not
_MEMBER_KEY = re.compile(r"(\w+)\.(\w+)\.(\w+)", re.ASCII)
GROUPS: dict[str, type[Section]] = {
    "lidars": Lidar,
    "lidars_3d": Lidar3d,
    "sources": Source,
    "e_stops": EStop,
}
"""The sections of which a car may have several. The user gives each one a name."""
_MOVED = {"commands.heartbeat": "e_stops.e_stop.heartbeat"}
"""The current names of settings that older files have under another name."""

_S = TypeVar("_S", bound=Section)


@dataclass(frozen=True)
class Vehicle(Car):
    """All settings of a vehicle file."""

    tracking: Tracking = field(default_factory=Tracking)
    model: Model = field(default_factory=Model)
    imu: Imu = field(default_factory=Imu)
    camera: Camera = field(default_factory=Camera)
    depth_camera: DepthCamera = field(default_factory=DepthCamera)
    gps: Gps = field(default_factory=Gps)
    hardware: Hardware = field(default_factory=Hardware)
    base: Base = field(default_factory=Base)
    gamepad: Gamepad = field(default_factory=Gamepad)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, source in self.sources.items():
            if source.topic == self.base.command_topic:
                raise SettingError(
                    "base.command_topic",
                    f"is also the topic of sources.{name}, so commands would bypass the"
                    " supervisor; remap the driver's topic",
                )

    @property
    def sensors(self) -> dict[str, Mounted]:
        """The sensors, by the prefix of their settings. Disabled sections are included."""
        sections = {name: getattr(self, name) for name in SECTIONS}
        mounted = {name: each for name, each in sections.items() if isinstance(each, Mounted)}
        return mounted | self.enabled_lidars

    @property
    def scanner(self) -> Lidar:
        """The lidar for navigation: the flattened 3D lidar if it is enabled, or else `lidar`."""
        return self.lidar_3d.flattened if self.lidar_3d.enabled else self.lidar

    @staticmethod
    def from_settings(given: Mapping[str, object]) -> "Vehicle":
        """Build a vehicle from values, or from their text.

        The other settings get their defaults.
        """
        values = _with_defaults(given)
        sections: dict[str, Any] = {
            name: _section(kind, name, values) for name, kind in SECTIONS.items()
        }
        sections["hardware"] = Hardware(
            sections["hardware"].plugin,
            {key: str(value) for key, value in _under(HARDWARE_PARAMETERS, values).items()},
        )
        for group, kind in GROUPS.items():
            names = _members(group, values)
            sections[group] = {name: _section(kind, f"{group}.{name}", values) for name in names}
        return Vehicle(**sections)

    def settings(self) -> dict[str, Value]:
        """Return every setting by its dotted name."""
        tree = asdict(self)
        del tree["geometry"]["layout"]  # It follows from the `steering` section.
        return _dotted("", tree)

    def changed(self, changes: Mapping[str, object]) -> "Vehicle":
        """Return a copy with these settings changed. Defaults are not scaled again."""
        return Vehicle.from_settings({**self.settings(), **changes})


SECTIONS: dict[str, type[Section]] = {
    each.name: each.type
    for each in fields(Vehicle)
    if isinstance(each.type, type) and issubclass(each.type, Section)
}
SETTINGS: dict[str, Setting] = {
    f"{section}.{name}": declared
    for section, kind in SECTIONS.items()
    for name, declared in kind.declared().items()
}


def declaration(key: str) -> Setting:
    """Return the declaration of a dotted name, or raise an error that suggests a similar name."""
    if key in SETTINGS:
        return SETTINGS[key]
    if key.startswith(HARDWARE_PARAMETERS):
        return Setting("", "A parameter of the hardware plugin")
    if (group := key.split(".")[0]) in GROUPS:
        if not (member := _MEMBER_KEY.fullmatch(key)):
            raise SettingError(key, f"name each one, as in `{group}: {{NAME: {{topic: TOPIC}}}}`")
        if member[3] in (declared := GROUPS[group].declared()):
            return declared[member[3]]
        raise unknown_setting(key, [f"{group}.{member[2]}.{name}" for name in declared])
    raise unknown_setting(key, SETTINGS)


def unknown_setting(key: str, known: Iterable[str]) -> SettingError:
    """Return the error for an unknown key, with the most likely known ones."""
    known, (section, _, name) = list(known), key.rpartition(".")
    siblings = {each.split(".")[-1]: each for each in known if each.startswith(f"{section}.")}
    misplaced = [each for each in known if each.split(".")[-1] == name]
    if not siblings:
        nearest = misplaced or difflib.get_close_matches(key, known, n=1)
    elif misplaced and "_" in name:  # One word, such as `width`, means another thing elsewhere.
        nearest = misplaced
    else:
        alike = difflib.get_close_matches(name, siblings, n=1, cutoff=_ALIKE)
        nearest = [siblings[each] for each in alike]
    if nearest:
        return SettingError(key, f"no such setting; did you mean {' or '.join(nearest)}?")
    choices = siblings.values() or dict.fromkeys(each.split(".")[0] for each in known)
    return SettingError(key, f"no such setting; choose from {', '.join(choices)}")


def section_from(kind: type[_S], given: Mapping[str, Any]) -> _S:
    """Build one section from its own settings, or from their text."""
    if unknown := [key for key in given if key not in kind.declared()]:
        raise unknown_setting(unknown[0], kind.declared())
    return kind(**given)


def normal_key(key: str) -> str:
    """Return a key in lower case. The name of a hardware plugin's parameter stays as typed."""
    key, cut = key.strip(), len(HARDWARE_PARAMETERS)
    if key[:cut].lower() == HARDWARE_PARAMETERS:
        return HARDWARE_PARAMETERS + key[cut:]
    return _MOVED.get(key.lower(), key.lower())


def parse_assignments(assignments: Iterable[str]) -> dict[str, str]:
    """Parse `KEY=VALUE` texts into settings."""
    changes = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise AckermannError(f"{assignment!r} is not KEY=VALUE, such as limits.max_speed=1.5")
        changes[normal_key(key)] = value
    return changes


def _with_defaults(given: Mapping[str, object]) -> dict[str, Value]:
    given = {_MOVED.get(key, key): value for key, value in given.items()}
    values = {key: declaration(key).checked(key, value) for key, value in given.items()}
    if values.get("steering.single_wheel") and "geometry.front_track" in values:
        values.setdefault("geometry.rear_track", values["geometry.front_track"])
    for key in REQUIRED:
        if key not in values:
            raise SettingError(key, "is missing; every vehicle needs " + ", ".join(REQUIRED))
    declarations, defaults = dict(SETTINGS), _default_members()
    for group in ("lidars", "lidars_3d"):
        for name in _members(group, values):
            own = {"enabled": True, "frame": f"{name}_link", "topic": f"{name}/scan"}
            if group == "lidars_3d":
                own |= {"topic": f"{name}/points", "scan_topic": f"{name}/points/scan"}
            defaults |= _dotted(f"{group}.{name}.", own)
            for key, declared in GROUPS[group].declared().items():
                declarations[f"{group}.{name}.{key}"] = declared
    layout = _section(Steering, "steering", values).layout
    # A car's driver usually reports its motor's speed, and another vehicle's a whole twist.
    defaults["base.speed_of_wheels"] = layout.like_a_car
    _, rear = layout.axles(float(values["geometry.wheelbase"]), 0.0, 0.0)
    for key, declared in declarations.items():
        if declared.scales_with and key not in values:
            size = float(values[f"geometry.{declared.scales_with}"])
            scale = (size / getattr(Geometry, declared.scales_with)) ** declared.power
            # A sensor has its usual place on the body, wherever the base frame is.
            shift = rear.x if key.endswith(".x") and declared.default else 0.0
            values[key] = float(f"{float(declared.default) * scale + shift:.12g}")
    return defaults | values


def _default_members() -> dict[str, Value]:
    sources = {name: asdict(source) for name, source in DEFAULT_SOURCES.items()}
    stops = {name: asdict(stop) for name, stop in DEFAULT_E_STOPS.items()}
    return _dotted("", {"sources": sources, "e_stops": stops})


def _members(group: str, values: Mapping[str, Value]) -> Iterable[str]:
    return dict.fromkeys(key.split(".")[0] for key in _under(f"{group}.", values))


def _section(kind: type[_S], name: str, values: Mapping[str, Value]) -> _S:
    own = _under(f"{name}.", values)
    try:
        return kind(**{key: own[key] for key in kind.declared() if key in own})
    except SettingError as error:
        raise SettingError(f"{name}.{error.key}", error.problem) from None


def _under(prefix: str, values: Mapping[str, Value]) -> dict[str, Value]:
    return {key[len(prefix) :]: value for key, value in values.items() if key.startswith(prefix)}


def _dotted(prefix: str, tree: Mapping[str, Any]) -> dict[str, Value]:
    flat: dict[str, Value] = {}
    for name, value in tree.items():
        nested = isinstance(value, Mapping)
        flat |= _dotted(f"{prefix}{name}.", value) if nested else {prefix + name: value}
    return flat
