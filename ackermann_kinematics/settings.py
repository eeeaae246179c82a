"""Declares settings. Their checks, ROS parameters and reference table all derive from that."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

from ackermann_kinematics.errors import SettingError

Value = bool | int | float | str

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_MISTAKEN_UNITS = {
    "m": {"millimetres": 0.001, "centimetres": 0.01},
    "rad": {"degrees": math.pi / 180},
    "rad/s": {"degrees a second": math.pi / 180},
    "s": {"milliseconds": 0.001},
}


@dataclass(frozen=True)
class Setting:
    """The declaration of one setting. Its type is the type of its default."""

    default: Value
    help: str
    unit: str = ""
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    live: bool = False
    """Whether it may change while the car runs."""
    scales_with: str = ""
    """A dimension of the car. If set, the default scales with it, raised to `power`."""
    power: int = 1

    def checked(self, key: str, value: object) -> Value:
        """Convert a value, or its text, to this setting's type. Raise an error if it is invalid."""
        text = str(value).strip()
        if isinstance(self.default, bool):
            if text.lower() not in _TRUTH:
                raise SettingError(key, f"{text!r} is neither true nor false")
            return _TRUTH[text.lower()]
        if isinstance(self.default, str):
            return self._choice(key, text) if self.choices else text
        return self._number(key, text)

    @property
    def allowed(self) -> str:
        """The permitted values, in words."""
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, str):
            return ", ".join(self.choices) or "text"
        return f"{self.low:g} to {self.high:g} {self.unit}".strip()

    def _choice(self, key: str, text: str) -> str:
        for choice in self.choices:
            if choice.lower() == text.lower():
                return choice
        raise SettingError(key, f"{text!r} is not one of {self.allowed}")

    def _number(self, key: str, text: str) -> float:
        try:
            number = float(text)
        except ValueError:
            form = "with a decimal point and no unit"
            raise SettingError(
                key, f"{text!r} is not a number; give {self.allowed}, {form}"
            ) from None
        if not self.low <= number <= self.high:
            raise SettingError(key, f"{number:g} is outside {self.allowed}{self._remedy(number)}")
        if isinstance(self.default, float):
            return number
        if not number.is_integer():
            raise SettingError(key, f"{number:g} is not a whole number")
        return int(number)

    def _remedy(self, number: float) -> str:
        if number < 0 <= self.low:
            return "; it cannot be negative"
        for unit, factor in _MISTAKEN_UNITS.get(self.unit, {}).items():
            if self.low <= number * factor <= self.high:
                return f"; if that is {unit}, write {number * factor:.4g}"
        return ""


def setting(default: Value, help: str, *unit_and_range: Any, **more: Any) -> Any:
    """Declare a field of a `Section`. The arguments are those of `Setting`."""
    declared = Setting(default, help, *unit_and_range, **more)
    return field(default=default, metadata={"setting": declared})


@dataclass(frozen=True)
class Section:
    """A group of settings. Each value is checked when the section is created."""

    @classmethod
    def declared(cls) -> dict[str, Setting]:
        return {each.name: each.metadata["setting"] for each in fields(cls) if each.metadata}

    def __post_init__(self) -> None:
        for name, declared in self.declared().items():
            object.__setattr__(self, name, declared.checked(name, getattr(self, name)))
