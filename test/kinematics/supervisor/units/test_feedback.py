"""What `joint_states` says. The wheels' radius is 0.125 m."""

import math

import pytest
from cars import changed
from rig import CAR

from ackermann_kinematics.car import Car
from ackermann_kinematics.supervisor.feedback import Feedback, WheelSensor
from ackermann_kinematics.supervisor.inhibits import Cause

NAN = math.nan
(LEFT, RIGHT), STEERING, MOTOR = CAR.wheel_joints[2:], CAR.steering_joints, CAR.joints.motor
BY_COMMAND = changed(CAR, odometry={"steering_source": "command"})


def sensor(*readings, ratio=1.0):
    """Each reading is a time, a position and a velocity."""
    wheel = WheelSensor(fastest=80, ratio=ratio, signed=True)
    for reading in readings:
        wheel.read(*reading, sent=0)
    return wheel


def told(*joints, car=CAR, sent=0.0):
    feedback = Feedback(car)
    feedback.read(1, 1, joints, sent)
    return feedback


class TestOneEncoder:
    def test_a_speed_takes_one_velocity_or_two_positions(self):
        assert not sensor().has_speed
        assert not sensor((1, 0, NAN)).has_speed
        for wheel in sensor((1, NAN, 4)), sensor((1, 0, NAN), (1.125, 0.5, NAN)):
            assert (wheel.has_speed, wheel.speed, wheel.mean_speed) == (True, 4, 4)

    def test_a_motor_turns_faster_than_its_wheels(self):
        wheel = sensor((1, NAN, 600), (1.1, NAN, 600), ratio=10)
        assert (wheel.speed, wheel.mean_speed) == pytest.approx((60, 60))

    def test_the_mean_is_over_a_fifth_of_a_second(self):
        wheel = sensor((1, 0, NAN), (1.1, 2, NAN), (1.2, 2.1, NAN), (1.3, 2.6, NAN))
        assert (wheel.speed, wheel.mean_speed) == pytest.approx((5, 3))

    def test_a_position_that_has_never_changed_is_a_placeholder(self):
        assert sensor((1, 3, 4), (1.1, 3, 4), (1.2, 3, 4)).mean_speed == pytest.approx(4)

    def test_one_that_has_changed_and_now_stands_is_frozen(self):
        wheel = sensor((1, 3, 4), (1.1, 3.4, 4), (1.2, 3.4, 4), (1.4, 3.4, 4))
        assert (wheel.speed, wheel.mean_speed) == (4, 0)

    @pytest.mark.parametrize(
        ("before", "after", "speed"), [(3, 3.4, 0), (3, 3.5, 4), (3.4, 3.4, 4)]
    )
    def test_after_a_stall_a_wheel_that_has_not_moved_stands(self, before, after, speed):
        wheel = sensor((1, before, 4), (1.1, 3.4, 4))
        wheel.forget_history()
        assert not wheel.has_speed
        wheel.read(2, after, 4, sent=0)
        assert wheel.speed == speed


class TestSpeed:
    def test_it_is_the_mean_of_the_rims_times_the_calibration(self):
        car = changed(CAR, calibration={"speed_scale": 1.1})
        assert told((LEFT, NAN, 12), (RIGHT, NAN, 20), car=car).speed(0.3) == pytest.approx(2.2)

    def test_one_wheel_alone_is_corrected_for_the_turn(self):
        assert told((LEFT, NAN, 14.4)).speed(math.atan(0.25)) == pytest.approx(1.8 / 0.9)

    @pytest.mark.parametrize(("joint", "speed"), [(MOTOR, 0.5), (LEFT, 2)])
    def test_only_the_motor_is_geared(self, joint, speed):
        car = changed(CAR, drivetrain={"gear_ratio": 4})
        assert told((joint, NAN, 16), car=car).speed(0) == speed

    @pytest.mark.parametrize(("source", "speed"), [("sensor", 2), ("command", -2)])
    def test_a_sensor_without_a_sign_takes_the_commands(self, source, speed):
        car = changed(CAR, odometry={"direction_source": source})
        assert told((LEFT, NAN, 16), car=car, sent=-1).speed(0) == speed

    def test_it_is_unknown_until_every_reported_wheel_has_one(self):
        assert told().speed(0) is None
        assert told((LEFT, NAN, 16), (RIGHT, 0, NAN)).speed(0) is None
        assert told((RIGHT, NAN, NAN), ("fan", 0, 9), (LEFT, NAN, 16)).speed(0) == 2


class TestSteering:
    def test_each_wheel_is_its_joint_plus_its_trim(self):
        feedback = told(
            (STEERING[0], 0.25, 0), (STEERING[1], 0.5, 0), (Car().trim_joints[0], 0.125, 0)
        )
        assert feedback.wheel_angles == [0.375, 0.5]

    def test_one_that_is_not_reported_is_nan(self):
        assert told((STEERING[1], 0.5, 0)).wheel_angles == pytest.approx([NAN, 0.5], nan_ok=True)

    def test_without_a_sensor_or_a_reading_there_are_no_angles(self):
        assert told((STEERING[0], NAN, 0), (Car().trim_joints[0], 0.1, 0)).wheel_angles == []
        assert told((STEERING[0], 0.2, 0), car=BY_COMMAND).wheel_angles == []


class TestSilence:
    def test_only_joints_that_have_given_a_reading_can_fall_silent(self):
        feedback = told(("fan", 0, 0), (RIGHT, NAN, NAN), (LEFT, 0, 0), (STEERING[0], 0, NAN))
        assert (feedback.silent(1), feedback.silent(1.01)) == ([], [LEFT, STEERING[0]])

    @pytest.mark.parametrize(("stamp", "silent"), [(7, [LEFT]), (0, [])])
    def test_a_stamp_that_repeats_is_old_news_unless_it_is_zero(self, stamp, silent):
        feedback = Feedback(CAR)
        feedback.read(1, stamp, [(LEFT, 0, 0)], 0)
        feedback.read(2, stamp, [(LEFT, 0, 0), (RIGHT, 0, 0)], 0)
        assert (feedback.silent(2), list(feedback.wheels)) == (silent, [LEFT, RIGHT])

    def test_after_a_stall_queued_readings_are_dropped_and_nobody_is_blamed(self):
        feedback = told((LEFT, NAN, 16))
        feedback.restart(queued_until=5)
        feedback.read(4.99, 2, [(LEFT, NAN, 16)], 0)
        assert (feedback.speed(0), feedback.silent(5), feedback.silent(5.1)) == (None, [], [LEFT])
        feedback.read(5, 3, [(LEFT, NAN, 4)], 0)
        assert feedback.speed(0) == 0.5


@pytest.mark.parametrize(
    ("car", "names", "details"),
    [
        (CAR, [LEFT, RIGHT, *STEERING, "fan"], None),
        (CAR, [MOTOR, *STEERING, "fan"], None),
        (BY_COMMAND, [LEFT, RIGHT, "fan"], None),
        (CAR, [LEFT, *Car().trim_joints, *CAR.wheel_joints[:2]], None),
        (CAR, [LEFT, STEERING[0], "fan"], ("fan", f"{RIGHT}, {STEERING[1]}")),
        (BY_COMMAND, [LEFT, *"edcba"], ("a, b, c, d", RIGHT)),
    ],
)
def test_a_name_is_misspelt_if_one_is_missing_and_another_is_unknown(car, names, details):
    misnamed = told(*((name, 0, 0) for name in names), car=car).misnamed()
    assert misnamed == (details and Cause.JOINTS_MISNAMED(*details))
