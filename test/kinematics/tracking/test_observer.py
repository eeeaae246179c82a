"""What the follower learns of a car that circles."""

import pytest
from cars import changed

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.pose import Pose, Twist
from ackermann_kinematics.tracking.observer import Observer

CAR = Car()
CURVATURE = 0.5
STEERING = CAR.geometry.steering_for(CURVATURE)


def after_circling(asked, speed, curvature, sideslip=0.0):
    pose, twist = Pose(), Twist(speed, speed * sideslip, speed * curvature)
    observer = Observer(CAR, 0.1, 0.0, pose, Motion(asked, STEERING))
    for step in range(1, round(20 / speed / CAR.tick)):
        pose = pose.moved(twist, CAR.tick)
        observer.update(step * CAR.tick, pose, Motion(asked, STEERING), 0.0)
    return observer


def test_a_slow_car_that_turns_wide_has_a_curvature_bias():
    observer = after_circling(0.3, 0.3, CURVATURE - 0.1)
    assert observer.motion.state.curvature_bias == pytest.approx(-0.1, abs=0.001)


def test_a_slow_motor_is_not_blamed_on_the_steering():
    observer = after_circling(0.4, 0.28, CURVATURE)
    assert observer.motion.state.curvature_bias == pytest.approx(0, abs=0.001)
    assert observer.forecast(1).speed == pytest.approx(0.28, abs=0.001)


def test_the_understeer_and_the_sideslip_of_a_fast_car_are_learnt():
    observer = after_circling(3.0, 3.0, CURVATURE - 0.1, sideslip=-0.05)
    soon = observer.forecast(1)
    assert soon.curvature == pytest.approx(CURVATURE - 0.1, abs=0.001)
    assert soon.pose.yaw + soon.sideslip - observer.pose.yaw == pytest.approx(-0.05, abs=0.001)


def test_a_motor_stands_until_it_is_asked_for_its_least_speed():
    observer = Observer(changed(CAR, drivetrain={"min_speed": 0.4}), 0.1, 0.0, Pose(), Motion())
    travels = []
    for step, speed in enumerate([0.1, 0.3, 0.5, 0.3], 1):
        observer.update(0.02 * step, Pose(), Motion(speed), 0.0)
        travels.append(observer.travel)
    assert travels == pytest.approx([0, 0, 0.01, 0.006])
