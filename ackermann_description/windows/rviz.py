"""Scales an RViz layout from the default car to another one."""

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


def scaled_layout(path: Path, scale: float) -> str:
    """Return the file's text, with the camera's distance and the markers' sizes times `scale`."""

    def scaled(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: scaled(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [scaled(each) for each in value]
        return round(value * scale, 4) if key in _LENGTHS else value

    return yaml_text(scaled(read_yaml(path)))
