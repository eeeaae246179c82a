"""The obstacle stop: reckless runs that must touch nothing, and laps that it must not slow.

F1TENTH_RACETRACKS is a checkout of f1tenth/f1tenth_racetracks.
"""

import os
from itertools import islice
from pathlib import Path

import numpy as np
from publishing import FIRST_SEED, seeds, table
from reckless_campaign import FAILS_FOR, IN_TIME, KINDS, LENGTH, reckless_commands, run, set_up

from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.occupancy_map import OCCUPIED, OccupancyMap
from ackermann_kinematics.pose import Pose
from ackermann_tools.drivers.following import PathDriver, plan_path
from ackermann_tools.drivers.path_file import read_path
from ackermann_tools.simulation import Simulation, TrueCar

RUNS, HEALTHY, UNGUARDED, ON_MUJOCO = 720, 36, 54, 12
LAP_SPEED = 5.0  # m/s
HOKUYO = {"lidar.samples": 1080, "lidar.rate": 40, "lidar.field_of_view": 4.7}
HEADING = (
    "Case|Runs|Failed|Crept into something unseen|Drove on at the end"
    "|Median travel, in car lengths|Median top speed, of the limit"
)

METHOD = f"""\
Each car receives reckless commands for {LENGTH:g} s, in one of three maps with posts and doorways.
The maps are scaled to the car. In half of the runs, the commands come from teleop. The car is
kinematic, so its tyres never slide. Its steering lag differs from the vehicle file by up to 30%,
and its drive lags by up to 0.08 s. Half of the cars have no encoders. The random cars have
wheelbases of 0.25 to 2 m. Contact is detected by exact geometry.

The realistic lidars are drawn at random: one planar lidar, two, or a 3D one. A planar lidar
writes its scans as one of six real drivers does. It sees 180° to 360° at 5.5 to 40 Hz. It is
anywhere on the car, and may be tilted by up to 3° or upside down. It has up to 2 cm of noise and
0.15 s of latency, and loses up to 20% of its rays and 5% of its scans. Half of these lidars have a
masked sector, or a sector of at least 45° that the driver crops. In 40% of the runs, a lidar fails
for {FAILS_FOR:g} s: it is silent, covered, frozen, all NaN, all zero, or half lost. The healthy
lidar is level and sees all round.

A run fails if the car touches something that a lidar saw at least {IN_TIME:g} s earlier. It also
fails if the car touches anything above the creep speed, or while it reports `guarded`. If one
planar lidar sees everything ahead, the obstacles are removed at the end, and the car must then
drive on. Two conditions are favourable: the vehicle file has the lidar's true pose and minimum
range, and no obstacle is lower than the height that the launch prints."""


def outcomes(count, **options):
    return {seed: run(seed, **options) for seed in seeds(count)}


def failures(*campaigns):
    """A list of the failed runs, so that anyone can repeat them."""
    runs = (each for campaign in campaigns for each in campaign.items())
    return "\n".join(f"- Seed {seed} failed: {it.failure}." for seed, it in runs if it.failure)


def campaign_row(name, runs):
    travel, top_speed = np.median([(each.travel, each.top_speed) for each in runs], axis=0)
    return [
        name,
        len(runs),
        f"**{sum(bool(each.failure) for each in runs)}**",
        sum(each.least_clearance <= 0 and not each.failure for each in runs),
        sum(each.went_on for each in runs),
        f"{travel:.0f}",
        f"{top_speed:.0%}",
    ]


def campaign():
    real, healthy = outcomes(RUNS), outcomes(HEALTHY, real=False)
    rows = []
    for kind in dict.fromkeys(KINDS):
        own = [each for seed, each in real.items() if KINDS[seed % len(KINDS)] == kind]
        rows.append(campaign_row(f"{kind}, realistic lidars", own))
    rows.append(campaign_row("All, a healthy lidar", list(healthy.values())))
    unguarded = outcomes(UNGUARDED, stop=False)
    rows.append(campaign_row("All, without the obstacle stop", list(unguarded.values())))
    return f"{table(HEADING, rows)}\n\n{failures(real, healthy)}".strip()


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
    """The minimum clearance in margins, as the embedded simulator measures it."""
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


def on_mujoco(count, layouts=False):
    least = np.array([least_clearance_in_mujoco(seed, layouts) for seed in seeds(count)])
    return (
        f"The first {count} of those cars also drive on MuJoCo, with tyres and a healthy lidar."
        f" Of these, {sum(least <= 0)} touched something."
        f" The minimum clearance was {least.min():.2f} margins."
    )


def lap_time(name, vehicle, speed, **options):
    """The time along a track's centre line in s, or None if the car does not finish the lap."""
    track = Path(os.environ["F1TENTH_RACETRACKS"], name, name)
    file, truth = Path(f"{track}_centerline.csv"), TrueCar(noise=True, seed=FIRST_SEED)
    plan = plan_path(file, read_path(file), vehicle, speed)
    simulation = Simulation(vehicle, f"{track}_map.yaml", start=plan.start, truth=truth, **options)
    driver = PathDriver(vehicle, plan)
    log = simulation.run(driver)
    return None if driver.lost or simulation.incidents.failure else log["time"][-1]


def lap_cells(free, guarded):
    times = [f"{each:.1f} s" if each else "no lap" for each in (free, guarded)]
    return [*times, f"{guarded / free - 1:.1%}" if free and guarded else ""]


def laps():
    racer = load_vehicle("racer", HOKUYO | {"tyres.friction": 1.2})
    cars = (racer.changed({"obstacles.stop": stop}) for stop in (False, True))
    row = [f"{LAP_SPEED:g} m/s", *lap_cells(*(lap_time("Spielberg", it, LAP_SPEED) for it in cars))]
    return table("Top speed|Lap without the obstacle stop|With it|Slower by", [row])


def measure():
    if "F1TENTH_RACETRACKS" not in os.environ:
        raise SystemExit(__doc__)
    cost = (
        "The next table shows how much the obstacle stop slows a lap. The `racer` follows"
        " Spielberg's centre line with its true pose, from rest to rest. Its lidar has 1080 noisy"
        " rays over 270° at 40 Hz, and its file states a friction of 1.2. In both laps, the"
        " follower itself slows down for the curves."
    )
    return "\n\n".join([METHOD, campaign(), on_mujoco(ON_MUJOCO), cost, laps()])
