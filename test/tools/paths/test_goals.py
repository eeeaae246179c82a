"""Goals in degrees. At 60° north, 0.001° is 111.41 m of latitude and 55.80 m of longitude."""

import math

import pytest

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.geodesy import Datum
from ackermann_kinematics.pose import Pose
from ackermann_tools.paths.goals import goal_poses, read_goals

FILES = {
    "goals.csv": "lat,lon\r\n60.001,-9\r\n60.001,-8.999\r\n",
    "goals.gpx": '<gpx><wpt lat="60.001" lon="-9"/><wpt lat="60.001" lon="-8.999"/></gpx>',
}
NORTH_THEN_EAST = [(0, 111.41, math.pi / 2), (55.8, 111.41, 0)]


def poses(*words):
    return goal_poses(read_goals(words), Datum(60, -9), Pose(), 1000)


def approximately(rows):
    return [pytest.approx(row, abs=0.01) for row in rows]


@pytest.mark.parametrize("text", ["60.001,-9 60.001,-8.999", "60.001, -9 60.001 , -8.999"])
def test_a_goal_without_a_yaw_faces_onward(text):
    assert poses(*text.split()) == poses(text) == approximately(NORTH_THEN_EAST)


def test_a_yaw_is_kept():
    assert poses("60.001,-9,-2") == approximately([(0, 111.41, -2)])


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_the_same_goals(name, tmp_path):
    (tmp_path / name).write_text(FILES[name])
    assert poses(str(tmp_path / name)) == approximately(NORTH_THEN_EAST)


def test_a_goal_without_a_latitude_is_refused_and_not_skipped(tmp_path):
    (tmp_path / "goals.csv").write_text(FILES["goals.csv"] + ",-8.998\r\n")
    with pytest.raises(AckermannError, match="missing in 1 of the goals"):
        poses(str(tmp_path / "goals.csv"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "LATITUDE,LONGITUDE"),
        ("60.001 -9", "is no goal"),
        ("missing.csv", "no file"),
        ("60,001,-9,001", "is no goal"),
        ("60.001,-9,90", "in rad"),
        ("-9,60.001", "latitude first"),
        ("60.001,-9 60.101,-9", "goal 2.* over 1000 m"),
        ("nan,-9", "goal 1"),
        ("600,-9", "goal 1"),
    ],
)
def test_a_mistake_is_named(text, words):
    with pytest.raises(AckermannError, match=words):
        poses(*text.split())
