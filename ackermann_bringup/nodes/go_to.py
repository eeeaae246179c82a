"""The `go_to` node: sends Nav2 goals in degrees, one after another. Ctrl-C cancels the goal."""

import sys
from collections.abc import Sequence

from action_msgs.msg import GoalStatus
from nav2_msgs.action import NavigateToPose
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from rclpy.utilities import remove_ros_args

from ackermann_bringup.ros.datum import POSE_TOPIC, DatumListener
from ackermann_bringup.ros.messages import LATEST, pose_of
from ackermann_bringup.ros.parameters import ConfiguredNode
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_bringup.ros.transforms import pose_on_map
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_tools.paths.given_path import format_degrees
from ackermann_tools.paths.goals import Goal, goal_poses, read_goals

_TIMEOUT = 20.0  # s for Nav2 and the localiser to answer


class GoToNode(ConfiguredNode):
    def __init__(self) -> None:
        super().__init__("go_to")
        self._longest = self.fixed("max_distance", 1000.0, "The maximum between two goals, in m")
        self._gps = DatumListener(self)
        self._navigator = ActionClient(self, NavigateToPose, "navigate_to_pose")

    def on_the_map(self, goals: Sequence[Goal]) -> list[Pose]:
        poses: list[Odometry] = []
        subscription = self.create_subscription(Odometry, POSE_TOPIC, poses.append, LATEST)
        spin_until(self, lambda: (poses and self._gps.datum) or interrupted.is_set(), _TIMEOUT)
        self.destroy_subscription(subscription)
        if not (poses and self._gps.datum):
            raise AckermannError("the GPS localiser has no fix, or localization:=gps is not given")
        return goal_poses(goals, self._gps.datum, pose_of(poses[-1].pose.pose), self._longest)

    def drive_to(self, pose: Pose) -> bool:
        """Send one goal, and return whether the car has arrived."""
        ready = self._navigator.server_is_ready
        spin_until(self, lambda: ready() or interrupted.is_set(), _TIMEOUT)
        if interrupted.is_set() or not ready():
            raise AckermannError("Nav2 does not answer; start navigation.launch.py")
        sent = self._navigator.send_goal_async(NavigateToPose.Goal(pose=pose_on_map(pose)))
        if not (spin_until(self, sent.done, _TIMEOUT) and sent.result().accepted):
            raise AckermannError("Nav2 has rejected the goal; wait until it says that it is ready")
        result = sent.result().get_result_async()
        spin_until(self, lambda: result.done() or interrupted.is_set() or not ready())
        if not result.done():
            sent.result().cancel_goal_async()
            spin_until(self, lambda: result.done() or not ready(), _TIMEOUT)
        return bool(result.done() and result.result().status == GoalStatus.STATUS_SUCCEEDED)


def main() -> None:
    with ros_process():
        goals, node = read_goals(remove_ros_args()[1:]), GoToNode()
        for number, (goal, pose) in enumerate(zip(goals, node.on_the_map(goals), strict=True), 1):
            print(f"Goal {number} of {len(goals)}: {format_degrees(*goal[:2])}", flush=True)
            if not node.drive_to(pose):
                why = "" if interrupted.is_set() else "; the output of Nav2's launch says why"
                sys.exit(f"Goal {number} was not reached{why}.")
        print("Arrived.")
