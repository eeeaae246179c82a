"""Generated settings as YAML that ROS can read."""

import io
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML


def yaml_text(settings: Mapping[str, Any]) -> str:
    yaml = YAML()
    yaml.representer.ignore_aliases = lambda _: True  # ROS's parser refuses aliases.
    yaml.width = 4096
    text = io.StringIO()
    yaml.dump(settings, text)
    return text.getvalue()
