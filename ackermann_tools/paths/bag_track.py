"""Reads the track of a GPS antenna from a bag."""

from pathlib import Path

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.geodesy import Datum
from ackermann_tools.logs.bag import Bag
from ackermann_tools.logs.numbers import position_numbers
from ackermann_tools.logs.topics import Topics, is_named
from ackermann_tools.paths.given_path import GivenPath, choose_track, from_degrees

_DATUM = "gps/datum"


def bag_track(path: Path, track: str) -> GivenPath:
    with Bag(path) as bag:
        fixes = [
            topic
            for topic in Topics(bag, {}, "").of_type(["NavSatFix"])
            if not is_named(topic, _DATUM)
        ]
        if not fixes:
            raise AckermannError(
                f"{path}: has no NavSatFix to take a route from;"
                f" it has {', '.join(sorted(bag.types)) or 'no messages'}"
            )
        topic = choose_track(path, {topic: topic for topic in fixes}, track)
        rows = bag.read({"fix": (topic, position_numbers)})["fix"].values
    return from_degrees(path, rows[:, ::-1])._replace(of_antenna=True)


def bag_datum(path: Path) -> Datum | None:
    """The datum that the GPS localiser published, if the bag has it."""
    with Bag(path) as bag:
        for topic in Topics(bag, {}, "").of_type(["NavSatFix"], _DATUM):
            [message] = bag.first(topic, 1)
            return Datum(message.latitude, message.longitude)
    return None
