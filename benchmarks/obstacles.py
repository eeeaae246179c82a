"""The obstacle stop: reckless runs that must touch nothing, and laps that it must not slow.

F1TENTH_RACETRACKS is a checkout of f1tenth/f1tenth_racetracks.
"""

import os
from itertools import islice
from pathlib import Path

import numpy as np
from reckless_campaign import KINDS, LENGTH, reckless_commands, run, set_up

from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.occupancy_map import OCCUPIED, OccupancyMap
from ackermann_kinematics.pose import Pose
from ackermann_tools.drivers.following import PathDriver, plan_path
from ackermann_tools.drivers.path_file import read_path
from ackermann_tools.simulation import Simulation, TrueCar

FIRST_SEED = 600_000  # far from any seed that the stop was debugged with
RUNS, SAMPLE, MUJOCO_RUNS = 3000, 180, 54
PROGRESS = 250  # runs
LAP_SPEEDS = (2.0, 5.0)  # m/s


def outcomes(count, **options):
    found = []
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        found.append(run(seed, **options))
        if seed % PROGRESS == 0 or (found[-1].failure and not options):
            print(f"seed {seed}: {found[-1].failure or 'right'}", flush=True)
    return found


def campaign_row(name, runs):
    failed = sum(bool(each.failure) for each in runs)
    crept = sum(each.least_clearance <= 0 and not each.failure for each in runs)
    travel, top_speed = np.median([(each.travel, each.top_speed) for each in runs], axis=0)
    went_on = sum(each.went_on for each in runs)
    return (
        f"| {name} | {len(runs)} | **{failed}** | {crept} | {went_on} | {travel:.0f}"
        f" | {top_speed:.0%} |"
    )


def campaign_rows():
    real = outcomes(RUNS)
    for kind in dict.fromkeys(KINDS):
        own = [it for seed, it in enumerate(real, FIRST_SEED) if KINDS[seed % len(KINDS)] == kind]
        yield campaign_row(f"{kind}, real lidars", own)
    yield campaign_row("All, a healthy lidar", outcomes(SAMPLE, real=False))
    yield campaign_row("All, without the stop", outcomes(SAMPLE, stop=False))


def as_map(course, cell):
    """A cell is occupied if its middle is in a wall or a post."""
    west, east = course.walls[:, :2].min(), course.walls[:, :2].max()
    south, north = course.walls[:, 2:].min(), course.walls[:, 2:].max()
    x, y = np.meshgrid(
        *(np.arange(*span, cell) + cell / 2 for span in [(west, east), (south, north)])
    )
    walls = [(w < x) & (x < e) & (s < y) & (y < n) for w, e, s, n in course.walls]
    posts = [np.hypot(x - px, y - py) < radius for px, py, radius in course.posts]
    cells = np.any(walls + posts, axis=0) * OCCUPIED
    return OccupancyMap(cells.astype(np.int8), cell, Pose(west, south))


def least_clearance_in_mujoco(seed, layouts=False):
    """In margins, by the embedded simulator's own measure."""
    dice, vehicle, course, start = set_up(seed, layouts)
    margin = vehicle.obstacles.margin
    truth = TrueCar(noise=True, seed=seed)
    simulation = Simulation(vehicle, as_map(course, margin / 2), start=start, truth=truth)
    least = np.inf
    for command in islice(reckless_commands(dice, vehicle), round(LENGTH / vehicle.tick)):
        seen = simulation.step(*((command.speed, command.steering) if command else (0, 0)))
        least = min(least, seen.clearance / margin)
        if seen.touched:
            return 0.0
    return least


def lap_time(track, speed, stop):
    settings = {"lidar.samples": 1080, "lidar.rate": 40, "lidar.field_of_view": 4.7}
    settings["tyres.friction"] = 1.2
    vehicle = load_vehicle("racer", settings | {"obstacles.stop": stop})
    file = Path(f"{track}_centerline.csv")
    plan = plan_path(file, read_path(file), vehicle, speed)
    simulation = Simulation(
        vehicle, f"{track}_map.yaml", start=plan.start, truth=TrueCar(noise=True)
    )
    driver = PathDriver(vehicle, plan)
    log = simulation.run(driver)
    assert not driver.lost
    assert not simulation.incidents.failure
    return log["time"][-1]


def lap_rows(track):
    for speed in LAP_SPEEDS:
        guarded, free = (lap_time(track, speed, stop) for stop in (True, False))
        yield f"| {speed:g} m/s | {free:.2f} s | {guarded:.2f} s | {guarded / free - 1:.1%} |"


def measure():
    if "F1TENTH_RACETRACKS" not in os.environ:
        raise SystemExit(__doc__)
    seeds = range(FIRST_SEED, FIRST_SEED + MUJOCO_RUNS)
    laps = list(lap_rows(Path(os.environ["F1TENTH_RACETRACKS"], "Spielberg", "Spielberg")))
    in_mujoco = np.array([least_clearance_in_mujoco(seed) for seed in seeds])
    return "\n".join(
        [
            f"Reckless commands for {LENGTH:g} s, half of them by teleop, in three maps with posts"
            " and doorways that are scaled to the car. The car is kinematic, so its tyres never"
            " slide. Its steering lag is up to 30% off the vehicle file's, its drive lags by up to"
            " 0.08 s, and half of the cars have no encoders. Random vehicles have wheelbases of"
            " 0.25 to 2 m. Exact geometry judges each run.\n",
            "The real lidars are drawn at random: one flat lidar, two, or a 3D one. A flat one"
            " writes its scans as one of six drivers does. It sees 180° to 360° at 5.5 to 40 Hz,"
            " from any place on the car, tilted by up to 3° or upside down. It has up to 2 cm of"
            " noise, 20% of missing rays, 5% of lost scans and 0.15 s of latency. Half of them have"
            " a masked sector, or one of at least 45° that the driver crops. In 40% of the runs a"
            " lidar fails for 3 s: silent, covered, frozen, all NaN, all zero, or half lost. The"
            " vehicle file has the true mount and minimum range, and the obstacles are as high as"
            " the launch asks for. The healthy lidar is level and sees all round.\n",
            "A run fails if the car touches what a lidar has seen in time, or touches anything"
            " above the creeping speed or while `guarded`. Where one flat lidar sees the whole way"
            " ahead, the obstacles are taken away at the end, and a car that stays has failed.\n",
            "| Vehicle and lidar | Runs | Failed | Crept into something unseen | Went on at the end"
            " | Median travel, in car lengths | Median top speed, of the limit |",
            "|---|---|---|---|---|---|---|",
            *campaign_rows(),
            f"\nOf the first {MUJOCO_RUNS} of those vehicles and maps in the embedded simulator,"
            f" which has tyres and a healthy lidar, {sum(in_mujoco <= 0)} touched."
            f" The least clearance was {in_mujoco.min():.2f} margins.\n",
            "The `racer` follows Spielberg's centre line by its true pose, from rest to rest, with"
            " 1080 noisy rays over 270° at 40 Hz. The follower itself slows for the bends."
            " Its file states a friction of 1.2.\n",
            "| Top speed | Without the stop | With it | Slower by |\n|---|---|---|---|",
            *laps,
        ]
    )
