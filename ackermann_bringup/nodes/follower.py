"""The `follower` node: drives along a path from a file or a topic, with one of the trackers."""

import math
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from nav_msgs.msg import Path as PathMessage
from std_msgs.msg import Float32
from std_srvs.srv import Trigger

from ackermann_bringup.ros.datum import DATUM_TOPIC
from ackermann_bringup.ros.driver_node import DriverNode
from ackermann_bringup.ros.messages import pose_of
from ackermann_bringup.ros.pose_source import PoseSource
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_bringup.ros.subscriptions import subscribe_reliably
from ackermann_description.vehicle.vehicle import parse_assignments
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.geodesy import Datum
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.navigation.outage import OutageTimer
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.follower import Follower
from ackermann_kinematics.tracking.plan import Plan, prepare
from ackermann_kinematics.tracking.score import score
from ackermann_kinematics.tracking.trackers import DEFAULT_TRACKER
from ackermann_tools.drivers.following import DEFAULT_SPEED, TRACKER_HELP, load_tracker, plan_path
from ackermann_tools.drivers.path_file import POINT_HELP, TRACK_HELP, load_path
from ackermann_tools.paths.given_path import GivenPath

_ANNOUNCE_EVERY = 2.0  # s, at most, for paths that replace each other
_PROGRESS_EVERY, _SAY_EVERY = 0.5, 5.0  # s between reports on the topic, and in the log
_FIRST_POSE = 10.0  # s to wait for the first pose; a new node must first find its publishers


