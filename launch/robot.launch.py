"""A real car: the same supervisor and odometry, on ros2_control hardware or on topics alone.

`car.node(package, executable, parameters)` is a launch_ros Node in the car's namespace.
"""

from dataclasses import dataclass

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import LogInfo

from ackermann_bringup.launching.arguments import CarArguments, launch_description
from ackermann_bringup.launching.car import (
    WALL_TIME,
    LaunchedCar,
    config_file,
    own_odometry,
    vehicle_settings,
)
from ackermann_bringup.launching.gps import require_receiver
from ackermann_bringup.launching.preflight import claim_namespace, require_controllers
from ackermann_bringup.launching.processes import (
    TIME_TO_STOP,
    brake_on_any_ending,
    essential,
    in_order,
)
from ackermann_description.model.urdf import car_model
from ackermann_description.vehicle.parts import Hardware
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.settings import setting
from ackermann_kinematics.tyres import SMOOTH_FLOOR


@dataclass(frozen=True)
class RobotArguments(CarArguments):
    controller: bool = setting(
        True, "Run ros2_control. Without it, a motor board listens on actuators/drive"
    )


def generate_launch_description() -> LaunchDescription:
    return launch_description(RobotArguments, start)


def start(context: LaunchContext, arguments: RobotArguments) -> list[Action]:
    stated = vehicle_settings(arguments)
    controller = arguments.controller and not stated.get("base.command_topic")
    # Few boards measure the steering angle. A plugin always reports one, but often it only repeats
    # the command.
    stated.setdefault("odometry.steering_source", "unknown" if controller else "command")
    car = LaunchedCar(context, arguments, "hardware", stated)
    urdf, _, notes = car_model(car.vehicle, "hardware", platform=car.platform, for_rviz=True)
    mock = controller and car.vehicle.hardware.plugin == Hardware.plugin
    if not mock:
        notes += car.lidar_notes()
    if not mock and car.vehicle.odometry.steering_source == "unknown":
        notes.append(
            "Odometry takes the steering from the command. If a sensor measures the wheels' angle,"
            " write `odometry.steering_source: sensor` in the vehicle file."
        )
    if not (mock or car.vehicle.tyres.friction):
        notes.append(
            f"tyres.friction is not stated, so the car assumes a smooth floor ({SMOOTH_FLOOR}),"
            f" and brakes at {car.vehicle.braking(0.0, 0.0, emergency=True):.1f} m/s² at most."
        )
    base = car.vehicle.base
    if base.command_topic and base.command_type.startswith("Twist") and not base.steer_at_rest:
        notes.append(
            "A twist of zero has no steering, so this car may centre its wheels at each stop, and"
            " start off its arc. If its driver allows it, write `base.steer_at_rest: true`."
        )
    logs = [LogInfo(msg=note) for note in notes]

    # The car's own driver keeps its topic `odom` and its transform.
    own_odom = own_odometry(car.vehicle)
    base_publishes_tf = bool(base.odometry_topic) and base.publishes_tf
    if arguments.ekf and base_publishes_tf:
        raise AckermannError("ekf:=true publishes the transform; turn off base.publishes_tf")

    supervisor = car.node(
        "ackermann_bringup",
        "supervisor",
        {**car.vehicle_parameters, "controller": controller, "require_lidars": not mock},
        sigterm_timeout=TIME_TO_STOP,
    )
    odometry = car.node(
        "ackermann_bringup",
        "odometry",
        {**car.vehicle_parameters, "publish_tf": not (arguments.ekf or base_publishes_tf)},
        remappings=own_odom,
    )
    nodes = [supervisor, odometry, *car.cloud_flatteners()]
    if arguments.ekf:
        settings = [config_file("ekf.yaml")]
        nodes.append(car.node("robot_localization", "ekf_node", {}, settings, own_odom, name="ekf"))
    if arguments.localization == "gps":
        require_receiver(car.vehicle)
        nodes.append(
            car.node("ackermann_bringup", "gps_localizer", car.vehicle_parameters, [], own_odom)
        )
    if base_publishes_tf and base.odom_frame != "odom":
        # Localisers, Nav2 and RViz all look for `odom`.
        link = ["--frame-id", "odom", "--child-frame-id", base.odom_frame]
        nodes.append(
            car.node(
                "tf2_ros",
                "static_transform_publisher",
                WALL_TIME,
                name="odom_frame",
                arguments=link,
            )
        )
    if arguments.joy:
        nodes += car.gamepad()
    if arguments.rviz:
        nodes.append(car.rviz("car.rviz", car.vehicle))
    model = car.node(
        "robot_state_publisher",
        "robot_state_publisher",
        {"robot_description": urdf},
        remappings={} if controller else {"joint_states": "model/joint_states"},
    )

    if not controller:
        relay = car.node("ackermann_bringup", "joint_relay", car.vehicle_parameters)
        watchdog = car.node(
            "ackermann_bringup",
            "actuator_watchdog",  # It sends a zero if the supervisor falls silent.
            car.vehicle_parameters,
            sigterm_timeout=TIME_TO_STOP,
        )
        claim_namespace(car.namespace, "supervisor")
        return [*logs, brake_on_any_ending(supervisor, watchdog), model, relay, watchdog, *nodes]

    # With ros2_control, the hardware starts first, then the controllers, and then our nodes.
    require_controllers()
    hardware = car.node(
        "ackermann_bringup",
        "hardware_guard",  # It runs ros2_control_node, and ends it after the car has stopped.
        files=[car.controllers_file],
        remappings={"~/robot_description": "robot_description"},
        sigterm_timeout=TIME_TO_STOP,
        on_exit=essential(f"ros2_control, with the plugin {car.vehicle.hardware.plugin},"),
    )
    spawner = car.spawner()
    claim_namespace(car.namespace, "supervisor", "controller_manager")
    return [
        *logs,
        brake_on_any_ending(supervisor, hardware),
        model,
        hardware,
        in_order(spawner, then=nodes),
    ]
