"""Stands in for f1tenth_system's driver nodes, with a simulated car behind them.

Topics, frames and arithmetic follow the source of `vesc_ackermann` and `vesc_driver`, with the
stock vesc.yaml. Its `publish_tf` is false, as the manual says, unless `--publish-tf` is given.
The room has motion capture, on `mocap` and as `map → odom`.
"""

import math
import sys
from collections import deque
from pathlib import Path
from types import SimpleNamespace

import rclpy
from ackermann_msgs.msg import AckermannDriveStamped
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import Imu, LaserScan
from tf2_ros import StaticTransformBroadcaster, TransformBroadcaster

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.pose import Pose
from ackermann_tools.simulation.true_car import TrueCar

VEHICLE = load_vehicle(Path(__file__).parents[2] / "examples" / "f1tenth.yaml")
TRUTH = TrueCar(steering_gain=0.85, steering_offset=0.025, steering_delay=0.1, radius_scale=1.04)
SERVO_GAIN, SERVO_OFFSET, SERVO_LIMITS = -1.2135, 0.5304, (0.15, 0.85)
LEAST_SPEED, FIRMWARE_TIMEOUT, TICK = 0.4, 1.0, 0.02
STOCK_WHEELBASE = 0.25


class IdealCar:
    """For a Python without MuJoCo."""

    pose, speed, yaw_rate, wheel_angles, wheel_speeds = Pose(), 0.0, 0.0, (0.0, 0.0), (0.0, 0.0)

    def step(self, targets):
        self.wheel_angles, self.wheel_speeds = targets.wheel_angles, targets.wheel_speeds
        self.speed, steering = targets.actuators
        self.yaw_rate = self.speed * math.tan(steering) / VEHICLE.geometry.wheelbase
        self.pose = self.pose.advanced(self.speed * TICK, 0.0, self.yaw_rate * TICK)


def nanoseconds(stamp):
    return stamp.sec * 10**9 + stamp.nanosec


def imperfect_car():
    from ackermann_tools.simulation.mujoco_car import MujocoCar

    return MujocoCar(VEHICLE, TRUTH, Pose())


class VescStandIn(Node):
    def __init__(self, car):
        super().__init__("vesc")
        self._car = car
        self._command, self._told_at, self._reckoned = None, 0.0, Pose()
        self._stepped_until = self._now()
        self.create_subscription(AckermannDriveStamped, "ackermann_cmd", self._on_command, 10)
        self.create_subscription(Odometry, "odometry/wheels", self._localise, 10)
        self._truths = deque(maxlen=50)
        self._odom = self.create_publisher(Odometry, "odom", 10)
        self._mocap = self.create_publisher(Odometry, "mocap", 10)
        self._imu = self.create_publisher(Imu, "sensors/imu/raw", 10)
        self._scans = self.create_publisher(LaserScan, "scan", 10)
        self._tf, self._static = TransformBroadcaster(self), StaticTransformBroadcaster(self)
        self._static.sendTransform(self._transform("base_link", "laser", Pose(0.27), z=0.11))
        self.create_timer(TICK, self._poll)
        self.create_timer(0.05, self._scan)

    def _now(self):
        return self.get_clock().now().nanoseconds * 1e-9

    def _on_command(self, message):
        servo = SERVO_GAIN * message.drive.steering_angle + SERVO_OFFSET
        servo = min(max(servo, SERVO_LIMITS[0]), SERVO_LIMITS[1])
        self._command = Motion(message.drive.speed, (servo - SERVO_OFFSET) / SERVO_GAIN)
        self._told_at = self._now()

    def _poll(self):
        size, (speed, steering) = VEHICLE.geometry, self._command or Motion()
        if abs(speed) < LEAST_SPEED - 1e-6 or self._now() > self._told_at + FIRMWARE_TIMEOUT:
            speed = 0.0
        targets = SimpleNamespace(
            actuators=Motion(speed, steering),
            wheel_angles=size.wheel_angles(steering),
            # A differential lets the rear wheels follow the turn that the car really makes.
            wheel_speeds=size.rear_wheel_speeds(speed, size.steering_of(*self._car.wheel_angles)),
        )
        measured = None
        while self._stepped_until + TICK <= self._now():
            self._stepped_until += TICK
            self._car.step(targets)
            # vesc_to_odom negates the motor's speed, and ackermann_to_vesc does not.
            measured = -size.wheel_radius * sum(self._car.wheel_speeds) / 2
            measured *= abs(measured) >= 0.05
            turn = measured * math.tan(steering) / STOCK_WHEELBASE
            self._reckoned = self._reckoned.advanced(measured * TICK, 0.0, turn * TICK)
        if measured is None:
            return
        truth = self._car.pose
        self._truths.append((self._stamp(), truth))
        self._mocap.publish(self._odometry("map", truth, self._car.speed, self._car.yaw_rate))
        imu = Imu()
        imu.header.stamp = self._stamp()
        imu.angular_velocity.z, imu.linear_acceleration.z = math.degrees(self._car.yaw_rate), 1.0
        self._imu.publish(imu)
        if self._command:
            self._odom.publish(self._odometry("odom", self._reckoned, measured, turn))
            if "--publish-tf" in sys.argv:
                self._tf.sendTransform(self._transform("odom", "base_link", self._reckoned))

    def _localise(self, odometry):
        place, turn = odometry.pose.pose.position, odometry.pose.pose.orientation
        counted = Pose(place.x, place.y, 2 * math.atan2(turn.z, turn.w))
        for stamp, truth in self._truths:
            if abs(nanoseconds(stamp) - nanoseconds(odometry.header.stamp)) < 1e6:
                correction = Pose().seen_from(counted).seen_from(Pose().seen_from(truth))
                self._tf.sendTransform(self._transform("map", "odom", correction))

    def _scan(self):
        scan = LaserScan(angle_min=-2.35, angle_max=2.35, angle_increment=0.047, range_max=10.0)
        scan.header.stamp, scan.header.frame_id = self._stamp(), "laser"
        scan.ranges = [math.inf] * 101
        self._scans.publish(scan)

    def _stamp(self):
        return rclpy.time.Time(nanoseconds=round(self._stepped_until * 1e9)).to_msg()

    def _odometry(self, frame, pose, speed, yaw_rate):
        message = Odometry(child_frame_id="base_link")
        message.header.stamp, message.header.frame_id = self._stamp(), frame
        place, twist = message.pose.pose, message.twist.twist
        place.position.x, place.position.y = pose.x, pose.y
        place.orientation.z, place.orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
        twist.linear.x, twist.angular.z = float(speed), float(yaw_rate)
        return message

    def _transform(self, parent, child, pose, z=0.0):
        message = TransformStamped(child_frame_id=child)
        message.header.stamp, message.header.frame_id = self._stamp(), parent
        shift, turn = message.transform.translation, message.transform.rotation
        shift.x, shift.y, shift.z = pose.x, pose.y, z
        turn.z, turn.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
        return message


if __name__ == "__main__":
    rclpy.init()
    rclpy.spin(VescStandIn(imperfect_car() if "--imperfect" in sys.argv else IdealCar()))
