"""What calibration recovers and mends on the embedded simulator, and what a long log costs."""

import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.calibration.calibrate import calibrate
from ackermann_kinematics.calibration.findings import Findings
from ackermann_kinematics.motion import Command
from ackermann_tools.cli.calibration_output import measured_settings
from ackermann_tools.drivers.calibration_drive import calibration_drive
from ackermann_tools.drivers.driver import Replay
from ackermann_tools.logs.csv_recording import csv_recording
from ackermann_tools.simulation.embedded import simulate
from ackermann_tools.simulation.true_car import TrueCar

FAULTY = TrueCar(steering_gain=0.9, steering_offset=0.02, steering_delay=0.08, radius_scale=1.03)


def measure() -> str:
    """A Markdown table."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "run.csv")
        rows = [*_closed_loop(log), *_one_hour(log)]
    return "\n".join(
        ["| Calibration | Measured |", "|---|---|", *(f"| {a} | {b} |" for a, b in rows)]
    )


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
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError("the calibration of the long log failed")
    cost = f"{time.perf_counter() - started:.0f} s, {usage.ru_maxrss / 1024:.0f} MB"
    return [("A `run.csv` of one hour at 100 Hz", cost)]


if __name__ == "__main__":
    print(measure())
