"""The obstacle stop's dead reckoning."""

import math

import pytest
from cars import changed
from rig import CAR

from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.obstacles.motion_estimate import MotionEstimate


def estimate(*steps, car=CAR):
    """Each step is the time, the speed sent, the speed measured, and perhaps the steering."""
    motion = MotionEstimate(car)
    for now, sent, measured, *steering in steps:
        motion.advance(car, now, Motion(sent, *steering), measured, sum(steering))
    return motion


def test_it_starts_at_rest():
    motion = estimate()
    assert (motion.pose, motion.speed, motion.steering, motion.lag) == ((0, 0, 0), 0, 0, 0)
    assert motion.lagging_steering(CAR) == 0


def test_a_measured_speed_is_averaged_over_each_step():
    motion = estimate((0.2, 9, 1), (0.3, 9, 3))
    assert (*motion.pose, motion.speed, motion.lag) == pytest.approx((0.1 + 0.2, 0, 0, 3, 0))


def test_without_one_the_pose_goes_by_what_was_sent_and_the_speed_lags():
    motion = estimate((0, 0, 0.5), (0.16, 2, None))
    assert (motion.pose.x, motion.lag) == pytest.approx((0.32, 0.08))
    assert motion.speed == pytest.approx(2 - 1.5 * math.exp(-2))


def test_a_drive_that_answers_at_once_has_the_speed_that_was_sent():
    assert estimate((0.02, 2, None), car=changed(CAR, obstacles={"reaction_time": 0})).speed == 2


def test_in_a_stall_the_old_speed_lasts_only_until_the_actuators_time_out():
    assert estimate((0, 2, 2), (3, 0.5, 0)).pose.x == pytest.approx(2 * 0.2 + 0.5 * 2.8)


def test_the_car_follows_the_arc_of_the_mean_steering_also_between_steps():
    steering = math.atan(0.25)  # a radius of 2 m
    motion = estimate((0, 2, 2, steering - 0.1), (0.2, 2, 2, steering + 0.1))
    for pose, turn in (motion.pose, 0.2), (motion.pose_at(0.05), 0.05):
        assert pose == pytest.approx((2 * math.sin(turn), 2 - 2 * math.cos(turn), turn))


def test_with_stated_tyres_it_turns_as_steered_and_slides_outwards():
    stiffnesses = {"cornering_stiffness_front": 4, "cornering_stiffness_rear": 5}
    steps = [(0.02 * tick, 3, 3, math.atan(0.1)) for tick in range(200)]  # a radius of 5 m
    motion = estimate(*steps, car=changed(CAR, tyres=stiffnesses))
    moved, slip = motion.pose.seen_from(motion.pose_at(3.98 - 1e-4)), 9 / 5 / 9.81 / 5
    assert moved == pytest.approx((3e-4, -3e-4 * slip, 0.6e-4), rel=1e-3)


@pytest.mark.parametrize(
    ("time", "x", "speed"), [(0.05, 0.05, 1), (0.1, 0.1, 1), (0.15, 0.2, 2), (0.4, 0.9, 3)]
)
def test_a_time_is_looked_up_in_its_own_step_or_beyond_the_last(time, x, speed):
    motion = estimate((0.1, 1, None), (0.2, 2, None), (0.3, 3, None))
    assert (motion.pose_at(time).x, motion.speed_at(time)) == pytest.approx((x, speed))


@pytest.mark.parametrize(("now", "speed"), [(6.125, 1), (6.25, 0)])
def test_six_seconds_are_remembered(now, speed):
    assert estimate((0.125, 1, None), (0.25, 0, None), (now, 0, None)).speed_at(0.1) == speed


@pytest.mark.parametrize(("delay", "share"), [(0, 0), (0.3, 0.15 / 0.4)])
def test_the_lagging_steering_mixes_the_wheels_with_a_servo_that_has_no_delay(delay, share):
    car = changed(CAR, steering={"lag": 0.1}, calibration={"steering_delay": delay})
    motion = MotionEstimate(car)
    motion.advance(car, 0.1, Motion(0, 0.4), 0, 0.05)
    undelayed = 0.4 * (1 - math.exp(-1))
    assert motion.lagging_steering(car) == pytest.approx(share * 0.05 + (1 - share) * undelayed)
