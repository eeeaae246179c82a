"""What the follower learns of a car that circles, and is asked for 1 m/s."""

import pytest
from cars import changed

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.observer import Observer

CAR = Car()
CURVATURE = 0.5
STEERING = CAR.geometry.steering_for(CURVATURE)


def learnt_bias(speed, curvature):
    pose, travel = Pose(), speed * CAR.tick
    observer = Observer(CAR, 0.1, 0.0, pose, Motion(1.0, STEERING))
    for step in range(1, 1000):
        pose = pose.advanced(travel, 0.0, travel * curvature)
        observer.update(step * CAR.tick, pose, Motion(1.0, STEERING), 0.0)
    return observer.curvature_bias


def test_a_car_that_turns_wide_is_learnt():
    assert learnt_bias(1.0, CURVATURE - 0.1) == pytest.approx(-0.1, abs=0.001)


def test_a_slow_motor_is_not_blamed_on_the_steering():
    assert learnt_bias(0.7, CURVATURE) == pytest.approx(0, abs=0.001)


def test_a_motor_stands_until_it_is_asked_for_its_least_speed():
    observer = Observer(changed(CAR, drivetrain={"min_speed": 0.4}), 0.1, 0.0, Pose(), Motion())
    travels = []
    for step, speed in enumerate([0.1, 0.3, 0.5, 0.3], 1):
        observer.update(0.02 * step, Pose(), Motion(speed), 0.0)
        travels.append(observer.travel)
    assert travels == pytest.approx([0, 0, 0.01, 0.006])
