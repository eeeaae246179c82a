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
from ackermann_tools.drivers.following import PathDriver, plan_file
from ackermann_tools.simulation import Simulation, TrueCar

RUNS, MUJOCO_RUNS = 3000, 54
CLOSE_CALL = 0.3  # margins
PROGRESS = 250  # runs
LAP_SPEEDS = (2.0, 5.0)  # m/s


def guarded_run(seed):
    outcome = run(seed)
    if outcome.least_clearance < CLOSE_CALL or seed % PROGRESS == 0:
        print(f"seed {seed} came within {outcome.least_clearance:.2f} margins", flush=True)
    return outcome


def campaign_rows():
    guarded = np.array([guarded_run(seed) for seed in range(RUNS)])
    unguarded = np.array([run(seed, stop=False) for seed in range(RUNS)])
    kinds = np.resize(KINDS, RUNS)
    for kind in dict.fromkeys(KINDS):
        clearance, travel, top_speed = guarded[kinds == kind].T
        yield (
            f"| {kind} | {len(clearance)} | **{sum(clearance <= 0)}**"
            f" | {sum(unguarded[kinds == kind, 0] <= 0)}"
            f" | {clearance.min():.2f} | {np.median(clearance):.2f}"
            f" | {np.median(travel):.0f} | {np.median(top_speed):.0%} |"
        )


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


def least_clearance_in_mujoco(seed):
    """In margins, by the embedded simulator's own measure."""
    dice, vehicle, course, start = set_up(seed)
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
    vehicle = load_vehicle("racer", settings | {"obstacles.stop": stop})
    plan, _ = plan_file(Path(f"{track}_centerline.csv"), vehicle, speed, False, 0, {})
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
    laps = list(lap_rows(Path(os.environ["F1TENTH_RACETRACKS"], "Spielberg", "Spielberg")))
    in_mujoco = np.array([least_clearance_in_mujoco(seed) for seed in range(MUJOCO_RUNS)])
    return "\n".join(
        [
            f"Reckless commands for {LENGTH:g} s, half of them by teleop, in three maps with posts"
            " and doorways that are scaled to the car. The car is kinematic, so its tyres never"
            " slide. Its steering lag is up to 30% off the vehicle file's, its drive lags by up to"
            " 0.08 s, and half of the cars have no encoders. The lidar sees all round, with 360"
            " rays at 10 Hz (40 Hz in every seventh run), 1 cm of noise, 0.1% stray and 2% missing"
            " returns, and up to 0.1 s of latency. Random vehicles have wheelbases of 0.25 to 2 m."
            " Exact geometry judges each run.\n",
            "| Vehicle | Runs | Touched | Touched without the stop | Least clearance, in margins"
            " | Its median | Median travel, in car lengths | Median top speed, of the limit |",
            "|---|---|---|---|---|---|---|---|",
            *campaign_rows(),
            f"\nOf the first {MUJOCO_RUNS} of those vehicles and maps in the embedded simulator,"
            f" which has tyres, {sum(in_mujoco <= 0)} touched. The least clearance was"
            f" {in_mujoco.min():.2f} margins.\n",
            "The `racer` follows Spielberg's centre line by its true pose, from rest to rest, with"
            " 1080 noisy rays over 270° at 40 Hz. The follower itself slows for the bends.\n",
            "| Top speed | Without the stop | With it | Slower by |\n|---|---|---|---|",
            *laps,
        ]
    )
