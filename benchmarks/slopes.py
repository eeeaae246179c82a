"""The obstacle stop on a slope of 10°: downhill on MuJoCo, and with a 3D lidar at a ramp."""

import math
from statistics import median

import ramp_campaign
import slope_campaign
from publishing import seeds, table

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.supervisor.obstacles.heights import lowest_obstacle

PRESETS = ("default", "racer", "cart")
RUNS, SAMPLE = 24, 8  # for each preset: with the slope stated, and without

DOWNHILL = """\
MuJoCo's floor is tilted by 10°. Each car is commanded to 60 to 100% of its top speed: straight
down, down in a curve, down in reverse, or across the slope. A post or a wall is on its true path.
The rear, the front or all wheels are driven. The lidars are late and noisy, with stray and missing
rays. The friction is 0.55 to 0.8, exactly as the file states. The other favourable conditions are
that the slope is constant, the motors never lack torque, and a car that reverses has a lidar that
looks behind. Clearances are in margins, for the runs without contact."""
DOWNHILL_HEADING = (
    "Car|`terrain.max_slope`|Touched|Minimum clearance|Median clearance at rest"
    "|Median top speed, of the command"
)

RAMPS = """\
A car with the default 16-layer lidar drives straight at a place where the slope changes by 4° to
10°. In three of four runs, there is a crate. It is 1 to 2 times as high as the lowest obstacle that
the launch prints. The car is kinematic, and the ground is smooth."""
RAMPS_HEADING = (
    "Car|`terrain.max_slope`|Lowest obstacle|Drove up an empty ramp|Crates touched: at the foot"
    "|On the ramp|Beyond a crest"
)


def downhill_cells(preset, stated, count):
    outcomes = [slope_campaign.run(seed, preset, stated) for seed in seeds(count)]
    clear = [each for each in outcomes if each.least_clearance > 0]
    return [
        f"{count - len(clear)} of {count}",
        f"{min(each.least_clearance for each in clear):.2f}" if clear else "",
        f"{median(each.last_clearance for each in clear):.2f}" if clear else "",
        f"{median(each.top_speed for each in outcomes):.0%}",
    ]


def ramp_cells(preset, stated, count):
    settings = {"terrain.max_slope": math.radians(10) * stated, "lidar_3d.enabled": True}
    vehicle = load_vehicle(preset, settings)
    outcomes = [ramp_campaign.run(seed, vehicle) for seed in seeds(count)]
    empty, *crates = ([it for it in outcomes if it.place == each] for each in ramp_campaign.PLACES)
    return [
        f"{lowest_obstacle(vehicle, vehicle.lidar_3d):.2f} m",
        f"{sum(each.passed for each in empty)} of {len(empty)}",
        *(f"{sum(each.gap <= 0 for each in runs)} of {len(runs)}" for runs in crates),
    ]


def rows(cells):
    for preset in PRESETS:
        yield [f"`{preset}`", "10°", *cells(preset, True, RUNS)]
        yield [f"`{preset}`", "Not stated", *cells(preset, False, SAMPLE)]


def measure():
    downhill = table(DOWNHILL_HEADING, rows(downhill_cells))
    return "\n\n".join([DOWNHILL, downhill, RAMPS, table(RAMPS_HEADING, rows(ramp_cells))])
