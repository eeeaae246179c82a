"""The proving ground in Gazebo, for the presets that do not steer like a car."""

import math
import tempfile
from pathlib import Path

from publishing import table
from ros_harness import PLATFORM, Bench

from ackermann_description.vehicle_file import load_vehicle
from ackermann_tools.logs.run_file import read_run
from ackermann_tools.proving.manoeuvres import manoeuvres
from ackermann_tools.proving.results import tally
from ackermann_tools.proving.verdicts import judge

PRESETS = ("forklift", "tugger", "rover")
_TIMEOUT = 3600.0  # s


def measure():
    rows = [[f"`{preset}`", *prove(preset)] for preset in PRESETS]
    return (
        f"`prove.launch.py` runs with its defaults, in Gazebo {PLATFORM.gazebo}. The last three"
        " columns are the worst errors in the steady turns, by the measured joints and the true"
        " pose. The turning centre's error is the angle between a wheel's axle and the line to the"
        " common turning centre. A single steered wheel has no such error. Gazebo's joints have no"
        " play, and its tyres here have no slip angle.\n\n"
    ) + table("Preset|Checks passed|Turning centre|Wheel's angle|Radius", rows)


def prove(preset):
    with tempfile.TemporaryDirectory() as scratch, Bench() as bench:
        folder = Path(scratch, "out")
        bench.launch("prove.launch.py", f"vehicle:={preset}", f"out:={folder}").popen.wait(_TIMEOUT)
        assert folder.exists(), "the launch has ended before its report"
        return _figures(preset, folder)


def _figures(preset, folder):
    vehicle = load_vehicle(preset)
    logs = {run.name: read_run(folder / f"{run.name}.csv")[0] for run in manoeuvres(vehicle, [])}
    verdicts = judge(vehicle, logs)

    def worst(ending, factor, unit):
        errors = [
            math.inf if each.measured is None else abs(each.measured - each.expected)
            for each in verdicts
            if each.quantity.endswith(ending)
        ]
        return f"{factor * max(errors):.3f}{unit}" if errors else ""

    angles = (worst(each, math.degrees(1), "°") for each in ("centre miss", " wheel"))
    return tally(verdicts), *angles, worst("radius", 1, " m")
