"""Scales an RViz layout from the default car to another one."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from ackermann_description.yaml_text import read_yaml, yaml_text

_LENGTHS = {
    "Distance",
    "Head Length",
    "Head Radius",
    "Line Width",
    "Offset",
    "Position Tolerance",
    "Shaft Length",
    "Shaft Radius",
}


def scaled_layout(path: Path, scale: float, unused: Collection[str] = ()) -> str:
    """Return the file's text, with the camera's distance and the markers' sizes times `scale`.

    The displays named in `unused` are turned off, because RViz warns of one that gets no data.
    """

    def scaled(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: scaled(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [scaled(each) for each in value]
        return round(value * scale, 4) if key in _LENGTHS else value

    layout = scaled(read_yaml(path))
    for display in layout["Visualization Manager"]["Displays"]:
        if display["Name"] in unused:
            display["Enabled"] = False
    return yaml_text(layout)
