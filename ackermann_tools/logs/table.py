"""Reads tables of numbers from CSV files, as people and spreadsheets save them."""

import csv
import itertools
import math
import re
from array import array
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.errors import AckermannError

LARGEST_FILE = 500_000_000  # bytes
_MAX_COLUMNS = 1000
_SEPARATORS = (";", "\t", "|", ",", " ")
_LINES_SNIFFED = 200
_UNIT = re.compile(r"\s*[\[(](m|s|rad|m/s|rad/s)[\])]$")
_ANY_UNIT = re.compile(r"[\[(].*[\])]|([mck]?m|ft|in|[mun]?s|rad|deg|°)(/[sh])?|-?")
OTHER_UNIT = re.compile(
    r"[_\[(]+([mck]m|ft|in|[mun]s|deg(ree)?s?|°|km/?h|mph|[mc]m/s|(deg|°)[/_]s)[\])]?$"
)
_JSON = re.compile(r'\s*(\{\s*"|\[\s*[\[{])')
_COMMENT = re.compile(r"\s*(```|#(?!N/A|NAME\?|[A-Z/0]+!))")  # but not #REF! and its kind


@dataclass(frozen=True)
class CsvTable:
    """A file's cells as numbers, NaN where a cell is empty or is not a number."""

    path: Path
    names: list[str]
    """The header, in the form of `column_name`; empty if there is none."""
    values: NDArray[np.float64]
    lines: NDArray[np.int64]
    """The line of the file that each row is on."""
    unreadable: dict[int, str]
    """For each column with a cell that is not a number, the message about the first."""
    first_gaps: dict[int, int]
    """For each column with an empty cell, the line of the first."""
    texts: dict[int, list[str]]
    """The cells of each column that was asked for as text."""

    def find(self, *names: str) -> int | None:
        """The index of the first of these names that the header has."""
        for name in map(column_name, names):
            if self.names.count(name) > 1:
                raise AckermannError(f"{self.path}: has two columns {name!r}; rename one")
            if name in self.names:
                return self.names.index(name)
        return None

    def column(self, which: str | int, gaps: bool = False) -> NDArray[np.float64]:
        """One column, by name or index. With `gaps`, empty cells are allowed, as NaN."""
        index = self.find(which) if isinstance(which, str) else which
        if isinstance(which, str) and index is None:
            self.refuse_other_units(which)
        if index is None or index >= self.values.shape[1]:
            found = f"its columns are {', '.join(self.names)}" if self.names else "add a header"
            raise AckermannError(f"{self.path}: has no column {which!r}; {found}")
        if index in self.unreadable:
            raise AckermannError(self.unreadable[index])
        if index in self.first_gaps and not gaps:
            name = self.names[index] if index < len(self.names) else f"column {index + 1}"
            raise AckermannError(
                f"{self.path}:{self.first_gaps[index]}: {name} is empty; fill it in"
            )
        return self.values[:, index]

    def refuse_other_units(self, *names: str) -> None:
        """Raise an error if the header has one of these missing columns in another unit."""
        for found in self.names:
            if found not in names and OTHER_UNIT.sub("", found) in names:
                raise AckermannError(
                    f"{self.path}: {found} is not in SI units; convert it to m, s and radians"
                )


def column_name(text: str) -> str:
    """A header cell in lower case, with underscores, and without a leading # or an SI unit."""
    return re.sub(r"[\s_-]+", "_", _UNIT.sub("", text.lstrip("#% ").strip().lower()))


def read_table(path: Path, max_rows: int, text_columns: Container[str] = ()) -> CsvTable:
    """Read a file with any usual separator and decimal mark, under any title, comments or gaps."""
    if path.stat().st_size > LARGEST_FILE:
        raise AckermannError(f"{path}: is over the limit of {LARGEST_FILE // 10**6} MB; split it")
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            head = list(itertools.islice(file, _LINES_SNIFFED))
            if _JSON.match("".join(head)):
                raise AckermannError(f"{path}: is JSON, and not CSV; save it as CSV")
            separator = max(_SEPARATORS, key=lambda each: _score(head, each))
            return _table(path, itertools.chain(head, file), separator, max_rows, text_columns)
    except (UnicodeDecodeError, csv.Error):
        raise AckermannError(f"{path}: is not CSV in UTF-8; save it as “CSV UTF-8”") from None


