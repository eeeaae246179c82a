import math
import random

import numpy as np
import pytest
from cars import SMALL, changed

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.odometry.odometry import Odometry
from ackermann_kinematics.pose import Pose

L, TRACK, R = 0.33, 0.24, 0.05
NAN = math.nan
ARC_END = (1.683, 0.919, 1.000)


def joints(distance, speed, curvature):
    """The ideal joint states on a circle."""
    sides = (1 - curvature * TRACK / 2, 1 + curvature * TRACK / 2)
    angles = [
        (name, math.atan(L * curvature / k), NAN)
        for name, k in zip(SMALL.steering_joints, sides, strict=True)
    ]
    return angles + [
        (name, distance * k / R, speed * k / R)
        for name, k in zip(SMALL.driven.joints, sides, strict=True)
    ]


def arc(speed=1.0, curvature=0.5, seconds=2.0, rate=50, start=100.0):
    times = np.linspace(0, seconds, round(seconds * rate) + 1).tolist()
    return [(start + time, joints(speed * time, speed, curvature)) for time in times]


def fed(messages, car=SMALL):
    odometry = Odometry(car)
    for stamp, states in messages:
        odometry.on_joint_states(stamp, states)
    return odometry


def mapped(messages, change):
    """Apply `change(position, velocity)` to the wheels."""
    return [
        (
            stamp,
            [
                (name, *change(p, v)) if name in SMALL.driven.joints else (name, p, v)
                for name, p, v in states
            ],
        )
        for stamp, states in messages
    ]


@pytest.mark.parametrize("rate", [20, 50, 200])
def test_an_arc_is_exact_at_any_rate_and_so_is_its_covariance(rate):
    odometry = fed(arc(rate=rate))
    assert odometry.pose == pytest.approx(ARC_END, abs=1e-3)
    assert odometry.pose_covariance == pytest.approx(
        fed(arc(rate=500)).pose_covariance, rel=0.01, abs=1e-7
    )


def test_the_yaw_rate_goes_by_the_tangent():
    assert fed(arc(curvature=math.tan(0.5) / L)).twist == pytest.approx((1, 0, 1.655), abs=1e-3)


@pytest.mark.parametrize("steering", [0, 1e-12, -1e-12])
def test_straight_ahead_with_one_nan(steering):
    messages = arc(curvature=steering / L, seconds=1)
    messages[20] = (messages[20][0], [(name, NAN, NAN) for name, *_ in messages[20][1]])
    assert fed(messages).pose == pytest.approx((1, 0, 0), abs=1e-6)


def test_at_rest_neither_the_pose_nor_its_covariance_moves():
    odometry = fed(arc(seconds=2))
    for tick in range(1, 501):
        turned_wheels = joints(2, 0, 0.5)[2:] + joints(0, 0, math.sin(tick / 50))[:2]
        odometry.on_joint_states(102 + tick / 50, turned_wheels)
    assert odometry.pose == fed(arc()).pose
    assert (odometry.pose_covariance == fed(arc()).pose_covariance).all()


@pytest.mark.parametrize("distance", [5, 50])
def test_a_wrong_radius_stays_within_three_sigma(distance):
    car = changed(SMALL, odometry={"steering_error": 0, "steering_noise": 0})
    odometry = fed(arc(curvature=0, seconds=distance, rate=10), car)
    error = distance * 3 * SMALL.odometry.radius_error
    assert error <= 3 * math.sqrt(odometry.pose_covariance[0, 0]) < 1.1 * error


def test_covariances_are_fit_for_a_filter_at_any_time():
    odometry, spread = Odometry(SMALL), []
    for stamp, states in arc(speed=5, curvature=0.0001, seconds=2000, rate=0.2):
        odometry.on_joint_states(stamp, states)
        for covariance in (odometry.pose_covariance, odometry.twist_covariance):
            assert (covariance == covariance.T).all()
            assert ((covariance.diagonal() >= 1e-9) & (covariance.diagonal() <= 1e6)).all()
            assert np.linalg.eigvalsh(covariance).min() > 0
        spread.append(odometry.pose_covariance.trace())
    assert (np.diff(spread) > 0).all()


def split(messages):
    return [(stamp, [joint]) for stamp, states in messages for joint in reversed(states)]


