"""The `amcl_map` node: republishes the map, shifted by half a cell, for AMCL.

A map's origin is the corner of its first cell, but AMCL treats it as that cell's centre. Without
the shift, AMCL's pose would be half a cell off in x and in y: 3.5 cm on the usual map.
"""

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node

from ackermann_bringup.ros.messages import LATCHED
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until


class AmclMapNode(Node):
    def __init__(self) -> None:
        super().__init__("amcl_map")
        self._moved = self.create_publisher(OccupancyGrid, "amcl/map", LATCHED)
        self.create_subscription(OccupancyGrid, "map", self._on_map, LATCHED)

    def _on_map(self, grid: OccupancyGrid) -> None:
        grid.info.origin.position.x += grid.info.resolution / 2
        grid.info.origin.position.y += grid.info.resolution / 2
        self._moved.publish(grid)


def main() -> None:
    with ros_process():
        spin_until(AmclMapNode(), interrupted.is_set)
