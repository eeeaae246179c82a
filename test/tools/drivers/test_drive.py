"""`ackermann drive`, and its file of commands."""

from pathlib import Path

import numpy as np
import pytest
from support import ackermann

from ackermann_kinematics.motion import Command
from ackermann_tools.drivers.command_file import read_commands


def test_commands_are_read_under_a_row_of_units():
    Path("go.csv").write_text("Time;Speed;Yaw rate\ns;m/s;rad/s\n0,5;1;-0,25\n")
    assert read_commands(Path("go.csv")) == [(0.5, Command(1.0, -0.25))]


def test_drive_sends_one_message_a_row_and_ends_at_rest():
    Path("go.csv").write_text("time,speed,yaw_rate,steering\n0,0.3,0,\n2,0.3,,0.05\n")
    ackermann("drive", "go.csv", "--out", "out")
    log = np.genfromtxt("out/run.csv", delimiter=",", names=True)
    assert np.diff(log["time"]) == pytest.approx(0.02)
    assert np.interp([0.4, 1.5, 2.4], log["time"], log["speed"]) == pytest.approx(
        [0.3, 0, 0.3], abs=0.01
    )
    assert (log["speed"][-1], log["steering"][-1]) == pytest.approx((0, 0.05), abs=1e-3)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("time,speed\n0,1\n", "needs a column yaw_rate or steering"),
        ("time,speed,steering\n1,1,0\n0,1,0\n", "go.csv:3: time is negative or goes back"),
        ("time,speed,steering\n0,1,0\n500000,1,0\n", "the limit is 7200 s"),
        ("time,speed,yaw_rate,steering\n0,1,0,0\n", "go.csv:2: give one of"),
        (
            "time,speed,steering\n0,1,0\n0.1,1,-20\n",
            "go.csv:3: a steering of -20 looks like degrees",
        ),
        ("time,speed,Steering (deg)\n0,1,1\n", "steering_(deg) is not in SI units"),
        ("time,speed,steering_deg\n0,1,1\n", "steering_deg is not in SI units"),
        ("time,speed,yaw rate [°/s]\n0,1,1\n", "yaw_rate_[°/s] is not in SI units"),
        ("time,speed,steering\ns,m/s,deg\n0,1,20\n", "steering_(deg) is not in SI units"),
        ("time,speed,steering\n0,1,0\nnan,1,0\n", "go.csv:3: time is not finite"),
        ("time (ms),speed,steering\n0,1,0\n", "time_(ms) is not in SI units"),
    ],
)
def test_a_bad_command_file_is_refused(text, words):
    Path("go.csv").write_text(text, "utf-8")
    assert words in ackermann("drive", "go.csv", status=2)


@pytest.mark.parametrize(
    ("rows", "notes"),
    [
        ("0,0.2,0 0.5,0.2,0.5 0.9,0,0 3,0,0", []),
        ("0,0.2,0 1,0.2,0 2,0,0", ["Rows too far apart: ", "from 0 s to 1 s, and in 1 more"]),
        ("0,0.2,0 0.2,0.2,1.5", ["Beyond full lock: 1.5 rad at 0.20 s", "degrees"]),
    ],
)
def test_drive_says_where_the_car_will_not_do_as_the_file_reads(rows, notes):
    Path("go.csv").write_text("\n".join(["time,speed,steering", *rows.split()]))
    said = ackermann("drive", "go.csv")
    assert all(words in said for words in notes)
    assert said.replace("Slowed or held: ", "").count(": ") == 1 + bool(notes)  # and "Report: "


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("time,speed,steering\n0,0.5,1.5708\n", "needs 628 m/s at the steered wheel"),
        ("time,speed,yaw_rate\n0,0,0.5\n1,0,0\n", "Rows too far apart"),
    ],
)
def test_drive_knows_a_vehicle_that_turns_in_place(text, note):
    Path("go.csv").write_text(text)
    assert note in ackermann("drive", "go.csv", "--vehicle", "tugger")
