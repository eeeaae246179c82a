"""Path following on the embedded simulator: its errors, and its costs as ratios of CPU time."""

import contextlib
import io
import tempfile
import time
from pathlib import Path
from unittest import mock

import mujoco
import numpy as np

from ackermann_description.vehicle_file import PRESETS, load_vehicle
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.tracking.follower import Follower
from ackermann_kinematics.tracking.plan import prepare
from ackermann_kinematics.tracking.trackers import DEFAULT_TRACKER, TRACKERS
from ackermann_tools.cli.main import main
from ackermann_tools.drivers.following import PathDriver, score_run
from ackermann_tools.drivers.path_file import read_path
from ackermann_tools.simulation.embedded import simulate
from ackermann_tools.simulation.mujoco_car import MujocoCar
from ackermann_tools.simulation.true_car import TrueCar

RACETRACKS = Path(__file__).resolve().parents[2] / "shared" / "data" / "racetracks"
SPEED = 1.0
REPEATS = 5
CONDITIONS = {
    "True pose": ({}, TrueCar()),
    "2 cm of noise, twice the lag": ({}, TrueCar(pose_noise=0.02, lag_scale=2)),
    "`steering.lag` 0.1 s": ({"steering.lag": 0.1}, TrueCar()),
    "All three": ({"steering.lag": 0.1}, TrueCar(pose_noise=0.02, lag_scale=2)),
}


def measure(racetracks: Path = RACETRACKS) -> str:
    car = load_vehicle("default", {})
    paths = {"Figure of eight": _eight()}
    for file in sorted(racetracks.glob("*_raceline.csv")):
        paths[file.stem.replace("_raceline", " race line")] = read_path(file).points
    by_tracker = [
        [name, *(_error_and_speed(points, car, tracker) for tracker in TRACKERS)]
        for name, points in paths.items()
    ]
    by_preset = [
        [f"`{preset}`", *(_error_from_plan(preset, *each) for each in CONDITIONS.values())]
        for preset in PRESETS
    ]
    costs = [
        *_whole_runs(car, "one lap of the eight", _eight()),
        *_whole_runs(car, "ten laps", _eight(10)),
        ["A follower's step on 100 laps", "a step on 10", _growth(_stepping, _eight, car)],
        ["Preparing 100 laps", "preparing 10", _growth(_preparing, _eight, car)],
        ["Preparing 400 sharp corners", "preparing 40", _growth(_preparing, _battlements, car)],
    ]
    return "\n\n".join(
        [
            f"Worst distance of the true rear axle from the given path, and mean speed, for the"
            f" default car at {SPEED:g} m/s on MuJoCo, **driving by the true pose**. Its tyres have"
            " no slip angle. The figure of eight is"
            " (5 sin t, 2.5 sin 2t).",
            _table(["Path", *(f"`{tracker}`" for tracker in TRACKERS)], by_tracker),
            f"Worst distance of `{DEFAULT_TRACKER}` from the smoothed figure of eight, driving by"
            " the true pose or by that with noise added:",
            _table(["Preset", *CONDITIONS], by_preset),
            f"CPU time, each the least of {REPEATS} tries, without Python's start and imports:",
            _table(["Cost of", "Against", "Ratio"], costs),
        ]
    )


def _eight(laps=1):
    t = np.linspace(0, 2 * np.pi * laps, 400 * laps + 1)
    return np.column_stack([5 * np.sin(t), 2.5 * np.sin(2 * t)])


def _battlements(count):
    """Four right angles each, 5 m apart."""
    corners = np.arange(4 * count + 2)
    return 5.0 * np.column_stack([(corners + 1) // 2, corners // 2 % 2])


def _follow(points, car, tracker=DEFAULT_TRACKER, truth=TrueCar()):
    plan = prepare(points, car, SPEED)
    driver = PathDriver(car, plan, tracker)
    log = simulate(car, driver, truth, plan.start)
    assert not driver.lost, driver.lost
    return score_run(plan, log)


def _error_and_speed(points, car, tracker):
    scored = _follow(points, car, tracker)
    return f"{100 * scored.from_given.max():.2f} cm at {scored.mean_speed:.2f} m/s"


def _error_from_plan(preset, changes, truth):
    scored = _follow(_eight(), load_vehicle(preset, changes), truth=truth)
    return f"{100 * scored.from_planned.max():.2f} cm"


def _whole_runs(car, name, points):
    """A run, without and with its files, against MuJoCo alone on the same controls."""
    controls, step = [], mujoco.mj_step

    def recording(model, data, count):
        controls.append((data.ctrl.copy(), count))
        step(model, data, count)

    with mock.patch.object(mujoco, "mj_step", recording):
        _follow(points, car)
    bare = MujocoCar(car, TrueCar(), prepare(points, car, SPEED).start)
    model, data, start = bare.model, bare.data, bare.data.qpos.copy()

    def replay():
        mujoco.mj_resetData(model, data)
        data.qpos[:] = start
        for control, count in controls:
            data.ctrl[:] = control
            step(model, data, count)

    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(file := f"{folder}/path.csv", points)
        arguments = ["follow", file, "--out", folder]
        works = {
            f"Preparing, simulating and scoring {name}": lambda: _follow(points, car),
            "The same with its CSV files and report, as `ackermann follow`": lambda: main(
                arguments, standalone_mode=False
            ),
        }
        with contextlib.redirect_stdout(io.StringIO()):
            return [[what, "its bare MuJoCo steps", _ratio(works[what], replay)] for what in works]


def _stepping(points, car):
    """The same number of steps, whatever the length of the path."""
    plan = prepare(points, car, SPEED)
    [segment] = plan.segments
    ticks = (np.arange(5000) * car.tick).tolist()
    poses = [segment.pose_at(now * SPEED) for now in ticks]

    def work():
        follower = Follower(car, car.tracking, plan)
        for now, pose in zip(ticks, poses, strict=True):
            follower.command(now, pose, Motion(SPEED))
        assert not follower.finished

    return work


def _preparing(points, car):
    return lambda: prepare(points, car, SPEED)


def _growth(work, shape, car):
    return _ratio(work(shape(100), car), work(shape(10), car))


def _ratio(work, baseline):
    times = np.array([[_cpu_time(work), _cpu_time(baseline)] for _ in range(REPEATS)]).min(axis=0)
    return f"{times[0] / times[1]:.2f}"


def _cpu_time(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def _table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


if __name__ == "__main__":
    print(measure())
