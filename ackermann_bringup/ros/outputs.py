"""Where the supervisor's decisions go: the controller, a motor board, and plots."""

import math

from ackermann_msgs.msg import AckermannDriveStamped
from builtin_interfaces.msg import Time
from control_msgs.msg import SteeringControllerStatus
from geometry_msgs.msg import TwistStamped
from rclpy.node import Node
from rclpy.publisher import Publisher
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, Header

from ackermann_bringup.ros.messages import LATEST, drive_message
from ackermann_bringup.ros.subscriptions import Mailbox
from ackermann_description.model.controllers import (
    STEERING_CONTROLLER,
    TRIM_CONTROLLER,
    check_steerable,
    trim_angles,
)
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.joints import REAR_WHEEL_JOINTS, STEERING_JOINTS
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.supervisor import Decision

_NEXT_TO_NOTHING = 1e-100  # m/s; zero in any motor's own numbers, and not yet in a double
_REPEATS_AT_REST = 5  # ticks, in case one is lost


class ControllerOutput:
    """Speaks to `ackermann_steering_controller`, and in Gazebo to the trim joints.

    The controller takes only a twist, and a zero twist snaps the wheels straight. So at rest the
    angle is sent as a twist that is next to nothing. Once the wheels are placed we fall silent:
    the controller's timeout then holds them, and commands a speed of exactly zero.
    """

    def __init__(self, node: Node, vehicle: Vehicle, trims: bool) -> None:
        check_steerable(vehicle)
        self._vehicle = vehicle
        self._twist = TwistStamped()
        self._reference = node.create_publisher(TwistStamped, f"{STEERING_CONTROLLER}/reference", 1)
        state = f"{STEERING_CONTROLLER}/controller_state"
        self._state = Mailbox(node, SteeringControllerStatus, state, LATEST)
        self._trims = None
        if trims:
            self._trims = node.create_publisher(Float64MultiArray, f"{TRIM_CONTROLLER}/commands", 1)
        self._angles = (math.nan, math.nan)
        self._ticks_at_rest = 0

    def is_active(self) -> bool:
        """Whether the controller has run since the last call."""
        return self._state.discard()

    def not_listening(self) -> list[str]:
        publishers = filter(None, (self._reference, self._trims))
        return [each.topic_name for each in publishers if not each.get_subscription_count()]

    def publish(self, stamp: Time, decision: Decision) -> None:
        speed, steering = decision.actuators
        resting = not speed and decision.wheel_angles == self._angles and not self.not_listening()
        self._ticks_at_rest = self._ticks_at_rest + 1 if resting else 0
        self._angles = decision.wheel_angles
        if self._ticks_at_rest > _REPEATS_AT_REST:
            return
        if steering and not speed:
            speed = _NEXT_TO_NOTHING
        self._twist.header.stamp = stamp
        self._twist.twist.linear.x = speed
        self._twist.twist.angular.z = speed * self._vehicle.geometry.curvature(steering)
        self._reference.publish(self._twist)
        if self._trims:
            angles = trim_angles(self._vehicle, steering, decision.wheel_angles)
            self._trims.publish(Float64MultiArray(data=angles))


class BoardOutput:
    """For a motor board outside ros2_control: a speed and an angle, or each wheel's target."""

    def __init__(self, node: Node) -> None:
        self._drive = node.create_publisher(AckermannDriveStamped, "actuators/drive", 1)
        self._joints = node.create_publisher(JointState, "actuators/joints", 1)

    def publish(self, stamp: Time, decision: Decision) -> None:
        _publish_if_read(self._drive, stamp, decision.actuators)
        if self._joints.get_subscription_count():
            targets = JointState(
                header=Header(stamp=stamp),
                name=STEERING_JOINTS + REAR_WHEEL_JOINTS,
                position=[*decision.wheel_angles, 0.0, 0.0],
                velocity=[0.0, 0.0, *decision.wheel_speeds],
            )
            self._joints.publish(targets)


class PlotOutput:
    """What was asked, and what the limits made of it."""

    def __init__(self, node: Node) -> None:
        self._asked = node.create_publisher(AckermannDriveStamped, "~/asked", 10)
        self._sent = node.create_publisher(AckermannDriveStamped, "~/sent", 10)
        self._node = node

    def has_rival(self) -> bool:
        """Whether another supervisor runs in this namespace."""
        return bool(self._node.count_publishers(self._sent.topic_name) > 1)

    def publish(self, stamp: Time, decision: Decision) -> None:
        _publish_if_read(self._asked, stamp, decision.asked)
        _publish_if_read(self._sent, stamp, decision.sent)


def _publish_if_read(publisher: Publisher, stamp: Time, motion: Motion) -> None:
    """Building a message is the costly part."""
    if publisher.get_subscription_count():
        publisher.publish(drive_message(stamp, motion))
