"""The `odometry` node: estimates the pose from the joints and the IMU, and publishes `odom`.

It uses the stamps of its messages, so it needs no /clock.
"""

import math

from ackermann_msgs.msg import AckermannDriveStamped
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry as OdometryMessage
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from tf2_ros import TransformBroadcaster

from ackermann_bringup.ros import messages
from ackermann_bringup.ros.clocks import steady_timer
from ackermann_bringup.ros.imu import read_imu
from ackermann_bringup.ros.lean_node import LeanNode
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_bringup.ros.subscriptions import PolledSubscription
from ackermann_kinematics.drift import MAX_VARIANCE
from ackermann_kinematics.odometry.odometry import Odometry

_REPORT_PERIOD = 1.0  # s


class OdometryNode(LeanNode):
    def __init__(self) -> None:
        super().__init__("odometry")
        vehicle = self.load_vehicle("default")
        publish_tf = self.fixed("publish_tf", True, "Whether to publish odom → base_footprint")
        self._odometry = Odometry(vehicle, (vehicle.imu.x, vehicle.imu.y, vehicle.imu.z))
        self._reported_slip = False
        self._stamp_at_last_check = -math.inf
        self._stale = False

        # Messages are slow to build in Python, so each is built once and filled in again.
        header = Header(frame_id="odom")
        self._message = OdometryMessage(header=header, child_frame_id=messages.BASE_FRAME)
        self._transform = TransformStamped(header=header, child_frame_id=messages.BASE_FRAME)
        self._transform.transform.rotation = self._message.pose.pose.orientation
        self._publisher = self.create_publisher(OdometryMessage, "odom", 10)
        self._tf = TransformBroadcaster(self) if publish_tf else None
        self._diagnostics = self.create_publisher(DiagnosticArray, "diagnostics", 10)

        self.create_subscription(JointState, "joint_states", self._on_joint_states, messages.EVERY)
        echo = vehicle.odometry.steers_by_command or vehicle.odometry.direction_source == "command"
        self._imu = (
            PolledSubscription(self, Imu, vehicle.imu.topic) if vehicle.imu.enabled else None
        )
        self._imu_axes = vehicle.imu.mount.rotation.tolist()
        self._sent = (
            PolledSubscription(self, AckermannDriveStamped, "actuators/drive") if echo else None
        )
        self.create_service(Trigger, "~/reset", self._on_reset)
        steady_timer(self, _REPORT_PERIOD, self._check)

    def _time(self, header: Header) -> float:
        """The message's stamp in s, or its time of arrival if the driver does not stamp it."""
        return messages.seconds(header.stamp) or self._now()

    def _now(self) -> float:
        return messages.seconds(self.get_clock().now().to_msg())

    def _on_joint_states(self, message: JointState) -> None:
        odometry = self._odometry
        for data in self._imu.collect(raw=True) if self._imu else ():
            reading = read_imu(data, self._imu_axes)
            odometry.on_imu(reading[0] or self._now(), *reading[1:])
        for sent in self._sent.collect() if self._sent else ():
            odometry.on_steering_sent(self._time(sent.header), sent.drive.steering_angle)
            odometry.on_speed_sent(sent.drive.speed)
        if odometry.on_joint_states(self._time(message.header), messages.joints_of(message)):
            self._publish()
        if odometry.slipping != self._reported_slip:
            self._report()

    def _on_reset(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._odometry.reset()
        response.success, response.message = True, "the car is at the origin of odom"
        return response

    def _publish(self) -> None:
        odometry, message = self._odometry, self._message
        pose, twist = message.pose.pose, message.twist.twist
        message.header.stamp = messages.stamp_at(odometry.stamp)
        messages.fill_pose(pose.position, pose.orientation, odometry.pose)
        twist.linear.x, twist.linear.y, twist.angular.z = odometry.twist
        # Height, roll and pitch get zero variance. Otherwise RViz's ellipse would fill the view.
        message.pose.covariance = messages.covariance_6d(odometry.pose_covariance, 0.0)
        message.twist.covariance = messages.covariance_6d(odometry.twist_covariance, MAX_VARIANCE)
        self._publisher.publish(message)
        if self._tf:
            translation = self._transform.transform.translation
            translation.x, translation.y = pose.position.x, pose.position.y
            self._tf.sendTransform(self._transform)

    def _check(self) -> None:
        self._stale = self._odometry.stamp == self._stamp_at_last_check
        self._stamp_at_last_check = self._odometry.stamp
        self._report()

    def _report(self) -> None:
        self._reported_slip = self._odometry.slipping
        if missing := self._odometry.missing():
            problem = f"joint_states has nothing on {', '.join(missing)}"
        elif self._odometry.imu_problem:
            problem = self._odometry.imu_problem
        elif self._reported_slip:
            problem = "the wheels slip: they disagree with the IMU"
        else:
            problem = "joint_states has stopped" if self._stale else ""
        self._diagnostics.publish(
            messages.diagnostics_message(
                self,
                self._message.header.stamp,
                DiagnosticStatus.WARN if problem else DiagnosticStatus.OK,
                problem or "tracking",
                {
                    "slipping": "yes" if self._reported_slip else "no",
                    "gyro_weight": f"{self._odometry.gyro_weight:.2f}",
                },
            )
        )


def main() -> None:
    with ros_process():
        spin_until(OdometryNode(), interrupted.is_set)
