"""The options of the verbs that read a path."""

from pathlib import Path

import click

from ackermann_tools.cli.options import Verb
from ackermann_tools.drivers.path_file import POINT_HELP, POINTS, TRACK_HELP
from ackermann_tools.paths.given_path import GivenPath, format_degrees
from ackermann_tools.report.blocks import Block, Note

PATH = click.Path(exists=True, path_type=Path)


def track_options(verb: Verb) -> Verb:
    """Add `--track` and `--point`."""
    verb = click.option("--point", type=click.Choice(POINTS), help=f"{POINT_HELP}.")(verb)
    return click.option("--track", default="", metavar="NAME", help=f"{TRACK_HELP}.")(verb)


def read_bag(path: Path, track: str) -> GivenPath:
    # rosbags is only in pip, and other kinds of file do not need it.
    from ackermann_tools.paths.bag_track import bag_track

    return bag_track(path, track)


def path_notes(path: GivenPath) -> list[Block]:
    notes = list(path.notes)
    if datum := path.datum:
        origin = format_degrees(datum.latitude, datum.longitude)
        notes.insert(0, f"x is east and y is north of {origin}.")
    return [Note("Route", " ".join(notes))] if notes else []
