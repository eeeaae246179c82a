"""The launch arguments. They are declared and checked in the same way as the vehicle's settings."""

import difflib
import inspect
import itertools
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction

from ackermann_description.vehicle.vehicle import GROUPS, SECTIONS, SETTINGS
from ackermann_kinematics.errors import AckermannError, SettingError
from ackermann_kinematics.settings import Section, setting

PACKAGE = "ackermann_bringup"
ENGINES = ("ogre2", "ogre")
"""Gazebo's render engines, the better one first."""
_SIMILAR = 0.75  # how similar a misspelt name must be to one of ours, from 0 to 1
_A = TypeVar("_A", bound=Section)


@dataclass(frozen=True)
class CarArguments(Section):
    """The launch arguments of any car, simulated or real."""

    vehicle: str = setting("default", "A vehicle file, or a preset: default, racer or cart")
    set: str = setting("", "Changes to the vehicle, as 'KEY=VALUE KEY=VALUE'")
    namespace: str = setting("", "The namespace of the car's nodes, topics and TF")
    ekf: bool = setting(False, "Filter odometry in robot_localization, which then publishes the TF")
    localization: str = setting(
        "none",
        "gps publishes map → odom, with x east and y north. Nav2's launch uses the other values",
        choices=("none", "gps", "amcl", "truth", "external"),
    )
    rviz: bool = setting(False, "Open RViz")
    joy: bool = setting(False, "Drive with a gamepad")
    extra_controllers: str = setting("", "A ros2_control parameter file with your own controllers")

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "namespace", self.namespace.strip("/"))
        parts = self.namespace.split("/") if self.namespace else []
        if not all(part.isascii() and part.isidentifier() for part in parts):
            raise SettingError("namespace", "use letters, digits and _, and begin with a letter")


@dataclass(frozen=True)
class SimulatedCarArguments(CarArguments):
    """The launch arguments of a car in Gazebo."""

    x: float = setting(0.0, "The start position of the base frame", "m", -1e4, 1e4)
    y: float = setting(0.0, "The start position of the base frame", "m", -1e4, 1e4)
    z: float = setting(0.0, "The height of the floor at the start", "m", -1e3, 1e3)
    yaw: float = setting(0.0, "The heading at the start", "rad", -6.3, 6.3)
    reception: str = setting("", "Faults of the simulated GPS, as in 'gps_outage=10:25 seed=3'")
    roll: float = setting(0.0, "On a slope: how far the car leans to its right", "rad", -1, 1)
    pitch: float = setting(0.0, "On a slope: how far its nose points down", "rad", -1, 1)


@dataclass(frozen=True)
class WorldArguments(Section):
    """The launch arguments of Gazebo itself."""

    world: str = setting("empty", "A Nav2 map's YAML file, an SDF file, empty or hillside")
    gui: bool = setting(True, "Open Gazebo's window")
    render_engine: str = setting(
        "auto",
        "For Gazebo's window, lidars and cameras: ogre2, ogre, or auto for the first that works",
        choices=("auto", *ENGINES),
    )
    gz_args: str = setting("", "More arguments for Gazebo's server, such as '-v 4'")


@dataclass(frozen=True)
class SimArguments(WorldArguments, SimulatedCarArguments):
    """The launch arguments of one car and its world."""

    start_gazebo: bool = setting(True, "False adds the car to a Gazebo that already runs")


def launch_description(
    kind: type[_A], start: Callable[[LaunchContext, _A], Sequence[Action]]
) -> LaunchDescription:
    """A launch description that declares the arguments of `kind`, and calls `start` with them."""

    def checked_start(context: LaunchContext) -> Sequence[Action]:
        given: dict[str, Any] = context.launch_configurations
        file = Path(inspect.getfile(start))
        warnings = _mistaken_names(given, kind.declared(), file)
        return [*warnings, *start(context, kind(**{name: given[name] for name in kind.declared()}))]

    declarations = [
        DeclareLaunchArgument(
            name,
            default_value=as_text(each.default),
            description=each.help + (f" ({each.unit})" if each.unit else ""),
        )
        for name, each in kind.declared().items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=checked_start)])


def as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _mistaken_names(given: Mapping[str, Any], known: Collection[str], file: Path) -> list[Action]:
    """Refuse a misspelt argument or a setting's name, which `launch` would silently ignore.

    An included file also sees all the arguments of the file that includes it, so it only warns.
    """
    started_directly = any(
        (before, word) == (PACKAGE, file.name) or Path(word).resolve() == file.resolve()
        for before, word in itertools.pairwise(sys.argv)
    )
    warnings = []
    for name in given.keys() - set(known):
        plain = name.lower()
        meant = difflib.get_close_matches(plain.removeprefix("use_"), known, 1, _SIMILAR)
        settings = [key for key in SETTINGS if plain in (key, key.partition(".")[2])]
        if plain.partition(".")[0] in (*SECTIONS, *GROUPS) and "." in plain:
            remedy = f"it is a setting: write set:={name}={given[name]}"
        elif meant:
            remedy = f"did you mean {meant[0]}?"
        elif len(settings) == 1 and started_directly:
            remedy = f"it is a setting: write set:={settings[0]}={given[name]}"
        else:
            continue
        problem = f"{name} is not an argument of {file.name}; {remedy}"
        if started_directly:
            raise AckermannError(problem)
        warnings.append(LogInfo(msg=problem))
    return warnings
