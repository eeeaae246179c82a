"""What users stored with version 0.1.0, and the programs in its manual, keep their meaning.

`released/meanings.json` has each setting as that version read it: all of `calibrated.yaml`, and
those in which the other files differ from that one. `run.csv` is a thinned calibration drive.
"""

import json
import math
import shutil
from pathlib import Path

import pytest
from support import ROOT, ackermann

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.chassis import Ackermann, differential, mecanum, omni
from ackermann_kinematics.drift import DeadReckoning
from ackermann_kinematics.pose import Pose, Twist

RELEASED = ROOT / "test/released"
MEANINGS = json.loads((RELEASED / "meanings.json").read_text())


@pytest.mark.parametrize("name", MEANINGS)
def test_a_vehicle_file_means_what_it_did(name):
    then, now = MEANINGS["calibrated.yaml"] | MEANINGS[name], load_vehicle(RELEASED / name)
    then["e_stops.e_stop.heartbeat"] = then.pop("commands.heartbeat")
    assert now.tyres.simulated_friction == then.pop("tyres.friction")
    # These files leave the look-ahead at its default, which now adapts to the car.
    then |= {"tracking.look_ahead": 0, "tracking.look_ahead_time": 0}
    assert {key: now.settings().get(key) for key in then} == then


def test_a_run_log_calibrates_a_vehicle_file_as_it_did():
    shutil.copy(RELEASED / "calibrated.yaml", "my_car.yaml")
    ackermann("calibrate", RELEASED / "run.csv", "--vehicle", "my_car.yaml", "--write")
    car = load_vehicle("my_car.yaml")
    assert Path("my_car.yaml").read_bytes() != (RELEASED / "calibrated.yaml").read_bytes()
    assert car.calibration.steering_gain == pytest.approx(0.8983, abs=0.0045)
    assert car.calibration.steering_offset == pytest.approx(0.0202, abs=0.0006)
    assert car.calibration.speed_scale == pytest.approx(1.0, abs=0.0009)
    assert car.odometry.effective_track == pytest.approx(0.3007, abs=0.0008)


def test_the_program_for_a_servo_and_a_motor():
    car = load_vehicle(str(RELEASED / "calibrated.yaml"))
    servo_angle, motor_rpm = car.servo_and_motor(speed=1.0, steering=0.2)
    assert (servo_angle, motor_rpm) == pytest.approx((0.2001335, 159.21863))
    assert car.motion_of(servo_angle, motor_rpm) == pytest.approx((1.0, 0.2))


def test_the_program_for_another_base():
    base = mecanum(wheelbase=0.3, track=0.2, wheel_radius=0.05)
    wheel_turns = base.inverse(Twist(forward=0.0, left=0.1, turn=0.0))
    reckoning = DeadReckoning(Pose())
    reckoning.advance(base.forward(wheel_turns))
    assert reckoning.pose == pytest.approx(Pose(x=0.0, y=0.1, yaw=0.0))


@pytest.mark.parametrize(
    "base",
    [
        differential(track=0.2, wheel_radius=0.05),
        omni(bearings=[0, math.tau / 3, -math.tau / 3], distance=0.2, wheel_radius=0.05),
        Ackermann(load_vehicle().geometry),
    ],
)
def test_the_other_bases_that_the_manual_names(base):
    step = Twist(forward=0.1, left=0.0, turn=0.05)
    assert base.forward(base.inverse(step)) == pytest.approx(step)
