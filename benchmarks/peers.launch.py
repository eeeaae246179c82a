"""One car three times in a world: ours, the stock controller alone, and Fortress's plugin."""

from xml.etree import ElementTree

from launch import LaunchDescription
from launch.actions import OpaqueFunction

from ackermann_bringup.launching import gazebo
from ackermann_bringup.launching.arguments import SimArguments
from ackermann_bringup.launching.car import (
    WALL_TIME,
    CarNodes,
    LaunchedCar,
    include,
    vehicle_settings,
)
from ackermann_bringup.launching.processes import in_order
from ackermann_description.model.controllers import controller_settings
from ackermann_description.model.drives import ACKERMANN
from ackermann_description.model.urdf import car_model
from ackermann_description.yaml_text import yaml_text

SETTINGS = "lidar.enabled=false odometry.use_gyro=false"
PLUGIN_TOPICS = [
    "/plugin/cmd_vel@geometry_msgs/msg/Twist]ignition.msgs.Twist",
    "/plugin/odom@nav_msgs/msg/Odometry[ignition.msgs.Odometry",
]
PLUGIN = """
<plugin filename="ignition-gazebo-ackermann-steering-system"
        name="ignition::gazebo::systems::AckermannSteering">
  <left_joint>rear_left_wheel_joint</left_joint>
  <right_joint>rear_right_wheel_joint</right_joint>
  <left_steering_joint>front_left_steering_joint</left_steering_joint>
  <right_steering_joint>front_right_steering_joint</right_steering_joint>
  <wheel_base>{size.wheelbase}</wheel_base>
  <kingpin_width>{size.front_track}</kingpin_width>
  <wheel_separation>{size.rear_track}</wheel_separation>
  <wheel_radius>{size.wheel_radius}</wheel_radius>
  <steering_limit>{lock}</steering_limit>
  <min_acceleration>-{braking}</min_acceleration>
  <max_acceleration>{braking}</max_acceleration>
  <topic>/plugin/cmd_vel</topic>
  <odom_topic>/plugin/odom</odom_topic>
</plugin>"""


def stock_model(car):
    """The controller's timeout is the one that our supervisor has for commands."""
    settings = controller_settings(car.vehicle)
    parameters = settings[f"/**/{ACKERMANN.name}"]["ros__parameters"]
    parameters["reference_timeout"] = car.vehicle.commands.timeout
    car.write(car.controllers_file.name, yaml_text(settings))
    return car_model(car.vehicle, "gazebo", car.namespace, car.controllers_file).urdf


def plugin_model(car):
    robot = ElementTree.fromstring(car_model(car.vehicle, namespace="plugin").urdf)
    for joint in robot.findall("joint"):
        if "trim" in joint.get("name"):
            joint.set("type", "fixed")
    robot.find("gazebo/plugin/..")[0] = ElementTree.fromstring(
        PLUGIN.format(
            size=car.vehicle.geometry,
            lock=car.vehicle.steering.max_angle,
            braking=car.vehicle.limits.max_decel,
        )
    )
    return ElementTree.tostring(robot, encoding="unicode")


def peer(context, name, y, model, controllers=True):
    arguments = SimArguments(set=SETTINGS, namespace=name, y=y)
    car = LaunchedCar(context, arguments, "gazebo", vehicle_settings(arguments))
    bridged = car.bridges(car_model(car.vehicle, namespace=name).outputs)["sensor_bridge"]
    place = gazebo.create_arguments(arguments, name)
    steps = [car.step("creating the car", "ros_gz_sim", "create", arguments=place)]
    steps += [car.spawner()] if controllers else []
    description = {"robot_description": model(car)}
    return [
        car.node("robot_state_publisher", "robot_state_publisher", description),
        car.node("ros_gz_bridge", "parameter_bridge", bridged),
        in_order(*steps),
    ]


def start(context):
    ours = include("sim.launch.py", SimArguments(set=SETTINGS, namespace="ours", gui=False))
    runs = CarNodes(context, "ours", True).step("ours", "ackermann_bringup", "await_car", WALL_TIME)
    peers = peer(context, "stock", 100, stock_model)
    peers += peer(context, "plugin", -100, plugin_model, controllers=False)
    nodes = CarNodes(context, "", True)
    peers.append(
        nodes.node("ros_gz_bridge", "parameter_bridge", WALL_TIME, arguments=PLUGIN_TOPICS)
    )
    return [ours, in_order(runs, then=peers)]


def generate_launch_description():
    return LaunchDescription([OpaqueFunction(function=start)])
