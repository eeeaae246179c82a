"""Calibration of vehicles that steer the rear axle, both axles, or a single wheel."""

import math

import numpy as np
import pytest
from layout_calibration import echoed, findings_of, steering_error

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.calibration.stiffness import TYRES
from ackermann_kinematics.motion import Command, clamp
from ackermann_tools.calibrating.settings import measured_settings
from ackermann_tools.drivers.calibration_drive import calibration_drive
from ackermann_tools.drivers.driver import Replay
from ackermann_tools.drivers.manoeuvre_sizing import steered
from ackermann_tools.simulation.embedded import Simulation, simulate
from ackermann_tools.simulation.true_car import TrueCar

FAULTY = TrueCar(steering_gain=0.9, steering_offset=0.02, radius_scale=1.03)
LONG = pytest.mark.long


def assert_recovered(findings):
    found = [findings.value(name, math.nan) for name in ("steering_gain", "speed_scale")]
    assert found == pytest.approx([0.9, 1.03], abs=0.004)
    assert findings.value("steering_offset", math.nan) == pytest.approx(0.02, abs=0.001)
    assert abs(findings.value("slip_gain", 0)) < 0.01
    assert not any(findings.value(name, 0) for name in TYRES)


def assert_contained(findings):
    for name, true in {"steering_gain": 0.9, "steering_offset": 0.02, "speed_scale": 1.03}.items():
        assert findings.values[name].low < true < findings.values[name].high, name


def test_a_tugger_whose_joint_only_echoes_is_calibrated_and_then_turns_in_place():
    tugger = load_vehicle("tugger", {"odometry.steering_source": "command"})
    simulation = Simulation(tugger, truth=FAULTY)
    log = simulation.run(calibration_drive(tugger))
    assert log["speed"] == pytest.approx(log["asked_speed"], abs=0.03)  # No limit binds.
    findings = findings_of(tugger, echoed(tugger, log))
    assert_recovered(findings)
    assert not any("once more" in note for note in findings.notes)
    assert abs(steering_error(tugger, FAULTY, -1.57)) > math.radians(9)
    written = tugger.changed(measured_settings(findings))
    for steering in (1.57, -1.57, 0.5):
        assert abs(steering_error(written, FAULTY, steering)) < math.radians(0.2)


@pytest.mark.parametrize("preset", ["rover", pytest.param("forklift", marks=LONG)])
def test_wheels_with_a_motor_each_are_said_to_need_a_second_drive(preset):
    vehicle = load_vehicle(preset)
    for again in (True, False):
        findings = findings_of(vehicle, simulate(vehicle, calibration_drive(vehicle), FAULTY))
        assert findings.value("steering_gain", 0) == pytest.approx(0.9, abs=0.025)
        assert any("once more" in note for note in findings.notes) == again
        assert_contained(findings)
        vehicle = vehicle.changed(measured_settings(findings))
    assert_recovered(findings)
    assert abs(steering_error(vehicle, FAULTY, vehicle.steering.max_angle)) < math.radians(0.2)


@LONG
def test_the_first_intervals_contain_what_the_motors_of_a_tugger_hide():
    tugger = load_vehicle("tugger", {"drivetrain.driven": "rear"})
    assert_contained(findings_of(tugger, simulate(tugger, calibration_drive(tugger), FAULTY)))


def test_turns_in_place_do_not_spoil_a_log():
    truck = load_vehicle("tugger", {"steering.axle": "rear", "drivetrain.driven": "rear"})
    truck = truck.changed({"feedback.monitor": False})

    def command(time):
        steering = clamp(1.9 * math.sin(time / 4) + 0.2 * math.sin(1.3 * time), 1.57)
        return steered(truck, 0.55 + 0.25 * math.sin(0.7 * time), steering)

    drive = Replay([(time, command(time)) for time in np.arange(0, 55, truck.tick).tolist()])
    assert_recovered(findings_of(truck, simulate(truck, drive, FAULTY)))


@pytest.mark.parametrize(
    ("preset", "speed"),
    [("rover", 3), *(pytest.param(each, 5.5, marks=LONG) for each in ("forklift", "tugger"))],
)
def test_each_axle_gets_its_own_stiffness(preset, speed):
    limits = {"max_speed": 8, "max_lateral_accel": 4, "max_accel": 2, "max_decel": 2}
    changes = {f"limits.{key}": value for key, value in limits.items()}
    changes |= {"body.centre_of_mass_height": 0.15, "tyres.friction": 1.2}
    vehicle = load_vehicle(preset, changes | {"feedback.monitor": False})

    def command(time):
        now = speed * (1 + 0.3 * math.sin(0.4 * time))
        return Command(now, (2.9 * math.sin(0.9 * time) + 1.1 * math.sin(2.1 * time)) / now)

    drive = Replay([(time, command(time)) for time in np.arange(0, 45, vehicle.tick).tolist()])
    truth = TrueCar(cornering_stiffness_front=6, cornering_stiffness_rear=9)
    findings = findings_of(vehicle, simulate(vehicle, drive, truth))
    for name, true in zip(TYRES, (6, 9), strict=True):
        value, low, high = findings.values[name]
        assert low < true < high
        assert value == pytest.approx(true, rel=0.12)
