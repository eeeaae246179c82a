"""Reads a vehicle file. Each error names its line."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from ackermann_description.vehicle.parts import FILE_SETTINGS
from ackermann_description.vehicle.vehicle import GROUPS, SECTIONS, Vehicle, declaration, normal_key
from ackermann_description.yaml_text import read_yaml
from ackermann_kinematics.errors import AckermannError, SettingError

PRESETS = {path.stem: path for path in sorted(Path(__file__).parent.glob("vehicle/presets/*.yaml"))}
_DEEPEST_KEY = 4  # as in hardware.parameters.JOINT.NAME
_MAX_SETTINGS = 2000
_GROUPS = {*SECTIONS, *GROUPS, "hardware.parameters"}


def find_vehicle(name: str | Path) -> Path:
    """Return the path of a preset, or of the file with this name."""
    path = PRESETS.get(str(name).lower()) or Path(name).expanduser()
    if not path.is_file():
        place = "" if path.is_absolute() else f" in {Path.cwd()}"
        raise AckermannError(
            f"{name}: no such vehicle file{place}; the presets are {', '.join(PRESETS)}"
        )
    return path


def load_vehicle(name: str | Path = "default", changes: Mapping[str, object] = {}) -> Vehicle:
    """Read a vehicle file or a preset. `changes` count as if they were written in the file."""
    return Vehicle.from_settings(stated_settings(name, changes))


def stated_settings(name: str | Path, changes: Mapping[str, object] = {}) -> dict[str, object]:
    """Return only the settings that a file and `changes` state. They must make a valid vehicle."""
    path = find_vehicle(name)
    given: dict[str, object] = {}
    lines: dict[str, int] = {}
    try:
        for key, line, node in _entries(_parse(path), ""):
            first, lines[key] = lines.get(key), line
            if first is not None:
                raise SettingError(key, f"is also on line {first}; keep one of the two")
            if len(lines) > _MAX_SETTINGS:
                raise AckermannError(f"{path}: has over {_MAX_SETTINGS} settings")
            given |= _value(key, node)
        for key in changes:
            lines.pop(key, None)
        given = _with_absolute_paths(given, path.resolve().parent) | _with_absolute_paths(
            changes, Path.cwd()
        )
        Vehicle.from_settings(given)
    except SettingError as error:
        if error.key in changes and error.key not in lines:
            raise
        place = f"{path}:{lines[error.key]}" if error.key in lines else path
        raise AckermannError(f"{place}: {error}") from None
    return given


def _with_absolute_paths(settings: Mapping[str, object], folder: Path) -> dict[str, object]:
    """Make the paths of the model's files absolute, so that the settings work in any folder."""
    names = {key: str(settings.get(key, "")).strip() for key in FILE_SETTINGS}
    paths = {key: folder / Path(name).expanduser() for key, name in names.items() if name}
    return {**settings, **{key: os.path.normpath(path) for key, path in paths.items()}}


def _parse(path: Path) -> MappingNode:
    root = read_yaml(path, as_nodes=True)
    if not isinstance(root, MappingNode):
        raise AckermannError(f"{path}: has no settings; `ackermann new FILE` writes an example")
    return root


def _entries(group: MappingNode, prefix: str) -> Iterator[tuple[str, int, Node]]:
    for name, node in group.value:
        key = normal_key(prefix + (name.value if isinstance(name, ScalarNode) else "?"))
        yield key, name.start_mark.line + 1, node
        if isinstance(node, MappingNode) and key.count(".") < _DEEPEST_KEY:
            yield from _entries(node, key + ".")


def _value(key: str, node: Node) -> dict[str, object]:
    if isinstance(node, MappingNode) or (key in _GROUPS and node.value == ""):
        return {}
    if key in SECTIONS:
        raise SettingError(key, "is a section; put `name: value` lines under it, with the space")
    declaration(key)
    if not isinstance(node, ScalarNode):
        raise SettingError(key, "takes one value, not a list")
    return {key: node.value}
