"""The proving ground in Gazebo, for the presets that do not steer like a car.

A run is on the sourced ROS. It is kept in log/layouts_gazebo/, so after one on each platform the
table has both. Name presets to run only those.
"""

import contextlib
import math
import shutil
import sys
from pathlib import Path

from ros_harness import PLATFORM, Bench

from ackermann_description.platforms import PLATFORMS
from ackermann_description.vehicle_file import load_vehicle
from ackermann_tools.logs.run_file import read_run
from ackermann_tools.proving.manoeuvres import manoeuvres
from ackermann_tools.proving.results import tally
from ackermann_tools.proving.verdicts import judge

PRESETS = ("forklift", "tugger", "rover")
RUNS = Path(__file__).resolve().parents[1] / "log" / "layouts_gazebo"
_TIMEOUT = 3600.0  # s


def measure(presets=PRESETS):
    for preset in presets:
        prove(preset, RUNS / PLATFORM.gazebo / preset)
    rows = [
        [f"`{preset}`", platform.gazebo, *_figures(preset, folder)]
        for preset in PRESETS
        for platform in PLATFORMS.values()
        if (folder := RUNS / platform.gazebo / preset).exists()
    ]
    heading = ["Preset", "Gazebo", "Checks passed", "Centre miss", "Wheel's angle", "Radius"]
    return "\n".join(
        [
            "`prove.launch.py` with its defaults. The last three columns are the worst errors in"
            " the steady turns, by the measured joints and the true pose. The centre miss is the"
            " angle by which a wheel's axle misses the common turning centre; a single steered"
            " wheel has none. The target for both angles is 0.2°. Gazebo's joints have no play, and"
            " its tyres here have no slip angle.\n",
            *(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *rows]),
        ]
    )


def prove(preset, folder):
    shutil.rmtree(folder, ignore_errors=True)
    with contextlib.redirect_stdout(sys.stderr), Bench() as bench:
        launch = bench.launch("prove.launch.py", f"vehicle:={preset}", f"out:={folder}")
        launch.popen.wait(_TIMEOUT)
        assert folder.exists(), "the launch has ended before its report"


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


if __name__ == "__main__":
    print(measure(sys.argv[1:] or PRESETS))
