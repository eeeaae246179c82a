"""The campaigns on the obstacle stop and on grip, with the steering layout drawn at random."""

import math
from unittest import mock

import grip
import obstacles
from publishing import seeds, table
from random_cars import Outcome, drive_random_car

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.grip import Grip

RUNS, HEALTHY, UNGUARDED, ON_MUJOCO, CARS, UNLIMITED = 150, 24, 30, 6, 150, 20

METHOD = """\
These are the campaigns of [the obstacle stop](#the-obstacle-stop) and of
[staying in control](#staying-in-control), with other steering layouts. A random car steers its rear
pair of wheels, both pairs, or a single wheel at either end. It drives either axle, or both. Half of
the single wheels steer up to 90°. In the first table, half of the runs use the three presets."""


def reckless_runs():
    real = obstacles.outcomes(RUNS, layouts=True)
    healthy = obstacles.outcomes(HEALTHY, layouts=True, real=False)
    cases = {
        "Realistic lidars": real,
        "A healthy lidar": healthy,
        "Without the obstacle stop": obstacles.outcomes(UNGUARDED, layouts=True, stop=False),
    }
    rows = [obstacles.campaign_row(name, list(runs.values())) for name, runs in cases.items()]
    return f"{table(obstacles.HEADING, rows)}\n\n{obstacles.failures(real, healthy)}".strip()


def without_grip_limits(seed):
    """The supervisor uses only the file's limits. An unstable simulation counts as a crash."""
    with mock.patch.object(Grip, "_holds", return_value=True):
        try:
            return drive_random_car(seed, layouts=True)
        except AckermannError:
            return Outcome(1.0, math.pi / 2, math.pi)


def hard_drives():
    cars = {seed: drive_random_car(seed, layouts=True) for seed in seeds(CARS)}
    unlimited = [without_grip_limits(seed) for seed in seeds(UNLIMITED)]
    rows = [grip.row("On MuJoCo", cars.values()), grip.row("Without the grip limits", unlimited)]
    return f"{table(grip.HEADING, rows)}\n\n{grip.failures(cars)}".strip()


def measure():
    on_mujoco = obstacles.on_mujoco(ON_MUJOCO, layouts=True)
    return "\n\n".join([METHOD, reckless_runs(), on_mujoco, hard_drives()])
