"""Merges a user's ROS parameter file into generated parameters."""

import difflib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ackermann_description.navigation.settings import Parameters
from ackermann_description.yaml_text import read_yaml
from ackermann_kinematics.errors import AckermannError

_PARAMETERS = "ros__parameters"
_SHAPE = f"write `NODE:`, under it `{_PARAMETERS}:`, and the parameters under that"


def lay_over(nodes: dict[str, Parameters], path: Path) -> None:
    """Override the parameters in `nodes` with the file's. The namespaces of nodes are ignored."""
    theirs = read_yaml(path)
    try:
        for name, parameters in _sections(theirs, ""):
            if name not in nodes and (meant := difflib.get_close_matches(name, nodes, 1, 0.88)):
                raise AckermannError(f"{name}: no such node; did you mean {meant[0]}?")
            for node in list(nodes) if name in ("*", "**") else [name]:
                _merge(nodes.setdefault(node, {}), parameters, node)
    except RecursionError:
        raise AckermannError(f"{path}: is nested without end; {_SHAPE}") from None
    except AckermannError as error:
        raise AckermannError(f"{path}: {error}") from None


def _sections(tree: object, name: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    if not isinstance(tree, Mapping):
        raise AckermannError(f"{name or 'it'} is outside any node's parameters; {_SHAPE}")
    for key, value in tree.items():
        if key == _PARAMETERS and name and isinstance(value, Mapping):
            yield name, value
        else:
            yield from _sections(value, str(key).rpartition("/")[2])


def _merge(ours: Parameters, theirs: Mapping[str, Any], place: str) -> None:
    for key, given in theirs.items():
        name, dot, rest = str(key).partition(".")
        value = {rest: given} if dot else given
        if isinstance(value, Mapping) and isinstance(ours.setdefault(name, {}), dict):
            _merge(ours[name], value, f"{place}.{name}")
        else:
            ours[name] = _of_same_type(ours.get(name, value), value, f"{place}.{name}")


def _of_same_type(ours: object, value: object, place: str) -> object:
    """The user's value in our type. Nav2 crashes on the wrong type, even on 1 instead of 1.0."""
    if value is None or value == []:
        raise AckermannError(f"{place}: ROS cannot read an empty value; give one, or remove it")
    if isinstance(ours, float) and type(value) is int:
        return float(value)
    if type(value) is not type(ours):
        like = "a group of parameters" if isinstance(ours, dict) else f"a value such as {ours!r}"
        raise AckermannError(f"{place}: takes {like}, not {value!r}")
    return value
