"""A person drives, odometry drifts, and a localiser corrects it in jumps."""

import math

import numpy as np
import pytest

from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.plan import prepare
from ackermann_kinematics.tracking.polyline import distances_to
from ackermann_kinematics.tracking.teaching import RouteRecorder, Sample, route_of

CAR = Car()
START = Pose(40.0, -7.0, 2.5)
# Lengths and curvatures. The 2 cm backwards are a roll at a stop, and no reversal.
MOVES = [(6, 0), (-0.02, 0), (3, 0.5), (4, 0), (1.1, 1), (-1, -1), (1.1, 1), (6, 0)]


def taught(moves, seed=0, noise=0.02, lost=lambda driven: False, jump=lambda driven: 0.0):
    """The plan for the recorded route, and the true one. The car stands 2 s after each move."""
    random, recorder = np.random.default_rng(seed), RouteRecorder(CAR.turning_radius)
    true, odometry, driven = [START], Pose(), 0.0
    for length, curvature in moves:
        for step in [math.copysign(0.02, length)] * round(abs(length) / 0.02) + [0.0] * 100:
            true.append(true[-1].advanced(step, 0, step * curvature))
            odometry = odometry.advanced(1.03 * step, 0, step * (curvature + 0.01))
            driven += abs(step)
            if len(true) % 10 == 2:
                error = random.normal(0, [noise, noise, noise / 2])
            x, y, yaw = true[-1] + error + (jump(driven), 0, 0)
            located = None if lost(driven) else Pose(x, y, math.remainder(yaw, math.tau))
            recorder.add(len(true) * 0.02, Sample(odometry, located, 0.05 + 2 * jump(driven)))
    route = route_of(recorder.samples)
    return prepare(route[:, :2], CAR, 1.0, route[:, 2], driven=True), np.array(true)[:, :2]


def legs(plan):
    return [segment.direction * segment.length for segment in plan.segments]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("noise", [0.01, 0.05])
def test_reversals_are_kept_and_the_localisers_jumps_make_none(noise, seed):
    plan, true = taught(MOVES, seed, noise)
    assert legs(plan) == pytest.approx([14.08, -1, 7.1], abs=0.03 + 2 * noise)
    assert distances_to(true, plan.points).max() < 0.01 + 2 * noise


def test_a_route_may_begin_in_reverse():
    plan, _ = taught([(0.02, 0), (-2, 0.3), (3, 0)], noise=0.005)
    assert legs(plan) == pytest.approx([-2, 3], abs=0.03)
    assert math.cos(plan.start.yaw - START.yaw) > 0.99


@pytest.mark.parametrize(("first", "last"), [(0, 1.5), (5, 9), (20.5, 99)])
def test_odometry_fills_in_where_the_localiser_knows_nothing(first, last):
    plan, true = taught(MOVES, noise=0.005, lost=lambda driven: first <= driven < last)
    assert np.array(plan.points[[0, -1]]) == pytest.approx(true[[0, -1]], abs=0.05)
    assert distances_to(true, plan.points).max() < 0.05


def test_a_jump_that_the_localiser_admits_to_hardly_bends_the_route():
    plan, true = taught(MOVES, noise=0.005, jump=lambda driven: 0.5 * (2 < driven < 5))
    assert distances_to(true, plan.points).max() < 0.04


def test_without_a_localiser_the_route_is_odometrys():
    plan, _ = taught([(5, 0)], lost=lambda _: True)
    # 3% too long, on an arc that turns by 0.05 rad.
    assert plan.points[-1] == pytest.approx((5.15, 5.15 * 0.025), abs=0.005)


def record(recorder, *moves):
    """Each move is a length and a turn. As in TF, the yaw wraps."""
    pose = START
    for tick, (length, turn) in enumerate(np.repeat(moves, 100, axis=0) / 100):
        pose = pose.advanced(length, 0, turn)
        recorder.add(0.02 * tick, Sample(pose._replace(yaw=math.remainder(pose.yaw, math.tau))))


@pytest.mark.parametrize("turn", [math.pi, -0.7])
def test_a_turn_in_place_ends_the_route_with_the_cause(turn):
    recorder = RouteRecorder(0.4)
    with pytest.raises(AckermannError, match=r"turned in place.* radius of 0\.40 m"):
        record(recorder, (2, 0), (0.003, turn), (2, 0))
    assert route_of(recorder.samples)[-1, :2] == pytest.approx(
        START.advanced(2, 0, 0)[:2], abs=0.01
    )


def test_a_turn_in_place_before_the_route_and_a_very_tight_turn_are_not_refused():
    recorder = RouteRecorder(0.4)
    record(recorder, (0.02, 2), (2, 0), (0.6, 3), (2, 0))
    assert recorder.samples[-1].travel == pytest.approx(4.62, abs=0.01)
    assert len(recorder.samples) > 80
