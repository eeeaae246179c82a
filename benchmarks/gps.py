"""Driving by GPS: the error from the route, the honesty of the uncertainty, and a real log."""

import math
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import victoria_park
from gps_routes import DURATION, SPEEDS, drive
from peer_plants import outside
from publishing import seeds, table

from ackermann_kinematics.gps import fix, pose_filter
from ackermann_kinematics.tracking.settings import Tracking

ROUTES, TROUBLED, VARIANTS = 72, 12, 6
MOVING, AT_SPEED = 0.01, 0.5  # m/s
TROUBLE = "15:30"  # s
NO_LIMIT = {"tracking.max_uncertainty": 100}
SLOPE = 0.1  # rad
HEADING = (
    "Case|Routes|Completed|Error from the route, RMS|Worst|Routes over 3 cm RMS"
    "|Routes over {limit:g} cm|Worst at speed|Inside the 95% bound|Routes with a wait"
)

METHOD = f"""\
On MuJoCo, the three presets drive random routes of straight lines and curves. A route takes
{DURATION:g} s at {SPEEDS[0]:g} to {SPEEDS[1]:g} m/s, and a quarter of the routes have a reversal.
The car starts on the route, stands still for 2 s, and does not know its heading. It has no steering
sensor and no calibration. The errors are up to 3% in the wheel radius, 10% in the steering's gain,
0.02 rad in its offset, and 0.04 s in its delay. Every second car has a gyro, with a bias of
0.02 rad/s and a scale error of 1% (standard deviations).

The antenna is anywhere on the car. Its noise is 2 cm east and north, and changes with a time
constant of 3 to 60 s. Fixes arrive at 5 Hz and 0.1 s late. Half of the receivers stamp them on
arrival. Errors are measured with the true pose while the car moves, including its first creep.
"At speed" means over {AT_SPEED:g} m/s. The ground is smooth, and the antenna's position is known
exactly. A "broken" row has one feature switched off, to show that the test can fail."""

REAL_LOG = f"""\
The Victoria Park log is from a real car among trees. Its receiver has no RTK, and gives no
covariance. The log has no ground truth, so the table has the distance from the estimate to each
fix, before the localiser receives that fix. A gap is more than {victoria_park.LONG_GAP:g} s without
a fix. The recovery from outliers was developed on this log, so it may be worse on others."""
REAL_HEADING = (
    "`gps.noise`|Gaps|Longest gap|Distance after a gap, median|Worst|Distance at all fixes, median"
    "|99th percentile|Fixes rejected|Headings lost"
)


def drives(count, settings=(), truth=(), broken=None):
    with broken or nullcontext():
        return [drive(seed, settings, truth) for seed in seeds(count)]


def rms(errors):
    return math.sqrt(np.mean(np.square(errors)))


def row(case, runs, limit):
    errors = [each.off_route[each.speed > MOVING] for each in runs]
    at_speed = max(each.off_route[each.speed > AT_SPEED].max(initial=0) for each in runs)
    return [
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
    ]


def routes_table(limit, cases):
    rows = (row(case, runs, limit) for case, runs in cases.items())
    return table(HEADING.format(limit=100 * limit), rows)


def without(*errors):
    """A patch that makes the filter assume that these errors are zero."""
    kept = np.array([name not in errors for name in pose_filter.Learnt._fields])
    priors = {"_PRIOR": pose_filter._PRIOR * kept, "_CHANGE": pose_filter._CHANGE * kept}
    return patch.multiple(pose_filter, **priors)


def good_reception():
    runs = drives(ROUTES)
    crept = [each.crept for each in runs]
    cases = {"**All**": runs, "Those with a gyro": runs[::2], "Those without one": runs[1::2]}
    of_odometry = pose_filter.Learnt._fields[:-2]
    white = patch.multiple(pose_filter, _WANDER_TIME=1e-3)
    cases |= {
        "Broken: odometry's errors are not learnt": drives(VARIANTS, broken=without(*of_odometry)),
        "Broken: the delay is not learnt": drives(VARIANTS, broken=without("delay")),
        "Broken: the noise is assumed to be white": drives(VARIANTS, broken=white),
    }
    return (
        f"{routes_table(0.1, cases)}\n\nThe creep that finds the heading has a median length of"
        f" {np.median(crept):.2f} m, and a maximum of {max(crept):.2f} m."
    )


def bad_reception():
    outage, jump = {"gps_outage": TROUBLE}, {"gps_float": TROUBLE}
    ignored = patch.object(fix.FixNoise, "of", lambda *_: fix.RTK_NOISE)
    outages = drives(TROUBLED, truth=outage)
    start = float(TROUBLE.partition(":")[0])
    held = [each.waits[-1].start - start for each in outages if len(each.waits) > 1]
    cases = {
        "**15 s without a fix**": outages,
        "Broken: the same, with no limit on the uncertainty": drives(VARIANTS, NO_LIMIT, outage),
        "**15 s of RTK float, 0.5 m off**": drives(TROUBLED, truth=jump),
        "The same, reported only by the status": drives(
            VARIANTS, truth=jump | {"gps_covariance": False}
        ),
        "Broken: the same, with no limit and the status ignored": drives(
            VARIANTS, NO_LIMIT, jump, ignored
        ),
    }
    text = routes_table(Tracking.max_uncertainty, cases)
    if held:
        text += f"\n\nThe median time from the last fix to the stop is {np.median(held):.1f} s."
    return text


def on_a_slope():
    tall = {"gps.z": 1.0, "terrain.max_slope": SLOPE, "imu.enabled": True}
    unseen = {"slope": SLOPE, "imu_orientation": False}
    cases = {
        "The IMU gives roll and pitch": drives(VARIANTS, tall, {"slope": SLOPE}),
        "It does not, and the uncertainty has no limit": drives(VARIANTS, tall | NO_LIMIT, unseen),
        "Broken: it does not, and the file says that the ground is flat": drives(
            VARIANTS, tall | {"terrain.max_slope": 0}, unseen
        ),
    }
    return routes_table(0.1, cases)


def real_log():
    folder, rows = outside("VICTORIA_PARK", "aa3_dr.mat").parent, []
    for noise, broken in ((0.5, None), (1.5, None), (1.5, without(*pose_filter.Learnt._fields))):
        with broken or nullcontext():
            run = victoria_park.replay(folder, {"gps.noise": noise})
        long = run.gaps > victoria_park.LONG_GAP
        ends = run.distances[long]
        rows.append(
            [
                f"Broken: {noise:g} m, and nothing is learnt" if broken else f"{noise:g} m",
                len(ends),
                f"{run.gaps[long].max():.0f} s",
                f"{np.median(ends):.2f} m",
                f"{ends.max():.1f} m",
                f"{np.median(run.distances):.2f} m",
                f"{np.percentile(run.distances, 99):.1f} m",
                run.localiser.refused,
                run.headings_lost,
            ]
        )
    return table(REAL_HEADING, rows)


def measure():
    return "\n\n".join(
        [
            METHOD,
            good_reception(),
            f"Next, the same routes have bad reception from second {TROUBLE.replace(':', ' to ')}.",
            bad_reception(),
            f"Next, the same routes are on a slope of {SLOPE:g} rad, with the antenna 1 m high.",
            on_a_slope(),
            REAL_LOG,
            real_log(),
        ]
    )
