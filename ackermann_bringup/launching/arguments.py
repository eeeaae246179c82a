"""Launch arguments, declared and checked as settings are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction

from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.settings import Section, setting

_A = TypeVar("_A", bound=Section)


@dataclass(frozen=True)
class CarArguments(Section):
    """Of any car, simulated or real."""

    vehicle: str = setting("default", "A vehicle file, or a preset: default, racer or cart")
    set: str = setting("", "Changes to the vehicle, as 'KEY=VALUE KEY=VALUE'")
    namespace: str = setting("", "The namespace of the car's nodes, topics and TF")
    ekf: bool = setting(False, "Fuse wheels and IMU in robot_localization, which takes over the TF")
    rviz: bool = setting(False, "Open RViz")

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "namespace", self.namespace.strip("/"))
        parts = self.namespace.split("/") if self.namespace else []
        if not all(part.isascii() and part.isidentifier() for part in parts):
            raise SettingError("namespace", "use letters, digits and _, and begin with a letter")


@dataclass(frozen=True)
class SimulatedCarArguments(CarArguments):
    """Of a car in Gazebo."""

    x: float = setting(0.0, "Where the middle of the rear axle starts", "m", -1e4, 1e4)
    y: float = setting(0.0, "Where the middle of the rear axle starts", "m", -1e4, 1e4)
    z: float = setting(0.0, "The height of the floor there", "m", -1e3, 1e3)
    yaw: float = setting(0.0, "The heading at the start", "rad", -6.3, 6.3)


@dataclass(frozen=True)
class WorldArguments(Section):
    """Of Gazebo itself."""

    world: str = setting("empty", "An SDF file, or one of ours by name")
    gui: bool = setting(True, "Open Gazebo's window")
    gz_args: str = setting("", "More arguments for Gazebo's server, such as '-v 4'")


@dataclass(frozen=True)
class SimArguments(WorldArguments, SimulatedCarArguments):
    """Of one car, with its world."""


def described(kind: type[_A], actions: Callable[[_A], Sequence[Action]]) -> LaunchDescription:
    """A launch description that takes the arguments of `kind`, and does `actions` with them."""

    def start(context: LaunchContext) -> Sequence[Action]:
        given: dict[str, Any] = context.launch_configurations
        return actions(kind(**{name: given[name] for name in kind.declared()}))

    declarations = [
        DeclareLaunchArgument(
            name,
            default_value=str(each.default).lower()
            if isinstance(each.default, bool)
            else str(each.default),
            description=each.help + (f" ({each.unit})" if each.unit else ""),
        )
        for name, each in kind.declared().items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])
