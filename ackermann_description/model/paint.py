"""Gives each link one colour, because RViz draws a whole link in its first colour."""

from xml.etree.ElementTree import Element

from ackermann_description.model.elements import add_frame, names, unused
from ackermann_description.reading.robot import transform


def split_by_material(robot: Element) -> None:
    """Move the visuals of a link's other materials to massless links in the same place."""
    for link in robot.findall("link"):
        name = link.attrib["name"]
        owners: dict[str, Element] = {}
        for visual in link.findall("visual"):
            [material] = (each.attrib["name"] for each in visual.findall("material"))
            if not owners:
                owners[material] = link
            elif material not in owners:
                part = unused(f"{name}_{material}", names(robot), "gear")
                owners[material] = add_frame(robot, name, part, transform())
            link.remove(visual)
            owners[material].append(visual)
