"""The files that Nav2 is given, by the launch file and by `ackermann export` alike."""

from pathlib import Path
from typing import Any

from ackermann_description.navigation.overlay import lay_over
from ackermann_description.navigation.settings import node_settings
from ackermann_description.navigation.sizing import Sizing
from ackermann_description.navigation.trees import behavior_trees
from ackermann_description.vehicle import Vehicle
from ackermann_description.yaml_text import yaml_text
from ackermann_kinematics.pose import Pose

SETTINGS_FILE = "nav2.yaml"


def nav2_files(
    vehicle: Vehicle,
    folder: Path,
    controller: str = "rpp",
    overlay: Path | None = None,
    namespace: str = "",
    start: Pose = Pose(),
) -> dict[str, str]:
    """The settings and the behaviour trees, by file name. They expect to be written in `folder`."""
    sizing = Sizing(vehicle)
    nodes = _rounded(node_settings(sizing, folder, controller, namespace, start))
    if overlay:
        lay_over(nodes, overlay)
    settings = {f"/**/{name}": {"ros__parameters": values} for name, values in nodes.items()}
    return {SETTINGS_FILE: yaml_text(settings), **behavior_trees(sizing)}


def _rounded(value: Any) -> Any:
    """For whoever reads the file."""
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    return round(value, 4) if isinstance(value, float) else value
