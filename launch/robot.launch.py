"""A real car: the same supervisor and odometry, on ros2_control hardware or on topics alone."""

from dataclasses import dataclass

from launch import Action, LaunchDescription

from ackermann_bringup.launching.arguments import CarArguments, described
from ackermann_bringup.launching.processes import essential, require
from ackermann_bringup.launching.stack import PACKAGE, TIME_TO_STOP, Stack
from ackermann_description.model.urdf import robot_urdf
from ackermann_kinematics.settings import setting


@dataclass(frozen=True)
class Arguments(CarArguments):
    controller: bool = setting(
        True, "Run ros2_control. Without it, a motor board listens on actuators/drive"
    )


def generate_launch_description() -> LaunchDescription:
    return described(Arguments, actions)


def actions(arguments: Arguments) -> list[Action]:
    if not arguments.controller:
        car = Stack(arguments, "hardware", unless_stated={"odometry.steering_source": "command"})
        return [car.description(car.vehicle), *car.command_path(controller=False)]
    require("controller_manager", "ackermann_steering_controller", "joint_state_broadcaster")
    car = Stack(arguments, "hardware")
    hardware = car.node(
        PACKAGE,
        "hardware_guard",
        # Given on its topic, a model whose plugin fails would leave the manager waiting in vain.
        {"robot_description": robot_urdf(car.vehicle, "hardware")},
        files=[car.controllers_file],
        sigterm_timeout=TIME_TO_STOP,
        on_exit=essential(f"ros2_control, with the plugin {car.vehicle.hardware.plugin},"),
    )
    return [car.description(car.vehicle), hardware, car.controllers(then=car.command_path())]