def unruly(messages):
    dice, result = random.Random(0), []
    for index, message in enumerate(messages):
        result += [message] * (dice.choice([0, 1, 2]) if 0 < index < len(messages) - 1 else 1)
        if dice.random() < 0.2:
            result.append(messages[dice.randrange(index + 1)])
    return result


MANGLED = {
    "split and reordered": split,
    "positions only": lambda messages: mapped(messages, lambda p, v: (p, NAN)),
    "velocities only": lambda messages: mapped(messages, lambda p, v: (NAN, v)),
    "wraps at π": lambda messages: mapped(
        messages, lambda p, v: (math.remainder(p, math.tau), NAN)
    ),
    "wraps at 2π": lambda messages: mapped(messages, lambda p, v: (p % math.tau, v)),
    "a counter overflows": lambda messages: mapped(messages, lambda p, v: ((p + 80) % 100.5, NAN)),
    "late, doubled and missing": unruly,
    "a gap of several turns": lambda messages: MANGLED["wraps at π"](messages[:30] + messages[70:]),
    "a driver that restarts": lambda m: m[:60] + mapped(m[60:], lambda p, v: (p - 22, v)),
}


@pytest.mark.parametrize("mangle", MANGLED.values(), ids=MANGLED)
def test_joint_states_as_real_drivers_send_them(mangle):
    assert fed(mangle(arc())).pose == pytest.approx(ARC_END, abs=1e-3)


def test_steering_on_a_slower_clock_of_its_own_is_interpolated():
    def curvature(time):
        return math.sin(2 * time)

    wheels = [(tick / 50, joints(tick / 50, 1, 0)[2:]) for tick in range(101)]
    steering = [(t, joints(0, 0, curvature(t))[:2]) for t in np.arange(-0.03, 2.1, 0.1).tolist()]
    odometry = fed(sorted(wheels + steering, key=lambda message: message[0]))
    assert odometry.pose.yaw == pytest.approx((1 - math.cos(4)) / 2, abs=0.005)


def test_a_clock_that_restarts_keeps_the_pose():
    odometry = fed(arc(curvature=0, seconds=1) + arc(curvature=0, seconds=1, start=0))
    assert odometry.stamp == 1
    assert odometry.pose.x == pytest.approx(2, abs=0.05)


def test_one_stamp_from_the_future_costs_little():
    messages = arc(curvature=0)
    messages[50] = (1.7e9, messages[50][1])
    assert fed(messages).pose.x == pytest.approx(2, abs=0.07)


def test_a_reset_forgets_the_error():
    odometry = fed(arc())
    odometry.reset(Pose(1, 2, 3))
    assert odometry.pose == (1, 2, 3)
    assert odometry.pose_covariance.max() < 1e-8


@pytest.mark.parametrize(
    ("source", "steering"),
    [("sensor", 0.2), ("command", 0.9 * 0.2 + 0.02), ("unknown", 0.9 * 0.2 + 0.02)],
)
def test_gain_and_offset_apply_only_to_an_echo(source, steering):
    calibration = {"steering_gain": 0.9, "steering_offset": 0.02, "speed_scale": 1.1}
    car = changed(SMALL, calibration=calibration, odometry={"steering_source": source})
    twist = fed(arc(curvature=math.tan(0.2) / L), car).twist
    assert twist == pytest.approx((1.1, 0, 1.1 * math.tan(steering) / L))


def test_heading_from_the_rear_wheels_alone():
    model = {"steering_source": "rear_wheels", "effective_track": TRACK}
    messages = [(stamp, states[2:]) for stamp, states in arc()]
    assert fed(messages, changed(SMALL, odometry=model)).pose == pytest.approx(ARC_END, abs=1e-3)
    assert fed(messages).missing() == list(SMALL.steering_joints)


