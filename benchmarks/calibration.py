"""What calibration finds and corrects, on MuJoCo and on imperfect cars, and what it costs."""

import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from imperfect_cars import Outcome, outcome
from prediction import HORIZON
from publishing import seeds, table

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.calibration.calibrate import calibrate
from ackermann_kinematics.calibration.findings import Findings
from ackermann_kinematics.calibration.stiffness import TYRES
from ackermann_kinematics.motion import Command
from ackermann_tools.calibrating.settings import measured_settings
from ackermann_tools.drivers.calibration_drive import calibration_drive
from ackermann_tools.drivers.driver import Replay
from ackermann_tools.logs.csv_recording import csv_recording
from ackermann_tools.simulation.embedded import simulate
from ackermann_tools.simulation.true_car import TrueCar

FAULTY = TrueCar(steering_gain=0.9, steering_offset=0.02, steering_delay=0.08, radius_scale=1.03)
LONG_LOG = 15  # minutes
DRIVES = {"official": "The calibration drive", "brisk": "A brisk minute", "other": "Other drives"}
REALISTIC_CARS = {"official": 150, "brisk": 100, "other": 150}
IDEALISED_CARS = dict.fromkeys(DRIVES, 30)
JUDGED = 50  # cars of each drive, whose files are also tried in a prediction and on a path

CARS = f"""\
Each car below is a single-track model of the default size, which has no code in common with the
product (`test/imperfect_cars.py`). It has a wrong gain, offset, delay and speed scale, and
makes one of three drives. The calibration drive and the brisk minute are recorded with a pose.
The brisk minute weaves at 2 to 5 m/s, on tyres that soften with their load. The other drives
last 20 to 40 s, and three in four hide an effect on purpose: they have one side, one speed or
one sine only. Half of them are recorded with a pose, and the rest with a gyro or with positions
alone.

The prediction error is the RMS distance from the true pose after {HORIZON:g} s, on a drive that
the calibration has not seen. The prediction uses only the steering command and the wheel speed.
The path error is the RMS error on a slalom at 1 m/s, by the default tracker on the true pose.
Both are measured on up to {JUDGED} cars of each drive, before and after the values are written."""

REALISTIC = """\
**Realistic cars** also have effects that calibration does not fit. The linkage is nonlinear by
up to about 10% and has friction. The servo is of second order and moves in steps. The wheels
grow with their speed, and have coarse encoders that are up to 15 ms late. The reference is
mounted anywhere on the car, and has coloured noise and jitter in its stamps. Half of the poses
are from SLAM, at 10 to 50 Hz, with errors of 1 to 2.5 cm, jumps and a map whose scale is
slightly wrong. A gyro has a scale error and a drifting bias. The sizes of these effects are our
estimates, and not measurements."""

INTERVALS = """\
The next table shows how often the 95% intervals of those cars contain the truth. The true
values of the steering curve are those that fit the true curve best, up to 90% of full lock. The
margins for effects that are not fitted were chosen on other seeds of the same kind of car. A
real car can have effects that neither has."""

IDEALISED = """\
**Idealised cars** have only effects that calibration fits. Each of a late reference, play, a
dead zone, a long lag, unequal sides, understeer and slip is on 40% of them, and a rate limit is
on 10%. The reference comes at 50 Hz, with 1 to 4 mm and 2 to 8 mrad of white noise. The
intervals allow for effects that these cars lack."""


def measure() -> str:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "run.csv")
        on_mujoco = table("On MuJoCo|Measured", [*_closed_loop(log), _long_log(log)])
    realistic, idealised = _campaign(REALISTIC_CARS, True), _campaign(IDEALISED_CARS, False)
    return "\n\n".join(
        [
            on_mujoco,
            CARS,
            REALISTIC,
            _summary(realistic),
            INTERVALS,
            _intervals(realistic),
            IDEALISED,
            _summary(idealised),
        ]
    )


def _campaign(counts: dict[str, int], realistic: bool) -> dict[str, list[Outcome]]:
    fresh = iter(seeds(sum(counts.values())))
    return {
        drive: [outcome(next(fresh), drive, realistic) for _ in range(count)]
        for drive, count in counts.items()
    }


def _summary(campaign: dict[str, list[Outcome]]) -> str:
    columns = [_column(drive, cars) for drive, cars in campaign.items()]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return table("|".join(["", *DRIVES.values()]), rows)


