"""The `gps_localizer` node: fuses GPS fixes with odometry, and publishes `map → odom`.

It uses the stamps of odometry, so it needs no /clock.
"""

import math
import sys

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu, NavSatFix
from std_msgs.msg import Header

from ackermann_bringup.ros import messages
from ackermann_bringup.ros.clocks import steady_timer
from ackermann_bringup.ros.datum import POSE_TOPIC, DatumServer
from ackermann_bringup.ros.fixes import fix_of, has_position
from ackermann_bringup.ros.imu import tilt_of
from ackermann_bringup.ros.lean_node import LeanNode
from ackermann_bringup.ros.map_link import MapLink
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_bringup.ros.subscriptions import PolledSubscription
from ackermann_bringup.ros.transforms import MAP_FRAME
from ackermann_description.vehicle.datum import stated_datum
from ackermann_kinematics.geodesy import Datum
from ackermann_kinematics.gps.localiser import GpsLocaliser, PoseEstimate
from ackermann_kinematics.pose import Twist, yaw_of

_PERIOD, _REPORT_PERIOD = 0.05, 1.0  # s
_DISCOVERY = 3.0  # s in which a node that runs is found
_FARTHEST = 100e3  # m from the datum; there the projection's scale is off by 0.01%


class GpsLocalizerNode(LeanNode):
    def __init__(self) -> None:
        super().__init__("gps_localizer")
        if self.fixed("only_if_missing", False, "End at once if the car has a GPS localiser"):
            topic = self.resolve_topic_name(POSE_TOPIC)
            if spin_until(self, lambda: self.count_publishers(topic), _DISCOVERY):
                sys.exit()
        vehicle = self.load_vehicle()
        self._imu_axes = vehicle.imu.mount.rotation.tolist()
        self._localiser = GpsLocaliser(vehicle, vehicle.gps)
        self._datum, self._link = DatumServer(self, MAP_FRAME), MapLink(self)
        if datum := stated_datum(vehicle):
            self._datum.publish(datum, vehicle.gps.altitude)
        self._gyro_weight: float | None = None
        self._stamp = self._stamp_at_last_report = -math.inf
        self._fix_problem, self._logged = f"nothing has come on {vehicle.gps.topic}", ""

        # Messages are slow to build in Python, so this one is built once and filled in again.
        self._pose = Odometry(header=Header(frame_id=MAP_FRAME), child_frame_id=messages.BASE_FRAME)
        self._publisher = self.create_publisher(Odometry, POSE_TOPIC, 10)
        self._diagnostics = self.create_publisher(DiagnosticArray, "diagnostics", 10)
        self._statuses = PolledSubscription(self, DiagnosticArray, "diagnostics")
        self._fixes = PolledSubscription(self, NavSatFix, vehicle.gps.topic)
        self._headings = PolledSubscription(self, Imu, vehicle.gps.heading_topic)
        imu = vehicle.imu
        self._imu = (
            PolledSubscription(self, Imu, imu.topic, messages.LATEST) if imu.enabled else None
        )
        # Odometry's pose includes all earlier motion, so a busy computer may skip messages.
        self._odometry = PolledSubscription(self, Odometry, "odom", messages.LATEST)
        steady_timer(self, _PERIOD, self._update)
        steady_timer(self, _REPORT_PERIOD, self._report)

    def _update(self) -> None:
        if arrived := list(self._odometry.collect()):
            self._on_odometry(arrived[-1])

    def _on_odometry(self, odometry: Odometry) -> None:
        localiser, self._stamp = self._localiser, messages.seconds(odometry.header.stamp)
        for reading in self._imu.collect() if self._imu else ():
            if tilt := tilt_of(reading, self._imu_axes):
                localiser.on_tilt(*tilt)
        localiser.on_odometry(self._stamp, messages.pose_of(odometry.pose.pose), self._gyro_weight)
        for fix in self._fixes.collect():
            self._on_fix(fix)
        for heading in self._headings.collect():
            self._on_heading(heading)
        if estimate := localiser.estimate:
            self._publish(estimate, odometry)

    def _on_fix(self, message: NavSatFix) -> None:
        self._fix_problem = ""
        if not has_position(message):
            return
        datum = self._datum.datum or Datum(message.latitude, message.longitude)
        if not self._datum.datum:
            self._datum.publish(datum, message.altitude)
        fix = fix_of(message, datum)
        if math.hypot(fix.x, fix.y) < _FARTHEST:
            self._localiser.on_fix(fix, self._stamp)
        else:
            self._fix_problem = (
                f"the fix, at {message.latitude:.4f}, {message.longitude:.4f}, is over"
                f" {_FARTHEST / 1000:.0f} km from the datum; correct gps.latitude and gps.longitude"
            )

    def _on_heading(self, message: Imu) -> None:
        turn, covariance = message.orientation, message.orientation_covariance
        if covariance[0] >= 0 and any((turn.z, turn.w)):
            heading, stamp = yaw_of(turn.x, turn.y, turn.z, turn.w), message.header.stamp
            self._localiser.on_heading(messages.seconds(stamp), heading, covariance[8], self._stamp)

    def _publish(self, estimate: PoseEstimate, odometry: Odometry) -> None:
        message = self._pose
        twist = odometry.twist.twist
        message.header.stamp, message.twist = messages.stamp_at(estimate.stamp), odometry.twist
        messages.fill_pose(message.pose.pose.position, message.pose.pose.orientation, estimate.pose)
        message.pose.covariance = messages.covariance_6d(estimate.covariance, 0.0)
        velocity = Twist(twist.linear.x, twist.linear.y, twist.angular.z)
        # Publish the transform first, so that it is already correct when the pose arrives.
        self._link.publish(estimate.stamp, estimate.pose, velocity)
        self._publisher.publish(message)

    def _report(self) -> None:
        for array in self._statuses.collect():
            for status in (each for each in array.status if each.name == "odometry"):
                weights = [each.value for each in status.values if each.key == "gyro_weight"]
                self._gyro_weight = float(weights[0]) if weights else None
        problem, self._stamp_at_last_report = self._problem(), self._stamp
        if problem != self._logged:
            self._logged = problem
            self.get_logger().info(f"GPS: {problem or 'the car is localised'}.")
        level = DiagnosticStatus.WARN if problem else DiagnosticStatus.OK
        stamp, summary = self._pose.header.stamp, problem or "localised"
        self._diagnostics.publish(
            messages.diagnostics_message(self, stamp, level, summary, self._values())
        )

    def _problem(self) -> str:
        if self._stamp == self._stamp_at_last_report:
            return "odometry is silent"
        return self._fix_problem or self._link.problem or self._localiser.problem

    def _values(self) -> dict[str, str]:
        localiser, estimate = self._localiser, self._localiser.estimate
        return {
            "uncertainty": f"{estimate.uncertainty.position if estimate else math.inf:.3f}",
            "fix_noise": f"{localiser.fix_noise:.3f}",
            "refused_fixes": str(localiser.refused),
            **{name: f"{value:.4f}" for name, value in localiser.learnt._asdict().items()},
        }


def main() -> None:
    with ros_process():
        spin_until(GpsLocalizerNode(), interrupted.is_set)
