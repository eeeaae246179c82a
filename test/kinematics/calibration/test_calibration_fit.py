import math
from dataclasses import replace

import numpy as np
import pytest
from imperfect_cars import recording_of
from synthetic import TRACK, TRUTH, cruise, synthetic_log, weave

from ackermann_kinematics.actuators import Calibration
from ackermann_kinematics.calibration.calibrate import calibrate
from ackermann_kinematics.calibration.findings import Estimate, Withheld
from ackermann_kinematics.car import Car
from ackermann_kinematics.drift import OdometryModel

TOLERANCES = {
    "steering_gain": 0.017,
    "steering_offset": 0.002,
    "steering_delay": 0.02,
    "slip_gain": 0.05,
    "speed_scale": 0.005,
}
STEERING = set(TOLERANCES) - {"speed_scale"}
UNDERSTEERING = replace(TRUTH, understeer=0.1)


def fitted(log, car=Car(), without=()):  # noqa: B008
    return calibrate(recording_of({name: log[name] for name in log.keys() - without}), car)


def check(findings, withheld=(), truth=TRUTH):
    """Exactly these are withheld, and all the others are right."""
    assert {n for n in TOLERANCES if isinstance(findings.values[n], Withheld)} == set(withheld)
    for name in TOLERANCES.keys() - withheld:
        assert findings.values[name].value == pytest.approx(
            getattr(truth, name), abs=TOLERANCES[name]
        ), name


def mounted(log, lever, misalignment):
    place = log["x"] + 1j * log["y"] + lever * np.exp(1j * log["yaw"])
    yaw = np.angle(np.exp(1j * (log["yaw"] + misalignment)))
    return log | {"x": place.real, "y": place.imag, "yaw": yaw}


def held(values, rows):
    return np.repeat(values[::rows], rows)[: len(values)]


@pytest.mark.parametrize(
    "truth",
    [
        TRUTH,
        replace(TRUTH, slip_gain=0.4, steering_offset=-0.04),
        replace(TRUTH, steering_delay=0.6, speed_scale=0.9),
    ],
)
def test_the_truth_comes_back_and_predicts_held_out_data(truth):
    findings = fitted(synthetic_log(truth=truth))
    check(findings, truth=truth)
    assert findings.values["delay_plus_lag"].value == pytest.approx(
        truth.steering_delay + truth.steering_lag, abs=0.005
    )
    for comparison in findings.comparisons.values():
        before, after = comparison.errors
        assert after < before / 5


def test_intervals_hold_the_truth():
    found = [fitted(synthetic_log(seed=seed)).values for seed in range(8)]
    inside = [
        values[name].low <= getattr(TRUTH, name) <= values[name].high
        for values in found
        for name in TOLERANCES
    ]
    assert np.mean(inside) >= 0.9
    assert max(values["steering_gain"].margin for values in found) < 0.02


@pytest.mark.parametrize(("lever", "misalignment"), [(0.4, 0), (0.3 - 0.15j, 0.1), (-0.1, 1.57)])
def test_the_reference_may_be_anywhere_on_the_car(lever, misalignment):
    check(fitted(mounted(synthetic_log(), lever, misalignment)))


def test_a_pose_alone_gives_the_steering_but_not_its_delay():
    findings = fitted(mounted(synthetic_log(), 0.4, 0.2), without=["speed"])
    check(findings, {"speed_scale", "steering_delay"})
    assert "late reference" in findings.values["steering_delay"].why


def test_reversing():
    check(fitted(mounted(synthetic_log(speed=lambda time: math.sin(0.4 * time)), 0.3, 0)))


def test_a_command_from_minus_one_to_one():
    log = synthetic_log()
    findings = fitted(log | {"steering": log["steering"] / 0.45})
    check(findings, truth=replace(TRUTH, steering_gain=0.45 * TRUTH.steering_gain))


