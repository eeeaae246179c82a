"""Reads a user's YAML files, and writes YAML that ROS can read."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from ackermann_kinematics.errors import AckermannError

LARGEST_FILE = 200_000  # bytes
LONGEST_LINE = 4096  # characters; ruamel folds any that is longer


def read_yaml(path: Path, as_nodes: bool = False) -> object:
    """Return a file's values, or its nodes. Nodes keep their line and their text as typed."""
    yaml = YAML(typ="safe", pure=True)
    try:
        if path.stat().st_size <= LARGEST_FILE:
            return (yaml.compose if as_nodes else yaml.load)(path.read_bytes())
    except OSError as error:
        raise AckermannError(f"{path}: {error.strerror}") from None
    except MarkedYAMLError as error:
        raise AckermannError(
            f"{path}:{error.problem_mark.line + 1}: {error.problem};"
            " write `key: value`, and indent all keys of a section equally, with spaces and no tabs"
        ) from None
    except (YAMLError, ValueError, RecursionError):
        raise AckermannError(f"{path}: is not YAML text; give a .yaml file, in UTF-8") from None
    raise AckermannError(f"{path}: is over {LARGEST_FILE // 1000} kB; give a file of settings")


def yaml_text(settings: Mapping[str, Any] | Sequence[Any]) -> str:
    yaml = YAML()
    yaml.representer.ignore_aliases = lambda _: True  # ROS's parser refuses aliases.
    yaml.width = LONGEST_LINE
    text = io.StringIO()
    yaml.dump(settings, text)
    return text.getvalue()
