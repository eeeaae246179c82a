"""Whether random cars that ask for too much stay in control."""

import math
import os

from figures import under_ros
from random_cars import drive_random_car, worst_of

CARS, PARALLEL_CARS, WORST_CARS = 200, 50, 5

METHOD = """\
Each file is drawn at random: wheelbases of 0.12 to 4 m, centres of mass up to six wheel radii high,
friction of 0.2 to 2, top speeds up to 30 m/s, limits on acceleration up to 100 m/s², and 10 to 250
ticks a second. The simulated car and floor are as the file says. Each car stops from top speed in a
bend, forward and in reverse, and then gets ten random commands. The watchdog or the emergency stop
ends each of those three drives.

The heading is compared with what the measured front wheels make it over the distance truly
travelled, as a share of all that was turned in that drive, or of 0.2 rad if that is more. Sideslip is
reckoned at 1 m/s where the car is slower. A car is in control within 10% of heading, 10° of sideslip
and 3° of tilt. The last row's errors come from the scrub of parallel wheels.

| Cars | In control | Worst heading error | Worst sideslip | Worst tilt | Stopped by the feedback monitor |
|---|---|---|---|---|---|"""  # noqa: E501


def row(label, outcomes):
    worst = worst_of(outcomes)
    return (
        f"| {label} | {sum(each.severity < 1 for each in outcomes)} of {len(outcomes)}"
        f" | {worst.heading_error:.1%} | {math.degrees(worst.sideslip):.1f}°"
        f" | {math.degrees(worst.tilt):.1f}° | {sum(bool(each.false_alarm) for each in outcomes)} |"
    )


def measure():
    outcomes = [drive_random_car(seed) for seed in range(CARS)]
    worst = sorted(range(CARS), key=lambda seed: -outcomes[seed].severity)[:WORST_CARS]
    os.environ["GRIP_SEEDS"] = " ".join(map(str, worst))
    parallel = {"steering.ackermann_percent": 0}
    scrubbing = [drive_random_car(seed, parallel) for seed in range(PARALLEL_CARS)]
    return "\n".join(
        [
            METHOD,
            row("On MuJoCo, at 100% Ackermann", outcomes),
            under_ros("grip_fortress"),
            row("The first of them on MuJoCo, at 0% Ackermann", scrubbing),
        ]
    )
