"""The obstacle stop on a slope of 10°: downhill on MuJoCo, and with a 3D lidar at a ramp."""

import math
from statistics import median

import ramp_campaign
import slope_campaign

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.supervisor.obstacles.heights import lowest_obstacle

FIRST_SEED = 900_000  # far from any seed that the stop was debugged with
PRESETS = ("default", "racer", "cart")
RUNS, SAMPLE = 48, 16  # for each preset: with the slope stated, and without

DOWNHILL = """\
MuJoCo's floor is tilted by 10°. Each car is asked for 60 to 100% of its top speed: straight down, down in
a bend, down in reverse, or across. A post or a wall stands on its true way. The friction is 0.55 to 0.8,
exactly as the file states, and the rear, the front or all wheels are driven. The lidars are late and
noisy, with strays and dropouts. The slope is even, the motors never lack torque, and a car that reverses
has a lidar that looks behind. Clearances are in margins, of the runs without a touch.

| Car | `terrain.max_slope` | Touched | Least clearance | Median at rest | Median top speed, of that asked |
|---|---|---|---|---|---|"""  # noqa: E501

RAMPS = """
A car with the default 16-layer lidar drives straight at a bend of 4° to 10° in the ground. A crate is 1 to 2
times as high as the launch says that it must be. The car is kinematic, and the ground is smooth.

| Car | `terrain.max_slope` | Lowest obstacle | Drove up an empty ramp | Crates touched: at the foot | On the ramp | Over a crest |
|---|---|---|---|---|---|---|"""  # noqa: E501


def downhill_row(preset, stated):
    seeds = range(FIRST_SEED, FIRST_SEED + (RUNS if stated else SAMPLE))
    outcomes = [slope_campaign.run(seed, preset, stated) for seed in seeds]
    clear = [each for each in outcomes if each.least_clearance > 0]
    return (
        f"| `{preset}` | {'10°' if stated else 'Not stated'}"
        f" | {len(outcomes) - len(clear)} of {len(outcomes)}"
        f" | {min(each.least_clearance for each in clear):.2f}"
        f" | {median(each.last_clearance for each in clear):.2f}"
        f" | {median(each.top_speed for each in outcomes):.0%} |"
    )


def ramp_row(preset, stated):
    settings = {"terrain.max_slope": math.radians(10) * stated, "lidar_3d.enabled": True}
    vehicle = load_vehicle(preset, settings)
    seeds = range(FIRST_SEED, FIRST_SEED + (RUNS if stated else SAMPLE))
    outcomes = [ramp_campaign.run(seed, vehicle) for seed in seeds]
    empty, *crates = ([it for it in outcomes if it.place == each] for each in ramp_campaign.PLACES)
    touched = (f"{sum(each.gap <= 0 for each in runs)} of {len(runs)}" for runs in crates)
    return (
        f"| `{preset}` | {'10°' if stated else 'Not stated'}"
        f" | {lowest_obstacle(vehicle, vehicle.lidar_3d):.2f} m"
        f" | {sum(each.passed for each in empty)} of {len(empty)} | {' | '.join(touched)} |"
    )


def measure():
    cases = [(preset, stated) for preset in PRESETS for stated in (True, False)]
    downhill, ramps = ([row(*case) for case in cases] for row in (downhill_row, ramp_row))
    return "\n".join([DOWNHILL, *downhill, RAMPS, *ramps])
