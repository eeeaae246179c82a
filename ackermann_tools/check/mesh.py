"""The vertices of an STL, OBJ or COLLADA mesh, to measure it by."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from ackermann_tools.check.robot import Array

LARGEST_MESH = 30_000_000  # bytes
_STL_HEADER = 84  # bytes
_STL_FACE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("colour", "<u2")])
_TEXT_VERTEX = re.compile(rb"^\s*(?:v|vertex)\s+(\S+)\s+(\S+)\s+(\S+)", re.MULTILINE)


def mesh_vertices(path: Path) -> Array | None:
    """One row a vertex; or None if the mesh cannot be read."""
    reader = {".stl": _stl, ".obj": _text, ".dae": _collada}.get(path.suffix.lower())
    if reader is None or path.stat().st_size > LARGEST_MESH:
        return None
    try:
        vertices = reader(path.read_bytes())
    except (ValueError, LookupError, ElementTree.ParseError):
        return None
    return vertices if len(vertices) and np.isfinite(vertices).all() else None


def _stl(content: bytes) -> Array:
    faces = int.from_bytes(content[_STL_HEADER - 4 : _STL_HEADER], "little")
    if len(content) < _STL_HEADER + faces * _STL_FACE.itemsize:
        return _text(content)
    corners = np.frombuffer(content, _STL_FACE, faces, _STL_HEADER)["corners"]
    return corners.reshape(-1, 3).astype(float)


def _text(content: bytes) -> Array:
    return np.array(_TEXT_VERTEX.findall(content), dtype=float)


def _collada(content: bytes) -> Array:
    root = ElementTree.fromstring(content)
    by_address = {f"#{each.get('id')}": each for each in root.iter()}
    parts = []
    for scene in root.findall(".//{*}visual_scene"):
        for address, pose in _instances(scene, np.eye(4)):
            for source in by_address[address].findall(".//{*}input[@semantic='POSITION']"):
                text = by_address[source.attrib["source"]].findtext("{*}float_array", "")
                points = np.array(text.split(), dtype=float).reshape(-1, 3)
                parts.append(points @ pose[:3, :3].T + pose[:3, 3])
    unit = root.find("{*}asset/{*}unit")
    metres: Array = np.concatenate(parts) * float(1 if unit is None else unit.get("meter", 1))
    return metres


def _instances(node: Element, pose: Array) -> Iterator[tuple[str, Array]]:
    for child in node:
        tag = child.tag.rpartition("}")[2]
        if tag == "node":
            yield from _instances(child, pose)
        elif tag == "instance_geometry":
            yield child.attrib["url"], pose
        elif tag in ("matrix", "translate", "rotate", "scale"):
            pose = pose @ _transform(tag, np.array((child.text or "").split(), dtype=float))


def _transform(tag: str, values: Array) -> Array:
    if tag == "matrix":
        return values.reshape(4, 4)
    step = np.eye(4)
    if tag == "translate":
        step[:3, 3] = values
    elif tag == "scale":
        step[:3, :3] = np.diag(values)
    else:
        step[:3, :3] = Rotation.from_rotvec(values[:3] * np.radians(values[3])).as_matrix()
    return step
