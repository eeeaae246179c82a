"""What `ackermann calibrate` finds of the tyres: on the peers' plants, and on real logs.

Beside the paths of `peer_plants.py`, it needs two:

    F1TENTH_RACETRACKS  a checkout of f1tenth/f1tenth_racetracks
    DART_LOGS           a folder with the two logs of Lorenzo-Lyons/DART that are named below
"""

import functools
import math
import os
import tempfile
from pathlib import Path

import numpy as np
from imperfect_cars import recording_of
from peer_plants import PLANTS, G
from prediction import HORIZON, prediction_error
from publishing import FIRST_SEED, table
from support import calibrated as findings_of

from ackermann_description.vehicle.template import vehicle_text
from ackermann_description.vehicle_file import load_vehicle, stated_settings
from ackermann_kinematics.calibration.stiffness import TYRES
from ackermann_kinematics.tracking.plan import prepare
from ackermann_tools.drivers.following import PathDriver
from ackermann_tools.drivers.path_file import read_path
from ackermann_tools.logs.csv_recording import csv_recording
from ackermann_tools.simulation import Simulation, TrueCar

SECONDS, PACE = 60, 0.8
START = 0.3  # of the lap; from the start line, a full-size car would meet two turns in its minute
HELD_OUT_START, HELD_OUT_SECONDS = 0.75, 20
POSITION_NOISE, YAW_NOISE = 0.01, 0.005  # m and rad
DART_LOGS = {
    "slow": "car_1_Datarecording_09_16_2024_10_01_01.csv",
    "fast": "car_1_Datarecording_09_16_2024_10_27_02.csv",
}
DART_COLUMNS = {"time": "vicon time", "speed": "vel encoder"} | {
    role: f"vicon {role}" for role in ("x", "y", "yaw")
}
DART = {"geometry.wheelbase": 0.1735, "steering.max_angle": 0.35}
DART_MARKER = 0.115  # m by which Vicon's point is ahead of the rear axle
FITTED_FRACTION, STEP = 0.6, 0.01


@functools.cache
def calibrated(plant):
    """The plant's vehicle, as `ackermann calibrate --write` leaves it after a brisk minute."""
    return _calibration(plant)[0]


@functools.cache
def _calibration(plant):
    log = brisk_drive(plant)
    return *_written(plant.file(), log.csv()), log


def _written(settings, log, *options):
    """The vehicle after `--write`, and the command's JSON."""
    with tempfile.TemporaryDirectory() as folder:
        file, csv = Path(folder, "car.yaml"), Path(folder, "run.csv")
        file.write_text(vehicle_text(settings), "utf-8")
        csv.write_text(log, "utf-8")
        result = findings_of(csv, "--vehicle", file, "--write", "--out", f"{folder}/out", *options)
        return load_vehicle(file), result


def brisk_drive(plant):
    """A minute on the race line, as a localiser would have logged it."""
    log, dice = exact_drive(plant, START, SECONDS), np.random.default_rng(FIRST_SEED)
    noise = {"x": POSITION_NOISE, "y": POSITION_NOISE, "yaw": YAW_NOISE}
    for name, size in noise.items():
        log[name][:] = dice.normal(log[name], size)
    return log


def exact_drive(plant, start, seconds):
    """A drive on Spielberg's race line, which begins at this fraction of the lap."""
    vehicle = plant.vehicle()
    file = Path(os.environ["F1TENTH_RACETRACKS"], "Spielberg", "Spielberg_raceline.csv")
    points, _, speeds, *_ = read_path(file)
    points, speeds = (np.roll(each[:-1], -round(start * len(each)), 0) for each in (points, speeds))
    speeds = speeds * PACE * math.sqrt(plant.scale)
    plan = prepare(points * plant.scale, vehicle, vehicle.limits.max_speed, speeds=speeds, laps=2)
    truth = TrueCar(noise=True, pose_noise=POSITION_NOISE, seed=FIRST_SEED)
    simulation = Simulation(vehicle, start=plan.segments[0].pose_at(0), truth=truth, plant=plant)
    driver = PathDriver(vehicle, plan)
    while simulation.observation.time < seconds:
        command = driver.command(simulation.observation)
        if driver.lost:
            raise RuntimeError(f"{plant.__name__} did not finish its drive: {driver.lost}")
        simulation.step(command.speed, command.steering)
    return simulation.log


