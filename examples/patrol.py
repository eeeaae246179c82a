"""Patrol the room once, round a keep-out zone and slowly through a speed zone.

ros2 launch ackermann_bringup navigation.launch.py \\
  keepout:=examples/zones/keepout.yaml speed_zones:=examples/zones/speed.yaml
python3 examples/patrol.py
"""

import math
import sys

import rclpy
from geometry_msgs.msg import PoseStamped
from nav2_simple_commander.robot_navigator import BasicNavigator, TaskResult
from rclpy.signals import SignalHandlerOptions

WAYPOINTS = [  # x and y in m, and the heading in degrees
    (5.5, 0.5, 90),
    (5.0, 3.0, 135),
    (2.5, 3.5, 180),
    (0.0, 3.0, 210),
    (-2.5, 0.5, 270),
    (-2.5, -2.5, 270),
    (-1.2, -4.0, 0),
    (4.5, -4.0, 0),
    (4.5, -1.4, 180),
    (0.0, 0.0, 150),
]


def pose(x: float, y: float, degrees: float) -> PoseStamped:
    """Of the base frame, on the map."""
    goal, half = PoseStamped(), math.radians(degrees) / 2
    goal.header.frame_id = "map"
    goal.pose.position.x, goal.pose.position.y = x, y
    goal.pose.orientation.z, goal.pose.orientation.w = math.sin(half), math.cos(half)
    return goal


# ROS must outlive Ctrl-C. Nav2 would drive on if this program did not cancel the task.
rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
navigator = BasicNavigator()
navigator.waitUntilNav2Active()
number = 0
try:
    navigator.followWaypoints([pose(*waypoint) for waypoint in WAYPOINTS])
    while not navigator.isTaskComplete():
        feedback = navigator.getFeedback()
        if feedback and feedback.current_waypoint + 1 != number:
            number = feedback.current_waypoint + 1
            print(f"Driving to waypoint {number} of {len(WAYPOINTS)}")
except KeyboardInterrupt:
    navigator.cancelTask()
    sys.exit("The patrol is cancelled")
if navigator.getResult() != TaskResult.SUCCEEDED:
    sys.exit(f"The patrol ended at waypoint {number}; the launch's output says why")
print("The patrol is complete")
