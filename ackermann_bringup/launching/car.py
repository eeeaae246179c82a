"""One car in a launch: the files that are generated for it, and how its nodes are started."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_path
from launch import Action, LaunchContext
from launch.actions import GroupAction, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

from ackermann_bringup.launching.arguments import (
    PACKAGE,
    CarArguments,
    SimulatedCarArguments,
    as_text,
)
from ackermann_bringup.launching.gps import with_receiver
from ackermann_bringup.launching.preflight import require
from ackermann_bringup.launching.processes import (
    ENDS_WITH_LAUNCH,
    essential,
    optional,
    scratch_folder,
)
from ackermann_description.model.bridge import bridges
from ackermann_description.model.controllers import controller_settings, gazebo_lag
from ackermann_description.model.drives import drives
from ackermann_description.model.gazebo_sensors import Output
from ackermann_description.model.running_gear import Target
from ackermann_description.navigation.overlay import lay_over
from ackermann_description.navigation.sizing import scale_of
from ackermann_description.platforms import Platform, sourced_platform
from ackermann_description.vehicle.template import vehicle_text
from ackermann_description.vehicle.uncalibrated import uncalibrated
from ackermann_description.vehicle.vehicle import Vehicle, parse_assignments
from ackermann_description.vehicle_file import stated_settings
from ackermann_description.windows.rviz import scaled_layout
from ackermann_description.yaml_text import yaml_text
from ackermann_kinematics.lidar import Lidar3d
from ackermann_kinematics.settings import Section
from ackermann_kinematics.supervisor.obstacles.heights import lowest_obstacle

WALL_TIME = {"use_sim_time": False}
"""Parameters for a node that needs no clock, or reads time from its messages. /clock is costly."""
_INTO_NAMESPACE = {"/tf": "tf", "/tf_static": "tf_static", "/diagnostics": "diagnostics"}
# Gazebo's loop, and the controller manager in it, are paused while a slow renderer starts.
_SPAWNER_TIMEOUTS = "--controller-manager-timeout 60 --service-call-timeout 60 --switch-timeout 60"
_MIN_RANGE = 0.01  # m
_GAZEBO_SCRUB = 0.2  # 1/rad; the slip gain of Gazebo's tyres with parallel front wheels


def config_file(name: str) -> Path:
    return Path(get_package_share_path(PACKAGE), "config", name)


def vehicle_settings(arguments: CarArguments) -> dict[str, object]:
    """The settings that the arguments `vehicle:=` and `set:=` state."""
    stated = stated_settings(arguments.vehicle, parse_assignments(shlex.split(arguments.set)))
    if arguments.localization == "gps" and isinstance(arguments, SimulatedCarArguments):
        return with_receiver(stated)
    return stated


def own_odometry(vehicle: Vehicle) -> dict[str, str]:
    """The remapping of our odometry on a real car, whose driver may already publish `odom`."""
    return {"odom": "odometry/wheels"} if vehicle.base.odometry_topic.lstrip("/") == "odom" else {}


def _as_in_gazebo(stated: Mapping[str, object], platform: Platform) -> dict[str, object]:
    """The settings for Gazebo, whose car has no calibration errors and may have a quicker servo."""
    vehicle = Vehicle.from_settings(stated)
    lag = min(vehicle.steering.lag, gazebo_lag(vehicle, platform))
    changes = {"steering.lag": lag, **_min_ranges(vehicle)}
    return uncalibrated(stated, _GAZEBO_SCRUB) | changes


def _min_ranges(vehicle: Vehicle) -> dict[str, float]:
    """Shorter minimum ranges, where a lidar would miss an obstacle that is at the margin.

    A lidar in Gazebo sees through anything that is nearer than its minimum range.
    """
    (tail, nose, side), ranges = vehicle.footprint, {}
    for name, lidar in vehicle.enabled_lidars.items():
        to_edge = max(0.0, min(nose - lidar.x, lidar.x - tail, side - abs(lidar.y)))
        if lidar.min_range > to_edge + vehicle.margin / 2:
            ranges[f"{name}.min_range"] = max(_MIN_RANGE, (to_edge + vehicle.margin) / 2)
    return ranges


def include(file: str, arguments: Section, **changes: object) -> Action:
    """Include another launch file of this package, with these arguments."""
    source = PythonLaunchDescriptionSource(str(get_package_share_path(PACKAGE) / "launch" / file))
    given = {name: as_text(value) for name, value in (asdict(arguments) | changes).items()}
    return GroupAction([IncludeLaunchDescription(source, launch_arguments=given.items())])


class CarNodes:
    """Creates one car's nodes. They use its namespace and its clock, and end with the launch."""

    def __init__(self, context: LaunchContext, namespace: str, simulated: bool) -> None:
        pushed = context.launch_configurations.get("ros_namespace", "")
        self.namespace = f"{pushed}/{namespace}".replace("//", "/").strip("/")
        self.platform = sourced_platform()
        self.folder = scratch_folder()
        # Remap only in a namespace, because Jazzy's controller manager warns about any remapping.
        self._into_namespace = _INTO_NAMESPACE if self.namespace else {}
        self._simulated = simulated

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def node(
        self,
        package: str,
        executable: str,
        parameters: Mapping[str, Any] = {},
        files: Sequence[Path] = (),
        remappings: Mapping[str, str] = {},
        **more: Any,
    ) -> Action:
        """A `launch_ros` Node. Unless it has an `on_exit`, the launch fails when it ends."""
        # The parameters go into a file, because launch_ros would parse each text value as YAML
        # again.
        values = {"/**": {"ros__parameters": {"use_sim_time": self._simulated, **parameters}}}
        own = self.write(f"{len(list(self.folder.iterdir()))}.yaml", yaml_text(values))
        more.setdefault("on_exit", essential(more.get("name", executable)))
        return Node(
            package=package,
            executable=executable,
            namespace=f"/{self.namespace}",
            parameters=[*files, own],
            remappings=list({**self._into_namespace, **remappings}.items()),
            prefix=ENDS_WITH_LAUNCH,
            exec_name=more.get("name", executable),
            output="screen",
            **more,
        )

    def step(self, what: str, package: str, executable: str, *details: Any, **more: Any) -> Action:
        """A node that does one job and exits, for `in_order`. If it fails, the launch fails too."""
        more.setdefault("on_exit", essential(what, may_finish=True))
        return self.node(package, executable, *details, **more)

    def gamepad(self) -> list[Action]:
        """The stock gamepad driver, and our node that turns its messages into commands."""
        require("joy")
        return [
            self.node(
                "joy", "game_controller_node", WALL_TIME, on_exit=optional("The gamepad's driver")
            ),
            self.node(PACKAGE, "gamepad", WALL_TIME),
        ]

    def rviz(self, layout: str, vehicle: Vehicle, unused: Sequence[str] = ()) -> Action:
        """RViz, with a layout that is scaled to the car. The launch continues if RViz ends."""
        require("rviz2")
        text = scaled_layout(config_file(layout), scale_of(vehicle), unused)
        arguments = ["-d", str(self.write(layout, text))]
        scan = {"scan": vehicle.scanner.topic}
        return self.node(
            "rviz2", "rviz2", remappings=scan, arguments=arguments, on_exit=optional("RViz")
        )


