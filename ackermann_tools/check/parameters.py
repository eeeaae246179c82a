"""Settings that must agree with the model: those of parameter files, and of its own plugins."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from ackermann_description.reading.robot import Robot
from ackermann_description.reading.urdf import numbers
from ackermann_description.yaml_text import read_yaml
from ackermann_kinematics.errors import AckermannError

MOST_PARAMETERS = 10_000
_DEEPEST_KEY = 20


@dataclass(frozen=True)
class Parameter:
    name: str
    place: str
    values: tuple[str, ...]
    """As typed: one, or the items of a list."""

    @property
    def text(self) -> str:
        return " ".join(self.values)

    @property
    def number(self) -> float:
        return float(numbers("".join(self.values[-1:]), 1, self.place)[0])

    @property
    def is_off(self) -> bool:
        return self.text.lower() in ("false", "no", "off")


Group = dict[str, Parameter]
"""The parameters that stand side by side: those of one node, or of one plugin."""


def file_groups(path: Path) -> dict[str, Group]:
    """By their dotted path, whatever the namespace, and whether keys are nested or dotted."""
    groups: dict[str, Group] = {}
    for count, (keys, line, node) in enumerate(_entries(_parse(path), ())):
        if count > MOST_PARAMETERS or len(keys) > _DEEPEST_KEY:
            raise AckermannError(
                f"{path}: has over {MOST_PARAMETERS} parameters, or nests too deep"
            )
        if not isinstance(node, MappingNode):
            parents, name = [key for key in keys[:-1] if key != "ros__parameters"], keys[-1]
            parameter = Parameter(name, f"{path}:{line}: {name}", _values(node))
            groups.setdefault(".".join(parents), {})[name] = parameter
    return groups


def plugin_groups(robot: Robot) -> Iterator[Group]:
    for plugin in robot.xml.findall("gazebo//plugin"):
        name = plugin.get("name", "").rpartition("::")[2]
        yield {
            tag: Parameter(
                tag,
                f"plugin {name}: <{tag}>",
                tuple((each.text or "").strip() for each in plugin if each.tag == tag),
            )
            for tag in dict.fromkeys(each.tag for each in plugin)
        }


def _parse(path: Path) -> MappingNode:
    root = read_yaml(path, as_nodes=True)
    if not isinstance(root, MappingNode):
        raise AckermannError(f"{path}: has no parameters; give a ROS parameter file")
    return root


def _entries(
    group: MappingNode, parents: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], int, Node]]:
    for key, node in group.value:
        keys = (*parents, *(key.value if isinstance(key, ScalarNode) else "?").split("."))
        yield keys, key.start_mark.line + 1, node
        if isinstance(node, MappingNode):
            yield from _entries(node, keys)


def _values(node: Node) -> tuple[str, ...]:
    """A list of lists, such as a footprint, is laid flat."""
    items = node.value if isinstance(node, SequenceNode) else [node]
    leaves = [item.value if isinstance(item, SequenceNode) else [item] for item in items]
    return tuple(leaf.value for row in leaves for leaf in row if isinstance(leaf, ScalarNode))
