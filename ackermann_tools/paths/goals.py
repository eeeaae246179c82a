"""Goals in latitude and longitude, from the command line or from a file."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.geodesy import Datum
from ackermann_kinematics.pose import Pose
from ackermann_tools.drivers.path_file import read_path
from ackermann_tools.paths.given_path import format_degrees

_FORM = "give each goal as LATITUDE,LONGITUDE or LATITUDE,LONGITUDE,YAW, or give one file of them"


class Goal(NamedTuple):
    latitude: float
    longitude: float
    yaw: float = math.nan
    """In rad, anticlockwise from east. It is NaN if the user gave none."""


def read_goals(words: Sequence[str]) -> list[Goal]:
    """The goals in the words of a command line. Web maps put a space after the comma."""
    if len(words) == 1 and Path(words[0]).expanduser().is_file():
        return _of_file(Path(words[0]).expanduser())
    if not words:
        raise AckermannError(_FORM)
    return [_typed(text) for text in re.sub(r"\s*,\s*", ",", " ".join(words)).split()]


def goal_poses(goals: Sequence[Goal], datum: Datum, start: Pose, longest: float) -> list[Pose]:
    """The goals as poses on the map. A goal without a yaw faces away from the one before it.

    A leg over `longest` m is refused, because one wrong digit can send a car far away.
    """
    poses = [start]
    for number, (latitude, longitude, yaw) in enumerate(goals, 1):
        before, (x, y) = poses[-1], datum.to_local(latitude, longitude)
        if not math.dist((x, y), before[:2]) <= longest:
            swapped = math.dist(datum.to_local(longitude, latitude), before[:2]) <= longest
            remedy = "give the latitude first" if swapped else "correct it, or raise max_distance"
            raise AckermannError(
                f"goal {number}, at {format_degrees(latitude, longitude)}, is over {longest:g} m"
                f" from {'the one before' if number > 1 else 'the car'}; {remedy}"
            )
        onward = math.atan2(y - before.y, x - before.x)
        poses.append(Pose(x, y, yaw if math.isfinite(yaw) else onward))
    return poses[1:]


def _typed(text: str) -> Goal:
    try:
        goal = Goal(*map(float, text.split(",")))
    except (TypeError, ValueError):
        raise AckermannError(f"{text!r} is no goal and no file; {_FORM}") from None
    if abs(goal.yaw) > math.tau:
        raise AckermannError(f"{text}: give the yaw in rad, anticlockwise from east")
    return goal


def _of_file(file: Path) -> list[Goal]:
    path = read_path(file)
    if not path.datum:
        raise AckermannError(f"{file}: is in metres; goals need a latitude and a longitude")
    if path.left_out:
        raise AckermannError(
            f"{file}: the latitude or the longitude is missing in {path.left_out} of the goals;"
            " fill it in, or delete that goal"
        )
    latitudes, longitudes = path.datum.to_degrees(*path.points.T)
    yaws = [] if path.headings is None else [path.headings]
    return [Goal(*map(float, row)) for row in zip(latitudes, longitudes, *yaws, strict=True)]
