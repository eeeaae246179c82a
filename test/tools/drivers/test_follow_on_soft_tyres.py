"""The default tracker at speed, on a plant whose tyres slip and that shares no code with it."""

import numpy as np
import pytest
from example_plant import FRONT, REAR, SingleTrack
from shapes import eight

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.tracking.plan import prepare
from ackermann_tools.drivers.following import PathDriver, score_run
from ackermann_tools.simulation import Simulation, TrueCar

FAST = {"tyres.friction": 1.2, "limits.max_lateral_accel": 7, "steering.lag": 0}


def drive(front, rear, points=None, tracker="predictive", headings=None, **truth):
    tyres = {"tyres.cornering_stiffness_front": front, "tyres.cornering_stiffness_rear": rear}
    car = load_vehicle("racer", FAST | tyres)
    plan = prepare(2 * eight() if points is None else points, car, 5.0, headings)
    driver = PathDriver(car, plan, tracker)
    log = Simulation(car, start=plan.start, truth=TrueCar(**truth), plant=SingleTrack).run(driver)
    assert not driver.lost
    return score_run(plan, log), np.abs(log["true_speed"] * log["true_yaw_rate"]).max()


def test_stated_tyres_are_tracked_within_two_centimetres_at_six_tenths_of_a_g():
    score, lateral = drive(FRONT, REAR)
    assert lateral > 6
    assert score.from_planned.max() < 0.02


@pytest.mark.parametrize("factor", [0, 0.7, pytest.param(1.3, marks=pytest.mark.long)])
def test_unknown_or_wrong_tyres_are_learnt_on_the_way(factor):
    score, lateral = drive(factor * FRONT, factor * REAR, pose_noise=0.02)
    assert lateral > 5
    assert np.sqrt(np.mean(score.from_planned**2)) < 0.03


def test_a_car_whose_file_wrongly_says_that_it_oversteers_slows_for_the_bends():
    """The supervisor then allows half the angle. At the planned speed the car would run wide."""
    errors = drive(1.5 * FRONT, 0.6 * REAR)[0].from_planned
    assert errors[len(errors) // 2 :].max() < 0.03  # The first bend teaches it.


@pytest.mark.parametrize(("tracker", "far"), [("pure_pursuit", 0.05), ("stanley", 0.1)])
def test_the_classic_trackers_allow_for_stated_tyres_and_are_far_off_without_them(tracker, far):
    assert drive(FRONT, REAR, tracker=tracker)[0].from_planned.max() < 0.05
    assert drive(0, 0, tracker=tracker)[0].from_planned.max() > far


def test_the_default_tracker_reverses_on_those_tyres():
    points = eight() / 2
    backwards = np.angle(np.gradient(-points @ (1, 1j)))
    score, _ = drive(FRONT, REAR, points, headings=backwards)
    assert score.from_planned.max() < 0.01
    assert score.end_error < 0.005
