"""Generates Nav2's files, for the launch file and for `ackermann export`."""

import math
from pathlib import Path
from typing import Any

from ackermann_description.navigation.masks import (
    KEEPOUT,
    SPEED,
    WIDENED_MASK,
    Mask,
    read_mask,
    widened_speed_mask,
)
from ackermann_description.navigation.overlay import lay_over
from ackermann_description.navigation.settings import node_settings
from ackermann_description.navigation.sizing import Sizing
from ackermann_description.navigation.trees import behavior_trees
from ackermann_description.platforms import HUMBLE, Platform
from ackermann_description.vehicle.datum import stated_datum
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.yaml_text import read_yaml, yaml_text
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose

SETTINGS_FILE = "nav2.yaml"
_OF_ONE_CONTROLLER = {"nav2_follower", "controller_server", "local_costmap"}


def nav2_files(
    vehicle: Vehicle,
    folder: Path,
    controller: str = "rpp",
    overlay: Path | None = None,
    namespace: str = "",
    start: Pose = Pose(),
    map_file: Path | None = None,
    platform: Platform = HUMBLE,
    keepout: Path | None = None,
    speed_zones: Path | None = None,
    by_gps: bool = False,
) -> dict[str, str]:
    """The text of Nav2's parameter file and of the files that it names, by file name.

    They must be written into `folder`. `overlay` is a user's parameter file.
    """
    if by_gps:
        _check_for_gps(vehicle, controller, map_file or keepout or speed_zones)
    cell = _resolution(map_file) if map_file else None
    sizing = Sizing(vehicle, cell, controller, platform, by_gps)
    files, masks = behavior_trees(sizing), {}
    for kind, file in ((KEEPOUT, keepout), (SPEED, speed_zones)):
        if file:
            grid, masks[kind] = read_mask(kind, file), Mask(kind, file.resolve(), namespace)
            if kind == SPEED and not sizing.predictive:
                files |= widened_speed_mask(grid, sizing)
                masks[kind] = Mask(kind, folder / WIDENED_MASK, namespace)
    nodes = _rounded(node_settings(sizing, folder, namespace, start, masks))
    if map_file:
        nodes["map_server"] = {"yaml_filename": str(map_file.resolve())}
    if overlay:
        started = set(nodes)
        lay_over(nodes, overlay)
        if unused := (nodes.keys() - started) & _OF_ONE_CONTROLLER:
            raise AckermannError(
                f"{overlay}: {min(unused)} does not run with the controller {controller}, so its"
                " parameters would be ignored; remove them, or choose the other controller"
            )
    settings = {f"/**/{name}": {"ros__parameters": values} for name, values in nodes.items()}
    return {SETTINGS_FILE: yaml_text(settings), **files}


def _check_for_gps(vehicle: Vehicle, controller: str, image: Path | None) -> None:
    if controller != "predictive":
        raise AckermannError(
            f"the controller {controller} would drive on without a heading or a fix;"
            " with GPS, use predictive"
        )
    if image and not stated_datum(vehicle):
        raise AckermannError(
            f"{image}: with GPS, a map or a mask needs a place on Earth; give that of its x = 0,"
            " y = 0 as gps.latitude and gps.longitude. Its x must point east"
        )


def _resolution(map_file: Path) -> float:
    described = read_yaml(map_file)
    resolution = described.get("resolution") if isinstance(described, dict) else None
    if not isinstance(resolution, int | float) or not 0 < resolution < math.inf:
        raise AckermannError(f"{map_file}: has no resolution; give the YAML file of a saved map")
    return float(resolution)


def _rounded(value: Any) -> Any:
    """The same values with four decimals, so that the file is easy to read."""
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    return round(value, 4) if isinstance(value, float) else value
