"""Reads the vertices of an STL, OBJ or COLLADA mesh, so that it can be measured."""

import re
import warnings
from pathlib import Path

import numpy as np

from ackermann_description.reading.robot import Array

LARGEST_MESH = 30_000_000  # bytes
_LFS_POINTER = b"version https://git-lfs"
_OBJ_VERTEX = re.compile(rb"^\s*v\s+(\S+)\s+(\S+)\s+(\S+)", re.MULTILINE)


def mesh_vertices(path: Path) -> Array | None:
    """Return one row for each vertex, or None if the mesh cannot be read."""
    reader = {".stl": _stl, ".obj": _obj, ".dae": _collada}.get(path.suffix.lower())
    if reader is None or path.stat().st_size > LARGEST_MESH:
        return None
    try:
        vertices = reader(path).astype(float).reshape(-1, 3)
    except Exception:  # The libraries raise many kinds of error for a damaged file.
        return None
    return vertices if len(vertices) and np.isfinite(vertices).all() else None


def is_lfs_pointer(path: Path) -> bool:
    """Whether a file is only the placeholder for one that Git LFS has not fetched."""
    with path.open("rb") as file:
        return file.read(len(_LFS_POINTER)) == _LFS_POINTER


def _stl(path: Path) -> Array:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # Ubuntu 22.04's release gives one.
        import stl  # Only here, because it is slow to import and few launches need it.

    return np.asarray(stl.Mesh.from_file(str(path), calculate_normals=False).vectors)


def _obj(path: Path) -> Array:
    return np.array(_OBJ_VERTEX.findall(path.read_bytes()), dtype=float)


def _collada(path: Path) -> Array:
    import collada  # Only here, for the same reason.

    # A broken material or a missing texture does not change the shape.
    model = collada.Collada(str(path), ignore=[collada.DaeError])
    parts = [part for shape in model.scene.objects("geometry") for part in shape.primitives()]
    metres = model.assetInfo.unitmeter or 1
    return np.asarray(np.concatenate([part.vertex for part in parts if len(part)]) * metres)
