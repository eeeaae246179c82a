import math

import pytest
from cars import SMALL, changed
from hypothesis import given
from hypothesis import strategies as st

from ackermann_kinematics.actuators import Calibration, SteeringResponse
from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.pose import Pose

CAR = Geometry()


@pytest.mark.parametrize(
    ("geometry", "speed", "steering", "angles", "rear", "front"),
    [
        (CAR, 1, math.radians(20), (0.3879, 0.3171), (14.8468, 18.4865), (16.0383, 19.4564)),
        (CAR, -0.5, -math.atan(0.5), (-0.4101, -0.5317), (-9.5833, -7.0833), (-10.4499, -8.2180)),
        (CAR, 0.5, math.pi / 6, (0.6096, 0.4573), (6.8900, 9.7767), (8.4036, 10.8964)),
        (
            Geometry(0.33, 0.2, 0.3, 0.05),
            1,
            math.atan(0.33),
            (0.3514, 0.2915),
            (17, 23),
            (19.1719, 22.9687),
        ),
    ],
)
def test_wheels_match_worked_examples(geometry, speed, steering, angles, rear, front):
    assert geometry.wheel_angles(steering) == pytest.approx(angles, abs=1e-4)
    assert geometry.rear_wheel_speeds(speed, steering) == pytest.approx(rear, abs=1e-4)
    assert geometry.front_wheel_speeds(speed, steering) == pytest.approx(front, abs=1e-4)


@pytest.mark.parametrize(("percent", "angles"), [(50, (0.3685, 0.3331)), (0, (0.3491, 0.3491))])
def test_a_percentage_lies_between_parallel_and_ideal(percent, angles):
    assert CAR.wheel_angles(math.radians(20), percent) == pytest.approx(angles, abs=1e-4)


@given(st.floats(0.01, 0.9), st.sampled_from([-1, 1]))
def test_both_front_axles_meet_on_the_rear_one(size, side):
    left, right = CAR.wheel_angles(side * size)
    assert 1 / math.tan(right) - 1 / math.tan(left) == pytest.approx(0.3 / 0.5)
    assert CAR.steering_of(left, right) == pytest.approx(side * size)


def test_full_lock_goes_by_the_tangent():
    assert SMALL.turning_radius == pytest.approx(0.604, abs=5e-4)


def test_one_step_follows_the_arc():
    assert Pose().advanced(math.pi / 2, 0, math.pi / 2) == pytest.approx((1, 1, math.pi / 2))
    assert Pose(1, 1, math.pi / 2).seen_from(Pose(1, 0, math.pi / 2)) == pytest.approx((1, 0, 0))


def test_servo_and_motor_both_ways():
    gears = {"gear_ratio": 8, "servo_ratio": 2, "servo_reversed": True, "servo_centre": 1.5}
    car = changed(SMALL, drivetrain=gears)
    one_turn_a_second = math.tau * 0.05
    assert car.servo_and_motor(one_turn_a_second, 0.2) == pytest.approx((1.1, 480))
    assert car.motion_of(1.1, 480) == pytest.approx((one_turn_a_second, 0.2))
    car = changed(car, calibration={"steering_gain": 0.9, "slip_gain": 0.2, "speed_scale": 1.1})
    assert car.motion_of(*car.servo_and_motor(-1, -0.3)) == pytest.approx((-1, -0.3))


def test_the_calibration_is_inverted():
    calibration = Calibration(steering_gain=0.8, steering_offset=0.02, slip_gain=0.5)
    assert calibration.actuator_angle(-0.2) == pytest.approx((-0.22 - 0.02) / 0.8)


def test_a_servo_waits_and_then_lags():
    servo = SteeringResponse(lag=0.1, delay=0.05)
    servo.command(1.0)
    assert servo.advance(0.04) == 0
    assert servo.advance(0.11) == pytest.approx(1 - 1 / math.e)


@pytest.mark.parametrize(("command", "angle"), [(0.35, 0.284), (-0.35, -0.196), (0.01, 0.02088)])
def test_a_dead_zone_and_unequal_sides_both_ways(command, angle):
    calibration = Calibration(0.8, 0.02, steering_asymmetry=0.1, steering_dead_zone=0.05)
    assert calibration.true_angle(command) == pytest.approx(angle)
    assert calibration.actuator_angle(angle) == pytest.approx(command)
