"""The proving ground, calibration and path following on each steering layout, on MuJoCo."""

import math
import random
from unittest import mock

import numpy as np
from layout_calibration import echoed, findings_of, steering_error
from layouts import LAYOUT_PRESETS, drawn_layout
from publishing import seeds, table
from shapes import eight

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.calibration.driven_axle import DrivenAxle
from ackermann_kinematics.calibration.findings import Estimate
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.tracking.plan import prepare
from ackermann_kinematics.tracking.trackers import TRACKERS
from ackermann_tools.calibrating.settings import measured_settings
from ackermann_tools.drivers.calibration_drive import calibration_drive
from ackermann_tools.drivers.following import PathDriver, score_run
from ackermann_tools.proving.manoeuvres import manoeuvres
from ackermann_tools.proving.verdicts import all_passed, judge
from ackermann_tools.simulation.embedded import simulate
from ackermann_tools.simulation.true_car import TrueCar

DRAWN, EACH_LAYOUT = 8, 3
POSE_NOISE = 0.002, 0.004  # m and rad
LAYOUTS = {
    "`forklift`": ("forklift", {}),
    "`rover`": ("rover", {}),
    "`tugger`": ("tugger", {}),
    "`tugger`, rear wheels driven": ("tugger", {"drivetrain.driven": "rear"}),
    "One rear wheel, driven": ("tugger", {"steering.axle": "rear", "drivetrain.driven": "rear"}),
}


def measure():
    return "\n\n".join([*proving(), *calibrating(), *following()])


def drawn_vehicle(seed):
    """A preset's body and limits, with another wheelbase and any layout."""
    dice = random.Random(seed)
    while True:
        preset = dice.choice(LAYOUT_PRESETS)
        changes = {
            "geometry.wheelbase": load_vehicle(preset).geometry.wheelbase * dice.uniform(0.9, 1.3),
            "steering.single_wheel": False,
            "steering.max_angle": dice.uniform(0.4, 1),
        }
        try:
            return load_vehicle(preset, changes | drawn_layout(seed))
        except SettingError:
            continue


def drawn_fault(vehicle, seed):
    """What `--true` is given, and the name that `prove` should have for it."""
    dice, wheels = random.Random(f"fault {seed}"), vehicle.geometry.steered_wheels
    error, wheel = dice.choice([-1, 1]) * dice.uniform(0.04, 0.1), dice.choice(wheels).name
    return dice.choice(
        [
            ({"steering_gain": 1 + error}, "steering_gain"),
            ({"steering_offset": error / 3}, "steering_offset"),
            ({"radius_scale": 1 + error}, "wheel_radius"),
            ({"wheelbase_scale": 1 + error}, "wheelbase"),
            ({"reversed_joint": wheel}, f"reversed_{wheel if wheels[1:] else 'steering'}"),
        ]
    )


def proven(vehicle, **truth):
    runs = manoeuvres(vehicle)
    return judge(
        vehicle, {it.name: simulate(vehicle, it.driver(), TrueCar(**truth)) for it in runs}
    )


def proving_row(name, proofs):
    verdicts = [verdict for proof in proofs for verdict in proof]

    def worst(quantity, factor, unit):
        checks = [each for each in verdicts if each.quantity.endswith(quantity)]
        errors = [math.inf if it.measured is None else it.measured - it.expected for it in checks]
        return f"{factor * max(map(abs, errors)):.3f}{unit}" if errors else "no such check"

    return [
        name,
        f"{sum(each.passed for each in verdicts)} of {len(verdicts)}",
        worst("wheel", math.degrees(1), "°"),
        worst("centre miss", math.degrees(1), "°"),
        worst("odometry drift", 100, "%"),
    ]


def proving():
    drawn = {seed: drawn_vehicle(seed) for seed in seeds(DRAWN)}
    rows = [proving_row(f"`{it}`", [proven(load_vehicle(it))]) for it in LAYOUT_PRESETS]
    rows.append(proving_row(f"{DRAWN} drawn vehicles", map(proven, drawn.values())))
    failed = named = alone = 0
    for seed, vehicle in drawn.items():
        truth, fault = drawn_fault(vehicle, seed)
        verdicts = proven(vehicle, **truth)
        causes = {cause.fault for verdict in verdicts for cause in verdict.causes}
        failed += not all_passed(verdicts)
        named += fault in causes
        alone += causes == {fault}
        if causes != {fault}:
            print(f"seed {seed}: {truth} is taken for {causes}", flush=True)
    header = "Vehicle|Checks passed|Worst wheel angle|Worst error of the turning centre|Worst drift"
    return [
        "`ackermann prove` runs with stiff servos, perfect sensors and tyres without a slip angle."
        " A drawn vehicle is a preset with another wheelbase, lock, layout and driven wheels.",
        table(header, rows),
        f"Each drawn vehicle then gets one random fault, and {failed} of the {DRAWN} fail. The"
        f" report names the fault for {named} of them, and names no other fault for {alone}.",
    ]


def recorded(vehicle, truth):
    log = simulate(vehicle, calibration_drive(vehicle), truth)
    dice, (position, heading) = np.random.default_rng(truth.seed), POSE_NOISE
    for name, noise in ("x", position), ("y", position), ("yaw", heading):
        log[name][:] += dice.normal(0, noise, len(log))
    return echoed(vehicle, log) if vehicle.odometry.steering_source == "command" else log