class FollowerNode(DriverNode):
    def __init__(self) -> None:
        super().__init__("follower")
        self._file = self.fixed("path", "", "A file to drive once; without it, the topic `path`")
        self._frame = self.fixed("frame", "", "The file's frame, if it is not that of the pose")
        track, point = self.fixed("track", "", TRACK_HELP), self.fixed("point", "", POINT_HELP)
        columns = self.fixed("columns", "", "The file's columns, as in `x=4 y=12`")
        path_speeds = self.fixed("path_speeds", False, "Take the file's speeds as upper limits")
        usual = self.vehicle.limits.max_speed if path_speeds else DEFAULT_SPEED
        self._speed = self.fixed("speed", usual, "The maximum speed, in m/s")
        self._laps = round(self.fixed("laps", 0.0, "The number of timed laps of a closed path"))
        self._tracker = load_tracker(self.fixed("tracker", DEFAULT_TRACKER, TRACKER_HELP))
        timeout = self.fixed("pose_timeout", 0.3, "The maximum age of the pose, in s")
        topic = self.fixed("pose", "", "An Odometry topic to take the pose from, instead of TF")
        self._poses, self._outage = PoseSource(self, timeout, topic), OutageTimer(_FIRST_POSE)
        self.exit_status: int | None = None
        self._follower: Follower | None = None
        self._path: list[Pose] = []
        self._facing: float | None = None
        self._datum: Datum | None = None
        self._paused, self._reported_at = False, -math.inf
        self._progress = self.create_publisher(Float32, "~/progress", 1)
        self.create_service(Trigger, "~/pause", partial(self._on_pause, True))
        self.create_service(Trigger, "~/resume", partial(self._on_pause, False))
        if self._file:
            file, named = Path(self._file).expanduser(), parse_assignments(columns.split())
            given = self._placed(load_path(file, self.vehicle, named, track, point))
            for note in given.notes:
                self.get_logger().info(note)
            if given.speeds is not None and not path_speeds:
                self.get_logger().info(
                    "The file's speeds are not used; path_speeds:=true uses them."
                )
            self._follow(plan_path(file, given, self.vehicle, self._speed, path_speeds, self._laps))
        elif path_speeds:
            raise AckermannError("path_speeds needs a file; a nav_msgs/Path has no speeds")
        else:
            subscribe_reliably(self, PathMessage, "path", self._on_path)

    def _placed(self, path: GivenPath) -> GivenPath:
        """Choose the file's frame. A route in degrees is measured from the localiser's datum."""
        if not path.datum:
            self._frame = self._frame or path.frame
            return path
        gps = self._poses.gps
        spin_until(self, lambda: gps.datum or interrupted.is_set(), _FIRST_POSE)
        if not gps.datum:
            cause = "has had no fix yet" if self.count_publishers(DATUM_TOPIC) else "does not run"
            raise AckermannError(f"{self._file}: is in degrees, and the GPS localiser {cause}")
        if self._frame not in ("", gps.frame):
            raise AckermannError(f"a route in degrees is in the frame {gps.frame}; leave out frame")
        self._frame, self._datum = gps.frame, gps.datum
        return path.about(gps.datum, "the localiser's")

    def _on_pause(self, paused: bool, _: Trigger.Request, response: Trigger.Response) -> Any:
        response.success = bool(self._follower) or not paused
        if response.success:
            self._paused = paused
            response.message = "Paused." if paused else "Resumed."
            self.get_logger().info(response.message)
        else:
            response.message = "No path is being driven."
        return response

    def _on_path(self, message: PathMessage) -> None:
        path = [pose_of(each.pose) for each in message.poses]
        if path == self._path:
            return  # The car is already driving this path, or has given it up.
        if message.header.frame_id != self._frame or not path:
            self._follower = None
        self._path, self._frame = path, message.header.frame_id
        try:
            if path:
                x, y, yaws = np.transpose(path)
                points, car = np.column_stack([x, y]), self.vehicle
                plan = prepare(
                    points,
                    car,
                    self._speed,
                    yaws,
                    self._facing,
                    laps=self._laps,
                    max_error=car.tracking.max_error,
                )
                self._follow(plan)
        except AckermannError as refusal:
            self._follower = None
            self.get_logger().error(str(refusal))

    def _follow(self, plan: Plan) -> None:
        announcement = f"Following {plan.length:.1f} m. {plan.feasibility}"
        self._plan = plan
        self._driven: list[tuple[float, float, float, float]] = []
        if self._follower:
            self.get_logger().info(announcement, throttle_duration_sec=_ANNOUNCE_EVERY)
            self._follower.follow(plan)
        else:
            self.get_logger().info(announcement)
            self._outage = OutageTimer(_FIRST_POSE)
            self._follower = Follower(self.vehicle, self.vehicle.tracking, plan, self._tracker)

    def command(self, now: float, sent: Motion) -> Command | None:
        now += self.vehicle.tick  # This command takes effect at the supervisor's next tick.
        _, pose, age, problem, uncertainty = self._poses.at(now, self._frame)
        self._facing = None if problem or not uncertainty.heading_known else pose.yaw
        if self._follower is None:
            return None
        if self._datum not in (None, self._poses.gps.datum):
            self._finish("the GPS localiser has a new datum; start the follower again")
            return Command(0.0, steering=sent.steering)
        self._outage.update(now, not problem)
        if self._outage.expired:
            self._finish(
                f"the pose was missing for too long: {problem or 'it has only now returned'}"
            )
        elif problem:
            self.get_logger().warning(f"Waiting for a pose: {problem}.", throttle_duration_sec=2)
        if problem or self._outage.expired:
            return Command(0.0, steering=sent.steering)
        self._follower.speed_limit = 0.0 if self._paused else math.inf
        command = self._follower.command(now, pose, sent, age, uncertainty)
        self._report(now, self._follower)
        if uncertainty.heading_known and (self._driven or sent.speed):
            self._driven.append((now - age, pose.x, pose.y, sent.speed))
        if self._follower.finished and not sent.speed:
            self._finish(self._follower.lost)
        return command

    def _report(self, now: float, follower: Follower) -> None:
        if abs(now - self._reported_at) < _PROGRESS_EVERY and not follower.finished:
            return
        self._reported_at, length, log = now, self._plan.length, self.get_logger()
        fraction = min(max(0.0, follower.progress / length), 1.0)
        self._progress.publish(Float32(data=fraction))
        if follower.waiting and not self._paused:
            log.warning(f"Held up: {follower.waiting}.", throttle_duration_sec=_SAY_EVERY)
        elif not follower.finished:
            where = f"at {fraction * length:.1f} of {length:.1f} m ({fraction:.0%})."
            state = "Paused" if self._paused else "Driving"
            log.info(f"{state}, {where}", throttle_duration_sec=_SAY_EVERY)

    def halted(self, reason: str) -> None:
        if self._follower:
            self._finish(reason)

    def _finish(self, lost: str) -> None:
        if lost:
            self.get_logger().error(f"Stopped: {lost}")
        else:
            self.get_logger().info("Arrived.")
            self._path = []
        run = np.array(self._driven)
        if len(run) > 1 and np.isfinite(run).all():
            scored = score(self._plan, run[:, 0], run[:, 1:3], run[:, 3], completed=not lost)
            lines = "".join(f"\n  {label}: {text}" for label, text in scored.figures)
            self.get_logger().info(f"By the pose that the car drove by:{lines}")
        self._follower, self._paused = None, False
        if self._file:
            self.exit_status = int(bool(lost))


def main() -> None:
    with ros_process():
        node = FollowerNode()
        spin_until(node, lambda: interrupted.is_set() or node.exit_status is not None)
        sys.exit(node.exit_status)
