"""The shipped F1TENTH file, whose motor does not turn under 0.4 m/s."""

import json

import numpy as np
import pytest
from shapes import three_point_turn
from support import ROOT, ackermann

VEHICLE = ("--vehicle", ROOT / "examples" / "f1tenth.yaml")


@pytest.mark.long
def test_it_passes_the_proving_ground():
    assert json.loads(ackermann("prove", *VEHICLE, "--json"))["passed"]


def test_the_follower_shunts_and_stops_on_the_spot():
    np.savetxt("turn.csv", three_point_turn(1.8), delimiter=",")
    result = json.loads(ackermann("follow", "turn.csv", *VEHICLE, "--json"))
    assert result["max_cross_track"] < 0.02
    assert result["end_error"] < 0.02


def test_the_calibration_drive_asks_for_no_less_and_stays_in_its_room():
    ackermann("prove", "calibration", *VEHICLE, "--out", "drive")
    log = np.genfromtxt("drive/calibration.csv", delimiter=",", names=True)
    asked = np.abs(log["asked_speed"])
    assert asked[asked > 0].min() >= 0.4
    assert 3 * 0.33 < np.ptp(log["x"]) < 5 * 0.33