def test_repeated_samples_add_no_delay():
    log = synthetic_log()
    check(fitted(log | {name: held(log[name], 10) for name in ("x", "y", "yaw")}))
    check(fitted(log | {"speed": held(log["speed"], 5)}))


def test_dropouts_frozen_poses_and_jumps():
    log = synthetic_log(seconds=40)
    for name in ("x", "y", "yaw"):
        log[name][300:400] = np.nan
        log[name][700:900] = log[name][700]
    log["x"][1200:] += 0.8
    log["yaw"][1000] += 2
    check(fitted({name: np.delete(values, slice(1500, 1650)) for name, values in log.items()}))


def test_a_gyro_gives_the_steering_despite_its_bias():
    truth = replace(TRUTH, speed_scale=1.0)
    log = synthetic_log(truth=truth)
    log["yaw_rate"] += 0.03
    check(fitted(log, without=["x", "y", "yaw"]), {"speed_scale"}, truth)


def test_a_gyro_that_never_rests_at_one_speed_cannot_show_the_offset():
    truth = replace(TRUTH, speed_scale=1.0)
    log = synthetic_log(speed=lambda _: 1.0, truth=truth)
    log["yaw_rate"] += 0.03
    findings = fitted(log, without=["x", "y", "yaw"])
    check(findings, {"speed_scale", "steering_offset", "steering_delay"}, truth)
    assert "stand still" in findings.values["steering_offset"].why


def test_a_straight_gives_the_scale_but_no_steering():
    findings = fitted(synthetic_log(steering=lambda _: 0.0))
    check(findings, STEERING)
    assert "left and right" in findings.values["steering_gain"].why


def test_small_corrections_on_a_straight_give_no_gain():
    check(fitted(synthetic_log(steering=lambda time: 0.01 * math.sin(time))), STEERING)


def test_one_circle_shows_nothing():
    check(fitted(mounted(synthetic_log(steering=lambda _: 0.3), 0.3 + 0.1j, 0)), TOLERANCES)


def test_standing_still_shows_nothing():
    check(fitted(synthetic_log(speed=lambda _: 0.0)), TOLERANCES)
    check(fitted(synthetic_log(speed=lambda _: 0.0), without=["speed"]), TOLERANCES)


def test_one_angle_each_way_cannot_tell_the_gain_from_a_dead_zone():
    log = synthetic_log(
        steering=lambda time: 0.3 if time % 20 < 10 else -0.3,
        speed=lambda time: max(0.0, -math.cos(math.tau * time / 10) + 0.3),
    )
    findings = fitted(log)
    check(findings, STEERING)
    assert "gentle and tight" in findings.values["steering_gain"].why


def test_understeer_does_not_pass_for_a_low_gain():
    findings = fitted(
        synthetic_log(speed=lambda time: 2 + 1.6 * math.sin(0.3 * time), truth=UNDERSTEERING)
    )
    check(findings)
    assert findings.values["understeer"].value == pytest.approx(0.1, abs=0.005)


def test_a_drive_that_is_all_fast_gives_no_gain():
    log = synthetic_log(lambda time: weave(time) / 4, lambda _: 3.5, UNDERSTEERING)
    findings = fitted(log)
    check(findings, STEERING)
    assert "slide" in findings.values["steering_gain"].why


@pytest.mark.parametrize(
    ("column", "factor", "withheld", "fault"),
    [
        ("steering", -1, STEERING, "turns right on a positive steering command"),
        ("speed", -1, TOLERANCES, "wheel speed's sign is reversed"),
        ("yaw", -1, TOLERANCES, "yaw's sign is reversed"),
        ("y", -1, TOLERANCES, "yaw's sign is reversed"),
        ("yaw", 180 / math.pi, TOLERANCES, "degrees"),
        ("steering", 180 / math.pi, STEERING, "not degrees"),
        ("speed", 3.6, TOLERANCES, "m/s"),
    ],
)
def test_a_wrong_sign_or_unit_is_named(column, factor, withheld, fault):
    log = synthetic_log()
    findings = fitted(log | {column: factor * log[column]})
    check(findings, withheld)
    assert fault in findings.faults[0]