class LaunchedCar(CarNodes):
    """A car's nodes, and the files that they read. `stated` comes from `vehicle_settings`."""

    def __init__(
        self,
        context: LaunchContext,
        arguments: CarArguments,
        target: Target,
        stated: Mapping[str, object],
    ) -> None:
        super().__init__(context, arguments.namespace, simulated=target == "gazebo")
        if target == "gazebo":
            stated = _as_in_gazebo(stated, self.platform)
        self.vehicle = Vehicle.from_settings(stated)
        if arguments.ekf:
            require("robot_localization")
        self.vehicle_parameters = {
            **WALL_TIME,
            "vehicle": str(self.write("vehicle.yaml", vehicle_text(stated))),
        }
        self.remappings = [
            *context.launch_configurations.get("ros_remaps", []),
            *self._into_namespace.items(),
        ]
        """The remappings for Gazebo's plugin: those of an including launch file, and then ours."""

        nodes = {
            name.removeprefix("/**/"): settings["ros__parameters"]
            for name, settings in controller_settings(self.vehicle, target, self.platform).items()
        }
        if arguments.extra_controllers:
            lay_over(nodes, Path(arguments.extra_controllers).expanduser())
        entries = nodes["controller_manager"].items()
        self.controllers = [name for name, it in entries if isinstance(it, dict) and "type" in it]
        settings = {f"/**/{name}": {"ros__parameters": values} for name, values in nodes.items()}
        self.controllers_file = self.write("controllers.yaml", yaml_text(settings))

    def bridges(self, outputs: Sequence[Output]) -> dict[str, dict[str, object]]:
        """The parameters of each `parameter_bridge`, by its name."""
        return {
            name: {**WALL_TIME, **parameters, "config_file": str(self.write(file_name, config))}
            for name, file_name, config, parameters in bridges(
                outputs, self.namespace, self.platform
            )
        }

    def cloud_flatteners(self) -> list[Action]:
        """One `cloud_to_scan` node for each 3D lidar."""
        return [
            self.node(
                PACKAGE,
                "cloud_to_scan",
                {**self.vehicle_parameters, "lidar": name},
                name="_".join(["cloud_to_scan", *name.split(".")[1:]]),
            )
            for name, lidar in self.vehicle.enabled_lidars.items()
            if isinstance(lidar, Lidar3d)
        ]

    def lidar_notes(self) -> list[str]:
        """Messages that tell the user what the obstacle stop needs, and what it can detect."""
        vehicle = self.vehicle
        where = ", but may miss one just over a crest" if vehicle.terrain.max_slope else ""
        return [
            f"The {name} guards against obstacles that are at least"
            f" {lowest_obstacle(vehicle, lidar):.2f} m high{where}. Without its data on"
            f" {lidar.topic}, the car does not drive by itself. If the car has no such lidar,"
            f" write `{name}.enabled: false` in its vehicle file."
            for name, lidar in vehicle.enabled_lidars.items()
            if vehicle.obstacles.stop
        ]

    def spawner(self) -> Action:
        """The step that loads and activates the controllers, one after another."""
        require(*(drive.package for drive in drives(self.vehicle)))
        return self.step(
            "starting the controllers",
            "controller_manager",
            "spawner",
            WALL_TIME,
            arguments=[*self.controllers, *_SPAWNER_TIMEOUTS.split()],
        )
