"""Our launch files in a user's own, and arguments with a mistake in them."""

import pytest
from car_harness import Car
from ros_harness import Bench, long_cases, needs, twist

# isort: split
from controller_manager_msgs.srv import ListControllers
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState

USERS_LAUNCH = """
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import PushRosNamespace, SetRemap
from launch_ros.substitutions import FindPackageShare


def generate_launch_description():
    ours = PathJoinSubstitution([FindPackageShare("ackermann_bringup"), "launch", "{file}"])
    arguments = {{"set": "lidar.enabled=false", "gui": "false", "extra_controllers": "{extra}"}}
    return LaunchDescription([
        DeclareLaunchArgument("vehicles", default_value="a name that is near one of ours"),
        GroupAction([
            PushRosNamespace("team"),
            SetRemap("cmd_vel", "nav/cmd_vel"),
            SetRemap("odom", "wheel_odom"),
            SetRemap("joint_states", "joints"),
            IncludeLaunchDescription(ours, launch_arguments=arguments.items()),
        ]),
    ])
"""
EXTRA = """
controller_manager:
  ros__parameters:
    wheel_broadcaster: {type: joint_state_broadcaster/JointStateBroadcaster}
wheel_broadcaster:
  ros__parameters:
    use_local_topics: true
    joints: [rear_left_wheel_joint]
    interfaces: [velocity]
"""


@pytest.mark.parametrize("file", [*long_cases("sim.launch.py"), "robot.launch.py"])
def test_a_user_includes_ours_remaps_its_topics_and_adds_a_controller(tmp_path, file):
    needs("gz_ros2_control")
    (tmp_path / "extra.yaml").write_text(EXTRA)
    (tmp_path / file).write_text(USERS_LAUNCH.format(file=file, extra=tmp_path / "extra.yaml"))
    with Bench() as bench:
        bench.start("ros2", "launch", tmp_path / file, "vehicles:=2")
        car = Car(bench, "team").ready()
        odom = car.record("wheel_odom", Odometry)
        wheel = car.record("wheel_broadcaster/joint_states", JointState)
        with car.commanded(twist(0.6), "nav/cmd_vel"):
            bench.until(lambda: odom and odom[-1].twist.twist.linear.x > 0.59, "odometry")
            bench.until(lambda: wheel and wheel[-1].velocity[0] > 9.9, "the user's controller")
        listed = bench.call("team/controller_manager/list_controllers", ListControllers)
        assert {each.state for each in listed.controller} == {"active"}
        assert not car.joint_states


@pytest.mark.parametrize(
    ("file", "argument", "words"),
    [
        ("sim.launch.py", "vehcle:=racer", "did you mean vehicle?"),
        ("robot.launch.py", "limits.max_speed:=0.3", "write set:=limits.max_speed=0.3"),
        ("robot.launch.py", "max_speed:=0.3", "write set:=limits.max_speed=0.3"),
        ("navigation.launch.py", "use_rviz:=false", "did you mean rviz?"),
    ],
)
def test_a_near_miss_or_a_settings_name_is_refused(file, argument, words):
    with Bench() as bench:
        launch = bench.launch(file, argument)
        assert launch.wait() == 1
        assert words in launch.output
        assert "process started" not in launch.output
