"""Drive to a pose with Nav2, and back to the start.

ros2 launch ackermann_bringup navigation.launch.py
python3 examples/send_goals.py
"""

import math
import sys

import rclpy
from geometry_msgs.msg import PoseStamped
from nav2_simple_commander.robot_navigator import BasicNavigator, TaskResult
from rclpy.signals import SignalHandlerOptions

GOALS = [(3.0, 2.0, math.pi / 2), (0.0, 0.0, 0.0)]  # x and y in m, and the heading in rad


def pose(x: float, y: float, heading: float) -> PoseStamped:
    """Of the base frame, on the map."""
    goal = PoseStamped()
    goal.header.frame_id = "map"
    goal.pose.position.x, goal.pose.position.y = x, y
    goal.pose.orientation.z, goal.pose.orientation.w = math.sin(heading / 2), math.cos(heading / 2)
    return goal


# ROS must outlive Ctrl-C. Nav2 would drive on if this program did not cancel the task.
rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
navigator = BasicNavigator()
navigator.waitUntilNav2Active()
try:
    for goal in GOALS:
        accepted = navigator.goToPose(pose(*goal))
        while not navigator.isTaskComplete():
            pass
        if not accepted or navigator.getResult() != TaskResult.SUCCEEDED:
            sys.exit(f"Could not reach {goal}")
        print(f"Reached {goal}")
except KeyboardInterrupt:
    navigator.cancelTask()
    sys.exit("The goal is cancelled")
