"""Outdoors on Fortress: teach and repeat, Nav2 without a map, and robot_localization as a peer."""

import math
import tempfile
from pathlib import Path

import numpy as np
from navsat_peer import errors_of, our_poses, peers_poses
from outdoor_trials import SPEED, legs_of, repeat, repeating_errors, teach, visit_goals
from publishing import seeds, table

TEACHING_SEED, REPEATING_SEED, GOALS_SEED = seeds(3)
PEERS = {
    "robot_localization as in Nav2's GPS tutorial, with a perfect compass": (0, False),
    "Tuned (`smooth_lagged_data`, and 3D with the true tilt), with a perfect compass": (0, True),
    "Tuned, with a compass that is 10° off": (10, True),
}
SETUP = (
    "The default car drives on a 10° slope, judged by its true pose. Its RTK antenna is 0.5 m"
    " high, with 2 cm of wandering noise, at 5 Hz and 0.1 s late. Each run starts without a"
    " heading. The car is exactly as its file says, and its IMU knows the true tilt."
)


def measure():
    with tempfile.TemporaryDirectory() as folder:
        drive = teach(Path(folder, "route.csv"), TEACHING_SEED)
        repeated = repeat(Path(folder, "route.csv"), REPEATING_SEED)
    parts = repeating(drive, repeated), goals(visit_goals(GOALS_SEED)), beside_the_peer(drive)
    return "\n\n".join([SETUP, *parts])


def repeating(drive, repeated):
    errors, legs = repeating_errors(drive.truth, repeated), legs_of(drive.truth)
    route = f"{sum(map(len, legs)) / 1000:.0f} m with {len(legs) - 1} reversals, at {SPEED:g} m/s"
    heads = "Route, repeated in a new simulation|RMS distance from the taught drive|Worst"
    return table(heads, [(route, *rms_and_worst(100 * errors, "cm"))])


def goals(arrivals):
    heads = "Goal in degrees, for Nav2 with our controller|Reached|Error|Nearest trunk|Time"
    rows = [
        (
            str(number),
            "yes" if each.reached else "no",
            f"{100 * each.distance_off:.1f} cm, {each.angle_off:.3f} rad",
            f"{each.clearance:.2f} m",
            f"{each.duration:.0f} s",
        )
        for number, each in enumerate(arrivals, 1)
    ]
    return table(heads, rows)


def beside_the_peer(drive):
    poses = {
        name: peers_poses(drive, math.radians(error), tuned)
        for name, (error, tuned) in PEERS.items()
    }
    rows = []
    for name, each in {**poses, "Ours, with no compass": our_poses(drive)}.items():
        position, heading = errors_of(each, drive)
        figures = *rms_and_worst(100 * position, "cm"), *rms_and_worst(np.degrees(heading), "°")
        rows.append((name, *figures))
    heads = "On the taught drive, after its first 3 m|Position: RMS|Worst|Heading: RMS|Worst"
    return table(heads, rows)


def rms_and_worst(errors, unit):
    figures = np.sqrt(np.mean(errors**2)), errors.max()
    return [f"{each:.1f} {unit}".replace(" °", "°") for each in figures]
