"""Rewrites docs/figures.md: every section, or those whose modules are named as arguments."""

import os
import platform
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "figures.md"
_TESTS = ("test", "test/bringup", "test/bringup/launching", "test/bringup/nodes")
FOLDERS = [str(ROOT / folder) for folder in ("benchmarks", *_TESTS)]
ROS_PYTHON = "/usr/bin/python3"
FRESH_SEEDS = range(1_200_000, 10**9, 1200)
"""Far above those of the tests. The step keeps the remainders by which campaigns choose cars."""
INTRODUCTION = """\
# Figures

This page has every measured figure of the project, with its method. `make bench` writes all of it,
and `make bench SECTIONS='cost tracking'` rewrites only those sections.

Each section's last line names its script, its seed and the machine. The seed is drawn at random
when the section is run, so the code was not debugged on it. Set `BENCH_SEED` to repeat a run.

The [README](../README.md#what-has-been-tested) has the versions. ROS was a lightly optimised build
from source, so Ubuntu's packages should need less CPU. The published race lines are from
[f1tenth_racetracks](https://github.com/f1tenth/f1tenth_racetracks).

"""


def result_of(python, path, module, function):
    """What a benchmark returns. What it prints on the way goes to the terminal."""
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as result:
        code = (
            f"import pathlib, sys, {module};"
            f" pathlib.Path(sys.argv[1]).write_text(str({module}.{function}()), 'utf-8')"
        )
        # The venv must not see ROS's packages, but it may start a Python that must.
        environment = {
            "ROS_PYTHONPATH": ros_path(),
            **os.environ,
            "PYTHONPATH": os.pathsep.join(path),
        }
        subprocess.run([python, "-c", code, result.name], env=environment, check=True)
        return result.read()


def ros_path():
    return os.environ.get("ROS_PYTHONPATH") or os.environ.get("PYTHONPATH", "")


def under_ros(module, function="measure"):
    return result_of(ROS_PYTHON, [*FOLDERS, ros_path()], module, function)


def in_venv(module):
    return result_of(sys.executable, [*FOLDERS, str(ROOT)], module, "measure")


SECTIONS = {
    "comparison": ("Beside the alternatives", under_ros),
    "tracking": ("Following a path", in_venv),
    "tyres": ("Tyres that slip", in_venv),
    "recordings": ("Following a recording", in_venv),
    "fortress": ("Driving on Fortress", under_ros),
    "faults": ("On a bad day", in_venv),
    "grip": ("Staying in control", in_venv),
    "driven": ("Driven wheels", in_venv),
    "obstacles": ("The obstacle stop", in_venv),
    "real_scans": ("The obstacle stop on real scans", in_venv),
    "navigation": ("Nav2", under_ros),
    "drifting": ("Arriving with odometry that drifts", under_ros),
    "gps": ("Driving by GPS", in_venv),
    "teach_and_repeat": ("Teach and repeat", in_venv),
    "slopes": ("Slopes", in_venv),
    "outdoors": ("Outdoors on Fortress", under_ros),
    "layouts_tools": ("Other steering: proving, calibration and paths", in_venv),
    "layouts_gazebo": ("Other steering in Gazebo", under_ros),
    "layouts_safety": ("Other steering: obstacles and grip", in_venv),
    "go": ("Trying a site without ROS", in_venv),
    "raceline": ("Race lines", in_venv),
    "cost": ("CPU and latency", under_ros),
    "simulators": ("The two simulators' speed", in_venv),
    "large_maps": ("Large maps on Fortress", under_ros),
    "racetrack": ("Beside f1tenth_gym", in_venv),
    "learning": ("Learning, and meeting others", in_venv),
    "calibration": ("Calibration", in_venv),
    "vesc": ("Through a VESC's driver", under_ros),
}
OUTSIDE_PATHS = {
    "gps": {"VICTORIA_PARK"},
    "tyres": {"F1TENTH_GYM", "MAP_CONTROLLER", "ON_TRACK_SYSID", "COMMONROAD"}
    | {"F1TENTH_RACETRACKS", "DART_LOGS"},
    "real_scans": {"BREEZYSLAM", "F1TENTH_INI"},
    "large_maps": {"F1TENTH_RACETRACKS", "NAV2_MAPS"},
    "learning": {"F1TENTH_RACETRACKS", "LEARNING_PYTHON"},
    "go": {"NAV2_MAPS", "AWS_WAREHOUSE"},
    "raceline": {"F1TENTH_RACETRACKS", "F1TENTH_MAPS", "F1TENTH_INI"},
    "racetrack": {"F1TENTH_RACETRACKS", "F1TENTH_PYTHON"},
}
"""The variables without which a section is left as it is. Its module says what they hold."""


def machine():
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return f"{os.cpu_count()} {platform.machine()} cores, {system}"


def section(module, seed):
    os.environ["BENCH_SEED"] = str(seed)
    text = SECTIONS[module][1](module).strip()
    return f"{text}\n\n_`benchmarks/{module}.py`, seed {seed}, on {machine()}._\n\n"


def write(title, body):
    _, *parts = re.split(r"^## (.*)\n\n", PAGE.read_text("utf-8") + "\n", flags=re.M)
    bodies = dict(zip(parts[::2], parts[1::2], strict=True)) | {title: body}
    sections = [f"## {name}\n\n{bodies[name]}" for name, _ in SECTIONS.values() if name in bodies]
    PAGE.write_text((INTRODUCTION + "".join(sections)).rstrip() + "\n", "utf-8")


def main(modules):
    seed = os.environ.get("BENCH_SEED")
    for module in modules:
        if missing := OUTSIDE_PATHS.get(module, set()) - os.environ.keys():
            raise SystemExit(f"set {' and '.join(missing)}; see benchmarks/{module}.py")
        write(SECTIONS[module][0], section(module, seed or random.choice(FRESH_SEEDS)))


if __name__ == "__main__":
    possible = [each for each in SECTIONS if os.environ.keys() >= OUTSIDE_PATHS.get(each, set())]
    main(sys.argv[1:] or possible)
