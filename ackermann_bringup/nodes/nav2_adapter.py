"""The `nav2_adapter` node: answers the Nav2 calls for which this launch has no server.

`nav2_simple_commander` waits for ever for a server that does not run. This node serves each such
call, or fails it at once with the reason.
"""

from collections.abc import Callable
from typing import Any

from action_msgs.srv import CancelGoal
from geometry_msgs.msg import PoseWithCovarianceStamped
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from nav2_msgs import action, srv
from rclpy.action import ActionServer
from rclpy.callback_groups import ReentrantCallbackGroup
from robot_localization.srv import FromLL
from std_srvs.srv import Empty

from ackermann_bringup.ros.clocks import steady_timer
from ackermann_bringup.ros.messages import BASE_FRAME, EVERY, LATCHED, stamp_at
from ackermann_bringup.ros.nav2_results import end_goal
from ackermann_bringup.ros.parameters import ConfiguredNode
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_bringup.ros.straight_moves import StraightMoves
from ackermann_bringup.ros.transforms import MAP_FRAME, Transforms, pose_on_map
from ackermann_description.platforms import sourced_platform
from ackermann_kinematics.errors import AckermannError

_CHECK_EVERY = 1.0  # s
_MAX_UNSUPERVISED_CHECKS = 3  # A new node needs time to find the supervisor.
_NO_SPIN = "a car cannot turn on the spot; send it a goal with the new heading"
_NO_DOCKING = "no docking server runs; send a goal to park at a dock"
_NO_GPS = "nothing converts degrees to the map; use localization:=gps, or run navsat_transform_node"
_NO_MAP_SERVER = "no map server runs; launch again with map:=FILE.yaml"
# The commander calls these by names that Nav2's own costmaps do not have.
_PARTIAL_CLEARS = {
    "clear_costmap_except_region": ("ClearCostmapExceptRegion", "clear_except"),
    "clear_costmap_around_robot": ("ClearCostmapAroundRobot", "clear_around"),
    "clear_costmap_around_pose": ("ClearCostmapAroundPose", "clear_around_pose"),
}


