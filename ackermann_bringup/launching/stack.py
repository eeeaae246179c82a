"""The nodes that every car has, simulated or real."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_path
from launch import Action, LaunchContext
from launch.actions import LogInfo
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from ackermann_bringup.launching.arguments import CarArguments
from ackermann_bringup.launching.processes import essential, require, scratch_folder
from ackermann_description.model.controllers import controller_names, controller_settings
from ackermann_description.model.urdf import Target, robot_urdf
from ackermann_description.vehicle.template import vehicle_text
from ackermann_description.vehicle.vehicle import Vehicle, parse_assignments
from ackermann_description.vehicle_file import stated_settings
from ackermann_description.yaml_text import yaml_text
from ackermann_kinematics.errors import AckermannError

PACKAGE = "ackermann_bringup"
TIME_TO_STOP = "20"  # s after SIGINT, before launch loses patience with a part that stops the car
_CONTROLLER_TIMEOUT = "60"  # s


def config_file(name: str) -> str:
    return str(get_package_share_path(PACKAGE) / "config" / name)


class Stack:
    """One car's generated files, and its nodes. Its file overrides `unless_stated`."""

    def __init__(
        self, arguments: CarArguments, target: Target, unless_stated: Mapping[str, object] = {}
    ) -> None:
        changes = parse_assignments(shlex.split(arguments.set))
        stated = {**unless_stated, **stated_settings(arguments.vehicle, changes)}
        self.arguments, self.target = arguments, target
        self.vehicle = Vehicle.from_settings(stated)
        self.simulated = target == "gazebo"
        if arguments.ekf and not self.vehicle.imu.enabled:
            raise AckermannError("ekf:=true needs an IMU, and the vehicle has imu.enabled: false")
        require(*["robot_localization"] * arguments.ekf, *["rviz2"] * arguments.rviz)
        self._folder = scratch_folder()
        self._vehicle_file = self.write("vehicle.yaml", vehicle_text(stated))
        self.controllers_file = self.write(
            "controllers.yaml", yaml_text(controller_settings(self.vehicle, target))
        )

    def write(self, name: str, text: str) -> Path:
        (self._folder / name).write_text(text, encoding="utf-8")
        return self._folder / name

    def node(
        self,
        package: str,
        executable: str,
        parameters: Mapping[str, Any] = {},
        files: Sequence[str | Path] = (),
        remappings: Sequence[tuple[str, str]] = (),
        **more: Any,
    ) -> Action:
        """A node in the car's namespace and on its clock, whose end is the end of the launch."""
        # By a file of ours, because launch_ros would read each text value as YAML once more.
        values = {"/**": {"ros__parameters": {"use_sim_time": self.simulated, **parameters}}}
        own = self.write(f"{len(list(self._folder.iterdir()))}.yaml", yaml_text(values))
        more.setdefault("on_exit", essential(more.get("name", executable)))
        return Node(
            package=package,
            executable=executable,
            namespace=self.arguments.namespace or None,
            parameters=[*files, own],
            remappings=[("/tf", "tf"), ("/tf_static", "tf_static"), *remappings],
            output="screen",
            **more,
        )

    def description(self, vehicle: Vehicle) -> Action:
        """Publishes the model of `vehicle`, and the transforms within it."""
        urdf = robot_urdf(vehicle, self.target, self.arguments.namespace, self.controllers_file)
        return self.node(
            "robot_state_publisher", "robot_state_publisher", {"robot_description": urdf}
        )

    def controllers(self, then: Sequence[Action]) -> Action:
        """Activates the controllers one by one, so that a failure can name its own."""
        for name in reversed(controller_names(self.target)):
            spawner = Node(
                package="controller_manager",
                executable="spawner",
                namespace=self.arguments.namespace or None,
                arguments=[name, "--controller-manager-timeout", _CONTROLLER_TIMEOUT],
                output="screen",
                on_exit=essential(f"starting the controller {name}", then),
            )
            then = [spawner]
        return spawner

    def command_path(self, controller: bool = True) -> list[Action]:
        """The supervisor, odometry, and the EKF and RViz if they were asked for."""
        # Both nodes take simulated time from the stamps of joint_states, and not from /clock.
        common = {"vehicle": str(self._vehicle_file), "use_sim_time": False}
        actions = [
            self.node(
                PACKAGE,
                "supervisor",
                {**common, "controller": controller, "gazebo": self.simulated},
                on_exit=self._stop_the_car_first if controller else essential("supervisor"),
                sigterm_timeout=TIME_TO_STOP,
            ),
            self.node(PACKAGE, "odometry", {**common, "publish_tf": not self.arguments.ekf}),
        ]
        if self.arguments.ekf:
            actions.append(
                self.node(
                    "robot_localization",
                    "ekf_node",
                    files=[config_file("ekf.yaml")],
                    remappings=[("/diagnostics", "diagnostics")],
                    name="ekf",
                )
            )
        if self.arguments.rviz:
            actions.append(self.rviz("car.rviz"))
        return actions

    def rviz(self, layout: str) -> Action:
        """Closing its window does not end the launch."""
        arguments = ["-d", config_file(layout)]
        return self.node("rviz2", "rviz2", arguments=arguments, on_exit=essential("RViz", then=[]))

    def _stop_the_car_first(self, event: ProcessExited, context: LaunchContext) -> list[Action]:
        if context.is_shutdown:
            return []
        end = essential("supervisor")(event, context)
        return [
            LogInfo(msg="The supervisor has ended. The controller's timeout stops the car."),
            self.node(PACKAGE, "await_standstill", {"use_sim_time": False}, on_exit=list(end)),
        ]
