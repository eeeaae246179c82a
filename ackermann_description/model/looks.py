"""Prepares the visuals of a user's model, so that Gazebo and RViz both show them."""

import copy
from collections.abc import Container, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from ackermann_description.model.elements import remove
from ackermann_description.model.running_gear import Target
from ackermann_description.reading.mesh import is_lfs_pointer
from ackermann_description.reading.packages import find_file, is_installed

# Gazebo Classic's plain materials. Fortress has none of them.
_CLASSIC_COLOURS = {
    "white": "1 1 1",
    "grey": "0.7 0.7 0.7",
    "gray": "0.7 0.7 0.7",
    "darkgrey": "0.175 0.175 0.175",
    "darkgray": "0.175 0.175 0.175",
    "flatblack": "0.1 0.1 0.1",
    "black": "0.03 0.03 0.03",
    "red": "1 0 0",
    "redbright": "0.87 0.26 0.07",
    "green": "0 1 0",
    "blue": "0 0 1",
    "skyblue": "0.13 0.44 0.7",
    "yellow": "1 1 0",
    "darkyellow": "0.7 0.7 0",
    "purple": "1 0 1",
    "turquoise": "0 1 1",
    "orange": "1 0.51 0.05",
    "indigo": "0.33 0 0.5",
    "gold": "0.8 0.65 0.12",
}


def prepare_looks(
    xml: Element, path: Path, target: Target, unreadable: Container[Element] = ()
) -> list[str]:
    """Give each visual its colour and each mesh its full path, in place. Return notes for the user.

    A link whose visuals are lost shows its collisions instead. So does a model without visuals.
    """
    invisible = xml.find("link/visual") is None
    missing: list[str] = []
    for link in xml.findall("link"):
        visuals = len(link.findall("visual"))
        remove(link, lambda part: part in unreadable)
        missing += _locate_meshes(link, path, target)
        if not link.findall("visual") and (visuals or invisible):
            for collision in link.findall("collision"):
                SubElement(link, "visual").extend(copy.deepcopy(list(collision)))
    palette = {each.get("name"): each for each in xml.iter("material") if len(each)}
    for link in xml.findall("link"):
        classic = _classic_colour(xml, link.get("name", ""))
        for number, visual in enumerate(link.findall("visual")):
            stated = visual.find("material")
            if stated is not None and not len(stated):
                stated = palette.get(stated.get("name"))
            visual.attrib.clear()  # Gazebo refuses two visuals of one name.
            remove(visual, lambda each: each.tag not in ("origin", "geometry"))
            # Classic showed its own material, and RViz that of the URDF.
            own = list(_finishes(stated, path))
            if finishes := (classic or own) if target == "gazebo" else (own or classic):
                name = f"{link.get('name')}_{number}"
                SubElement(visual, "material", name=name).extend(finishes)
    if not missing:
        return []
    return [f"Meshes that were not found are left out: {', '.join(dict.fromkeys(missing))}."]


def _locate_meshes(link: Element, path: Path, target: Target) -> Iterator[str]:
    """Remove each part whose mesh cannot be found, and yield the missing meshes of visuals."""
    for part in link.findall("visual") + link.findall("collision"):
        for mesh in part.findall("geometry/mesh")[:1]:
            name = mesh.get("filename", "")
            if not (file := find_file(name, path)) or is_lfs_pointer(file):
                link.remove(part)
                if part.tag == "visual":
                    yield f"{name} (run `git lfs pull`)" if file else name
            # A real car's RViz often runs on another computer, which needs the package URL.
            elif not (target == "hardware" and is_installed(name)):
                mesh.set("filename", f"file://{file.resolve()}")


def _finishes(material: Element | None, path: Path) -> Iterator[Element]:
    for each in [] if material is None else material:
        if each.tag == "color" and each.get("rgba"):
            yield Element("color", each.attrib)
        elif each.tag == "texture" and (file := find_file(each.get("filename", ""), path)):
            yield Element("texture", filename=f"file://{file.resolve()}")


def _classic_colour(xml: Element, link: str) -> list[Element]:
    materials = [
        (material.get("value") or material.text or "").strip().lower().removeprefix("gazebo/")
        for gazebo in xml.findall("gazebo")
        if gazebo.get("reference") == link
        for material in gazebo.findall("material")
    ]
    known = [_CLASSIC_COLOURS[name] for name in materials if name in _CLASSIC_COLOURS]
    return [Element("color", rgba=f"{colour} 1") for colour in known[-1:]]
