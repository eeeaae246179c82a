"""What calibration recovers and mends, on MuJoCo and on imperfect cars, and what it costs."""

import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from imperfect_cars import outcome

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
SEEDS = range(10_000, 10_100)
DRIVES = {"official": "The calibration drive", "brisk": "A brisk minute", "other": "Other drives"}
CAMPAIGN = f"""\
{len(SEEDS)} seeded cars of the default size, each a single-track model that shares no code with the
product (`test/imperfect_cars.py`). Each has a wrong gain, offset, delay and speed scale. Each of
a late reference, play, a dead zone, a long lag, unequal sides, understeer and slip is on 40% of
them, and a rate limit on 10%. The reference comes at 50 Hz, with 1 to 4 mm and 2 to 8 mrad of
white noise. Path following is the RMS error on a slalom at 1 m/s, by the default tracker on the
true pose. The other drives last 20 to 40 s, and three in four hide an effect on purpose: one
side only, one speed, or one sine. Half are seen by a pose, and the rest by a gyro or by
positions alone. The brisk minute weaves at 2 to 5 m/s, on tyres that soften with their load, and
with an inertia of 0.5 to 1.2 times the model's."""


def measure() -> str:
    """Two Markdown tables."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "run.csv")
        rows = [*_closed_loop(log), *_one_hour(log)]
    table = ["| On MuJoCo | Measured |", "|---|---|", *(f"| {a} | {b} |" for a, b in rows)]
    columns = [_campaign(each) for each in DRIVES]
    campaign = [f"| | {' | '.join(DRIVES.values())} |", "|---|---|---|---|"]
    campaign += [f"| {row} | {' | '.join(each[row] for each in columns)} |" for row in columns[0]]
    return "\n\n".join(["\n".join(table), CAMPAIGN, "\n".join(campaign)])


def _campaign(drive: str) -> dict[str, str]:
    cars = [outcome(seed, drive) for seed in SEEDS]
    names = {name for car in cars for name in car.inside}
    inside = {name: [car.inside[name] for car in cars if name in car.inside] for name in names}
    everything = np.concatenate(list(inside.values()))
    worst = min(sorted(names), key=lambda name: float(np.mean(inside[name])))
    given = np.mean([car.has_gain_and_offset for car in cars])
    before, after = np.array([(car.before, car.after) for car in cars]).T
    return {
        "Intervals that hold the truth": f"{everything.mean():.1%} of {len(everything)}",
        "The value with the fewest": f"`{worst}`, {sum(inside[worst])} of {len(inside[worst])}",
        "Cars that get a gain and an offset": f"{given:.0%}",
        "Cars that get tyres": f"{np.mean([TYRES[0] in car.inside for car in cars]):.0%}",
        "Median path error, before and after writing": (
            f"{100 * np.median(before):.1f} → {100 * np.median(after):.1f} cm"
        ),
        "Cars that follow over 10% worse": f"{np.sum(after > 1.1 * before)}",
        "The worst ratio, after to before": f"{np.nanmax(after / before):.2f}",
        "The largest rise of the path error": f"{100 * np.nanmax(after - before):.1f} cm",
    }


def _closed_loop(log: Path) -> list[tuple[str, str]]:
    rows: list[tuple[str, str]] = []
    cases: dict[str, tuple[dict[str, object], TrueCar]] = {
        "Steering echoed": ({"odometry.steering_source": "command"}, FAULTY),
        "Steering measured": ({}, FAULTY),
        "0% Ackermann, no other fault": ({"steering.ackermann_percent": 0}, TrueCar()),
    }
    for name, (changes, truth) in cases.items():
        vehicle = load_vehicle("default", changes)
        log.write_text(simulate(vehicle, calibration_drive(vehicle), truth).csv(), "utf-8")
        findings = calibrate(csv_recording(log, {}, vehicle)[0], vehicle)
        rows = rows or _recovered(findings, vehicle)
        mended = vehicle.changed(measured_settings(findings))
        for side, way in ((1, "left"), (-1, "right")):
            before, after = (1000 * _circle(each, truth, side) for each in (vehicle, mended))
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


def _one_hour(log: Path) -> list[tuple[str, str]]:
    vehicle = load_vehicle("default", {"commands.rate": 100})
    times = np.arange(360_000) * vehicle.tick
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
    return [("A `run.csv` of one hour at 100 Hz", cost)]


if __name__ == "__main__":
    print(measure())
