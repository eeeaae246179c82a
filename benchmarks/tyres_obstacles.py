"""The obstacle stop on other people's physics: fast turns that must touch nothing, and its cost.

It needs the paths of peer_plants.py, and F1TENTH_RACETRACKS: a checkout of
f1tenth/f1tenth_racetracks.
"""

import cmath
import os
from pathlib import Path
from unittest.mock import patch

import numpy as np
from obstacle_course import Course, Drive
from peer_plants import PATHS, PLANTS
from turn_campaign import run
from tyres_calibration import calibrated

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.motion import Command
from ackermann_kinematics.supervisor.obstacles.plausible_tyres import PlausibleTyres
from ackermann_tools.drivers.following import PathDriver, plan_path
from ackermann_tools.drivers.path_file import read_path
from ackermann_tools.simulation import Simulation, TrueCar

FIRST_SEED = 800_000  # far from any seed that the stop was debugged with
RUNS, SAMPLE = 125, 24  # for each plant and file
TRACK = "Oschersleben"
HOKUYO = {"lidar.samples": 1080, "lidar.rate": 40, "lidar.field_of_view": 4.7}
DOORWAYS = [
    (0.3, 0.5, 0.06),
    (-0.3, 0.5, 0.06),
    (1, 0.4, 0.1),
    (1, 0.4, 0.06),
    (2, 0.12, 0.2),
    (2, 0.12, 0.1),
]
"""The speed, the steering, and the room to each side."""

METHOD = """\
Each car reaches 30 to 100% of its top speed, and is steered for 30 to 100% of its lateral limit: a
steady turn, a turn-in, a swerve, or a turn in which the driver brakes as hard as the car may. That is
first driven on an empty floor. A post or a wall is then put where a corner of the car really was, on
the outside or the inside, and the same commands are given again. Exact geometry judges each run.

The model cars have a lidar of 1080 rays with 1.5 cm of noise: 270° at 40 Hz, or 360° at 10 Hz. The BMW's
has 1800 rays at 10 Hz, with 3 cm of noise and a range of 150 m. Each takes its time to sweep, is 10 to
60 ms late, and loses 2% of its rays. Half of the cars have no encoders. A post is 16 to 50% of the car's
length thick. A car has spun if its sideslip passed 30°.

| Plant | Tyres | Runs | Touched | Least clearance, in margins | Spun (without the stop) | Median top speed, of the limit | Touched if the sweep ignores the tyres |
|---|---|---|---|---|---|---|---|"""  # noqa: E501


def without_the_fan():
    return patch.object(PlausibleTyres, "fan", return_value=None)


def files(plants):
    for name, plant in plants.items():
        yield name, "unknown", plant, plant.vehicle()
        yield name, "calibrated", plant, calibrated(plant)


def touches(outcomes):
    return sum(each.least_clearance <= 0 for each in outcomes)


def campaign_rows():
    for row, (name, tyres, plant, vehicle) in enumerate(files(PLANTS)):
        seeds = range(FIRST_SEED + row * RUNS, FIRST_SEED + (row + 1) * RUNS)
        runs = [run(seed, plant, vehicle) for seed in seeds]
        print(name, tyres, [it for it in zip(seeds, runs, strict=True) if touches(it[1:])])
        with without_the_fan():
            broken = [run(seed, plant, vehicle) for seed in seeds[:SAMPLE]]
        yield (
            f"| {name} | {tyres} | {len(runs)} | **{touches(runs)}**"
            f" | {min(each.least_clearance for each in runs):.2f}"
            f" | {sum(each.spun for each in runs)} ({sum(each.spins_unguarded for each in runs)})"
            f" | {np.median([each.top_speed for each in runs]):.0%}"
            f" | {touches(broken)} of {len(broken)} |"
        )


def lap_time(plant, vehicle, stop):
    """In s, or None if the car does not get round."""
    track = Path(os.environ["F1TENTH_RACETRACKS"], TRACK, TRACK)
    vehicle = vehicle.changed(HOKUYO | {"lidar.range": 30, "obstacles.stop": stop})
    speed = vehicle.limits.max_speed
    file = Path(f"{track}_centerline.csv")
    plan = plan_path(file, read_path(file), vehicle, speed)
    simulation = Simulation(
        vehicle, f"{track}_map.yaml", start=plan.start, truth=TrueCar(noise=True), plant=plant
    )
    driver = PathDriver(vehicle, plan)
    log = simulation.run(driver)
    return None if driver.lost or simulation.incidents.failure else log["time"][-1]


def lap_rows():
    model_cars = {name: plant for name, plant in PLANTS.items() if plant.scale == 1}
    for name, tyres, plant, vehicle in files(model_cars):
        free, guarded = (lap_time(plant, vehicle, stop) for stop in (False, True))
        with without_the_fan():
            rigid = lap_time(plant, vehicle, True)
        times = " | ".join(f"{it:.1f} s" if it else "no lap" for it in (free, rigid, guarded))
        cost = f"{guarded / free - 1:.0%}" if free and guarded else ""
        yield f"| {name} | {tyres} | {times} | {cost} |"


def doorway_time(speed, steering, room):
    """From rest, along an arc of 4 m. Halfway, two posts leave `room` to each side."""
    vehicle, post = load_vehicle("default"), 0.05
    (_, nose, side), radius = vehicle.footprint, 1 / vehicle.geometry.curvature(steering)
    outwards = cmath.rect(1, np.sign(speed) * 2 / radius) * -1j
    jambs = radius - side - room - post, np.hypot(nose, radius + side) + room + post
    places = [1j * radius + each * outwards for each in jambs]
    drive = Drive(vehicle, Course(posts=[(each.real, each.imag, post) for each in places]))
    drive.hold(2, 0.0, steering)
    start = drive.now
    while drive.travel < 4 and drive.now < 60:
        drive.tick(Command(speed, steering=steering))
    return drive.now - start


def doorway_rows():
    for speed, steering, room in DOORWAYS:
        with without_the_fan():
            rigid = doorway_time(speed, steering, room)
        time = doorway_time(speed, steering, room)
        yield f"| {speed:g} m/s | {steering:g} rad | {room:g} m | {rigid:.2f} s | {time:.2f} s |"


def measure():
    if not {*PATHS, "F1TENTH_RACETRACKS"} <= os.environ.keys():
        raise SystemExit(__doc__)
    return "\n".join(
        [
            METHOD,
            *campaign_rows(),
            f"\nThe default tracker follows {TRACK}'s centre line by the true pose, from rest to"
            " rest, as fast as its file allows. It has 1080 noisy rays over 270° at 40 Hz.\n",
            "| Plant | Tyres | Without the stop | With a sweep that ignores the tyres"
            " | With the stop | Slower by |\n|---|---|---|---|---|---|",
            *lap_rows(),
            "\nThe `default` preset, with unknown tyres and a lidar at 10 Hz, drives 4 m along an"
            " arc from rest. Halfway, it passes between two posts.\n",
            "| Speed | Steering | Room to each side | If the sweep ignores the tyres | Time |",
            "|---|---|---|---|---|",
            *doorway_rows(),
        ]
    )
