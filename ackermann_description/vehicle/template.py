"""Writes a new vehicle file, with an explanation beside each setting."""

import json
from collections.abc import Mapping

from ackermann_description.vehicle.vehicle import SECTIONS, SETTINGS, Vehicle

_HEADER = """\
# A vehicle file, in SI units: metres, radians, seconds, kilograms.
# A setting with a # before it has its default value. Remove the # to change it.
# Default sizes and masses are scaled to the wheelbase, the rear track and the wheel radius.
"""


def vehicle_text(given: Mapping[str, object]) -> str:
    """Return a file that states `given`, and lists every other setting as a comment."""
    values = Vehicle.from_settings(given).settings()
    lines = [_HEADER.rstrip()]
    for section, kind in SECTIONS.items():
        lines += ["", f"{section}:"]
        for name, declared in kind.declared().items():
            key = f"{section}.{name}"
            entry = f"{'' if key in given else '# '}{name}: {_scalar(values[key])}"
            unit = f" ({declared.unit})" if declared.unit else ""
            choices = f" ({declared.allowed})" if declared.choices else ""
            lines.append(f"  {entry:<32} # {declared.help}{unit}{choices}")
    named_by_user = [key for key in given if key not in SETTINGS]
    if named_by_user:
        lines.append("")
    lines += [f"{_scalar(key)}: {_scalar(values[key])}" for key in named_by_user]
    return "\n".join(lines) + "\n"


def _scalar(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
