"""Whether random cars stay in control, although their vehicle files ask for too much."""

import json
import math
import os

from figures import under_ros
from publishing import seeds, table
from random_cars import MOST_HEADING_ERROR, MOST_SIDESLIP, MOST_TILT, drive_random_car, worst_of

CARS, PARALLEL_CARS, WORST_CARS = 200, 30, 2
HEADING = (
    "Cars|In control|Worst heading error|Worst sideslip|Worst tilt|Stopped by the feedback monitor"
)

METHOD = f"""\
Each vehicle file is drawn at random. The wheelbase is 0.12 to 4 m, the centre of mass is up to six
wheel radii high, and the friction is 0.2 to 2. The top speed is up to 30 m/s, the limits on
acceleration are up to 100 m/s², and there are 10 to 250 ticks a second. The simulated car and floor
match the file exactly. Each car stops from top speed in a curve, once forwards and once in reverse.
Then it receives ten random commands. The watchdog or the emergency stop ends each of these drives.

The true heading is compared with the heading that the measured wheel angles give over the true
distance. The error is a fraction of all the turning in that drive, or of 0.2 rad if that is more.
Below 1 m/s, the sideslip is calculated as if the speed were 1 m/s. A car is in control if its
heading error is under {MOST_HEADING_ERROR:.0%}, its sideslip is under
{math.degrees(MOST_SIDESLIP):.0f}°, and its tilt is under {math.degrees(MOST_TILT):.0f}°.
At 0% Ackermann, the front wheels scrub, which the grip limits do not model."""


def row(label, outcomes):
    worst = worst_of(outcomes)
    return [
        label,
        f"{sum(each.severity < 1 for each in outcomes)} of {len(outcomes)}",
        f"{worst.heading_error:.1%}",
        f"{math.degrees(worst.sideslip):.1f}°",
        f"{math.degrees(worst.tilt):.1f}°",
        sum(bool(each.false_alarm) for each in outcomes),
    ]


def failures(outcomes):
    """A list of the cars that failed, so that anyone can repeat their drives."""
    return "\n".join(
        f"- Seed {seed} failed: {each.false_alarm or 'the car lost control'}."
        for seed, each in outcomes.items()
        if each.severity >= 1 or each.false_alarm
    )


def measure():
    cars = {seed: drive_random_car(seed) for seed in seeds(CARS)}
    worst = sorted(cars, key=lambda seed: -cars[seed].severity)[:WORST_CARS]
    os.environ["GRIP_SEEDS"] = " ".join(map(str, worst))
    parallel = {"steering.ackermann_percent": 0}
    scrubbing = [drive_random_car(seed, parallel) for seed in seeds(PARALLEL_CARS)]
    rows = [
        row("On MuJoCo, at 100% Ackermann", cars.values()),
        json.loads(under_ros("grip_fortress")),
        row("The first of them on MuJoCo, at 0% Ackermann", scrubbing),
    ]
    return "\n\n".join([METHOD, table(HEADING, rows), failures(cars)])
