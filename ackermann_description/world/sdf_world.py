"""Adds the systems that the car needs to a user's SDF world, and finds the paths of its models."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

from ackermann_description.platforms import HUMBLE, Platform
from ackermann_description.world.map_world import EMPTY_WORLD
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.gps.settings import Gps

_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_STEP = "physics/max_step_size"
_EXPORTS = {
    "RESOURCE": ("gazebo_model_path", "gazebo_media_path"),
    "SYSTEM_PLUGIN": ("plugin_path",),
}


def complete_world(path: Path, folder: Path, renders: Callable[[], bool]) -> tuple[Path, list[str]]:
    """Return the file to run, and notes for the user.

    If the world lacks a system that empty.sdf has, the file is a completed copy in `folder`. If
    Gazebo cannot render, the Sensors system is not added, because the world's own cameras would
    crash it.
    """
    try:
        sdf = _parse(path)
    except expat.ExpatError as error:
        if path.suffix.lower() in (".pgm", ".png"):
            raise AckermannError(f"{path}: is a map's image; give its YAML file") from None
        return path, [f"{path} is not well-formed XML, so its systems were not checked: {error}"]
    if (world := sdf.find("world")) is None:
        raise AckermannError(f"{path}: has no <world>; a model needs a world to be included in")
    [ours] = _parse(EMPTY_WORLD).findall("world")
    notes = _step_notes(path, world, ours)
    missing = [
        plugin
        for plugin in ours.findall("plugin")
        if not any(_is_same_system(plugin, other) for other in world.iter("plugin"))
        and (_system(plugin) != "Sensors" or renders())
    ]
    if not missing:
        return path, notes
    world[:0] = missing
    _anchor_paths(world, path.resolve().parent)
    copy = folder / "completed_world.sdf"
    ElementTree.ElementTree(sdf).write(copy, "utf-8")
    added = ", ".join(map(_system, missing))
    return copy, [f"{path.name} lacks systems that the car needs, so it runs with {added}.", *notes]


def locate_world(path: Path, folder: Path, gps: Gps) -> tuple[Path, list[str]]:
    """Write a copy into `folder` with the NavSat system and, if the world has none, the datum."""
    try:
        sdf = _parse(path)
    except expat.ExpatError:
        return path, []  # `complete_world` has reported this.
    [world, *_] = sdf.findall("world")
    navsat = Element("plugin", HUMBLE.system("NavSat"))  # as empty.sdf names its systems
    if not any(_is_same_system(navsat, other) for other in world.iter("plugin")):
        world.append(navsat)
    datum = {
        "surface_model": "EARTH_WGS84",
        "latitude_deg": str(gps.latitude),
        "longitude_deg": str(gps.longitude),
        "elevation": str(gps.altitude),
    }
    if (own := world.find("spherical_coordinates")) is None:
        own = ElementTree.SubElement(world, "spherical_coordinates")
        for tag, text in datum.items():
            ElementTree.SubElement(own, tag).text = text
    differs = gps.enabled and any(own.findtext(tag) != text for tag, text in datum.items())
    _anchor_paths(world, path.resolve().parent)
    copy = folder / "located_world.sdf"
    ElementTree.ElementTree(sdf).write(copy, "utf-8")
    return copy, ["The GPS uses the world's own datum, not the vehicle's."] if differs else []


def has_window_layout(path: Path) -> bool:
    """Whether the world has its own layout for Gazebo's window."""
    try:
        return _parse(path).find("world/gui/plugin") is not None
    except expat.ExpatError:
        return False  # `complete_world` has reported this.


def platform_world(path: Path, folder: Path, platform: Platform) -> Path:
    """Return the world, or a copy in `folder` if its systems need this platform's names."""
    try:
        sdf = _parse(path)
    except expat.ExpatError:
        return path  # `complete_world` has reported this.
    if not platform.rename_systems(sdf):
        return path
    _anchor_paths(sdf, path.resolve().parent)
    copy = folder / f"{platform.name}_{path.name}"
    ElementTree.ElementTree(sdf).write(copy, "utf-8")
    return copy


def search_paths(
    shares: Iterable[Path], environment: Mapping[str, str], platform: Platform
) -> dict[str, str]:
    """Return Gazebo's path variables with the folders that packages export, as `ros_gz_sim` does.

    `shares` are the packages' share directories. A package.xml exports a folder with
    `<export><gazebo_ros gazebo_model_path="${prefix}/models"/></export>`.
    """
    paths = {name: [environment.get(platform.path_variable(name), "")] for name in _EXPORTS}
    paths["SYSTEM_PLUGIN"].append(environment.get("LD_LIBRARY_PATH", ""))
    for share in shares:
        try:
            exports = ElementTree.parse(share / "package.xml").findall("export/gazebo_ros")
        except (OSError, ElementTree.ParseError):
            continue  # Another package's broken manifest must not stop this launch.
        for name, attributes in _EXPORTS.items():
            exported = (export.get(each, "") for export in exports for each in attributes)
            paths[name] += [each.replace("${prefix}", str(share)) for each in exported]
    return {
        platform.path_variable(name): os.pathsep.join(filter(None, found))
        for name, found in paths.items()
    }


def _parse(path: Path) -> Element:
    """Parse SDF as Gazebo does, which allows `--` in a comment and an undeclared prefix."""
    builder, parser = ElementTree.TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    # A comment leaves its line breaks, so that an error names the right line.
    text = _COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), path.read_bytes())
    parser.Parse(text.lstrip(), True)
    return builder.close()


def _system(plugin: Element) -> str:
    return plugin.get("name", "").rpartition("::")[2]


def _is_same_system(ours: Element, other: Element) -> bool:
    """Whether two plugins are the same system, under Fortress's name or a later `gz` name."""
    return other.get("name", "").endswith(f"::systems::{_system(ours)}")


def _step_notes(path: Path, world: Element, ours: Element) -> list[str]:
    longest = float(ours.findtext(_STEP, ""))
    try:
        step = float(world.findtext(_STEP, longest))
    except ValueError:
        return []  # Gazebo reports this mistake itself.
    if step <= longest:
        return []
    return [
        f"{path.name} has a physics step of {step:g} s, so the steering will lag and the wheels may"
        f" slip. Set <max_step_size> to {longest:g} or less."
    ]


def _anchor_paths(world: Element, home: Path) -> None:
    """Make the paths that are relative to the world's folder absolute, so that a copy works."""
    for element in world.iter():
        text = (element.text or "").strip().removeprefix("file://")
        names_a_file = element.tag in ("uri", "diffuse", "normal") or element.tag.endswith("_map")
        if names_a_file and text and os.path.exists(home / text):  # noqa: PTH110 (never raises)
            element.text = str(home / text)
