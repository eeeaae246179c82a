"""The manual's steps for a VESC, on the driver's stand-in: drive, record, calibrate, follow."""

import json
import math
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from board import F1TENTH, LB, car_on_vesc, pad
from nav2_harness import NavigatingCar
from publishing import table
from ros_harness import Bench, after, needs, pose_of
from scipy.spatial import cKDTree
from support import ROOT

SPEED = 1.8  # m/s
GOAL = (4.0, 2.0, math.pi / 2)


def weave_by_gamepad(car):
    start = car.now

    def stick():
        time = car.now - start
        throttle = (time > 2) * (0.36 + 0.12 * math.sin(0.37 * time))
        return pad(throttle, 0.6 * math.sin(0.7 * time) + 0.3 * math.sin(2.3 * time), LB)

    with car.bench.repeating("joy", stick):
        car.let_pass(60)
    car.rests()


def following_error(car, folder):
    """The worst error on a slalom that begins where the car is."""
    car.says("standing=no fresh command")
    x, y, yaw = pose_of(car.truth[-1])
    along = np.linspace(0, 16, 8000)
    path = complex(x, y) + (along + 0.5j * (1 - np.cos(0.8 * along))) * np.exp(1j * yaw)
    path = np.c_[path.real, path.imag]
    np.savetxt(folder / "path.csv", path[::40], delimiter=",")
    start, parameters = car.now, (f"path:={folder}/path.csv", "pose:=mocap", f"speed:={SPEED}")
    follower = car.bench.run("follower", *parameters)
    car.bench.until(lambda: follower.popen.poll() is not None, "the path's end")
    assert follower.wait() == 0
    driven = np.array([pose_of(each)[:2] for each in after(car.truth, start, car.now - 1)])
    return cKDTree(path).query(driven)[0].max()


def end(bench, process):
    process.ctrl_c()
    bench.until(lambda: not process.living(), "the end")


def calibrate_and_follow(vehicle, folder):
    with Bench() as bench:
        car = car_on_vesc(bench, vehicle, "joy:=true", imperfect=True)
        before = following_error(car, folder)
        topics = ("actuators/drive", "joint_states", "mocap")
        recorder = bench.start("ros2", "bag", "record", "-o", folder / "drive", *topics)
        bench.until(lambda: recorder.output.count("Subscribed to") == 3, "the recorder")
        weave_by_gamepad(car)
        end(bench, recorder)
        end(bench, car.launch)
        command = ["calibrate", folder / "drive", "--vehicle", vehicle, "--write", "--json"]
        printed = subprocess.check_output(
            [ROOT / ".venv/bin/python", "-m", "ackermann_tools", *command],
            cwd=folder,
            env={"PYTHONPATH": str(ROOT)},
        )
        print(printed.decode())
        calibrated = following_error(car_on_vesc(bench, vehicle, imperfect=True), folder)
    return json.loads(printed)["calibration"], before, calibrated


def navigate(vehicle, folder):
    (folder / "free.pgm").write_bytes(b"P5 300 300 255 " + b"\xfe" * 300**2)
    (folder / "free.yaml").write_text(
        "image: free.pgm\nresolution: 0.05\norigin: [-5, -5, 0]\nnegate: 0\n"
        "occupied_thresh: 0.65\nfree_thresh: 0.25\n"
    )
    with Bench() as bench:
        truth = car_on_vesc(bench, vehicle, imperfect=True).truth
        joining = ("join:=real", "localization:=external", f"map:={folder}/free.yaml")
        car = NavigatingCar(bench, *joining, vehicle=vehicle)
        car.truth = truth
        return car.go(GOAL)


def measure():
    needs("ros2bag", "joy")
    with tempfile.TemporaryDirectory() as name:
        vehicle = shutil.copy(F1TENTH, Path(name, "my_car.yaml"))
        found, before, calibrated = calibrate_and_follow(vehicle, Path(name))
        trip = navigate(vehicle, Path(name))
    values = ", ".join(f"`{name}` {value}" for name, value in found.items() if value is not None)
    errors = f"{100 * before:.1f} cm before, {100 * calibrated:.1f} cm after"
    off = f"{100 * trip.distance_off:.1f} cm and {trip.angle_off:.3f} rad off"
    rows = [
        ("Written", values),
        (f"Worst error on a slalom at {SPEED} m/s", errors),
        (
            f"A Nav2 goal {math.hypot(*GOAL[:2]):.1f} m away",
            f"{'Reached' if trip.succeeded else 'Not reached'}, {off}",
        ),
    ]
    return f"""
**No physical VESC was used.** A stand-in has the driver's topics and arithmetic, and a motor that
does not turn under 0.4 m/s. It drives MuJoCo's car, which has a steering gain of 0.85, an offset of
0.025 rad, a delay of 0.1 s and wheels that are 4% too large. Gamepad messages drive the car for a
minute, `ros2 bag` records that, and the car is calibrated from the bag. The follower and Nav2 use
the true pose, as they would with motion capture.

{table("Step|Result", rows)}
"""
