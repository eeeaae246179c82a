"""Publishes the supervisor's decisions: to ros2_control, a motor board, a base, and for plots."""

from collections.abc import Sequence

from ackermann_msgs.msg import AckermannDriveStamped
from builtin_interfaces.msg import Time
from control_msgs.msg import SteeringControllerStatus
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.publisher import Publisher
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, Header

from ackermann_bringup.ros.messages import BASE_FRAME, LATEST, drive_message, twist_message
from ackermann_bringup.ros.subscriptions import PolledSubscription
from ackermann_description.model.controllers import (
    TRIM_CONTROLLER,
    check_steerable,
    position_controller,
    trim_angles,
)
from ackermann_description.model.drives import Drive, drive_twists, drives
from ackermann_description.model.running_gear import Target
from ackermann_description.platforms import sourced_platform
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.supervisor import Decision

_ALMOST_ZERO = 1e-100  # m/s; every motor rounds it to zero, but a double does not
_REPEATS_AT_REST = 5  # ticks, in case one is lost


def state_type(drive: Drive) -> type:
    """The type of the messages on the controller's `state_topic`."""
    kind: type = SteeringControllerStatus if drive.steers else Odometry
    return kind


class ControllerOutput:
    """Commands the controller of each driven axle, and the one that sets the steering joints.

    In Gazebo, `ackermann_steering_controller` also steers the front wheels, and the position
    controller only adds the trims. That controller takes only a twist, and a zero twist straightens
    the wheels at once. So at rest the angle is sent as a twist that is almost zero, and then
    nothing is sent. The controller's timeout then holds the wheels' angle, at a speed of exactly
    zero.
    """

    def __init__(self, node: Node, vehicle: Vehicle, target: Target) -> None:
        check_steerable(vehicle)
        positions = position_controller(vehicle, target)
        self._vehicle, self._trims = vehicle, positions == TRIM_CONTROLLER
        self._platform = sourced_platform()
        self._twist = TwistStamped()
        self._drives = [
            node.create_publisher(TwistStamped, drive.command_topic, 1) for drive in drives(vehicle)
        ]
        self._states = [
            PolledSubscription(node, state_type(drive), drive.state_topic, LATEST)
            for drive in drives(vehicle)
        ]
        self._positions = node.create_publisher(Float64MultiArray, f"{positions}/commands", 1)
        self._reported: set[PolledSubscription] = set()
        self._angles: tuple[float, ...] = ()
        self._ticks_at_rest = 0

    def is_active(self) -> bool:
        """Whether each controller that drives wheels has reported since this last returned True."""
        self._reported |= {each for each in self._states if each.discard()}
        if active := len(self._reported) == len(self._states):
            self._reported.clear()
        return active

    def not_listening(self) -> list[str]:
        publishers = *self._drives, self._positions
        return [each.topic_name for each in publishers if not each.get_subscription_count()]

    def publish(self, stamp: Time, decision: Decision) -> None:
        twists = drive_twists(self._vehicle, decision.wheel_speeds)
        main, *others = zip(self._drives, twists, strict=True)
        for drive, twist in others if self._trims else (main, *others):
            self._send(drive, stamp, *twist)
        if self._trims:
            self._steer_by_twist(stamp, decision)
        else:
            self._positions.publish(Float64MultiArray(data=decision.wheel_angles))

    def _steer_by_twist(self, stamp: Time, decision: Decision) -> None:
        vehicle, speed, spins = self._vehicle, decision.actuators.speed, decision.wheel_speeds
        resting = not speed and decision.wheel_angles == self._angles and not self.not_listening()
        self._ticks_at_rest = self._ticks_at_rest + 1 if resting else 0
        self._angles = decision.wheel_angles
        if self._ticks_at_rest > _REPEATS_AT_REST:
            return
        if not speed and (steering := decision.sent.steering):
            spins = vehicle.driven.speeds(_ALMOST_ZERO, steering)
        # The twist gives the right wheel speeds, and the trims correct the angles.
        forward, turn = next(drive_twists(vehicle, spins))
        stock_steering = vehicle.geometry.steering_for(turn / forward) if forward else 0.0
        self._send(self._drives[0], stamp, forward, turn)
        trims = trim_angles(vehicle, stock_steering, decision.wheel_angles, self._platform)
        self._positions.publish(Float64MultiArray(data=trims))

    def _send(self, publisher: Publisher, stamp: Time, speed: float, yaw_rate: float) -> None:
        self._twist.header.stamp = stamp
        self._twist.twist.linear.x, self._twist.twist.angular.z = speed, yaw_rate
        publisher.publish(self._twist)


class BoardOutput:
    """Commands a motor board outside ros2_control, for the whole car and for each wheel."""

    def __init__(self, node: Node, vehicle: Vehicle) -> None:
        self._names = vehicle.steering_joints + vehicle.driven.joints
        self._drive = node.create_publisher(AckermannDriveStamped, "actuators/drive", 1)
        self._joints = node.create_publisher(JointState, "actuators/joints", 1)

    def publish(
        self, stamp: Time, motion: Motion, angles: Sequence[float], speeds: Sequence[float]
    ) -> None:
        """Publish the command for the whole car, and each wheel's angle and speed."""
        _publish_if_read(self._drive, stamp, motion)
        if self._joints.get_subscription_count():
            targets = JointState(
                header=Header(stamp=stamp),
                name=self._names,
                position=[*angles, *(0.0 for _ in speeds)],
                velocity=[*(0.0 for _ in angles), *speeds],
            )
            self._joints.publish(targets)


class BaseOutput:
    """Commands the car's own driver, on that driver's topic and in its message type."""

    def __init__(self, node: Node, vehicle: Vehicle) -> None:
        self.topic = vehicle.base.command_topic
        self._geometry, self._type = vehicle.geometry, vehicle.base.command_type
        self._speed_at_rest = _ALMOST_ZERO if vehicle.base.steer_at_rest else 0.0
        kind = type(self._message(Time(), Motion()))
        self._publisher = node.create_publisher(kind, self.topic, 1)

    def publish(self, stamp: Time, motion: Motion) -> None:
        self._publisher.publish(self._message(stamp, motion))

    def _message(self, stamp: Time, motion: Motion) -> object:
        if self._type.startswith("Ackermann"):
            drive = drive_message(stamp, motion)
            return drive.drive if self._type == "AckermannDrive" else drive
        speed = motion.speed or self._speed_at_rest
        twist = twist_message(speed, speed * self._geometry.curvature(motion.steering))
        header = Header(stamp=stamp, frame_id=BASE_FRAME)
        return twist if self._type == "Twist" else TwistStamped(header=header, twist=twist)


class PlotOutput:
    """Publishes the command before and after the limits, for plots and for the driving nodes."""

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
    """Publish only if there is a subscriber, because building the message is the costly part."""
    if publisher.get_subscription_count():
        publisher.publish(drive_message(stamp, motion))
