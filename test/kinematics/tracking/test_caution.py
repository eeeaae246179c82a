"""What the follower asks for while its pose is uncertain."""

import math

import numpy as np
import pytest

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.follower import Follower
from ackermann_kinematics.tracking.plan import prepare
from ackermann_kinematics.uncertainty import NO_POSE, Uncertainty

CAR = load_vehicle()
NO_HEADING = Uncertainty(0.05, heading_known=False)


def follower(facing=0.0):
    points = np.c_[np.linspace(0, 20, 41), np.zeros(41)]
    return Follower(CAR, CAR.tracking, prepare(points, CAR, 1.0, np.full(41, facing)))


def test_the_radius_is_the_longer_half_axis_of_the_ellipse():
    covariance = np.array([[2.5, 1.5, 0], [1.5, 2.5, 0], [0, 0, 0.1]])  # variances of 4 and 1
    assert Uncertainty.of(covariance) == (pytest.approx(2 * 2.4477, abs=1e-3), True)
    assert Uncertainty.of(covariance * math.nan) == NO_POSE


def test_it_slows_and_stops_and_goes_on():
    driver, speeds, reasons = follower(), [], []
    for tick, radius in enumerate([0.05, 0.12, 0.14, 0.16, 0.14, 0.05]):
        seen = Pose(5, 0, 0), Motion(), 0.0, Uncertainty(radius)
        speeds.append(driver.command(tick * CAR.tick, *seen).speed)
        reasons.append(driver.waiting)
    assert speeds[0] == speeds[5] == 1.0 > speeds[1] > speeds[2] > speeds[3] == speeds[4] == 0
    assert [bool(each) for each in reasons] == [False, False, False, True, True, False]
    assert "RTK" not in reasons[3], "in an outage, nobody is advised to raise the bound"


@pytest.mark.parametrize(("facing", "speed"), [(0.0, 0.3), (math.pi, -0.3)])
def test_it_creeps_the_way_that_the_route_is_driven(facing, speed):
    command = follower(facing).command(0.0, Pose(0.3, 0, 2), Motion(), 0.0, NO_HEADING)
    assert (command.speed, command.steering) == (speed, 0.0)


@pytest.mark.parametrize(
    ("pose", "sent", "uncertainty", "limit"),
    [
        pytest.param(Pose(), Motion(), NO_POSE, 1, id="no fix"),
        pytest.param(Pose(), Motion(), Uncertainty(1.2, False), 1, id="a plain receiver"),
        pytest.param(Pose(0, 5), Motion(), NO_HEADING, 1, id="far from the route"),
        pytest.param(Pose(), Motion(0, 0.3), NO_HEADING, 1, id="the wheels are not yet straight"),
        pytest.param(Pose(), Motion(), NO_HEADING, 0, id="paused"),
    ],
)
def test_it_does_not_creep(pose, sent, uncertainty, limit):
    driver = follower()
    driver.speed_limit = limit
    assert driver.command(0.0, pose, sent, 0.0, uncertainty).speed == 0


def test_a_creep_that_finds_nothing_ends():
    driver, sent, crept = follower(), Motion(), 0.0
    for tick in range(1000):
        sent = Motion(driver.command(tick * CAR.tick, Pose(), sent, 0.0, NO_HEADING).speed)
        crept += sent.speed * CAR.tick
    assert crept == pytest.approx(10 * 0.15 + 2 * 0.5, abs=0.02)
    assert "heading was not found" in driver.lost
