"""What every section of docs/figures.md shares: its seeds, and the form of its tables."""

import os

FIRST_SEED = int(os.environ.get("BENCH_SEED", 0))
"""figures.py draws it anew for each section, so no published seed was ever debugged with."""


def seeds(count):
    return range(FIRST_SEED, FIRST_SEED + count)


def table(heading, rows):
    """A Markdown table. The heading has a `|` between the names of its columns."""
    names = heading.split("|")
    lines = [names, ["---"] * len(names), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
