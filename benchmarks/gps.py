"""Driving by GPS: the error from the route, the honesty of the uncertainty, and a real log."""

import math
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import victoria_park
from gps_routes import DURATION, PRESETS, SPEEDS, drive
from peer_plants import outside

from ackermann_kinematics.gps import fix, pose_filter
from ackermann_kinematics.tracking.settings import Tracking

FIRST_SEED = 10_000
ROUTES, TROUBLED, VARIANTS = 200, 36, 12
MOVING, AT_SPEED = 0.01, 0.5  # m/s
TROUBLE = "15:30"  # s
NO_BOUND = {"tracking.max_uncertainty": 100}
SLOPE = 0.1  # rad
HEADER = (
    "| Case | Routes | Completed | From the route, RMS | Worst | Routes over 3 cm RMS"
    " | Routes over {limit:g} cm | Worst at speed | Inside the 95% bound | Routes with a wait |\n"
    "|---|---|---|---|---|---|---|---|---|---|"
)


def drives(count, settings=(), truth=(), broken=None):
    with broken or nullcontext():
        return [drive(FIRST_SEED + index, settings, truth) for index in range(count)]


def rms(errors):
    return math.sqrt(np.mean(np.square(errors)))


def row(case, runs, limit):
    errors = [each.off_route[each.speed > MOVING] for each in runs]
    at_speed = max(each.off_route[each.speed > AT_SPEED].max(initial=0) for each in runs)
    cells = (
        case,
        len(runs),
        sum(not each.lost for each in runs),
        f"{100 * rms(np.concatenate(errors)):.1f} cm",
        f"{100 * max(each.max() for each in errors):.1f} cm",
        sum(rms(each) > 0.03 for each in errors),
        sum(each.max() > limit for each in errors),
        f"{100 * at_speed:.1f} cm",
        f"{np.concatenate([each.inside for each in runs]).mean():.1%}",
        sum(len(each.waits) > 1 for each in runs),  # The first is the creep.
    )
    return f"| {' | '.join(map(str, cells))} |"


def table(limit, cases):
    rows = (row(case, runs, limit) for case, runs in cases.items())
    return "\n".join([HEADER.format(limit=100 * limit), *rows])


def without(*errors):
    """A filter that takes these errors to be zero."""
    kept = np.array([name not in errors for name in pose_filter.Learnt._fields])
    priors = {"_PRIOR": pose_filter._PRIOR * kept, "_CHANGE": pose_filter._CHANGE * kept}
    return patch.multiple(pose_filter, **priors)


def good_reception():
    runs = drives(ROUTES)
    crept = [each.crept for each in runs]
    cases = {"**All**": runs}
    for index, preset in enumerate(PRESETS):
        cases[f"Of those, `{preset}`"] = runs[(index - FIRST_SEED) % len(PRESETS) :: len(PRESETS)]
    cases |= {"Of those, with a gyro": runs[::2], "Of those, without one": runs[1::2]}
    of_odometry = pose_filter.Learnt._fields[:-2]
    white = patch.multiple(pose_filter, _WANDER_TIME=1e-3)
    cases |= {
        "Broken: odometry's errors are not learnt": drives(VARIANTS, broken=without(*of_odometry)),
        "Broken: the delay is not learnt": drives(VARIANTS, broken=without("delay")),
        "Broken: the noise is taken to be white": drives(VARIANTS, broken=white),
    }
    return (
        f"{table(0.1, cases)}\n\nThe creep that finds the heading is {np.median(crept):.2f} m long"
        f" at the median, and {max(crept):.2f} m at most."
    )


