"""Odometry on a car whose tyres slip, with gyros as people really have them."""

import functools
import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from cars import SMALL, changed
from example_plant import SingleTrack
from sensed_drive import PERIOD, Sample, Sensors, readings, stretches

from ackermann_kinematics.odometry.odometry import Odometry
from ackermann_kinematics.pose import Pose, Twist

KNOWN = changed(SMALL, tyres={"cornering_stiffness_front": 5, "cornering_stiffness_rear": 6})
GYRO = Sensors(gyro_bias=0.03, gyro_noise=0.003)
OFF_CENTRE = replace(GYRO, steering_offset=0.02)
NAN = math.nan


@functools.cache
def drive(speed, swing=0.12, seconds=8, rest=1.0):
    """From rest to rest, weaving with a bias to the left."""
    plant, samples = SingleTrack(SMALL, Pose()), []
    for index in range(round((seconds + 2 * rest) / PERIOD) + 1):
        time = index * PERIOD - rest
        now = max(0, min(speed, 3 * time, 3 * (seconds - time)))
        samples.append(Sample(*plant.step(now, swing * (0.3 + 0.7 * math.sin(time)), PERIOD)))
    return samples


def fed(car, samples, sensors, imu=lambda *reading: reading, late=0.0, joints=lambda it: it):
    """`imu` changes a reading, or drops it. Returns odometry, and whether it ever saw slip."""
    odometry, events, slipped = Odometry(car), [], False
    for time, reading, states in readings(car, samples, sensors):
        if states:
            events.append((time, odometry.on_joint_states, (time, joints(states))))
        if reading := imu(*reading):
            events.append((time + late, odometry.on_imu, reading))
    for _, feed, arguments in sorted(events, key=lambda event: event[0]):
        feed(*arguments)
        slipped |= odometry.slipping
    return odometry, slipped


def miss(odometry, samples):
    return math.dist(odometry.pose[:2], samples[-1].pose[:2])


def no_imu(*_):
    return None


def test_known_tyres_give_the_understeer_and_the_sideslip():
    samples = drive(4)[:600]
    odometry, _ = fed(KNOWN, samples[:-1], Sensors(), no_imu)
    assert samples[-2].twist.left > 0.1
    assert odometry.twist == pytest.approx(samples[-2].twist, abs=0.02)
    assert miss(odometry, samples[:-1]) < 0.08  # of 17 m
    assert miss(fed(SMALL, samples, Sensors(), no_imu)[0], samples) > 0.5


@pytest.mark.parametrize("car", [KNOWN, SMALL], ids=["known", "unknown"])
def test_cornering_on_soft_tyres_is_not_slip(car):
    assert not fed(car, drive(4), replace(GYRO, accel_bias=0.3 - 0.2j, accel_noise=0.1))[0].slipping
    assert not fed(car, drive(4), replace(GYRO, accel_noise=0.1))[1]


@pytest.mark.parametrize("car", [KNOWN, SMALL], ids=["known", "unknown"])
@pytest.mark.parametrize("imu", [True, False])
def test_the_bound_holds_and_is_of_use(car, imu):
    results = []
    for seed, (front, rear) in enumerate(itertools.product((4.5, 5, 5.5), (5.4, 6, 6.6))):
        stated = {"cornering_stiffness_front": front, "cornering_stiffness_rear": rear}
        file = changed(car, tyres=stated) if car is KNOWN else car
        sensors = Sensors.drawn(car.odometry, seed)
        results += stretches(file, drive(3, 0.2, 14), sensors, imu, redraw=True)
    drift, sigma, inside, _ = np.transpose(results)
    assert inside.mean() >= 0.85
    assert np.median(sigma) < 3 * np.median(drift)


REAL_GYROS = {
    "as it should be": {},
    "late": {"late": 0.2},
    "at 10 Hz": {"imu": lambda t, *rest: round(t / PERIOD) % 10 == 3 and (t, *rest)},
    "accelerations of zero": {"imu": lambda t, rate, *_: (t, rate, 0.0, 0.0, 0.0)},
    "accelerations of NaN": {"imu": lambda t, rate, *_: (t, rate, NAN, NAN, NAN)},
    "a bias of 4°/s": {"imu": lambda t, rate, *rest: (t, rate + 0.04, *rest)},
    "a spike": {"imu": lambda t, rate, *rest: (t, 35 if t == 5 else rate, *rest)},
    "a NaN": {"imu": lambda t, rate, *rest: (t, NAN if t == 5 else rate, *rest)},
    "a wild stamp": {"imu": lambda t, *rest: (1.7e9 if t == 5 else t, *rest)},
    "a short gap": {"imu": lambda t, *rest: not 5 < t < 5.1 and (t, *rest)},
    "coarse encoders": {
        "joints": lambda states: (
            states[:2] + [(n, round(p / 1.5) * 1.5, NAN) for n, p, _ in states[2:]]
        )
    },
}


