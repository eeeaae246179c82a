"""Reads a ROS parameter file as ROS does, and keeps each value's place and type."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from ackermann_description.reading.urdf import numbers
from ackermann_description.yaml_text import read_yaml
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.check.finding import Finding

MAX_PARAMETERS = 10_000
_DEEPEST_KEY = 20
_MARK = "ros__parameters"
_TYPES = {
    "bool": r"[YyNn]|[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF",
    "integer": r"[+-]?(\d+|0[xX][\da-fA-F]+)",
    "double": r"[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|\.?(?i:inf|nan))",
}


@dataclass(frozen=True)
class Parameter:
    """One ROS parameter, or one tag of a Gazebo plugin. A tag has only the first three fields."""

    name: str
    place: str
    values: tuple[str, ...]
    """The value as it was typed, or the items of a list."""
    kind: str = ""
    """Its type in ROS, such as `double` or `string array`. Empty if ROS cannot read it."""
    node: str = ""
    """Its node, with the namespace and any wildcards."""
    key: str = ""
    """Its whole, dotted name in that node."""

    @property
    def text(self) -> str:
        return " ".join(self.values)

    @property
    def number(self) -> float:
        return float(numbers("".join(self.values[-1:]), 1, self.place)[0])

    @property
    def is_off(self) -> bool:
        return self.text.lower() in ("false", "no", "n", "off", "0")


Group = dict[str, Parameter]
"""The parameters at one level of a node, or the tags of one plugin."""


def read_parameters(path: Path) -> tuple[list[Parameter], list[Finding]]:
    """Return a file's parameters, with nested or dotted keys, and what ROS would refuse in it."""
    root = read_yaml(path, as_nodes=True)
    if not isinstance(root, MappingNode):
        raise AckermannError(f"{path}: has no parameters; give a ROS parameter file")
    parameters, seen = [], set()
    faults: dict[tuple[str, str], Finding] = {}
    for count, (keys, line, value) in enumerate(_entries(root, ())):
        if count > MAX_PARAMETERS or len(keys) > _DEEPEST_KEY:
            raise AckermannError(f"{path}: has over {MAX_PARAMETERS} parameters, or nests too deep")
        place = f"{path}:{line}: {keys[-1]}"
        if refusal := _refusal(keys, value, id(value) in seen):
            symptom = "ROS refuses or misreads the file, and the node fails to start."
            faults.setdefault(refusal, Finding("refused", place, refusal[0], symptom, refusal[1]))
        seen.add(id(value))
        if not isinstance(value, MappingNode):
            split = keys.index(_MARK) if _MARK in keys else len(keys) - 1
            node = "/".join(filter(None, "/".join(keys[:split]).split("/")))
            key = ".".join(each for each in keys[split:] if each != _MARK)
            parameters.append(Parameter(keys[-1], place, _values(value), _kind(value), node, key))
    return parameters, list(faults.values())


def grouped(parameters: Iterable[Parameter]) -> dict[str, Group]:
    """Group parameters by their node and their dotted path.

    A later value replaces an earlier one.
    """
    groups: dict[str, Group] = {}
    for each in parameters:
        groups.setdefault(".".join([each.node, *each.key.split(".")[:-1]]), {})[each.name] = each
    return groups


def type_faults(parameter: Parameter, kind: str) -> Iterator[Finding]:
    if parameter.kind and parameter.kind != kind:
        fix = {
            "double": "Write a number with a decimal point, and no quotes.",
            "double array": "Write [a list] of numbers, each with a decimal point.",
            "string array": "Write [a list] of names.",
            "integer": "Write a whole number, with no decimal point.",
            "bool": "Write true or false, with no quotes.",
        }.get(kind, "Put it in quotes.")
        problem = f"is of the type {parameter.kind}, and must be {kind}"
        yield Finding("wrong-type", parameter.place, problem, "It fails to start.", fix)


def _entries(
    group: MappingNode, parents: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], int, Node]]:
    for key, node in group.value:
        keys = (*parents, *(key.value if isinstance(key, ScalarNode) else "?").split("."))
        yield keys, key.start_mark.line + 1, node
        if isinstance(node, MappingNode):
            yield from _entries(node, keys)


def _refusal(keys: tuple[str, ...], value: Node, repeats: bool) -> tuple[str, str] | None:
    """Return why ROS would refuse an entry, and the fix."""
    if repeats:
        return "is an alias, which ROS does not read", "Write the value out."
    plain = isinstance(value, ScalarNode) and not value.style
    if odd := re.search(r"[^\S ]|\u200b", keys[-1] + (value.value if plain else "")):
        problem = f"holds U+{ord(odd[0]):04X}, which looks like a space but is part of the word"
        return problem, "Type the line again."
    if isinstance(value, MappingNode):
        return None
    if _MARK not in keys[1:]:
        return f"is not under a node's {_MARK}", f"Put it under NODE: and then {_MARK}:."
    if not value.value and not getattr(value, "style", None):
        return "has no value", "Give it one, or remove it."
    if isinstance(value, SequenceNode) and not _kind(value):
        if any(isinstance(item, SequenceNode) for item in value.value):
            return "is a list of lists", "Put it all in quotes."
        if all(isinstance(item, ScalarNode) for item in value.value):
            return "mixes types in one list", "Give every number a decimal point."
    return None


def _kind(value: Node) -> str:
    if isinstance(value, SequenceNode):
        kinds = {_kind(item) if isinstance(item, ScalarNode) else "" for item in value.value}
        return f"{kinds.pop()} array" if len(kinds) == 1 and all(kinds) else ""
    if getattr(value, "style", None):  # in quotes
        return "string"
    matches = (kind for kind, pattern in _TYPES.items() if re.fullmatch(pattern, value.value))
    return next(matches, "string" if value.value else "")


def _values(node: Node) -> tuple[str, ...]:
    """Return a node's values as text. A list of lists, such as a footprint, is flattened."""
    items = node.value if isinstance(node, SequenceNode) else [node]
    leaves = [item.value if isinstance(item, SequenceNode) else [item] for item in items]
    return tuple(leaf.value for row in leaves for leaf in row if isinstance(leaf, ScalarNode))