def test_a_command_that_is_not_centred_gives_no_gain_without_its_offset():
    log = synthetic_log()
    findings = fitted(log | {"steering": log["steering"] + 0.5})
    check(findings, STEERING)
    assert "at a command of 0.48" in findings.faults[0]


def test_a_regular_weave_does_not_hide_a_reversed_sign_in_the_delay():
    log = synthetic_log(steering=lambda time: 0.3 * math.sin(4 * time))
    assert "reversed" in fitted(log | {"steering": -log["steering"]}).faults[0]


def test_a_command_that_the_car_did_not_follow_gives_nothing():
    log = synthetic_log()
    check(fitted(log | {"steering": 0.3 * np.sin(1.5 * log["time"])}), STEERING)


def test_commands_on_a_late_clock_give_no_delay():
    log = synthetic_log()
    findings = fitted(log | {"steering": np.array([weave(time - 0.5) for time in log["time"]])})
    check(findings, {"steering_delay"})


def with_wheels(log, mismatch, track):
    speed = np.array([cruise(time) for time in log["time"]]) / TRUTH.speed_scale
    spread = log["yaw_rate"] * track / 2 / TRUTH.speed_scale
    left, right = (speed - spread) / (1 - mismatch / 2), (speed + spread) / (1 + mismatch / 2)
    return log | {"speed": (left + right) / 2, "wheel_difference": right - left}


def test_mismatch_and_effective_track():
    values = fitted(with_wheels(synthetic_log(), 0.02, 0.33)).values
    assert values["radius_mismatch"].value == pytest.approx(0.02, abs=0.001)
    assert values["effective_track"].value == pytest.approx(0.33, rel=0.01)


def test_swapped_wheels_are_named_and_a_solid_axle_has_no_track():
    assert "swapped" in fitted(with_wheels(synthetic_log(), 0, -TRACK)).faults[0]
    assert "solid" in fitted(with_wheels(synthetic_log(), 0, 0)).values["effective_track"].why


@pytest.mark.parametrize("source", ["sensor", "command"])
def test_odometry_noise_is_told_from_the_jitter_of_the_reference(source):
    truth = replace(TRUTH, steering_gain=1.0, steering_offset=0.0, steering_delay=0.0)
    log = synthetic_log(speed=lambda _: 1.0, truth=truth, seconds=120)
    per_row = np.random.default_rng(1).normal(size=(2, len(log["time"]))) / math.sqrt(1 / 50)
    log["speed"] += 0.01 * per_row[0] / truth.speed_scale
    angle = np.array([weave(time - truth.steering_lag - 0.01) for time in log["time"]])
    log["measured_steering"] = angle + 0.006 * per_row[1]
    if source == "command":
        log["steering"] += 0.006 * per_row[1]
    values = fitted(log, Car(odometry=OdometryModel(source))).values
    assert values["wheel_noise"].value == pytest.approx(0.01, rel=0.25)
    # The wheels' noise turns into heading too, by 0.01 × a typical tangent of 0.25.
    assert values["steering_noise"].value == pytest.approx(0.0065, rel=0.25)


def test_jitter_alone_is_not_odometry_noise():
    log = synthetic_log()
    log["x"] += np.random.default_rng(2).normal(0, 0.01, len(log["x"]))
    assert not isinstance(fitted(log).values["wheel_noise"], Estimate)


def holds(found, truth):
    return found.low <= truth <= found.high


@pytest.mark.parametrize(
    ("effect", "size", "name"),
    [
        ("latency", 0.15, "reference_latency"),
        ("play", 0.02, "play"),
        ("dead_zone", 0.04, "steering_dead_zone"),
        ("steering_asymmetry", -0.12, "steering_asymmetry"),
        ("steering_lag", 0.2, "steering_lag"),
        ("servo_rate", 0.35, "steering_rate"),
    ],
)
def test_an_effect_is_measured_and_spoils_nothing(effect, size, name):
    findings = fitted(synthetic_log(truth=replace(TRUTH, **{effect: size}), seconds=60))
    check(findings)
    assert findings.values[name].value == pytest.approx(size, rel=0.1)
    assert holds(findings.values[name], size)
    assert all(holds(findings.values[each], getattr(TRUTH, each)) for each in TOLERANCES)


