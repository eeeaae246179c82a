"""The reckless campaign and the campaign on grip, with the steering layout drawn at random."""

import math
from unittest import mock

import grip
import obstacles
from random_cars import Outcome, drive_random_car
from reckless_campaign import run

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.grip import Grip

FIRST_SEED = 710_000  # far from any seed that was debugged with
REAL, HEALTHY, UNGUARDED, ON_MUJOCO, CARS, UNLIMITED = 240, 120, 30, 24, 200, 20


def seeds(count):
    return range(FIRST_SEED, FIRST_SEED + count)


def reckless_row(name, count, **options):
    runs = [run(seed, layouts=True, **options) for seed in seeds(count)]
    for seed, each in zip(seeds(count), runs, strict=True):
        if each.failure and options.get("stop", True):
            print(f"seed {seed}: {each.failure}", flush=True)
    return obstacles.campaign_row(name, runs)


def without_grip_limits(seed):
    """The supervisor keeps only to the file's limits. A simulation that blows up has crashed."""
    with mock.patch.object(Grip, "_holds", return_value=True):
        try:
            return drive_random_car(seed, layouts=True)
        except AckermannError:
            return Outcome(1.0, math.pi / 2, math.pi)


def measure():
    touches = sum(not obstacles.least_clearance_in_mujoco(it, True) for it in seeds(ON_MUJOCO))
    cars = [drive_random_car(seed, layouts=True) for seed in seeds(CARS)]
    for seed, each in zip(seeds(CARS), cars, strict=True):
        if each.severity >= 1 or each.false_alarm:
            print(f"seed {seed}: {each}", flush=True)
    unlimited = [without_grip_limits(seed) for seed in seeds(CARS + UNLIMITED)[CARS:]]
    return "\n".join(
        [
            "These are the campaigns of [the obstacle stop](#the-obstacle-stop) and of [staying in"
            " control](#staying-in-control). A random car steers its rear pair, both pairs, or a"
            " single wheel at either end, and drives either axle or both. Half of the single wheels"
            " reach 90°. In the first table, half of the runs are of the three presets.\n",
            "| Lidars | Runs | Failed | Crept into what no lidar saw | Went on afterwards"
            " | Median travel, in lengths | Median top speed |\n|---|---|---|---|---|---|---|",
            reckless_row("Real ones", REAL),
            reckless_row("A healthy one", HEALTHY, real=False),
            reckless_row("Without the stop", UNGUARDED, stop=False),
            f"\nOn MuJoCo, with a healthy lidar, {touches} of the first {ON_MUJOCO} touched.\n",
            *grip.METHOD.splitlines()[-2:],
            grip.row("On MuJoCo", cars),
            grip.row("Without the caps on grip", unlimited),
        ]
    )
