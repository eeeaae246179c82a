"""Loads a user's own tracker or plant."""

import pkgutil
import sys
from pathlib import Path
from typing import Any

from ackermann_kinematics.errors import AckermannError


def load_by_name(name: str, what: str) -> Any:
    """`module:name`, from the working directory or Python's path."""
    sys.path.insert(0, str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name.replace(".py:", ":"))
    except (ImportError, AttributeError, ValueError) as error:
        raise AckermannError(f"cannot load the {what} {name}: {error}") from None
