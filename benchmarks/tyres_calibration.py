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
from peer_plants import PLANTS, G
from support import calibrated as findings_of

from ackermann_description.vehicle.template import vehicle_text
from ackermann_description.vehicle_file import load_vehicle, stated_settings
from ackermann_kinematics.pose import Pose, Twist
from ackermann_kinematics.tracking.plan import prepare
from ackermann_tools.drivers.following import PathDriver
from ackermann_tools.drivers.path_file import read_path
from ackermann_tools.logs.csv_recording import csv_recording
from ackermann_tools.logs.run_log import Row, RunLog
from ackermann_tools.simulation import Simulation, TrueCar

SECONDS, PACE = 60, 0.8
START = 0.3  # of the lap; from the start line, a full-size car would meet two bends in its minute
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
FITTED_SHARE, HORIZON, STEP = 0.6, 1.0, 0.01


@functools.cache
def calibrated(plant):
    """The plant's vehicle, as `ackermann calibrate --write` leaves it after a brisk minute."""
    return _calibration(plant)[0]


@functools.cache
def _calibration(plant, seed=0):
    log = brisk_drive(plant, seed)
    return *_written(plant.file(), log.csv()), log


def _written(settings, log, *options):
    """The vehicle after `--write`, and the command's JSON."""
    with tempfile.TemporaryDirectory() as folder:
        file, csv = Path(folder, "car.yaml"), Path(folder, "run.csv")
        file.write_text(vehicle_text(settings), "utf-8")
        csv.write_text(log, "utf-8")
        result = findings_of(csv, "--vehicle", file, "--write", "--out", f"{folder}/out", *options)
        return load_vehicle(file), result


def brisk_drive(plant, seed=0, pace=PACE):
    """A minute on Spielberg's race line, as a localiser would have logged it."""
    vehicle = plant.vehicle()
    file = Path(os.environ["F1TENTH_RACETRACKS"], "Spielberg", "Spielberg_raceline.csv")
    points, _, speeds, *_ = read_path(file)
    points, speeds = (np.roll(each[:-1], -round(START * len(each)), 0) for each in (points, speeds))
    speeds = speeds * pace * math.sqrt(plant.scale)
    plan = prepare(points * plant.scale, vehicle, vehicle.limits.max_speed, speeds=speeds, laps=2)
    truth = TrueCar(noise=True, pose_noise=POSITION_NOISE, seed=seed)
    simulation = Simulation(vehicle, start=plan.segments[0].pose_at(0), truth=truth, plant=plant)
    driver = PathDriver(vehicle, plan)
    while simulation.observation.time < SECONDS:
        command = driver.command(simulation.observation)
        if driver.lost:
            raise RuntimeError(f"{plant.__name__} did not drive its minute: {driver.lost}")
        simulation.step(command.speed, command.steering)
    log, dice = simulation.log, np.random.default_rng(seed)
    noise = {"x": POSITION_NOISE, "y": POSITION_NOISE, "yaw": YAW_NOISE}
    return RunLog(np.column_stack([dice.normal(log[n], noise.get(n, 0)) for n in Row._fields]))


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


def held_out_error(vehicle, file, start):
    """The RMS distance from Vicon after each second from `start`, by the vehicle's own model.

    The model hears only the steering command and the wheel speed.
    """
    recording, _ = csv_recording(file, DART_COLUMNS, vehicle)
    times = np.arange(0, recording.duration, STEP)
    commands = recording.steering.values[
        np.searchsorted(recording.steering.times, times, "right") - 1
    ]
    speeds = recording.speed.at(times) * vehicle.calibration.speed_scale
    servo, twist, poses = vehicle.steering_response(0.0), Twist(0, 0, 0), [Pose()]
    for command, speed in zip(commands.tolist(), speeds.tolist(), strict=True):
        servo.command(vehicle.calibration.true_angle(command))
        angle = vehicle.calibration.effective_steering(servo.advance(STEP))
        twist = vehicle.vehicle_model.next_twist(twist, speed, angle, STEP)
        poses.append(poses[-1].advanced(*(STEP * each for each in twist)))
    x, y, yaw = np.transpose(poses[:-1])
    model = x + 1j * y + DART_MARKER * np.exp(1j * yaw), yaw
    x, y, yaw = recording.pose.values.T
    vicon = [np.interp(times, recording.pose.times, each) for each in (x + 1j * y, np.unwrap(yaw))]
    ahead = round(HORIZON / STEP)
    predicted, seen = (
        (place[ahead:] - place[:-ahead]) * np.exp(-1j * yaw[:-ahead])
        for place, yaw in (model, vicon)
    )
    counted = (times[:-ahead] >= start) & (speeds[:-ahead] > 0.3)
    return math.sqrt(np.mean(np.abs(predicted - seen)[counted] ** 2))


