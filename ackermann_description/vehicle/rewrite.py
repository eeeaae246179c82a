"""Changing numbers in a user's vehicle file, and not one character more."""

import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node

from ackermann_description.vehicle.vehicle import Vehicle, normal_key
from ackermann_description.vehicle_file import PRESETS, find_vehicle, load_vehicle, stated_settings
from ackermann_kinematics.errors import AckermannError, SettingError


def writable_vehicle(name: str | Path) -> Path:
    """The file behind a name and any links to it, if it is the user's to change."""
    path = find_vehicle(name).resolve()
    if path in (preset.resolve() for preset in PRESETS.values()):
        raise AckermannError(
            f"{name}: is a preset, which is never changed; write your own with"
            " `ackermann new FILE`, and give that as --vehicle"
        )
    if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        raise AckermannError(f"{path}: is read-only, or its folder is; allow writing")
    return path


def rewrite_vehicle(name: str | Path, values: Mapping[str, float]) -> None:
    """Set `section.name` settings. The file is replaced at once, and only by one that loads."""
    path = writable_vehicle(name)
    try:
        wanted = Vehicle.from_settings({**stated_settings(path), **values})
    except SettingError as error:
        raise AckermannError(
            f"{path}: is unchanged, as it would not load: {error}.\nChange {error.key} first."
        ) from None

    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".ackermann-") as folder:
        draft = Path(folder, path.name)
        try:
            text = path.read_bytes().decode()
            for key, value in values.items():
                text = _with_setting(text, key, value)
            with draft.open("wb") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
            faithful = load_vehicle(draft) == wanted
        except (AckermannError, UnicodeDecodeError, YAMLError):
            faithful = False
        except OSError as error:
            raise AckermannError(f"{path}: is unchanged: {error.strerror}") from None
        if not faithful:
            raise AckermannError(
                f"{path}: is unchanged, as only plain UTF-8 YAML without anchors is edited safely;"
                " copy the values in yourself"
            )
        shutil.copymode(path, draft)
        draft.replace(path)


def _with_setting(text: str, key: str, value: float) -> str:
    root = YAML(typ="safe", pure=True).compose(text)
    section, name = key.split(".")
    newline = "\r\n" if "\r\n" in text else "\n"
    heading, group = _entries(root).get(section, (None, None))

    if entry := _entries(root).get(key) or _entries(group).get(name):
        return _spliced(text, entry[1].start_mark.index, entry[1].end_mark.index, repr(value))
    for mapping, label in ((group, name), (root, key)):
        if isinstance(mapping, MappingNode) and mapping.flow_style:
            inside = mapping.start_mark.index + 1
            return _spliced(text, inside, inside, f"{label}: {value!r}, ")
    if not text.endswith("\n"):
        return _with_setting(text + newline, key, value)
    margin = " " * root.start_mark.column
    if heading is None:
        return f"{text}{margin}{section}:{newline}{margin}  {name}: {value!r}{newline}"

    siblings = list(_entries(group).values())
    indent = " " * siblings[0][0].start_mark.column if siblings else margin + "  "
    later = [each.start_mark.index for each, _ in root.value]
    end = min((index for index in later if index > heading.start_mark.index), default=len(text))
    # `ackermann new` leaves each setting behind a #, with its explanation beside it.
    disabled = re.compile(rf"^ *# ?{name}: +[-+.\de]+(?=\s*$| +#)", re.MULTILINE)
    if found := disabled.search(text, heading.end_mark.index, end):
        line = f"{indent}{name}: {value!r}"
        beside = re.compile(r" +(?= #)").match(text, found.end())
        stop = beside.end() if beside else found.end()
        return _spliced(
            text, found.start(), stop, line.ljust((stop - found.start()) * bool(beside))
        )
    last = siblings[-1][1] if siblings else heading
    below = text.index("\n", last.end_mark.index) + 1
    return _spliced(text, below, below, f"{indent}{name}: {value!r}{newline}")


def _entries(node: Node | None) -> dict[str, tuple[Node, Node]]:
    pairs = node.value if isinstance(node, MappingNode) else []
    return {normal_key(name.value): (name, value) for name, value in pairs}


def _spliced(text: str, start: int, end: int, new: str) -> str:
    return text[:start] + new + text[end:]