def true_stiffnesses(plant, log):
    """Front and rear: the straight line through the plant's own slip angles over this drive.

    The log's true speed, yaw rate and wheel angles have no noise. The rear's slip is the course
    less the heading, over half a second, which evens out the noise on the pose.
    """
    size, span = plant.vehicle().geometry, round(0.5 / plant.vehicle().tick)

    def mean(values):
        return np.convolve(values, np.ones(span) / span, "valid")

    speed, turn, steps = log["true_speed"][1:], log["true_yaw_rate"][1:], np.diff(log["time"])
    facing = np.exp(0.5j * (log["yaw"][1:] + log["yaw"][:-1]))
    left = mean((np.diff(log["x"] + 1j * log["y"]) / facing).imag / steps)
    angles = list(map(size.steering_of, log["left_steering"][1:], log["right_steering"][1:]))
    brisk = mean(speed) > 1.5 * math.sqrt(plant.scale)
    stiffnesses = []
    for ahead, steering in ((size.wheelbase, mean(np.tan(angles))), (0, 0)):
        sideways = left + ahead * mean(turn)
        load = (mean(speed * turn) + np.gradient(sideways, steps[0])) / G
        slip = steering - sideways / np.maximum(mean(speed), 0.1)
        steady = mean(speed * turn)[brisk]  # as an instrument, so that noise does not bend the line
        stiffnesses.append(steady @ load[brisk] / (steady @ slip[brisk]))
    return stiffnesses


def prediction_errors(plant, vehicles):
    """On another part of the lap, which the calibration has not seen."""
    log = exact_drive(plant, HELD_OUT_START, HELD_OUT_SECONDS)
    columns = {name: log[name] for name in ("time", "x", "y", "yaw")}
    recording = recording_of(
        columns | {"steering": log["actuator_steering"], "speed": log["true_speed"]}
    )
    return [prediction_error(each, recording, step=STEP) for each in vehicles]


def plant_row(name, plant):
    vehicle, result, log = _calibration(plant)
    cells = []
    for key, true in zip(TYRES, true_stiffnesses(plant, log), strict=True):
        low, high = result["intervals"].get(key, (math.nan, math.nan))
        cells += [f"{getattr(vehicle.tyres, key):.1f} ({low:.1f} to {high:.1f})", f"{true:.1f}"]
    hardest = np.quantile(np.abs(log["true_speed"] * log["true_yaw_rate"]), 0.99)
    curve = vehicle.calibration
    before, after = prediction_errors(plant, (plant.vehicle(), vehicle))
    return [
        name,
        f"{hardest:.1f} m/s²",
        *cells,
        f"{curve.steering_gain:.2f}, {curve.slip_gain:.2f}",
        f"{curve.steering_delay + vehicle.steering.lag:.3f} s",
        f"{100 * before:.1f} → {100 * after:.1f} cm",
    ]


def dart_row(name, file):
    file = Path(os.environ["DART_LOGS"], file)
    lines = file.read_text("utf-8").splitlines()
    settings = stated_settings("default", DART)
    columns = [f"--column={role}={column}" for role, column in DART_COLUMNS.items()]
    fitted = "\n".join(lines[: round(FITTED_FRACTION * len(lines))])
    vehicle, _ = _written(settings, fitted, *columns)
    recording, _ = csv_recording(file, DART_COLUMNS, vehicle)
    keys = [f"tyres.{key}" for key in TYRES]
    front, rear = (vehicle.settings()[key] for key in keys)
    cars = load_vehicle("default", settings), vehicle.changed(dict.fromkeys(keys, 0)), vehicle
    start = FITTED_FRACTION * recording.duration
    errors = [prediction_error(each, recording, start, DART_MARKER, STEP) for each in cars]
    return [
        name,
        f"{vehicle.calibration.steering_gain:.3f}",
        f"{front:.1f}, {rear:.1f}" if front else "withheld",
        *(f"{100 * error:.0f} cm" for error in errors),
    ]


def measure():
    return "\n\n".join(
        [
            f"Each plant drives {SECONDS} s of Spielberg's race line at {PACE:.0%} of its speeds,"
            " with the default tracker and no calibration. The logged pose has"
            f" {100 * POSITION_NOISE:g} cm and {1000 * YAW_NOISE:g} mrad of white noise, and no"
            " latency. The wheel speed is exact. The true stiffness is the slope of a straight line"
            " through the plant's own slip angles on that drive. Each plant's true gain is 1, as"
            " its file says. The prediction error is the RMS distance from the true pose after"
            f" {HORIZON:g} s, on {HELD_OUT_SECONDS} s from another place of the lap. The prediction"
            " uses only the steering command and the wheel speed.",
            table(
                "Plant|Hardest turns|Front, with its 95% interval|True|Rear|True|Gain, `slip_gain`"
                "|Delay and lag|Prediction error, before and after",
                [plant_row(*each) for each in PLANTS.items()],
            ),
            f"A real car of the DART project is calibrated from the first {FITTED_FRACTION:.0%} of"
            " a log. The table has the prediction error on the rest, against motion capture.",
            table(
                "Log|Gain|Stiffness, front and rear|Uncalibrated|Calibrated, without the tyres"
                "|Calibrated",
                [dart_row(*each) for each in DART_LOGS.items()],
            ),
        ]
    )


if __name__ == "__main__":
    print(measure())
