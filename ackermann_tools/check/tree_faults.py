"""Faults that prevent a model's links from forming one tree."""

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from ackermann_description.reading.robot import Robot
from ackermann_description.reading.urdf import joint_ends, loop_joints
from ackermann_tools.check.finding import Finding
from ackermann_tools.check.names import nearest, repeated

_REFUSED = "robot_state_publisher refuses the model, or Gazebo spawns it without that part."


def tree_faults(robot: Robot) -> Iterator[Finding]:
    for tag in ("link", "joint"):
        for name in repeated(each.get("name", "") for each in robot.xml.findall(tag)):
            problem, fix = "is defined more than once", "Give each its own name."
            yield Finding("listed-twice", f"{tag} {name}", problem, _REFUSED, fix)
    links = [link.get("name", "") for link in robot.xml.findall("link")]
    ends = {joint: joint_ends(joint) for joint in robot.xml.findall("joint")}
    for joint, both in ends.items():
        for name in (name for name in both if name not in links):
            place, problem = f"joint {joint.get('name')}", f"joins {name!r}, which is not a link"
            yield Finding("unknown-link", place, problem, _REFUSED, nearest(name, links))
    children = [child for _, child in ends.values()]
    for name in repeated(children):
        problem, fix = "is the child of more than one joint", "Give each joint its own <child>."
        yield Finding("listed-twice", f"link {name}", problem, _REFUSED, fix)
    for joint in (each for each in loop_joints(robot) if ends[each][1] == robot.root):
        problem = f"leads back to {robot.root}, so the links form a loop and have no root"
        fix = "Remove it: a URDF is a tree."
        yield Finding("refused", f"joint {joint.get('name')}", problem, _REFUSED, fix)
    if loop := _loop(pair for pair in ends.values() if pair[1] not in robot.links):
        place = ", ".join(f"link {name}" for name in loop)
        problem = f"form a loop, and are not joined to {robot.root}"
        fix = "Give one of their joints a <parent> on the car."
        yield Finding("loose-link", place, problem, _REFUSED, fix)
    for name in (name for name in links if name != robot.root and name not in children):
        problem, fix = f"is not joined to {robot.root}", "Make it the <child> of a joint."
        yield Finding("loose-link", f"link {name}", problem, _REFUSED, fix)


def _loop(parents_and_children: Iterable[tuple[str, str]]) -> list[str]:
    """Return the links of one loop, if there is any."""
    try:
        TopologicalSorter({child: [parent] for parent, child in parents_and_children}).prepare()
    except CycleError as error:
        return sorted(set(error.args[1]))
    return []
