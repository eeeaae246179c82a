"""Steady circles on each simulator, beside the single-track model.

Gazebo is run on each platform whose workspace is built: `make workspace DISTRO=...`.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from figures import FOLDERS, ROOT, ROS_PYTHON
from steady_circles import FRONT, REAR, UNKNOWN_TYRES, WHEEL_ANGLE, on_mujoco

WORKSPACES = {"humble": ROOT / "install", "jazzy": ROOT / "install-jazzy"}

METHOD = f"""\
The `racer`, with cornering stiffnesses of {FRONT:g} at the front and {REAR:g} at the rear, and its wheels at
{WHEEL_ANGLE} rad. The formulas are R = L (1 + K v²) / tan δ and α = v² / (R g C), with the true speed and the
measured wheel angles. In Gazebo each rear wheel is driven at the speed for the expected turn, which
flatters the radius there, but not the slip angle. Gazebo's slip angle also includes what the car turns
in half a physics step, 2 ms. The last rows show what tyres without slip give.

| Simulator | Speed | 1 + K v² | Radius | From the formula | Rear slip angle | From the formula |
|---|---|---|---|---|---|---|"""  # noqa: E501


def rows(name, circles):
    return "".join(
        f"\n| {name} | {each.speed:.2f} m/s | {each.formula_radius / each.rolling_radius:.2f}"
        f" | {each.radius:.3f} m | {each.radius / each.formula_radius - 1:+.1%}"
        f" | {each.rear_slip:.4f} rad | {each.rear_slip / each.formula_slip - 1:+.1%} |"
        for each in circles
    )


def write_gazebo_rows(file):
    # These need ROS, and the venv has none.
    from ros_harness import PLATFORM, Bench
    from test_sim_tyres import racer, steady_circles

    with Bench() as bench:
        Path(file).write_text(rows(PLATFORM.gazebo, steady_circles(racer(bench))), "utf-8")


def gazebo_rows(distro, workspace):
    """In a shell that has sourced this platform and no other."""
    kept = {key: it for key, it in os.environ.items() if key.startswith(("HOME", "GZ_", "IGN_"))}
    environment = kept | {"PATH": "/usr/local/bin:/usr/bin:/bin", "PYTHONPATH": ":".join(FOLDERS)}
    script = 'source "$1" && source "$2" && exec "${@:3}"'
    setups = f"/opt/ros/{distro}/setup.bash", workspace / "local_setup.bash"
    code = "import sys, tyres_circles; tyres_circles.write_gazebo_rows(sys.argv[1])"
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as result:
        command = ["bash", "-c", script, "bash", *setups, ROS_PYTHON, "-c", code, result.name]
        subprocess.run(command, env=environment, check=True)
        return result.read()


def measure():
    unknown = on_mujoco(
        UNKNOWN_TYRES, cornering_stiffness_front=FRONT, cornering_stiffness_rear=REAR
    )
    return (
        METHOD
        + rows("MuJoCo", on_mujoco())
        + rows("MuJoCo, with a file that states no tyres", unknown)
        + "".join(gazebo_rows(*each) for each in WORKSPACES.items() if each[1].exists())
        + rows("MuJoCo, with `--true rigid_tyres=true`", on_mujoco(rigid_tyres=True))
    )
