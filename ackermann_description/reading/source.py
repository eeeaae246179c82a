"""Reads a URDF or xacro file into XML."""

import contextlib
import io
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import xacro

from ackermann_description.reading.packages import PACKAGE_URL, find_package, in_source
from ackermann_kinematics.errors import AckermannError

LARGEST_MODEL = 5_000_000  # bytes
_FIND = re.compile(r"\$\(\s*find\s+(\S+)\s*\)")
_MACRO = re.compile(rb"""macro\s[^>]*?name\s*=\s*["']([\w.-]+)""")
_URDF_TAGS = {
    *("link", "joint", "material", "gazebo", "transmission", "ros2_control", "sensor"),
    *("inertial", "visual", "collision", "origin", "geometry", "mass", "inertia"),
}


def xacro_arguments(texts: Iterable[str]) -> dict[str, str]:
    """Parse `NAME:=VALUE` texts, as xacro does."""
    arguments = {}
    for text in texts:
        name, assigns, value = text.partition(":=")
        if not assigns:
            raise AckermannError(
                f"{text!r} is not NAME:=VALUE, a xacro argument; a file needs its option before it"
            )
        arguments[name] = value
    return arguments


def read_model(path: Path, arguments: Mapping[str, str] = {}) -> Element:
    """Return the `<robot>` element of a whole model, with any xacro expanded."""
    robot = read_xml(path, arguments)
    if robot.find("link") is None:
        raise AckermannError(f"{path}: has no links; give the file that calls its macros")
    return robot


def read_xml(path: Path, arguments: Mapping[str, str]) -> Element:
    """Return the `<robot>` element of a model, or of a file that has only some parts."""
    if path.stat().st_size > LARGEST_MODEL:
        raise AckermannError(
            f"{path}: is over {LARGEST_MODEL // 10**6} MB; give a URDF or xacro file"
        )
    try:
        robot = ElementTree.fromstring(path.read_bytes())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise AckermannError(
            f"{path}: {error}; give a URDF or xacro file that is well-formed XML, in UTF-8"
        ) from None
    if ".xacro" in path.name.lower() or any("xacro}" in each.tag for each in robot.iter()):
        robot = _expanded(path, arguments)
    for each in robot.iter():
        each.tag = each.tag.rpartition("}")[2]
    if robot.tag != "robot":
        raise AckermannError(f"{path}: holds <{robot.tag}>, not <robot>; give a URDF or xacro file")
    return robot


def _expanded(path: Path, arguments: Mapping[str, str]) -> Element:
    try:
        with _finding_packages(path), contextlib.redirect_stderr(io.StringIO()):
            document = xacro.process_file(str(path), mappings=dict(arguments))
        robot = ElementTree.fromstring(document.toxml())
    except Exception as error:  # xacro evaluates the file's Python, which can raise anything.
        place = xacro.filestack[-1] if xacro.filestack else path
        raise AckermannError(f"{place}: {_explained(error)}") from None
    _refuse_unprefixed_macros(robot, path)
    return robot


def _finding_packages(model: Path) -> contextlib.AbstractContextManager[object]:
    """Make `$(find)` work without ROS, by wrapping two of xacro's public functions.

    A package that is not found stays a URL. That does no harm, unless a file is included from it.
    """
    substitute, locate = xacro.eval_extension, xacro.abs_filename_spec

    def substituted(text: str) -> str:
        if not (found := _FIND.fullmatch(text)):
            return str(substitute(text))
        return str(find_package(found[1], model) or f"package://{found[1]}")

    def located(name: str) -> str:
        return name if PACKAGE_URL.search(name) else str(in_source(Path(locate(name))))

    return mock.patch.multiple(xacro, eval_extension=substituted, abs_filename_spec=located)


def _explained(error: Exception) -> str:
    text = " ".join(str(error).split())
    if url := PACKAGE_URL.search(text):
        return (
            f"needs the package {url[1]}, which was not found;"
            " source the workspace that has it, or put it beside this package"
        )
    if argument := re.search(r"Undefined substitution argument (\S+)", text):
        return (
            f"needs a xacro argument; add {argument[1]}:=VALUE to the command or to model.arguments"
        )
    if isinstance(missing := getattr(error, "exc", None), OSError):
        return f"cannot include {missing.filename}: {missing.strerror}; correct its path"
    if isinstance(error, UnicodeError):
        return "xacro cannot read this encoding; save the file as UTF-8, and use a UTF-8 locale"
    if isinstance(error, RecursionError):
        return "a file includes itself, or a macro calls itself, without end"
    return f"xacro cannot expand it: {text[:300]}"


def _refuse_unprefixed_macros(robot: Element, path: Path) -> None:
    """Refuse macros without `xacro:`.

    ROS 2 does not expand them, so parts of the car go missing.
    """
    files = [file for file in map(Path, (path, *xacro.all_includes)) if file.is_file()]
    macros = {name.decode() for file in files for name in _MACRO.findall(file.read_bytes())}
    macros |= {"include", "macro", "property", "insert_block"}
    for each in robot.findall("*") + robot.findall("link/*") + robot.findall("link/*/*"):
        if each.tag in macros - _URDF_TAGS:
            raise AckermannError(
                f"{path}: <{each.tag}> is ROS 1 style, which ROS 2's xacro does not expand;"
                f" write <xacro:{each.tag}>"
            )