def faulty(seed):
    dice = random.Random(seed)
    return TrueCar(
        steering_gain=1 + dice.choice([-1, 1]) * dice.uniform(0.05, 0.1),
        steering_offset=dice.choice([-1, 1]) * dice.uniform(0.01, 0.03),
        steering_delay=dice.uniform(0, 0.08),
        radius_scale=dice.uniform(0.97, 1.03),
        noise=True,
        seed=seed,
    )


def worst_turn(vehicle, truth):
    """In degrees of steering, at full lock each way and at a third of it."""
    lock = vehicle.steering.max_angle
    return max(
        math.degrees(abs(steering_error(vehicle, truth, it * lock))) for it in (1, -1, 1 / 3)
    )


def calibrated(vehicle, truth):
    """The new vehicle, whether a note asks to calibrate again, and the figures of its row."""
    findings = findings_of(vehicle, recorded(vehicle, truth))
    vehicle = vehicle.changed(measured_settings(findings))
    truths = {
        "steering_gain": truth.steering_gain,
        "steering_offset": truth.steering_offset,
        "speed_scale": truth.radius_scale,
    }
    errors = [abs(findings.value(name, math.inf) - true) for name, true in truths.items()]
    held = sum(
        isinstance(found := findings.values[name], Estimate) and found.low <= true <= found.high
        for name, true in truths.items()
    )
    again = any("once more" in note for note in findings.notes)
    return vehicle, again, [*errors, held, worst_turn(vehicle, truth)]


def calibration_row(name, results):
    gain, offset, scale, held, turn = np.transpose(results)
    errors = [f"{each.max():.4f}" for each in (gain, offset, scale)]
    return [name, *errors, f"{held.sum():.0f} of {3 * len(held)}", f"{turn.max():.2f}°"]


def calibrating():
    rows, fresh, before = [], iter(seeds(len(LAYOUTS) * EACH_LAYOUT + 1)), []
    for name, (preset, changes) in LAYOUTS.items():
        first, last = [], []
        for index in range(EACH_LAYOUT):
            source = {"odometry.steering_source": "command" if index % 2 else "sensor"}
            vehicle, truth = load_vehicle(preset, changes | source), faulty(next(fresh))
            before.append(worst_turn(vehicle, truth))
            vehicle, again, figures = calibrated(vehicle, truth)
            first.append(figures)
            last.append(calibrated(vehicle, truth)[2] if again else figures)
        rows.append(calibration_row(name, first))
        if last != first:
            rows.append(calibration_row("The same, again where the note asks for it", last))
    with mock.patch.object(DrivenAxle, "of", return_value=DrivenAxle()):
        tugger = load_vehicle("tugger", {"odometry.steering_source": "command"})
        broken = calibrated(tugger, faulty(next(fresh)))[2]
    rows.append(calibration_row("One `tugger`, if the fit trusted its echoed angle", [broken]))
    header = "Layout|Gain|Offset, rad|Speed scale|Intervals that contain the truth|Worst turn"
    return [
        f"{EACH_LAYOUT} vehicles of each layout make the calibration drive, and are calibrated."
        " Each has a gain that is 5 to 10% wrong, an offset of 0.01 to 0.03 rad, a delay, a wrong"
        " wheel radius and noisy encoders. Every second one has steering joints that only echo."
        f" The pose has {1000 * POSE_NOISE[0]:g} mm and {1000 * POSE_NOISE[1]:g} mrad of white"
        " noise. Each driven wheel has its own motor. The servo is linear and has no play, so"
        " the result at 90°, where nothing was fitted, looks better than it would on a real"
        " vehicle. The table has the worst errors. The worst turn is the largest steering error,"
        " measured by the true radius at full lock each way and at a third of it."
        f" Before calibration it is {min(before):.1f}° to {max(before):.1f}°.",
        table(header, rows),
    ]


def path_error(vehicle, tracker, reverse):
    points = eight()
    east, north = np.gradient(points, axis=0).T
    plan = prepare(points, vehicle, 1.0, np.arctan2(north, east) + reverse * math.pi)
    driver = PathDriver(vehicle, plan, tracker)
    log = simulate(vehicle, driver, start=plan.start)
    assert (log["speed"].sum() < 0) == reverse
    return "lost" if driver.lost else f"{100 * score_run(plan, log).from_given.max():.1f} cm"


def following():
    rows = [
        [f"`{preset}`, {way}", *(path_error(load_vehicle(preset), it, back) for it in TRACKERS)]
        for preset in LAYOUT_PRESETS
        for way, back in (("forward", False), ("in reverse", True))
    ]
    return [
        "The next table has the base frame's worst distance from a figure of eight of 10 by 5 m."
        " The vehicles drive at up to 1 m/s, **by the true pose**. Each tracker has its default"
        " settings, and none was tuned for these vehicles.",
        table("|".join(["Vehicle", *(f"`{tracker}`" for tracker in TRACKERS)]), rows),
    ]


if __name__ == "__main__":
    print(measure())