def bad_reception():
    outage, jump = {"gps_outage": TROUBLE}, {"gps_float": TROUBLE}
    deaf = patch.object(fix.FixNoise, "of", lambda *_: fix.RTK_NOISE)
    outages = drives(TROUBLED, truth=outage)
    start = float(TROUBLE.partition(":")[0])
    held = [each.waits[-1].start - start for each in outages if len(each.waits) > 1]
    cases = {
        "**15 s without a fix**": outages,
        "Broken: the same, with no bound": drives(VARIANTS, NO_BOUND, outage),
        "**15 s of RTK float, 0.5 m off**": drives(TROUBLED, truth=jump),
        "The same, told by the status alone": drives(
            VARIANTS, truth=jump | {"gps_covariance": False}
        ),
        "Broken: the same, with no bound, and the status ignored": drives(
            VARIANTS, NO_BOUND, jump, deaf
        ),
    }
    return (
        f"{table(Tracking.max_uncertainty, cases)}\n\nA car that waits in the outage stops"
        f" {np.median(held):.1f} s after the last fix, at the median."
    )


def on_a_slope():
    tall = {"gps.z": 1.0, "terrain.max_slope": SLOPE, "imu.enabled": True}
    unseen = {"slope": SLOPE, "imu_orientation": False}
    cases = {
        "The IMU gives roll and pitch": drives(VARIANTS, tall, {"slope": SLOPE}),
        "It does not, and the bound is lifted": drives(VARIANTS, tall | NO_BOUND, unseen),
        "Broken: it does not, and the file says that the ground is flat": drives(
            VARIANTS, tall | {"terrain.max_slope": 0}, unseen
        ),
    }
    return table(0.1, cases)


def real_log():
    folder = outside("VICTORIA_PARK", "aa3_dr.mat").parent
    lines = [
        "| `gps.noise` | Gaps | At their ends, median | Worst | At all fixes, median"
        " | 99th percentile | Fixes refused | Heading sought again |\n"
        "|---|---|---|---|---|---|---|---|"
    ]
    unlearnt = without(*pose_filter.Learnt._fields)
    for noise, broken in ((0.5, None), (1, None), (1.5, None), (2, None), (1.5, unlearnt)):
        with broken or nullcontext():
            run = victoria_park.replay(folder, {"gps.noise": noise})
        ends = run.misses[run.gaps > victoria_park.LONG_GAP]
        lines.append(
            f"| {noise:g} m{'; broken: nothing is learnt' if broken else ''} | {len(ends)}"
            f" | {np.median(ends):.2f} m | {ends.max():.1f} m | {np.median(run.misses):.2f} m"
            f" | {np.percentile(run.misses, 99):.1f} m | {run.localiser.refused}"
            f" | {run.headings_lost} |"
        )
    return "\n".join(lines)


def measure():
    return "\n\n".join(
        [
            f"Seeded routes of straights and bends, {DURATION:g} s long at {SPEEDS[0]:g} to"
            f" {SPEEDS[1]:g} m/s, a quarter with a reversal, on MuJoCo. The car starts on the"
            " route, stands for 2 s, and does not know its heading. It has no steering sensor and"
            " no calibration: its wheels are up to 3% off, its steering's gain 10%, its offset"
            " 0.02 rad and its delay 0.04 s. Every other car has a gyro, with a bias of 0.02 rad/s"
            " and a scale error of 1%. The antenna is anywhere on the car. Its noise is 2 cm east"
            " and north, and wanders with a time constant of 3 to 60 s. Fixes come at 5 Hz, 0.1 s"
            " late, and half of the receivers stamp them on arrival. Errors are by the true pose,"
            " while the car moves, the creep included. At speed means over"
            f" {AT_SPEED:g} m/s. The ground is smooth, and the antenna's place is known exactly.",
            good_reception(),
            f"The same routes, with trouble from second {TROUBLE.replace(':', ' to ')}:",
            bad_reception(),
            f"The same routes on a slope of {SLOPE:g} rad, with the antenna 1 m high:",
            on_a_slope(),
            "Victoria Park is a real car among trees, for 4 km, with a plain receiver that gives"
            " no covariance. It has no truth, so this is the distance to each fix before the"
            f" localiser is given it. The gaps are those of over {victoria_park.LONG_GAP:g} s, and"
            " up to 58 s. The recovery from outliers was developed on this log.",
            real_log(),
        ]
    )


if __name__ == "__main__":
    print(measure())