def test_the_95_percent_ellipse_holds_the_truth():
    model, inside, step = SMALL.odometry, 0, 0.1
    car = changed(SMALL, tyres={"cornering_stiffness_front": 200, "cornering_stiffness_rear": 200})
    for seed in range(200):
        dice, odometry, truth, rolled = random.Random(seed), Odometry(car), Pose(), 0.0
        scale, offset = dice.gauss(1, model.radius_error), dice.gauss(0, model.steering_error)
        bias, swing = dice.uniform(-0.2, 0.2), dice.uniform(0, 0.3)
        for tick in range(101):
            if tick:
                steering = bias + swing * math.sin((tick - 0.5) * step)
                truth = truth.advanced(step, 0, step * math.tan(steering) / L)
                rolled += step / scale + dice.gauss(0, model.wheel_noise * step**0.5)
            read = bias + swing * math.sin(tick * step) + offset
            read += dice.gauss(0, model.steering_noise / step**0.5)
            states = [(name, read, NAN) for name in SMALL.steering_joints]
            odometry.on_joint_states(
                tick * step, states + [(name, rolled / R, NAN) for name in SMALL.driven.joints]
            )
        error = np.subtract(truth[:2], odometry.pose[:2])
        inside += error @ np.linalg.solve(odometry.pose_covariance[:2, :2], error) < 5.991
    print(f"{inside} of 200")
    assert 180 <= inside <= 198


@pytest.mark.parametrize("imu_is_late", [0.0, 0.2])
def test_an_imu_is_compared_by_stamps_and_from_where_it_sits(imu_is_late):
    odometry, events = Odometry(SMALL, imu_at=(0.3, 0.1)), []
    for tick in range(300):
        time = tick / 50
        speed, accel, distance = (
            1 - math.cos(2 * time),
            2 * math.sin(2 * time),
            time - math.sin(2 * time) / 2,
        )
        felt = accel - speed**2 * 0.3 - accel * 0.1, speed**2 + accel * 0.3 - speed**2 * 0.1
        events.append((time, odometry.on_joint_states, (time, joints(distance, speed, 1.0))))
        events.append((time + imu_is_late, odometry.on_imu, (time, speed, *felt)))
    for _, feed, arguments in sorted(events, key=lambda event: event[0]):
        feed(*arguments)
        assert not odometry.slipping


def test_slip_is_forgotten_when_the_imu_falls_silent():
    odometry, flags = Odometry(SMALL), []
    for stamp, states in arc():
        odometry.on_joint_states(stamp, states)
        if stamp < 101:
            odometry.on_imu(stamp, 0.5, -1.0, 0.5)
        flags.append(odometry.slipping)
    assert all(flags[10:50])
    assert not flags[-1]


BY_REAR_WHEELS = changed(
    SMALL, odometry={"steering_source": "rear_wheels", "effective_track": TRACK}
)


def motor(stamp):
    return stamp, [("motor_joint", NAN, 1 / R)]


def test_one_motor_cannot_give_the_heading():
    messages = [motor(stamp) for stamp, _ in arc(seconds=6)]
    assert fed(messages[:200], BY_REAR_WHEELS).pose == Pose()
    with pytest.raises(
        AckermannError, match=r"report rear_left_wheel_joint and .*command or sensor"
    ):
        fed(messages, BY_REAR_WHEELS)


def test_a_motor_does_not_hide_wheels_that_start_after_it():
    messages = [motor(stamp) for stamp, _ in arc(seconds=4, start=96)]
    messages += [each for wheels in arc() for each in (motor(wheels[0]), wheels)]
    assert fed(messages, BY_REAR_WHEELS).pose == pytest.approx(ARC_END, abs=1e-3)


def test_a_larger_right_wheel_turns_the_car_left():
    model = {"steering_source": "rear_wheels", "radius_mismatch": 0.02, "effective_track": TRACK}
    odometry = fed(arc(curvature=0), changed(SMALL, odometry=model))
    assert odometry.twist == pytest.approx((1, 0, (1.01 - 0.99) / TRACK))


def test_a_front_wheels_angle_is_its_steering_joint_plus_its_trim():
    def split(states):
        trims = list(zip(SMALL.trim_joints, (0.05, -0.08), (NAN, NAN), strict=True))
        rest = [
            (name, angle - trim[1], NAN)
            for (name, angle, _), trim in zip(states, trims, strict=False)
        ]
        return [*rest, *trims, *states[2:]]

    odometry = fed([(stamp, split(states)) for stamp, states in arc()])
    assert odometry.pose == pytest.approx(ARC_END, abs=1e-3)
