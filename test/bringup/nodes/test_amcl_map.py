"""The copy of the map that AMCL gets."""

import pytest
from ros_harness import needs

# isort: split
from nav_msgs.msg import OccupancyGrid

from ackermann_bringup.ros.messages import LATCHED

needs()


def test_the_origin_moves_to_the_centre_of_the_first_cell(bench):
    grid = OccupancyGrid(data=[100])
    grid.info.resolution, grid.info.origin.position.x = 0.1, -2.0
    bench.publisher("map", OccupancyGrid, LATCHED, heard=False).publish(grid)
    copies = bench.record("amcl/map", OccupancyGrid, LATCHED)
    bench.run("amcl_map")
    [copy] = bench.until(lambda: copies, "the copy")
    origin = copy.info.origin.position
    assert (origin.x, origin.y) == pytest.approx((-1.95, 0.05))
    assert list(copy.data) == [100]
