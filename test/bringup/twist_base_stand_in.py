"""Stands in for the base's driver that the argument names. Wheeltec's comes with its EKF.

Topics, frames and arithmetic follow their sources. Each takes a twist on `/cmd_vel`, and most send
their board whole mm/s. `truth` has the speed as `linear.x`, and the steering angle as `angular.z`.
"""

import math
import sys

import rclpy
from drifting_car import odometry
from geometry_msgs.msg import TransformStamped, Twist, Vector3
from nav_msgs.msg import Odometry
from rclpy.node import Node
from tf2_ros import TransformBroadcaster

from ackermann_kinematics.pose import Pose

TICK = 0.02
# The wheelbase, the odometry's topic and its two frames.
BASES = {
    "hunter": (0.65, "odom", "odom", "base_link"),
    "limo": (0.2, "/wheel/odom", "odom", "base_link"),
    "wheeltec": (0.5, "odom", "odom_combined", "base_footprint"),
    "ranger": (0.25, "odom", "odom", "base_link"),  # From its centre to an axle.
    "tricycle": (1.1, "odom", "odom", "base_link"),
}


class TwistBase(Node):
    def __init__(self, kind):
        super().__init__(f"{kind}_base")
        self.kind, (self.wheelbase, topic, *self.frames) = kind, BASES[kind]
        self.pose, self.speed, self.steering = Pose(), 0.0, 0.0
        self.odom = self.create_publisher(Odometry, topic, 10)
        self.truth = self.create_publisher(Twist, "truth", 10)
        self.tf = TransformBroadcaster(self)
        self.create_subscription(Twist, "/cmd_vel", self.on_twist, 10)
        self.create_timer(TICK, self.step)

    def on_twist(self, twist):
        speed, turn = twist.linear.x, twist.angular.z
        self.speed = speed if self.kind == "tricycle" else int(speed * 1000) / 1000
        self.steering = math.atan(self.wheelbase * turn / speed) if speed else 0.0

    def step(self):
        # A Ranger's speed is that of the middle of an axle.
        speed = self.speed * (math.cos(self.steering) if self.kind == "ranger" else 1)
        turn = speed * math.tan(self.steering) / self.wheelbase
        self.pose = self.pose.advanced(speed * TICK, 0, turn * TICK)
        self.truth.publish(Twist(linear=Vector3(x=speed), angular=Vector3(z=self.steering)))
        message = odometry(self.get_clock().now().to_msg(), *self.frames, self.pose, self.speed)
        message.twist.twist.angular.z = turn
        if self.kind == "limo":  # With pub_odom_tf:=false.
            linear = message.twist.twist.linear
            linear.x = speed * math.cos(self.steering)
            linear.y = abs(speed) * math.sin(self.steering)
        else:
            link = TransformStamped(header=message.header, child_frame_id=message.child_frame_id)
            link.transform.translation.x, link.transform.translation.y = self.pose[:2]
            link.transform.rotation = message.pose.pose.orientation
            self.tf.sendTransform(link)
        self.odom.publish(message)


if __name__ == "__main__":
    rclpy.init()
    rclpy.spin(TwistBase(sys.argv[1]))