class Nav2AdapterNode(ConfiguredNode):
    def __init__(self) -> None:
        super().__init__("nav2_adapter")
        servers = self.fixed("servers", "", "The Nav2 servers that run").split()
        self._stand_ins: list[tuple[Callable[[], bool], Callable[[], object]]] = []
        if not self.fixed("spins", False, "Whether Nav2 serves `spin` for this vehicle"):
            self._refuse(action.Spin, "spin", _NO_SPIN)
        StraightMoves(self, self.fixed("min_speed", 0.0, "The slowest that the car moves, in m/s"))

        costmap = "local_costmap" if "controller_server" in servers else "global_costmap"
        if costmap != "local_costmap":
            clear = "clear_entirely_local_costmap", f"{costmap}/clear_entirely_{costmap}"
            self._forward(srv.ClearEntireCostmap, *clear)
            self._forward(srv.GetCostmap, "get_costmap", f"{costmap}/get_costmap")
        if sourced_platform().commander_has_extras:
            self._refuse(action.DockRobot, "dock_robot", _NO_DOCKING)
            self._refuse(action.UndockRobot, "undock_robot", _NO_DOCKING)
            self._guard_gps_waypoints()
            for name, (kind, real_name) in _PARTIAL_CLEARS.items():
                if hasattr(srv, kind):  # Early releases of Jazzy lack one of them.
                    self._forward(getattr(srv, kind), name, f"{costmap}/{real_name}_{costmap}")

        if "map_server" not in servers:
            self._serve_for("map_server", srv.LoadMap, "load_map", self._on_load_map)
        if "amcl" in servers:
            self._to_amcl = self.create_publisher(PoseWithCovarianceStamped, "amcl/initialpose", 1)
            self._update_amcl = self.create_client(Empty, "request_nomotion_update")
            self.create_subscription(
                PoseWithCovarianceStamped, "initialpose", self._on_initial_pose, EVERY
            )
        else:
            self._transforms = Transforms(self)
            self._pose = self.create_publisher(PoseWithCovarianceStamped, "amcl_pose", LATCHED)
            self._serve_for("amcl", GetState, "get_state", self._on_get_state)
        steady_timer(self, _CHECK_EVERY, self._give_way)
        self._unsupervised_checks = 0
        steady_timer(self, _CHECK_EVERY, self._require_supervisor)

    def _refuse(self, kind: Any, name: str, reason: str) -> None:
        """Serve an action by aborting its goals.

        It must not reject them, because the commander would then repeat its last result.
        """

        def execute(handle: Any) -> Any:
            self.get_logger().error(f"{name}: {reason}")
            result = kind.Result()
            if hasattr(result, "success"):
                result.success = False
            return end_goal(handle, result, reason)

        status = self.resolve_topic_name(f"{name}/_action/status")
        server = ActionServer(self, kind, name, execute)
        self._stand_ins.append((lambda: self.count_publishers(status) > 1, server.destroy))

    def _forward(self, kind: Any, name: str, target: str) -> None:
        """Serve one of the local costmap's services by calling `target`."""
        group = ReentrantCallbackGroup()
        client = self.create_client(kind, target, callback_group=group)

        async def forward(request: Any, response: Any) -> Any:
            if client.service_is_ready():
                return await client.call_async(request)
            self.get_logger().error(f"local_costmap/{name}: {target} does not answer")
            return response

        self.create_service(kind, f"local_costmap/{name}", forward, callback_group=group)

    def _guard_gps_waypoints(self) -> None:
        """Cancel GPS waypoints if nothing serves /fromLL, as Nav2 would wait for ever."""
        group = ReentrantCallbackGroup()
        convert = self.create_client(FromLL, "/fromLL", callback_group=group)
        cancel = self.create_client(
            CancelGoal, "follow_gps_waypoints/_action/cancel_goal", callback_group=group
        )

        async def forward(request: Any, response: Any) -> Any:
            if convert.service_is_ready():
                return await convert.call_async(request)
            self.get_logger().error(f"follow_gps_waypoints: {_NO_GPS}")
            await cancel.call_async(CancelGoal.Request())
            return response

        self.create_service(FromLL, "~/fromLL", forward, callback_group=group)

    def _serve_for(self, node: str, kind: Any, name: str, callback: Callable[..., Any]) -> None:
        def runs() -> bool:
            return (node, self.get_namespace()) in self.get_node_names_and_namespaces()

        service = self.create_service(kind, f"{node}/{name}", callback)
        self._stand_ins.append((runs, lambda: self.destroy_service(service)))

    def _give_way(self) -> None:
        """Remove each stand-in for which the user has started a real server."""
        for stand_in in list(self._stand_ins):
            is_served, withdraw = stand_in
            if is_served():
                withdraw()
                self._stand_ins.remove(stand_in)

    def _require_supervisor(self) -> None:
        """End the launch if a base's driver would take Nav2's commands without a supervisor."""
        commands, sent = map(self.resolve_topic_name, ("cmd_vel", "supervisor/sent"))
        unsupervised = self.count_subscribers(commands) and not self.count_publishers(sent)
        self._unsupervised_checks = self._unsupervised_checks + 1 if unsupervised else 0
        if self._unsupervised_checks >= _MAX_UNSUPERVISED_CHECKS:
            raise AckermannError(
                f"the supervisor has ended, and another node listens on {commands};"
                " Nav2 must not drive the car without the supervisor"
            )

    def _on_load_map(self, _: Any, response: Any) -> Any:
        self.get_logger().error(f"map_server/load_map: {_NO_MAP_SERVER}")
        response.result = response.RESULT_UNDEFINED_FAILURE
        return response

    def _on_get_state(self, _: Any, response: Any) -> Any:
        """Answer as AMCL for any localiser, because `waitUntilNav2Active` waits for AMCL's pose."""
        self._transforms.update()
        try:
            pose, stamp = self._transforms.lookup(BASE_FRAME, MAP_FRAME)
        except AckermannError as problem:
            self.get_logger().warning(f"The car is not localised yet: {problem}.")
            response.current_state = State(id=State.PRIMARY_STATE_INACTIVE, label="inactive")
            return response
        on_map = pose_on_map(pose)
        message = PoseWithCovarianceStamped(header=on_map.header)
        message.header.stamp, message.pose.pose = stamp_at(stamp), on_map.pose
        self._pose.publish(message)
        response.current_state = State(id=State.PRIMARY_STATE_ACTIVE, label="active")
        return response

    def _on_initial_pose(self, message: PoseWithCovarianceStamped) -> None:
        """Forward an initial pose to AMCL, unless it is empty.

        `waitUntilNav2Active` may send an empty pose, which would move the car to the origin.
        """
        if message.header.stamp != stamp_at(0) or message.pose != type(message.pose)():
            self._to_amcl.publish(message)
            return
        self.get_logger().warning(
            "An empty initial pose is ignored. To put the car at the origin, give the pose a stamp."
        )
        self._update_amcl.call_async(Empty.Request())  # The sender waits for AMCL's next pose.


def main() -> None:
    with ros_process():
        spin_until(Nav2AdapterNode(), interrupted.is_set)
