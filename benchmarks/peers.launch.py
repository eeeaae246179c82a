"""One car three times in a world: ours, the stock controller alone, and Fortress's plugin."""

from xml.etree import ElementTree

from launch import LaunchDescription

from ackermann_bringup.launching.arguments import SimulatedCarArguments, WorldArguments
from ackermann_bringup.launching.gazebo import SimulatedCar, simulation
from ackermann_description.model.controllers import STEERING_CONTROLLER, controller_settings
from ackermann_description.model.urdf import robot_urdf
from ackermann_description.yaml_text import yaml_text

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
  <topic>/plugin/cmd_vel</topic>
  <odom_topic>/plugin/odom</odom_topic>
</plugin>"""


class StockControllerCar(SimulatedCar):
    """No supervisor, and the controller's own timeout."""

    def command_path(self):
        settings = controller_settings(self.vehicle)
        del settings[f"/**/{STEERING_CONTROLLER}"]["ros__parameters"]["reference_timeout"]
        self.write(self.controllers_file.name, yaml_text(settings))
        return []


class PluginCar(SimulatedCar):
    def command_path(self):
        return []

    def description(self, vehicle):
        robot = ElementTree.fromstring(robot_urdf(vehicle, namespace="plugin"))
        for joint in robot.findall("joint"):
            if "trim" in joint.get("name"):
                joint.set("type", "fixed")
        plugins = robot.find("gazebo/plugin/..")
        plugins[0] = ElementTree.fromstring(
            PLUGIN.format(size=vehicle.geometry, lock=vehicle.steering.max_angle)
        )
        urdf = ElementTree.tostring(robot, encoding="unicode")
        return self.node(
            "robot_state_publisher", "robot_state_publisher", {"robot_description": urdf}
        )

    def controllers(self, then):
        topics = [
            "/plugin/cmd_vel@geometry_msgs/msg/Twist]ignition.msgs.Twist",
            "/plugin/odom@nav_msgs/msg/Odometry[ignition.msgs.Odometry",
        ]
        return self.node("ros_gz_bridge", "parameter_bridge", arguments=topics)


def generate_launch_description():
    cars = [
        kind(SimulatedCarArguments(set="lidar.enabled=false", namespace=name, y=y))
        for kind, name, y in [
            (SimulatedCar, "ours", 0),
            (StockControllerCar, "stock", 100),
            (PluginCar, "plugin", -100),
        ]
    ]
    return LaunchDescription(simulation(WorldArguments(gui=False), cars))