@pytest.mark.parametrize("how", REAL_GYROS.values(), ids=REAL_GYROS)
def test_a_gyro_corrects_a_steering_offset(how):
    samples = drive(1, 0.3)
    odometry, slipped = fed(KNOWN, samples, OFF_CENTRE, **how)
    by_steering = fed(KNOWN, samples, OFF_CENTRE, no_imu)[0]
    assert by_steering.pose.yaw - samples[-1].pose.yaw > 0.4
    assert odometry.pose.yaw == pytest.approx(samples[-1].pose.yaw, abs=0.04)
    assert not odometry.imu_problem
    assert not slipped or how in (REAL_GYROS["at 10 Hz"], REAL_GYROS["coarse encoders"])


def test_an_upright_gyro_is_believed_on_a_straight():
    odometry, _ = fed(KNOWN, drive(1, 0), OFF_CENTRE)
    assert abs(odometry.pose.yaw) < 0.02


def gyro_only(change):
    return lambda t, rate, *_: (t, change(t, rate), NAN, NAN, NAN)


BAD_GYROS = {
    "upside down": (lambda t, rate, x, y, z: (t, -rate, x, -y, -z), "upside down"),
    "tilted": (lambda t, rate, x, y, z: (t, 0.8 * rate, x, y, 0.8 * z), "tilted"),
    "reversed": (gyro_only(lambda _, rate: -rate), "does not turn as"),
    "on its side": (gyro_only(lambda t, _: 0.003 * math.sin(999 * t)), "does not turn as"),
    "in degrees": (gyro_only(lambda _, rate: math.degrees(rate)), "degrees"),
    "twice the range": (gyro_only(lambda _, rate: 2 * rate), "does not turn as"),
    "half the range": (gyro_only(lambda _, rate: rate / 2), "does not turn as"),
    "always zero": (gyro_only(lambda *_: 0.0), "frozen"),
    "freezes": (gyro_only(lambda t, rate: rate if t < 3 else 0.0), "frozen"),
    "falls silent": (lambda t, *rest: t < 3 and (t, *rest), "stopped"),
    "on another clock": (lambda t, *rest: (t + 1.7e9, *rest), "stamps"),
}


@pytest.mark.parametrize(("imu", "words"), BAD_GYROS.values(), ids=BAD_GYROS)
def test_a_bad_gyro_is_named_and_the_steering_is_used(imu, words):
    samples = drive(1, 0.4)[:851]
    odometry, _ = fed(KNOWN, samples, GYRO, imu)
    assert words in odometry.imu_problem
    assert odometry.pose.yaw == pytest.approx(samples[-1].pose.yaw, abs=0.02)
    assert miss(odometry, samples) < 0.075  # of 7.5 m
    assert (odometry.gyro_weight, odometry.slipping) == (0, False)


def test_a_gyro_is_used_again_after_a_drop_out():
    samples = drive(1, 0.3)
    odometry, _ = fed(KNOWN, samples, OFF_CENTRE, lambda t, *rest: not 4 < t < 5 and (t, *rest))
    lost_in_the_gap = 1.0 * 0.02 / 0.33
    assert odometry.pose.yaw - samples[-1].pose.yaw == pytest.approx(lost_in_the_gap, abs=0.04)
    assert not odometry.imu_problem


def test_the_gyro_can_be_switched_off():
    car = changed(KNOWN, odometry={"use_gyro": False})
    assert fed(car, drive(1), OFF_CENTRE)[0].pose == fed(car, drive(1), OFF_CENTRE, no_imu)[0].pose


def test_a_parked_car_does_not_turn_though_the_bias_changes_or_it_is_rocked():
    def warming(t, rate, *rest):
        return t, rate + 0.001 * max(0, t - 10) + 0.3 * math.sin(9 * t) * (12 < t < 14), *rest

    samples = drive(1, 0.3)
    parked, _ = fed(KNOWN, samples, GYRO, warming)
    later, _ = fed(KNOWN, samples + samples[-1:] * 2000, GYRO, warming)
    assert (later.pose, later.twist) == (parked.pose, (0, 0, 0))


def test_a_bias_that_was_learnt_while_the_car_was_carried_is_learnt_again():
    samples = drive(1, 0.3, rest=4)
    odometry, _ = fed(
        KNOWN, samples, GYRO, lambda t, rate, *rest: (t, rate + 0.04 * (t < 1), *rest)
    )
    assert odometry.pose.yaw == pytest.approx(samples[-1].pose.yaw, abs=0.01)


def test_at_a_crawl_a_gyro_of_unknown_bias_counts_for_little():
    crawl = [Sample(Pose(0.05 * PERIOD * i), Twist(0.05), 0.0) for i in range(2001)]
    samples = drive(1, 0.3, rest=0)[100:400]
    turning = samples[-1].pose.yaw - samples[0].pose.yaw
    crawl = [each._replace(pose=each.pose._replace(yaw=samples[-1].pose.yaw)) for each in crawl]
    odometry, _ = fed(KNOWN, samples + crawl, GYRO)
    assert odometry.pose.yaw == pytest.approx(turning, abs=0.1)  # The gyro alone is 0.69 off.


def test_a_skid_on_locked_wheels_turns_the_car():
    samples = list(drive(1, 0.3)[:400])
    start = samples[-1].pose
    samples += [Sample(start, Twist(0, 0, 1.0), 0.0)] * 50 + [Sample(start, Twist(), 0.0)] * 50
    assert fed(KNOWN, samples, GYRO)[0].pose.yaw == pytest.approx(start.yaw + 0.5, abs=0.03)
