"""Names that are repeated, mistyped, or given to a program that does not read them."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable

from ackermann_tools.check.finding import Finding

_SAME_KEY = 0.72  # difflib's ratio; below it, two keys only have a word in common


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def closest(name: str, known: Iterable[str], cutoff: float = _SAME_KEY) -> str | None:
    """Return the most similar known name. The same words in another order are the best match."""
    known = sorted(known)
    close = [each for each in known if _words(each) == _words(name)]
    return next(iter(close or difflib.get_close_matches(name, known, n=1, cutoff=cutoff)), None)


def nearest(name: str, known: Iterable[str]) -> str:
    """Return the fix for a name that the model does not have."""
    close = closest(name, known, cutoff=0.5)
    return f"Add it, or use one that exists{f', such as {close}' if close else ''}."


def ignored(place: str, reader: str, instead: str | None) -> Finding:
    """Return the fault of a setting that `reader` does not read."""
    fix = f"Write {instead} in its place." if instead else "Remove it."
    symptom = "The value has no effect, and there is no warning."
    return Finding("ignored-setting", place, f"is not read by {reader}", symptom, fix)


def _words(name: str) -> list[str]:
    return sorted(word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", name))