def _rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that have something in them, with their line numbers."""
    stripped = map(str.strip, lines) if separator == " " else lines
    reader = csv.reader(stripped, delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))


def _number(cell: str) -> float | None:
    if "_" in cell:  # Python would read 2024_04_23 as a number.
        return None
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None


def _is_data(cells: list[str]) -> bool:
    numbers = sum(_number(cell) is not None for cell in cells)
    words = sum(bool(cell.strip()) for cell in cells) - numbers
    return numbers >= max(2, words) and not _COMMENT.match(cells[0])


def _score(lines: list[str], separator: str) -> tuple[int, int]:
    """How many rows of numbers a separator gives, or if none, how many rows it splits."""
    rows = [cells for _, cells in _rows(lines, separator)]
    of_numbers = sum(map(_is_data, rows))
    return of_numbers, 0 if of_numbers else sum(len(cells) > 1 for cells in rows)


def _not_plain(path: Path, line: int, cell: str) -> str:
    form = "with no unit, brackets or thousands separator"
    return f"{path}:{line}: {cell[:40]!r} is not a plain number; write it in SI units, {form}"


def _table(
    path: Path, text: Iterable[str], separator: str, max_rows: int, text_columns: Container[str]
) -> CsvTable:
    rows = _rows(text, separator)
    above: list[tuple[int, list[str]]] = []
    for first in rows:
        if _is_data(first[1]):
            break
        # The header may be the last of many lines, or be above many rows that have no numbers.
        above = [*above[:20], *above[20:][-20:], first]
    else:
        for line, cells in above[-1:]:
            for cell in cells:
                if re.search(r"\d\W*$", cell) and _number(cell) is None and len(cells) > 1:
                    raise AckermannError(_not_plain(path, line, cell))
        raise AckermannError(
            f"{path}: has no rows of numbers in two columns or more;"
            " give one row a line, under a header"
        )
    if separator == " ":
        # Any prose splits into cells here, so a header must have one word for each column.
        words = [(line, _words(cells)) for line, cells in above]
        above = [(line, cells) for line, cells in words if len(cells) == len(first[1])]
    names, damaged = _header(above, first[1])
    width = max(len(names), len(first[1]))
    if width > _MAX_COLUMNS:
        raise AckermannError(f"{path}: has over {_MAX_COLUMNS} columns; give one row a line")

    values, lines = array("d"), array("q")
    unreadable: dict[int, str] = {}
    first_gaps: dict[int, int] = {}
    with_points: set[int] = set()
    with_commas: dict[int, tuple[int, str]] = {}
    texts: dict[int, list[str]] = {at: [] for at, name in enumerate(names) if name in text_columns}
    for line, cells in itertools.chain(damaged, [first], rows):
        if _COMMENT.match(cells[0]):
            continue
        if len(lines) == max_rows:
            raise AckermannError(f"{path}: has over the limit of {max_rows:,} rows; split it")
        if any(map(str.strip, cells[len(names) or width :])):
            remedy = (
                "give every row the same columns"
                if any("." in cell for cell in cells)
                else "with decimal commas, separate cells by semicolons"
            )
            raise AckermannError(
                f"{path}:{line}: has more cells than the {len(names) or width} columns above it;"
                f" {remedy}"
            )
        lines.append(line)
        for index, cell in enumerate((cells + [""] * width)[:width]):
            if index in texts:
                texts[index].append(" ".join(cell.split()))
            number = _number(cell)
            values.append(math.nan if number is None else number)
            if number is None and not cell.strip():
                first_gaps.setdefault(index, line)
            elif number is None and index not in unreadable:
                unreadable[index] = _not_plain(path, line, cell)
            elif "." in cell:
                with_points.add(index)
            elif "," in cell:
                with_commas.setdefault(index, (line, cell))
    for index in with_points & with_commas.keys():
        line, cell = with_commas[index]
        unreadable.setdefault(
            index,
            f"{path}:{line}: {cell[:40]!r} has a comma, but its column has points too;"
            " use one decimal mark, and no thousands separator",
        )
    cells_read = np.frombuffer(values).reshape(-1, width)
    return CsvTable(
        path, names, cells_read, np.array(lines, dtype=np.int64), unreadable, first_gaps, texts
    )


def _words(cells: list[str]) -> list[str]:
    """The names in a line that was split at spaces. A unit or a # stays with its name."""
    return re.findall(r"(?:[#%] )?\S+(?: [\[(]\S+[\])])?", " ".join(cells))


def _header(
    above: list[tuple[int, list[str]]], first: list[str]
) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header's names, and any rows under it that are data with a mistake in them."""
    filled = sum(bool(cell.strip()) for cell in first)
    damaged: list[tuple[int, list[str]]] = []
    units: list[str] = []
    for line, cells in reversed(above):
        if any(_number(cell) is not None for cell in cells):
            if len(cells) == len(first):
                damaged.insert(0, (line, cells))
        elif not units and all(_ANY_UNIT.fullmatch(cell.strip()) for cell in cells):
            units = [cell.strip("[(-)] ") for cell in cells]
        elif sum(bool(cell.strip()) for cell in cells) >= max(2, filled - 1):
            # A unit that is not SI stays in the name, so that the column is not taken for one.
            pairs = itertools.zip_longest(cells, units[: len(cells)])
            return [
                column_name(f"{name} ({unit})" if unit else name) for name, unit in pairs
            ], damaged
    return units, damaged