def plant_row(name, plant):
    vehicle, result, log = _calibration(plant)
    cells = []
    for axle, true in zip(("front", "rear"), true_stiffnesses(plant, log), strict=True):
        key = f"cornering_stiffness_{axle}"
        low, high = result["intervals"].get(key, (math.nan, math.nan))
        cells.append(f"{getattr(vehicle.tyres, key):.1f} ({low:.1f} to {high:.1f}) | {true:.1f}")
    hardest = np.quantile(np.abs(log["true_speed"] * log["true_yaw_rate"]), 0.99)
    curve = vehicle.calibration
    late = curve.steering_delay + vehicle.steering.lag
    return (
        f"| {name} | {hardest:.1f} m/s² | {' | '.join(cells)}"
        f" | {curve.steering_gain:.2f}, {curve.slip_gain:.2f} | {late:.3f} s |"
    )


def dart_row(name, file):
    file = Path(os.environ["DART_LOGS"], file)
    lines = file.read_text("utf-8").splitlines()
    settings = stated_settings("default", DART)
    columns = [f"--column={role}={column}" for role, column in DART_COLUMNS.items()]
    fitted = "\n".join(lines[: round(FITTED_SHARE * len(lines))])
    vehicle, _ = _written(settings, fitted, *columns)
    start = FITTED_SHARE * csv_recording(file, DART_COLUMNS, vehicle)[0].duration
    keys = [f"tyres.cornering_stiffness_{axle}" for axle in ("front", "rear")]
    front, rear = (vehicle.settings()[key] for key in keys)
    cars = load_vehicle("default", settings), vehicle.changed(dict.fromkeys(keys, 0)), vehicle
    errors = " | ".join(f"{100 * held_out_error(each, file, start):.0f} cm" for each in cars)
    tyres = f"{front:.1f}, {rear:.1f}" if front else "withheld"
    return f"| {name} | {vehicle.calibration.steering_gain:.3f} | {tyres} | {errors} |"


def measure():
    plants = "\n".join(plant_row(*each) for each in PLANTS.items())
    logs = "\n".join(dart_row(*each) for each in DART_LOGS.items())
    return f"""\
Each plant drives {SECONDS} s of Spielberg's race line at {PACE:.0%} of its speeds, by the default tracker
and uncalibrated. The logged pose has {100 * POSITION_NOISE:g} cm and {1000 * YAW_NOISE:g} mrad of white noise, and no latency. The wheel speed is exact.
The true stiffness is the straight line through the plant's own slip angles on that drive. Each
plant's true gain is 1, as its file says.

| Plant | Hardest turns | Front, with its 95% interval | True | Rear | True | Gain, `slip_gain` | Delay and lag |
|---|---|---|---|---|---|---|---|
{plants}

A real car of the DART project is calibrated from the first {FITTED_SHARE:.0%} of a log. On the rest, its model
hears only the steering command and the wheel speed. The error is the RMS distance from motion
capture after {HORIZON:g} s.

| Log | Gain | Stiffness, front and rear | Uncalibrated | Calibrated, less the tyres | Calibrated |
|---|---|---|---|---|---|
{logs}
"""  # noqa: E501


if __name__ == "__main__":
    print(measure())
