"""Gives the pose of the base frame in any frame, with its age."""

import math
from collections import deque
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.time import Time

from ackermann_bringup.ros.datum import POSE_TOPIC, DatumListener
from ackermann_bringup.ros.messages import BASE_FRAME, planar_covariance, pose_of, seconds
from ackermann_bringup.ros.subscriptions import PolledSubscription
from ackermann_bringup.ros.transforms import Transforms
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.uncertainty import Uncertainty

_LOCALISER_TIMEOUT = 2.0  # s; odometry updates the pose between a localiser's corrections
_ESTIMATES_KEPT = 10  # An estimate may arrive before the odometry with the same stamp.


class PoseReading(NamedTuple):
    odometry: Pose = Pose()
    """The pose by odometry. It is smooth, but its frame drifts."""
    pose: Pose = Pose()
    """The pose at the same instant, in the frame that was asked for."""
    age: float = math.inf
    problem: str = ""
    """Why there is no fresh pose."""
    uncertainty: Uncertainty = Uncertainty()
    """The pose's uncertainty. Only the GPS localiser states one."""


class PoseSource:
    """Reads the pose from TF, or from an Odometry topic whose frame is fixed to the wanted frame.

    A localiser's correction is never added to a topic's pose. The correction is relative to the
    odometry in TF, which an EKF or a base's driver may publish. Any other odometry drifts from
    that.
    """

    def __init__(self, node: Node, timeout: float, topic: str = "") -> None:
        self._node, self._timeout = node, timeout
        self._topic = PolledSubscription(node, Odometry, topic) if topic else None
        self._latest: Odometry | None = None
        self._received_at = -math.inf
        self.gps = DatumListener(node)
        self._gps_topic = PolledSubscription(node, Odometry, POSE_TOPIC)
        self._estimates: deque[tuple[float, Odometry]] = deque(maxlen=_ESTIMATES_KEPT)

    @cached_property
    def transforms(self) -> Transforms:
        """The TF tree. It is created only when it is needed, because reading TF is costly."""
        return Transforms(self._node)

    def at(self, now: float, frame: str) -> PoseReading:
        """The pose in `frame`. An empty name means the topic's frame, or else TF's `odom`."""
        try:
            if self._topic and self._topic.topic != self._gps_topic.topic:
                return self._of_topic(now, frame, self._topic)
            self.transforms.update(now)
            if self._topic and not (frame := frame or self.gps.frame):
                raise AckermannError("the GPS localiser has published no datum")
            return self._of_tf(now, frame)
        except AckermannError as problem:
            return PoseReading(problem=str(problem))

    def _of_tf(self, now: float, frame: str) -> PoseReading:
        tf = self.transforms
        odom, child = tf.odometry_link()
        odometry, stamp = tf.lookup(BASE_FRAME, odom)
        age = self._age(now, tf.received_at[child], stamp, f"{odom} → {child}", self._timeout)
        if frame and frame == self.gps.frame:
            origin, uncertainty = self._gps_correction(now, odom)
            return PoseReading(odometry, odometry.seen_from(origin), age, uncertainty=uncertainty)
        # The latest transform of each link is used, so a slow localiser does not make the pose old.
        origin, stamp = tf.lookup(frame, odom)
        if stamp:
            self._age(now, tf.received_at.get(odom, now), stamp, f"{frame} → {odom}")
        return PoseReading(odometry, odometry.seen_from(origin), age)

    def _gps_correction(self, now: float, odom: str) -> tuple[Pose, Uncertainty]:
        """The pose of the GPS's frame in `odom`, with its uncertainty, which TF does not carry."""
        self._estimates.extend((now, message) for message in self._gps_topic.collect())
        for received_at, estimate in reversed(self._estimates):
            stamp = estimate.header.stamp
            self._age(now, received_at, seconds(stamp), self._gps_topic.topic)
            with suppress(AckermannError):
                odometry, _ = self.transforms.lookup(BASE_FRAME, odom, Time.from_msg(stamp))
                origin = Pose().seen_from(pose_of(estimate.pose.pose))
                uncertainty = Uncertainty.of(planar_covariance(estimate.pose.covariance))
                return origin.seen_from(Pose().seen_from(odometry)), uncertainty
        raise AckermannError(f"{self._gps_topic.topic} has no pose for the time of odometry")

    def _of_topic(self, now: float, frame: str, topic: PolledSubscription) -> PoseReading:
        for message in topic.collect():
            self._latest, self._received_at = message, now
        if self._latest is None:
            raise AckermannError(f"nothing has come on {topic.topic}")
        header, child = self._latest.header, self._latest.child_frame_id
        pose = pose_of(self._latest.pose.pose)
        if frame not in ("", header.frame_id) or child not in ("", BASE_FRAME):
            self.transforms.update(now)
            origin, moving = self.transforms.lookup(frame, header.frame_id)
            if moving:
                return self._of_tf(now, frame)
            axle, _ = self.transforms.lookup(BASE_FRAME, child)
            pose = axle.seen_from(Pose().seen_from(pose)).seen_from(origin)
        age = self._age(now, self._received_at, seconds(header.stamp), topic.topic, self._timeout)
        return PoseReading(pose, pose, age)

    @staticmethod
    def _age(
        now: float, received_at: float, stamp: float, name: str, max_age: float = _LOCALISER_TIMEOUT
    ) -> float:
        """The age in s. Arrival counts too, as a stamp may be missing or from another clock."""
        age = max(abs(now - received_at), now - (stamp or now))
        if age > max_age:
            raise AckermannError(f"{name} is over {max_age:g} s old")
        return age
