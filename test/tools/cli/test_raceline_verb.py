"""`ackermann raceline`, and `follow` on what it writes."""

import json
import math
import shlex
from pathlib import Path

import numpy as np
import pytest
from maps import save_map, yard
from support import ROOT, ackermann

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.racing import find_race_line

TRACK = ROOT / "examples" / "track.yaml"
RACER = ("--start", 0, 0, 0, "--out", "line.csv", "--vehicle", "racer")


def ring(speck=254, **keys):
    """Free between radii of 2 and 4 m about (5, 5), and with a speck on the inner line."""
    middles = np.arange(-5, 5, 0.05) + 0.025
    places = middles + 1j * middles[::-1, None]
    pixels = np.where(np.abs(np.abs(places) - 3) < 1, 254, 205)
    pixels[np.abs(places - 2.3) < 0.05] = speck
    return save_map(pixels, **keys)


def test_the_printed_command_drives_the_line_in_its_time_and_with_its_clearance():
    said = ackermann("raceline", TRACK, *RACER, "--clearance", 0.2, "--set", "lidar.enabled=false")
    _, *command = shlex.split(said.rpartition("simulation:")[2])
    run = json.loads(ackermann(*command, "--json"))
    x, y, _, speeds = np.loadtxt("line.csv", delimiter=",", skiprows=1).T
    planned = (np.hypot(np.diff(x), np.diff(y)) / speeds[1:]).sum()
    assert float(said.partition("Flying lap")[2].split()[0]) == pytest.approx(planned, abs=0.01)
    assert run["lap_times"] == pytest.approx([planned], rel=0.02)
    assert run["least_clearance"] == pytest.approx(0.21, abs=0.03)
    assert run["path"]["moved"] < 0.002


def test_the_centre_line_has_f1tenths_columns_and_follow_reads_it():
    said = ackermann("raceline", TRACK, *RACER, "--centre-line")
    assert Path("line.csv").read_text().startswith("# x_m,y_m,w_tr_right_m,w_tr_left_m\n")
    assert np.loadtxt("line.csv", delimiter=",")[:, 2:] == pytest.approx(1.1, abs=0.12)
    assert "narrowest" in said
    assert "Lap 1" in ackermann("follow", "line.csv", "--vehicle=racer", "--laps=1", "--speed=5")
    assert "already exists" in ackermann("raceline", TRACK, *RACER, "--centre-line", status=2)


@pytest.mark.parametrize(("shade", "is_wall"), [(205, False), (0, True)])
def test_unknown_floor_is_a_wall_but_a_speck_of_it_is_not(shade, is_wall):
    line = find_race_line(load_vehicle("racer"), ring(shade), (5, 2, 0), 0.1)
    from_middle = line.points @ [1, 1j] - (5 + 5j)
    assert np.abs(from_middle).min() == pytest.approx(2.27, abs=0.03)
    assert (np.abs(from_middle - 2.3).min() > 0.24) == is_wall


def test_a_map_with_a_yaw_gives_the_line_in_the_worlds_frame():
    middle = 100 - 50j + (5 + 5j) * np.exp(2j)
    start = (middle.real, middle.imag - 3, math.pi)
    line = find_race_line(load_vehicle("racer"), ring(origin=[100, -50, 2]), start, 0.1)
    assert np.abs(line.points @ [1, 1j] - middle) == pytest.approx(2.27, abs=0.05)


def test_a_refusal_names_the_map_and_writes_nothing():
    assert "map.yaml: no closed track" in ackermann("raceline", yard(), *RACER, status=2)
    assert "0 m or more" in ackermann("raceline", TRACK, *RACER, "--clearance", -1, status=2)
    assert "its clearance" in ackermann("raceline", TRACK, *RACER, "--clearance", 20, status=2)
    assert "give it in rad" in ackermann("raceline", TRACK, *RACER, "--start", 0, 0, 90, status=2)
    assert not Path("line.csv").exists()
    with pytest.raises(AckermannError, match="three finite numbers"):
        find_race_line(load_vehicle("racer"), TRACK, (0, 0))