def _column(drive: str, cars: list[Outcome]) -> dict[str, str]:
    predictions = np.array([car.prediction_errors(drive) for car in cars[:JUDGED]])
    paths = np.array([car.path_errors() for car in cars[:JUDGED]])
    before, after = paths.T
    with_gain = np.mean([car.has_gain_and_offset for car in cars])

    def change(errors: np.ndarray, quantile: float) -> str:
        return "{:.1f} → {:.1f} cm".format(*100 * np.quantile(errors, quantile, 0, method="higher"))

    return {
        "Cars": f"{len(cars)}",
        "Cars that get a gain and an offset": f"{with_gain:.0%}",
        "Cars that get tyres": f"{np.mean([TYRES[0] in car.estimates for car in cars]):.0%}",
        "Intervals that contain the truth": _held([x for car in cars for x in car.inside.values()]),
        "Median prediction error": change(predictions, 0.5),
        "Prediction error, 90th percentile": change(predictions, 0.9),
        "Median path error": change(paths, 0.5),
        "Path error, 90th percentile": change(paths, 0.9),
        "Cars that follow over 10% worse": f"{np.sum(after > 1.1 * before)} of {len(paths)}",
        "The largest rise of the path error": f"{100 * max(0, np.nanmax(after - before)):.1f} cm",
    }


def _intervals(campaign: dict[str, list[Outcome]]) -> str:
    everyone = [car for cars in campaign.values() for car in cars]

    def cell(name: str, cars: list[Outcome]) -> str:
        if not (given := [car for car in cars if name in car.estimates]):
            return "not given"
        margin = np.median([car.estimates[name].margin for car in given])
        return f"{_held([car.inside[name] for car in given])}, ±{margin:.2g}"

    names = dict.fromkeys(name for car in everyone for name in car.case.true_values)
    rows = [
        [f"`{name}`", *(cell(name, cars) for cars in (everyone, *campaign.values()))]
        for name in names
    ]
    return table("|".join(["Value, with its median margin", "All drives", *DRIVES.values()]), rows)


def _held(inside: list[bool]) -> str:
    return f"{np.mean(inside):.0%} of {len(inside)}"


def _closed_loop(log: Path) -> list[tuple[str, str]]:
    rows: list[tuple[str, str]] = []
    cases: dict[str, tuple[dict[str, object], TrueCar]] = {
        "Steering echoed": ({"odometry.steering_source": "command"}, FAULTY),
        "0% Ackermann, no other fault": ({"steering.ackermann_percent": 0}, TrueCar()),
    }
    for name, (changes, truth) in cases.items():
        vehicle = load_vehicle("default", changes)
        log.write_text(simulate(vehicle, calibration_drive(vehicle), truth).csv(), "utf-8")
        findings = calibrate(csv_recording(log, {}, vehicle)[0], vehicle)
        rows = rows or _recovered(findings, vehicle)
        written = vehicle.changed(measured_settings(findings))
        for side, way in ((1, "left"), (-1, "right")):
            before, after = (1000 * _circle(each, truth, side) for each in (vehicle, written))
            rows.append(
                (
                    f"{name}: 1 m circle to the {way}",
                    f"radius error {before[0]:.1f} → {after[0]:.1f} mm,"
                    f" odometry error {before[1]:.1f} → {after[1]:.1f} mm",
                )
            )
    return rows


def _recovered(findings: Findings, vehicle: Vehicle) -> list[tuple[str, str]]:
    truths = {
        "steering_gain": FAULTY.steering_gain,
        "steering_offset": FAULTY.steering_offset,
        "delay_plus_lag": FAULTY.steering_delay + vehicle.steering.lag,
        "speed_scale": FAULTY.radius_scale,
    }
    return [
        (f"`{name}`, truly {true:g}", f"{findings.value(name, math.nan):.4f}")
        for name, true in truths.items()
    ]


def _circle(vehicle: Vehicle, truth: TrueCar, side: int) -> np.ndarray:
    """The error of the radius, and odometry's worst in a lap."""
    lap = Replay.of_segments([(3 + math.tau / 0.5, Command(0.5, side * 0.5))], vehicle.tick)
    log = simulate(vehicle, lap, truth)
    steady = log.between(3, math.inf)
    radius = np.hypot(np.diff(steady["x"]), np.diff(steady["y"])).sum() / np.ptp(steady["yaw"])
    drift = np.hypot(log["x"] - log["odom_x"], log["y"] - log["odom_y"])
    return np.array([abs(radius - 1), drift.max()])


def _long_log(log: Path) -> tuple[str, str]:
    vehicle = load_vehicle("default", {"commands.rate": 100})
    times = np.arange(0, 60 * LONG_LOG, vehicle.tick)
    weave = [(t, Command(0.8, steering=0.4 * math.sin(0.7 * t))) for t in times.tolist()]
    log.write_text(simulate(vehicle, Replay(weave), FAULTY).csv(), "utf-8")
    command: list[str | Path] = [
        sys.executable,
        "-m",
        "ackermann_tools",
        "calibrate",
        log,
        "--out",
        log.parent / "out",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError("the calibration of the long log failed")
    cost = f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB"
    return f"A `run.csv` of {LONG_LOG} minutes at 100 Hz", cost


if __name__ == "__main__":
    print(measure())
