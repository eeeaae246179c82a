"""Where the base frame is, in any frame, and how old that knowledge is."""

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

_LOCALISER_TIMEOUT = 2.0  # s; odometry carries the pose between a localiser's corrections
_ESTIMATES_KEPT = 10  # One may come before the odometry of its stamp does.


class Located(NamedTuple):
    odometry: Pose = Pose()
    """Smooth, but in a frame that drifts."""
    pose: Pose = Pose()
    """The same instant, in the frame that was asked for."""
    age: float = math.inf
    problem: str = ""
    """Why there is no fresh pose."""
    uncertainty: Uncertainty = Uncertainty()
    """Only the GPS localiser states one."""


class PoseSource:
    """The pose that TF has, or that of an Odometry topic whose frame is fixed to the wanted one.

    A localiser's correction is never added to a topic's pose. It was measured against the odometry
    in TF, which an EKF or a base's driver may publish, and any other odometry drifts from that.
    """

    def __init__(self, node: Node, timeout: float, topic: str = "") -> None:
        self._node, self._timeout = node, timeout
        self._topic = PolledSubscription(node, Odometry, topic) if topic else None
        self._latest: Odometry | None = None
        self._heard_at = -math.inf
        self.gps = DatumListener(node)
        self._gps_topic = PolledSubscription(node, Odometry, POSE_TOPIC)
        self._estimates: deque[tuple[float, Odometry]] = deque(maxlen=_ESTIMATES_KEPT)

    @cached_property
    def transforms(self) -> Transforms:
        """Made only when it is needed, because reading TF is costly."""
        return Transforms(self._node)

    def at(self, now: float, frame: str) -> Located:
        """No frame means that of the topic, or else that of TF's odometry."""
        try:
            if self._topic and self._topic.topic != self._gps_topic.topic:
                return self._of_topic(now, frame, self._topic)
            self.transforms.update(now)
            if self._topic and not (frame := frame or self.gps.frame):
                raise AckermannError("the GPS localiser has published no datum")
            return self._of_tf(now, frame)
        except AckermannError as problem:
            return Located(problem=str(problem))

    def _of_tf(self, now: float, frame: str) -> Located:
        tf = self.transforms
        odom, child = tf.odometry_link()
        odometry, stamp = tf.lookup(BASE_FRAME, odom)
        age = self._age(now, tf.heard_at[child], stamp, f"{odom} → {child}", self._timeout)
        if frame and frame == self.gps.frame:
            origin, uncertainty = self._gps_correction(now, odom)
            return Located(odometry, odometry.seen_from(origin), age, uncertainty=uncertainty)
        # Each link is taken at its latest, so that a slow localiser does not make the pose old.
        origin, stamp = tf.lookup(frame, odom)
        if stamp:
            self._age(now, tf.heard_at.get(odom, now), stamp, f"{frame} → {odom}")
        return Located(odometry, odometry.seen_from(origin), age)

    def _gps_correction(self, now: float, odom: str) -> tuple[Pose, Uncertainty]:
        """The GPS's frame in odometry's. TF has it too, but not together with its uncertainty."""
        self._estimates.extend((now, message) for message in self._gps_topic.collect())
        for heard_at, estimate in reversed(self._estimates):
            stamp = estimate.header.stamp
            self._age(now, heard_at, seconds(stamp), self._gps_topic.topic)
            with suppress(AckermannError):
                odometry, _ = self.transforms.lookup(BASE_FRAME, odom, Time.from_msg(stamp))
                origin = Pose().seen_from(pose_of(estimate.pose.pose))
                uncertainty = Uncertainty.of(planar_covariance(estimate.pose.covariance))
                return origin.seen_from(Pose().seen_from(odometry)), uncertainty
        raise AckermannError(f"{self._gps_topic.topic} has no pose for the time of odometry")

    def _of_topic(self, now: float, frame: str, topic: PolledSubscription) -> Located:
        for message in topic.collect():
            self._latest, self._heard_at = message, now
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
        age = self._age(now, self._heard_at, seconds(header.stamp), topic.topic, self._timeout)
        return Located(pose, pose, age)

    @staticmethod
    def _age(
        now: float, heard_at: float, stamp: float, name: str, most: float = _LOCALISER_TIMEOUT
    ) -> float:
        """By the stamp and by the arrival, because a stamp may be missing or of another clock."""
        age = max(abs(now - heard_at), now - (stamp or now))
        if age > most:
            raise AckermannError(f"{name} is over {most:g} s old")
        return age
