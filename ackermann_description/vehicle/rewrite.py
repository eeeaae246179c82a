"""Changes numbers in a user's vehicle file, and keeps its comments."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Mapping, Set
from pathlib import Path
from typing import TextIO

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError

from ackermann_description.vehicle.parts import FILE_SETTINGS
from ackermann_description.vehicle.vehicle import SETTINGS, Vehicle, normal_key
from ackermann_description.vehicle_file import PRESETS, find_vehicle, load_vehicle, stated_settings
from ackermann_description.yaml_text import LONGEST_LINE
from ackermann_kinematics.errors import AckermannError, SettingError


def writable_vehicle(name: str | Path) -> Path:
    """Return the real path of a vehicle file. Refuse a preset or a read-only file."""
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
    """Set `section.name` settings. The file is replaced atomically, and only by one that loads."""
    path = writable_vehicle(name)
    stated = stated_settings(path)
    try:
        wanted = Vehicle.from_settings({**stated, **values})
    except SettingError as error:
        raise AckermannError(
            f"{path}: is unchanged, as it would not load: {error}.\nChange {error.key} first."
        ) from None

    with contextlib.ExitStack() as cleanup:
        try:
            folder = tempfile.TemporaryDirectory(dir=path.parent, prefix=".ackermann-")
            draft = Path(cleanup.enter_context(folder), path.name)
            newline = "\r\n" if b"\r\n" in path.read_bytes() else "\n"
            with draft.open("w", encoding="utf-8", newline=newline) as file:
                _round_trip(path.read_text("utf-8-sig"), values, stated.keys(), file)
                file.flush()
                os.fsync(file.fileno())
            # The draft is in another folder, from which the model's paths would lead elsewhere.
            files = {key: stated[key] for key in FILE_SETTINGS if key in stated}
            faithful = load_vehicle(draft, files) == wanted and _comments(path) <= _comments(draft)
        except (AckermannError, UnicodeDecodeError, YAMLError):
            faithful = False
        except OSError as error:
            raise AckermannError(f"{path}: is unchanged: {error.strerror}") from None
        if not faithful:
            raise AckermannError(
                f"{path}: is unchanged, as only UTF-8 YAML without anchors can be edited safely;"
                " copy the values in yourself"
            )
        shutil.copymode(path, draft)
        draft.replace(path)


def _round_trip(text: str, values: Mapping[str, float], stated: Set[str], file: TextIO) -> None:
    indent = next(iter(re.findall(r"^ +(?=\w)", text, re.MULTILINE)), "  ")
    for key in values.keys() - stated:
        # `ackermann new` leaves each setting behind a #, with its explanation beside it.
        line = rf"^ +# ({key.split('.')[1]}: \S+)(?= +# {re.escape(SETTINGS[key].help)})"
        text = re.sub(line, rf"{indent}\1  ", text, count=1, flags=re.MULTILINE)
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, LONGEST_LINE
    yaml.indent(mapping=len(indent))
    root = yaml.load(text)
    for key, value in reversed(list(values.items())):
        group = root
        if _as_typed(root, key) not in root:
            section, key = key.split(".")
            section = _as_typed(root, section)
            group = root[section] = root.get(section) or CommentedMap()
        if _as_typed(group, key) in group:
            group[_as_typed(group, key)] = value
        else:
            group.insert(0, key, value)  # At the end, it would follow the next section's comment.
    yaml.dump(root, file)


def _as_typed(group: CommentedMap, key: str) -> str:
    return next((each for each in group if normal_key(each) == key), key)


def _comments(path: Path) -> set[str]:
    return set(re.findall(r"#\s*([^#\n]*[^#\s])\s*$", path.read_text("utf-8"), re.MULTILINE))
