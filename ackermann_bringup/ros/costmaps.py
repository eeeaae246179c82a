"""Receives Nav2's global costmap and speed mask, and converts them to the library's types."""

import numpy as np
from nav2_msgs.msg import Costmap, CostmapFilterInfo
from nav2_msgs.srv import ClearEntireCostmap
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rclpy.subscription import Subscription

from ackermann_bringup.ros.messages import LATCHED, pose_of
from ackermann_description.navigation.masks import SPEED_IN_PERCENT
from ackermann_kinematics.navigation.obstacle_map import Grid
from ackermann_kinematics.navigation.speed_zones import SpeedZones

_LETHAL = 254  # the cost of a cell that holds an obstacle
_CLEAR = "global_costmap/clear_entirely_global_costmap"


class Costmaps:
    """The latest costmap and speed zones.

    `speed_info` is the topic of the speed filter's info, or empty. `speed` is 100%, in m/s.
    """

    def __init__(self, node: Node, speed_info: str, speed: float) -> None:
        self.speed_zones: SpeedZones | None = None
        self._node, self._speed, self._needs_zones = node, speed, bool(speed_info)
        self._message: Costmap | None = None
        self._grid: Grid | None = None
        self._mask: Subscription | None = None
        node.create_subscription(Costmap, "global_costmap/costmap_raw", self._on_costmap, LATCHED)
        self._clearing = node.create_client(ClearEntireCostmap, _CLEAR)
        if speed_info:
            node.create_subscription(CostmapFilterInfo, speed_info, self._on_info, LATCHED)

    @property
    def grid(self) -> Grid | None:
        """The obstacles, or None until both the costmap and any speed mask have arrived."""
        if self._message is not None:
            layout = self._message.metadata
            costs = np.frombuffer(self._message.data, np.uint8).reshape(
                layout.size_y, layout.size_x
            )
            self._grid = Grid(costs == _LETHAL, pose_of(layout.origin)[:2], layout.resolution)
            self._message = None
        return None if self._needs_zones and self.speed_zones is None else self._grid

    def forget(self) -> None:
        self._message = self._grid = None

    async def clear(self) -> None:
        """Clear the lidar's obstacles from Nav2's costmap."""
        if self._clearing.service_is_ready():
            await self._clearing.call_async(ClearEntireCostmap.Request())
            self.forget()

    def _on_costmap(self, message: Costmap) -> None:
        self._message = message

    def _on_info(self, info: CostmapFilterInfo) -> None:
        unit = self._speed / 100 if info.type == SPEED_IN_PERCENT else 1.0

        def on_mask(mask: OccupancyGrid) -> None:
            layout = mask.info
            self.speed_zones = SpeedZones(
                np.frombuffer(mask.data, np.int8).reshape(layout.height, layout.width),
                pose_of(layout.origin)[:2],
                layout.resolution,
                unit * info.base,
                unit * info.multiplier,
            )

        if self._mask:
            self._node.destroy_subscription(self._mask)
        self._mask = self._node.create_subscription(
            OccupancyGrid, info.filter_mask_topic, on_mask, LATCHED
        )
