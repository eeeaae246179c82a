"""A real car: the same supervisor and odometry, on ros2_control hardware or on topics alone.

`car.node(package, executable, parameters)` is a launch_ros Node in the car's namespace.
"""

from dataclasses import dataclass

from launch import Action, LaunchContext, LaunchDescription

from ackermann_bringup.launching.arguments import CarArguments, described
from ackermann_bringup.launching.car import LaunchedCar, config_file
from ackermann_bringup.launching.preflight import claim_namespace, require_controllers
from ackermann_bringup.launching.processes import (
    TIME_TO_STOP,
    brake_on_any_ending,
    essential,
    in_order,
)
from ackermann_description.model.urdf import robot_urdf
from ackermann_kinematics.settings import setting


@dataclass(frozen=True)
class Arguments(CarArguments):
    controller: bool = setting(
        True, "Run ros2_control. Without it, a motor board listens on actuators/drive"
    )


def generate_launch_description() -> LaunchDescription:
    return described(Arguments, start)


def start(context: LaunchContext, arguments: Arguments) -> list[Action]:
    # A motor board seldom measures the steering angle.
    unless_stated = {} if arguments.controller else {"odometry.steering_source": "command"}
    car = LaunchedCar(context, arguments, "hardware", unless_stated)
    description = {"robot_description": robot_urdf(car.vehicle, "hardware")}

    model = car.node("robot_state_publisher", "robot_state_publisher", description)
    supervisor = car.node(
        "ackermann_bringup",
        "supervisor",
        {**car.vehicle_parameters, "controller": arguments.controller},
        sigterm_timeout=TIME_TO_STOP,
    )
    odometry = car.node(
        "ackermann_bringup", "odometry", {**car.vehicle_parameters, "publish_tf": not arguments.ekf}
    )
    nodes = [supervisor, odometry]
    if arguments.ekf:
        nodes.append(
            car.node("robot_localization", "ekf_node", files=[config_file("ekf.yaml")], name="ekf")
        )
    if arguments.rviz:
        nodes.append(car.rviz("car.rviz"))

    if not arguments.controller:
        claim_namespace(car.namespace, "supervisor")
        return [brake_on_any_ending(supervisor), model, *nodes]

    # With ros2_control, the hardware comes first, then each controller, and then those nodes.
    require_controllers()
    hardware = car.node(
        "ackermann_bringup",
        "hardware_guard",  # It runs ros2_control_node, and ends it only once the car stands.
        description,  # On its topic, a model whose plugin fails would be waited for in vain.
        files=[car.controllers_file],
        sigterm_timeout=TIME_TO_STOP,
        on_exit=essential(f"ros2_control, with the plugin {car.vehicle.hardware.plugin},"),
    )
    spawners = [car.spawner(controller) for controller in car.controllers]
    claim_namespace(car.namespace, "supervisor", "controller_manager")
    return [
        brake_on_any_ending(supervisor, hardware),
        model,
        hardware,
        in_order(*spawners, then=nodes),
    ]