def test_a_clean_car_is_given_no_effects():
    values = fitted(synthetic_log()).values
    assert not values.keys() & {"play", "understeer", "steering_rate"}
    kept = [values[f"steering_{name}"].value for name in ("asymmetry", "dead_zone", "lag")]
    assert kept == [0, 0, 0.04]


def test_a_dead_zone_that_is_gone_is_taken_out_of_the_file():
    car = Car(calibration=Calibration(steering_dead_zone=0.03))
    assert fitted(synthetic_log(), car).values["steering_dead_zone"].value < 0.002


def test_a_late_gyro_is_timed_against_the_wheels():
    truth = replace(TRUTH, speed_scale=1.0, latency=0.12)
    log = synthetic_log(speed=lambda time: cruise(time) * math.sin(time) ** 2, truth=truth)
    check(fitted(log, without=["x", "y", "yaw"]), {"speed_scale"}, truth)


def test_a_late_wheel_speed_does_not_shorten_the_delay():
    log = synthetic_log()
    check(fitted(log | {"speed": np.interp(log["time"] - 0.1, log["time"], log["speed"])}))


@pytest.mark.parametrize(
    ("steering", "speed", "effect", "named"),
    [
        (lambda time: 0.25 + weave(time) / 2, cruise, {"dead_zone": 0.04}, "dead zone"),
        (weave, lambda time: min(time, 1.5), {"understeer": 0.05}, "understeer"),
    ],
)
def test_an_effect_that_the_drive_hides_is_named(steering, speed, effect, named):
    findings = fitted(synthetic_log(steering, speed, replace(TRUTH, **effect)))
    check(findings, STEERING)
    assert named in findings.values["steering_offset"].why


def obeying(steering):
    """The log of a car that is told to weave, and steers like this."""
    return synthetic_log(steering) | {"steering": synthetic_log()["steering"]}


@pytest.mark.parametrize(("right", "left"), [(-1, 0.2), (-0.3, 0.3)])
def test_an_end_stop_is_named_and_does_not_pass_for_a_low_gain(right, left):
    findings = fitted(obeying(lambda time: min(max(weave(time), right), left)))
    check(findings)
    assert f"To the left, the wheels follow commands only up to {left}." in findings.notes[0]


def test_a_linkage_that_slips_does_not_fit_the_model():
    findings = fitted(obeying(lambda time: weave(time) + 0.04 * (time > 15)))
    check(findings, STEERING)
    assert "does not fit" in findings.values["steering_gain"].why


@pytest.mark.parametrize(("ahead", "noise", "rows"), [(0, 0, 10), (0.3, 0.02, 10), (0.1, 0.01, 50)])
def test_positions_alone_give_gain_offset_and_scale(ahead, noise, rows):
    log = synthetic_log(lambda time: weave(0.7 * time), seconds=120, jitter=0)
    log = mounted(log, ahead, 0)
    for name, errors in zip("xy", np.random.default_rng(3).normal(size=(2, 6000)), strict=True):
        log[name] = np.where(np.arange(6000) % rows, np.nan, log[name] + noise * errors)
    values = fitted(log, without=["yaw", "yaw_rate"]).values
    for name, tolerance in (
        ("steering_gain", 0.03),
        ("steering_offset", 0.003),
        ("speed_scale", 0.015),
    ):
        assert values[name].value == pytest.approx(getattr(TRUTH, name), abs=tolerance), name
        assert holds(values[name], getattr(TRUTH, name)), name
    assert isinstance(values["steering_delay"], Withheld)
