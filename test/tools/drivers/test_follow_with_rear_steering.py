"""The default tracker on cars that steer their rear axle, and whose axles slip unequally."""

import numpy as np

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.tracking.plan import prepare
from ackermann_tools.drivers.following import PathDriver
from ackermann_tools.simulation import Simulation
from ackermann_tools.simulation.single_track import SingleTrack


def swerve(preset, front, rear, speed):
    """Drive 2 m to the left and back. The result is the largest error, and the steering angles."""
    tyres = {"tyres.cornering_stiffness_front": front, "tyres.cornering_stiffness_rear": rear}
    car = load_vehicle(preset, tyres)
    length = 12 * car.geometry.wheelbase

    def y_at(x):
        return 1 - np.cos(2 * np.pi * x / length)

    x = np.linspace(0, length, 100)
    plan = prepare(np.c_[x, y_at(x)], car, speed)
    log = Simulation(car, start=plan.start, plant=SingleTrack).run(PathDriver(car, plan))
    assert log["x"][-1] > length - 0.02
    return np.abs(log["y"] - y_at(log["x"])).max(), log["steering"]


def test_a_forklift_allows_for_the_slip_of_its_front_axle_which_carries_the_base_frame():
    error, _ = swerve("forklift", front=5, rear=20, speed=1.5)
    assert error < 0.015


def test_two_steered_axles_do_not_oscillate():
    error, steering = swerve("rover", front=200, rear=10, speed=0.9)
    assert error < 0.015
    # Left, right, left and back to the middle is three times the range.
    assert np.abs(np.diff(steering)).sum() < 3.5 * np.ptp(steering)
