"""The `joint_relay` node: replaces `joint_state_broadcaster` on a car without ros2_control.

It turns the odometry of the car's own driver into `joint_states`. It also publishes every joint on
`model/joint_states`, for the robot model. A joint that is not measured has its commanded position.
"""

import math
import time

from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState

from ackermann_bringup.ros.base_transform import BaseTransformCheck
from ackermann_bringup.ros.clocks import steady_timer
from ackermann_bringup.ros.messages import EVERY, LATEST, joints_of
from ackermann_bringup.ros.parameters import ConfiguredNode
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_bringup.ros.subscriptions import PolledSubscription

_PERIOD = 0.05  # s
_TF_CHECKED_FOR = 10.0  # s from the driver's first odometry; reading TF is costly


class JointRelayNode(ConfiguredNode):
    def __init__(self) -> None:
        super().__init__("joint_relay")
        self._vehicle = self.load_vehicle()
        joints = self._vehicle.steering_joints + self._vehicle.wheel_joints
        self._commanded = dict.fromkeys(joints, 0.0)
        self._reported: dict[str, float] = {}
        self._inputs = [
            (PolledSubscription(self, JointState, "actuators/joints", LATEST), self._commanded),
            (PolledSubscription(self, JointState, "joint_states"), self._reported),
        ]
        self._model = self.create_publisher(JointState, "model/joint_states", 10)
        steady_timer(self, _PERIOD, self._update_model)
        if topic := self._vehicle.base.odometry_topic:
            self._joint_states = self.create_publisher(JointState, "joint_states", 10)
            self._tf_check = BaseTransformCheck(self, self._vehicle.base)
            self._check_until = math.inf
            self.create_subscription(Odometry, topic, self._on_odometry, EVERY)

    def _on_odometry(self, odometry: Odometry) -> None:
        self._collect()
        speeds = self._joint_speeds(odometry.twist.twist)
        self._joint_states.publish(
            JointState(header=odometry.header, name=list(speeds), velocity=list(speeds.values()))
        )
        if (now := time.monotonic()) < self._check_until:
            self._check_until = min(self._check_until, now + _TF_CHECKED_FOR)
            self._tf_check.check()

    def _joint_speeds(self, twist: Twist) -> dict[str, float]:
        """The speeds of the motor or of the driven wheels, in rad/s."""
        vehicle, motor = self._vehicle, self._vehicle.joints.motor
        speed = vehicle.base.speed_of(twist.linear.x, twist.linear.y)
        if vehicle.base.speed_of_wheels:
            return {motor: vehicle.motor_speed(speed)}
        steering = vehicle.steering_shown_by(self._commanded) or 0.0
        return {
            name: vehicle.motor_speed(rim) if name == motor else rim / vehicle.geometry.wheel_radius
            for name, rim in vehicle.driven.rim_speeds(speed, twist.angular.z, steering).items()
        }

    def _collect(self) -> None:
        for subscription, positions in self._inputs:
            for message in subscription.collect():
                positions |= {name: at for name, at, _ in joints_of(message) if math.isfinite(at)}

    def _update_model(self) -> None:
        self._collect()
        joints = self._commanded | self._reported
        message = JointState(name=list(joints), position=list(joints.values()))
        message.header.stamp = self.get_clock().now().to_msg()
        self._model.publish(message)


def main() -> None:
    with ros_process():
        spin_until(JointRelayNode(), interrupted.is_set)
