"""The slip detector on a rigid car that drives onto a ramp and turns on it."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ackermann_kinematics.odometry.settings import OdometryModel
from ackermann_kinematics.odometry.slip import Expected, SlipDetector, Tilting
from ackermann_kinematics.terrain import Terrain

SLOPE, STEP, HEIGHT = math.radians(10), 0.01, 0.3
TIMES = np.arange(0, 16, STEP)
SPEEDS = np.clip(TIMES - 1, 0, 2)
IMUS = ("with an orientation", "with three gyros", "with one gyro")


def ramp(start, duration):
    """From 0 to 1, smoothly."""
    return (1 - np.cos(math.pi * np.clip((TIMES - start) / duration, 0, 1))) / 2


def rate(values):
    return np.gradient(values, STEP, axis=0)


def slips(imu, max_slope=SLOPE, wheelspin=0.0, seed=0):
    """The times of slip. The car meets the ramp askew at 4 s, and turns on it from 6 s."""
    headings = 0.5 + np.cumsum(0.8 * ramp(6, 1)) * STEP
    floor = Rotation.from_rotvec(np.outer(-SLOPE * ramp(4, 0.4), [0, 1, 0]))
    car = floor * Rotation.from_rotvec(np.outer(headings, [0, 0, 1]))
    velocities = car.apply(np.outer(SPEEDS, [1, 0, 0])) + rate(car.apply([0, 0, HEIGHT]))
    gravity = [0, 0, 9.81 * (imu != "with an orientation")]
    dice = np.random.default_rng(seed)
    felt = car.inv().apply(rate(velocities) + gravity) + dice.normal(0, 0.05, (len(TIMES), 3))
    felt += dice.uniform(-0.35, 0.35, 3)
    spins = np.gradient(np.cumsum(np.insert((car[:-1].inv() * car[1:]).as_rotvec(), 0, 0, 0), 0))[0]
    spins = spins / STEP * dice.uniform(0.98, 1.02, 3) + dice.normal(0, 0.003, spins.shape)
    tilt_rates = spins[:, 0] + 1j * spins[:, 1] + complex(*dice.uniform(-0.05, 0.05, 2))
    if imu == "with one gyro":
        tilt_rates *= math.nan

    detector, found = SlipDetector(OdometryModel(), Terrain(max_slope), (0, 0, HEIGHT)), []
    wheels = SPEEDS + wheelspin * ramp(12, 0.3)
    for index, time in enumerate(TIMES):
        tilting = Tilting(tilt_rates[index], imu == "with an orientation")
        detector.on_imu(time, spins[index, 2], complex(*felt[index, :2]), tilting)
        detector.on_wheels(Expected(time, wheels[index], headings[index], 0.0, 0.0))
        if detector.slipping:
            found.append(time)
    return found


@pytest.mark.parametrize("imu", IMUS)
@pytest.mark.parametrize("seed", range(3))
def test_a_slope_is_no_slip_but_wheelspin_on_it_is(imu, seed):
    wheelspin = 2.0 if imu == "with one gyro" else 0.8
    assert 12 < min(slips(imu, wheelspin=wheelspin, seed=seed)) < 12.4


@pytest.mark.parametrize("imu", IMUS)
def test_on_ground_that_is_stated_to_be_level_the_ramp_is_slip(imu):
    assert 4 < min(slips(imu, max_slope=0)) < 4.6
