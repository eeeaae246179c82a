"""`start_nav2`: activates Nav2, and fails if it cannot. Its own autostart would only log that."""

from nav2_msgs.srv import ManageLifecycleNodes
from rclpy.node import Node

from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_kinematics.errors import AckermannError


def main() -> None:
    with ros_process():
        node = Node("start_nav2")
        manager = node.create_client(ManageLifecycleNodes, "lifecycle_manager/manage_nodes")
        # There is no deadline: Nav2 waits for a real car to be switched on, and says so.
        spin_until(node, lambda: manager.service_is_ready() or interrupted.is_set())
        request = ManageLifecycleNodes.Request(command=ManageLifecycleNodes.Request.STARTUP)
        answer = manager.call_async(request)
        spin_until(node, lambda: answer.done() or interrupted.is_set())
        if answer.done() and not answer.result().success:
            raise AckermannError("Nav2 did not start; the first error above names the server")
