"""Steady circles on each simulator, beside the single-track model.

Gazebo is run on each platform whose workspace is built: `make workspace DISTRO=...`.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from figures import FOLDERS, ROOT, ROS_PYTHON
from publishing import table
from steady_circles import FRONT, REAR, UNKNOWN_TYRES, WHEEL_ANGLE, on_mujoco

WORKSPACES = {"humble": ROOT / "install", "jazzy": ROOT / "install-jazzy"}

METHOD = f"""\
The `racer` has cornering stiffnesses of {FRONT:g} at the front and {REAR:g} at the rear, and a steering angle of
{WHEEL_ANGLE} rad. The formulas are R = L (1 + K v²) / tan δ and α = v² / (R g C), with the true speed and the
measured wheel angles. In Gazebo, each rear wheel is driven at the speed for the expected turn. That makes
the radius look better than it is, but not the slip angle. Gazebo's slip angle also includes the car's turn
in half a physics step, which is 2 ms. The last rows show tyres without slip.
"""  # noqa: E501
HEADING = "Simulator|Speed|1 + K v²|Radius|From the formula|Rear slip angle|From the formula"


def rows(name, circles):
    return [
        [
            name,
            f"{each.speed:.2f} m/s",
            f"{each.formula_radius / each.rolling_radius:.2f}",
            f"{each.radius:.3f} m",
            f"{each.radius / each.formula_radius - 1:+.1%}",
            f"{each.rear_slip:.4f} rad",
            f"{each.rear_slip / each.formula_slip - 1:+.1%}",
        ]
        for each in circles
    ]


def write_gazebo_rows(file):
    # These need ROS, and the venv has none.
    from ros_harness import PLATFORM, Bench
    from test_sim_tyres import racer, steady_circles

    with Bench() as bench:
        Path(file).write_text(json.dumps(rows(PLATFORM.gazebo, steady_circles(racer(bench)))))


def gazebo_rows(distro, workspace):
    """Measure in a shell that has sourced this platform and no other."""
    kept = {key: it for key, it in os.environ.items() if key.startswith(("HOME", "GZ_", "IGN_"))}
    environment = kept | {"PATH": "/usr/local/bin:/usr/bin:/bin", "PYTHONPATH": ":".join(FOLDERS)}
    script = 'source "$1" && source "$2" && exec "${@:3}"'
    setups = f"/opt/ros/{distro}/setup.bash", workspace / "local_setup.bash"
    code = "import sys, tyres_circles; tyres_circles.write_gazebo_rows(sys.argv[1])"
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as result:
        command = ["bash", "-c", script, "bash", *setups, ROS_PYTHON, "-c", code, result.name]
        subprocess.run(command, env=environment, check=True)
        return json.load(result)


def measure():
    unknown = on_mujoco(
        UNKNOWN_TYRES, cornering_stiffness_front=FRONT, cornering_stiffness_rear=REAR
    )
    built = {distro: workspace for distro, workspace in WORKSPACES.items() if workspace.exists()}
    lines = [
        *rows("MuJoCo", on_mujoco()),
        *rows("MuJoCo, with a file that states no tyres", unknown),
        *(row for each in built.items() for row in gazebo_rows(*each)),
        *rows("MuJoCo, with `--true rigid_tyres=true`", on_mujoco(rigid_tyres=True)),
    ]
    return f"{METHOD}\n{table(HEADING, lines)}"
