"""Finds the ROS packages that a model names, with or without ROS."""

import functools
import os
import re
from collections.abc import Iterator
from pathlib import Path

PACKAGE_URL = re.compile(r"(?:package|model)://([\w-]+)/?(.*)")
_NAME = re.compile(rb"<name>\s*([\w-]+)\s*</name>")


def find_package(name: str, model: Path) -> Path | None:
    """Look for a package above the model, then in a sourced workspace, then beside the model."""
    for manifest in _manifests(name, model.resolve()):
        found = _NAME.search(manifest.read_bytes()) if os.access(manifest, os.R_OK) else None
        if found and found[1].decode() == name:
            return manifest.parent
    return None


def find_file(name: str, model: Path) -> Path | None:
    """Return the file that a model means by a path, or by a `package://` or `file://` URL."""
    if url := PACKAGE_URL.search(name.strip()):
        package = find_package(url[1], model)
        path = package and in_source(package / url[2])
        if not package and (own := _packages_above(model.resolve())):
            # Gazebo Classic takes `package://meshes/…` for a folder on its model path.
            path = own[0] / url[1] / url[2]
    else:
        path = in_source(model.parent / name.strip().removeprefix("file://"))
    return path if path and os.access(path, os.R_OK) and path.is_file() else None


def in_source(path: Path) -> Path:
    """Return where an installed path is in an unbuilt package.

    A package may install `description/urdf` as `urdf`. The source is then one folder deeper.
    """
    package = next((each for each in path.parents if (each / "package.xml").exists()), None)
    if package is None or path.exists():
        return path
    deeper = [folder / path.relative_to(package) for folder in package.iterdir()]
    found = [each for each in deeper if each.exists()]
    return found[0] if len(found) == 1 else path


def is_installed(name: str) -> bool:
    """Whether a sourced workspace has the file of a `package://` URL."""
    url = PACKAGE_URL.fullmatch(name) if name.startswith("package://") else None
    return bool(url and any((share / url[1] / url[2]).is_file() for share in _shares()))


def _shares() -> list[Path]:
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    return [Path(prefix, "share") for prefix in prefixes if prefix]


def _packages_above(model: Path) -> list[Path]:
    return [folder for folder in model.parents if (folder / "package.xml").exists()]


def _manifests(name: str, model: Path) -> Iterator[Path]:
    above = _packages_above(model)
    yield from (folder / "package.xml" for folder in above)
    yield from (share / name / "package.xml" for share in _shares())
    # The search ends at the workspace's src/, the repository's root, or the package's parent.
    around = list((above[0] if above else model).parents)
    tops = [each for each in around if each.name == "src"]
    tops += [each for each in around if (each / ".git").exists()]
    for folder in around[: around.index(tops[0]) + 1 if tops else 1]:
        yield from _manifests_below(folder)


@functools.cache
def _manifests_below(folder: Path) -> list[Path]:
    return [
        each for depth in (1, 2, 3) for each in sorted(folder.glob("*/" * depth + "package.xml"))
    ]
