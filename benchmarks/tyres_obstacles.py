"""The obstacle stop on other people's physics: fast turns that must touch nothing, and its cost.

It needs the paths of peer_plants.py, and F1TENTH_RACETRACKS: a checkout of
f1tenth/f1tenth_racetracks.
"""

import cmath
import os
from unittest.mock import patch

import numpy as np
from obstacle_course import Course, Drive
from obstacles import HOKUYO, lap_cells, lap_time
from peer_plants import PATHS, PLANTS
from publishing import FIRST_SEED, seeds, table
from turn_campaign import run
from tyres_calibration import calibrated

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.motion import Command
from ackermann_kinematics.supervisor.obstacles.plausible_tyres import PlausibleTyres

RUNS, SAMPLE = 48, 8  # for each plant and file
TRACK = "Oschersleben"
DOORWAYS = [(0.3, 0.5, 0.06), (-0.3, 0.5, 0.06), (1, 0.4, 0.06), (2, 0.12, 0.1)]
"""The speed, the steering angle, and the room on each side."""

METHOD = """\
Each car reaches 30 to 100% of its top speed, and steers for 30 to 100% of its limit on lateral
acceleration. It drives a steady turn, a turn-in, a swerve, or a turn in which the driver brakes as
hard as the car may. It first drives on an empty floor. Then a post or a wall is placed where a
corner of the car really was, on the outside or the inside of the turn. The car then receives the
same commands again. Contact is detected by exact geometry.

The model cars have a lidar with 1080 rays and 1.5 cm of noise. It sees 270° at 40 Hz, or 360° at
10 Hz. The BMW's lidar has 1800 rays at 10 Hz, 3 cm of noise and a range of 150 m. Each lidar
measures its rays one after another, is 10 to 60 ms late, and loses 2% of its rays. Half of the cars
have no encoders. A post's diameter is 16 to 50% of the car's length. A car has spun if its sideslip
exceeded 30°. In the last column, the obstacle stop is broken on purpose: it ignores the tyres."""
HEADING = (
    "Plant|Tyres|Runs|Touched|Minimum clearance, in margins|Spun|Spun without the obstacle stop"
    "|Median top speed, of the limit|Touched if the tyres are ignored"
)

LAPS = f"""\
The next table shows how much the obstacle stop slows a lap. The default tracker follows the centre
line of {TRACK} with the true pose, from rest to rest, as fast as the vehicle file allows. The
lidar has 1080 noisy rays over 270° at 40 Hz."""

DOORWAY = """\
The last table shows how much the allowance for the tyres slows a car in a narrow place. The
`default` preset, with unknown tyres and a lidar at 10 Hz, drives 4 m along an arc from rest.
Halfway, it passes between two posts."""
DOORWAY_HEADING = "Speed|Steering angle|Room on each side|Time if the tyres are ignored|Time"


def without_the_fan():
    return patch.object(PlausibleTyres, "fan", return_value=None)


def files(plants):
    for name, plant in plants.items():
        yield name, "unknown", plant, plant.vehicle()
        yield name, "calibrated", plant, calibrated(plant)


def touches(outcomes):
    return sum(each.least_clearance <= 0 for each in outcomes)


def campaign():
    rows, failures = [], []
    for index, (name, tyres, plant, vehicle) in enumerate(files(PLANTS)):
        own = seeds((index + 1) * RUNS)[-RUNS:]
        runs = [run(seed, plant, vehicle) for seed in own]
        with without_the_fan():
            broken = [run(seed, plant, vehicle) for seed in own[:SAMPLE]]
        rows.append(
            [
                name,
                tyres,
                len(runs),
                f"**{touches(runs)}**",
                f"{min(each.least_clearance for each in runs):.2f}",
                sum(each.spun for each in runs),
                sum(each.spins_unguarded for each in runs),
                f"{np.median([each.top_speed for each in runs]):.0%}",
                f"{touches(broken)} of {len(broken)}",
            ]
        )
        failures += [
            f"- Seed {seed} touched: {name}, {tyres} tyres, {each.manoeuvre},"
            f" {'with' if each.spun else 'without'} a spin."
            for seed, each in zip(own, runs, strict=True)
            if touches([each])
        ]
    return "\n".join([table(HEADING, rows), "", *failures]).strip()


def lap_rows():
    model_cars = {name: plant for name, plant in PLANTS.items() if plant.scale == 1}
    for name, tyres, plant, vehicle in files(model_cars):
        car, top = vehicle.changed(HOKUYO | {"lidar.range": 30}), vehicle.limits.max_speed
        cars = (car.changed({"obstacles.stop": stop}) for stop in (False, True))
        yield [name, tyres, *lap_cells(*(lap_time(TRACK, it, top, plant=plant) for it in cars))]


def doorway_time(speed, steering, room):
    """From rest, along an arc of 4 m. Halfway, two posts leave `room` to each side."""
    vehicle, post = load_vehicle("default"), 0.05
    (_, nose, side), radius = vehicle.footprint, 1 / vehicle.geometry.curvature(steering)
    outwards = cmath.rect(1, np.sign(speed) * 2 / radius) * -1j
    jambs = radius - side - room - post, np.hypot(nose, radius + side) + room + post
    places = [1j * radius + each * outwards for each in jambs]
    drive = Drive(
        vehicle, Course(posts=[(it.real, it.imag, post) for it in places]), seed=FIRST_SEED
    )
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
        yield (
            f"{speed:g} m/s",
            f"{steering:g} rad",
            f"{room:g} m",
            f"{rigid:.2f} s",
            f"{time:.2f} s",
        )


def measure():
    if not {*PATHS, "F1TENTH_RACETRACKS"} <= os.environ.keys():
        raise SystemExit(__doc__)
    laps = table("Plant|Tyres|Lap without the obstacle stop|With it|Slower by", lap_rows())
    doorways = table(DOORWAY_HEADING, doorway_rows())
    return "\n\n".join([METHOD, campaign(), LAPS, laps, DOORWAY, doorways])
