"""The report of one run."""

import numpy as np
from numpy.typing import NDArray

from ackermann_description.vehicle import Vehicle
from ackermann_tools.report.blocks import Block, Plot, Series
from ackermann_tools.run_log import RunLog


def run_blocks(
    vehicle: Vehicle, log: RunLog, path: NDArray[np.float64] | None = None
) -> list[Block]:
    """`path` is a reference to draw, as rows of x and y."""
    paths = [Series("true", log["x"], log["y"]), Series("odometry", log["odom_x"], log["odom_y"])]
    if path is not None:
        paths.append(Series("reference", path[:, 0], path[:, 1], "dashed"))
    return [Plot("Path", "x (m)", "y (m)", paths, equal_axes=True)]
