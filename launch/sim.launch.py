"""One car in Gazebo, behind the supervisor.

`car.node(package, executable, parameters)` is a launch_ros Node in the car's namespace.
"""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import LogInfo

from ackermann_bringup.launching import gazebo
from ackermann_bringup.launching.arguments import SimArguments, launch_description
from ackermann_bringup.launching.car import WALL_TIME, LaunchedCar, config_file, vehicle_settings
from ackermann_bringup.launching.gps import receiver_parameters, through_receiver
from ackermann_bringup.launching.preflight import claim_namespace
from ackermann_bringup.launching.processes import TIME_TO_STOP, brake_on_any_ending, in_order
from ackermann_bringup.launching.rendering import renderer
from ackermann_description.model.urdf import car_model
from ackermann_kinematics.errors import SettingError


def generate_launch_description() -> LaunchDescription:
    return launch_description(SimArguments, start)


def start(context: LaunchContext, arguments: SimArguments) -> list[Action]:
    gazebo.require_gazebo()
    arguments = gazebo.on_the_ground(arguments, arguments.world)
    car = LaunchedCar(context, arguments, "gazebo", vehicle_settings(arguments))
    renders = renderer(arguments.render_engine).works
    urdf, outputs, notes = car_model(
        car.vehicle.changed({"gps.noise": 0.0}),  # The node gps_receiver adds it.
        "gazebo",
        car.namespace,
        car.controllers_file,
        car.remappings,
        renders,
        car.platform,
        for_rviz=True,
    )
    has_lidars = bool(car.vehicle.enabled_lidars) and renders()
    notes += car.lidar_notes() if has_lidars else []

    # 1. At once: Gazebo with its clock, the model, and the bridge from the sensors to ROS.
    world = []
    if arguments.start_gazebo:
        sdf, world_notes = gazebo.prepare_world(arguments, [(car.vehicle, arguments)])
        world += [
            *world_notes,
            *gazebo.server_and_window(sdf, arguments, car),
            car.node(
                "ros_gz_bridge",
                "parameter_bridge",
                WALL_TIME,
                name="clock_bridge",
                arguments=[gazebo.CLOCK_TOPIC],
            ),
        ]
    model = car.node("robot_state_publisher", "robot_state_publisher", {"robot_description": urdf})
    sensor_bridges = [
        car.node("ros_gz_bridge", "parameter_bridge", parameters, name=name)
        for name, parameters in car.bridges(through_receiver(outputs, car.vehicle)).items()
    ]
    world_frame = car.node(
        "tf2_ros",
        "static_transform_publisher",
        WALL_TIME,
        name="world_frame",
        arguments=gazebo.world_frame_arguments(arguments),
    )

    # 2. The car is created, with ros2_control in it. Then its controllers are started.
    create = car.step(
        "creating the car",
        "ros_gz_sim",
        "create",
        arguments=gazebo.create_arguments(arguments, car.namespace),
    )
    spawner = car.spawner()

    # 3. Last: the supervisor, odometry, and whatever else was asked for.
    supervisor = car.node(
        "ackermann_bringup",
        "supervisor",
        {**car.vehicle_parameters, "gazebo": True, "require_lidars": has_lidars},
        sigterm_timeout=TIME_TO_STOP,
        on_exit=gazebo.end_after_standstill(car),
    )
    odometry = car.node(
        "ackermann_bringup", "odometry", {**car.vehicle_parameters, "publish_tf": not arguments.ekf}
    )
    last = [supervisor, odometry, *car.cloud_flatteners()]
    if arguments.ekf:
        settings = [config_file("ekf.yaml")]
        last.append(car.node("robot_localization", "ekf_node", {}, settings, name="ekf"))
    if car.vehicle.gps.enabled:
        receiver = {**car.vehicle_parameters, **receiver_parameters(arguments.reception)}
        last.append(car.node("ackermann_bringup", "gps_receiver", receiver))
    elif arguments.reception:
        raise SettingError("reception", "the car has no GPS; add set:=gps.enabled=true")
    if arguments.localization == "gps":
        last.append(car.node("ackermann_bringup", "gps_localizer", car.vehicle_parameters))
    if arguments.joy:
        last += car.gamepad()
    if arguments.rviz:
        last.append(car.rviz("car.rviz", car.vehicle))

    claim_namespace(car.namespace, "supervisor", "controller_manager")
    return [
        *(LogInfo(msg=note) for note in notes),
        brake_on_any_ending(supervisor),
        *world,
        model,
        *sensor_bridges,
        world_frame,
        in_order(create, spawner, then=last),
    ]
