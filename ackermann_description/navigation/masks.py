"""Keep-out zones and speed zones, which are given as Nav2's mask images."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.ndimage import maximum_filter

from ackermann_description.navigation.sizing import Sizing
from ackermann_description.world.map_file import read_map
from ackermann_description.world.occupancy_map import OccupancyMap
from ackermann_description.yaml_text import read_yaml, yaml_text
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.navigation.speed_zones import SpeedZones

KEEPOUT, SPEED = "keepout", "speed"
SPEED_IN_PERCENT = 1
"""The `type` in a speed filter's info, if its limits are percentages."""
WIDENED_MASK = "speed_mask.yaml"

# As in Nav2's tutorials, a cell's darkness is the percentage by which it lowers the speed.
_INFO = {
    KEEPOUT: {"type": 0, "base": 0.0, "multiplier": 1.0},
    SPEED: {"type": SPEED_IN_PERCENT, "base": 100.0, "multiplier": -1.0},
}
_FILTERS = {KEEPOUT: "KeepoutFilter", SPEED: "SpeedFilter"}
_FILTER_DELAY = 0.8  # s from entering a zone until pure pursuit has its limit
_DARKEST = 99  # Nav2 treats a limit of 0% as no limit.


@dataclass(frozen=True)
class Mask:
    kind: str
    """`KEEPOUT` or `SPEED`."""
    file: Path
    namespace: str = ""

    @property
    def info_topic(self) -> str:
        return self._topic("info")

    @property
    def layer(self) -> dict[str, Any]:
        """The parameters of the costmap layer that applies the mask."""
        plugin = f"nav2_costmap_2d::{_FILTERS[self.kind]}"
        return {"plugin": plugin, "filter_info_topic": self.info_topic}

    def servers(self) -> dict[str, dict[str, Any]]:
        """The parameters of the two nodes that publish the mask."""
        mask = self._topic("mask")
        info = {"filter_info_topic": self.info_topic, "mask_topic": mask, **_INFO[self.kind]}
        return {
            f"{self.kind}_mask_server": {"yaml_filename": str(self.file), "topic_name": mask},
            f"{self.kind}_info_server": info,
        }

    def _topic(self, what: str) -> str:
        # A costmap has its own namespace, so the topic's name must be absolute.
        return f"/{self.namespace}/{self.kind}_filter_{what}".replace("//", "/")


def read_mask(kind: str, file: Path) -> OccupancyMap:
    """Read a mask. Refuse one that Nav2 would ignore, or put in the wrong place."""
    grid = read_map(file)
    if grid.origin.yaw:
        raise AckermannError(f"{file}: Nav2 ignores the yaw of a mask's origin; draw it with yaw 0")
    described: Any = read_yaml(file)
    if kind == SPEED and str(described.get("mode")).lower() not in ("scale", "raw"):
        raise AckermannError(
            f"{file}: Nav2 would ignore the greys of this speed mask;"
            " write mode: scale, free_thresh: 0.0 and occupied_thresh: 1.0"
        )
    if not (grid.cells > 0 if kind == SPEED else grid.occupied).any():
        raise AckermannError(f"{file}: the mask has no zone; paint its zones darker")
    return grid


def speed_zones_of(grid: OccupancyMap, speed: float) -> SpeedZones:
    """The speed zones of a mask, as the follower gets them from Nav2. `speed` is 100%, in m/s."""
    base, multiplier = (speed / 100 * _INFO[SPEED][key] for key in ("base", "multiplier"))
    return SpeedZones(grid.cells, grid.origin[:2], grid.resolution, base, multiplier)


def widened_speed_mask(grid: OccupancyMap, sizing: Sizing) -> dict[str, str]:
    """The files of a speed mask whose zones are widened, so that the car brakes before each.

    Nav2's speed filter gives a limit only when the base frame is already in the zone.
    """
    car, speed = sizing.vehicle, sizing.speed
    stopping = speed * _FILTER_DELAY + speed**2 / (2 * car.braking(0.0, 0.0))
    reach = car.footprint.radius + stopping
    # Large cells are split, because the widening is a whole number of cells.
    split = math.ceil(grid.resolution / (2 * sizing.cell))
    cell = grid.resolution / split
    border = math.ceil(reach / cell)
    cells = np.clip(grid.cells, 0, _DARKEST).repeat(split, axis=0).repeat(split, axis=1)
    cells = maximum_filter(np.pad(cells, border), 2 * border + 1)
    image = Path(WIDENED_MASK).with_suffix(".pgm").name
    description = {
        "image": image,
        "mode": "raw",
        "resolution": cell,
        "origin": [grid.origin.x - border * cell, grid.origin.y - border * cell, 0.0],
        "negate": 0,
        "occupied_thresh": 1.0,
        "free_thresh": 0.0,
    }
    rows = "".join(f"{' '.join(map(str, row))}\n" for row in cells[::-1].tolist())
    header = f"P2\n{cells.shape[1]} {cells.shape[0]}\n255\n"
    return {WIDENED_MASK: yaml_text(description), image: header + rows}
