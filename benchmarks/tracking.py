"""Path following on the embedded simulator: the three trackers' errors, and the CPU time."""

import contextlib
import io
import itertools
import math
import tempfile
import time
from typing import NamedTuple
from unittest import mock

import mujoco
import numpy as np
from publishing import seeds, table

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.tracking.follower import Follower
from ackermann_kinematics.tracking.plan import prepare
from ackermann_tools.cli.main import main
from ackermann_tools.drivers.following import PathDriver, score_run
from ackermann_tools.simulation import Simulation, TrueCar
from ackermann_tools.simulation.mujoco_car import MujocoCar

SPEED = 1.0  # m/s, for the CPU times
REPEATS = 3
NOISY_RUNS = 2
POSE_NOISE, LAG_SCALE = 0.02, 2
SLOWER = 0.05  # than `predictive`; a tracker that oscillates is slowed, which hides its error
LOOK_AHEADS, LOOK_AHEAD_TIMES = (0.1, 0.3, 0.6), (0.1, 0.2, 0.4)  # wheelbases, and s
STANLEY_GAINS = (1, 4, 8, 16)


class Case(NamedTuple):
    preset: str
    speed: float
    size: float = 1
    """The factor on the figure of eight."""
    noisy: bool = False
    lag: float = 0.0
    """`steering.lag`, if it is not the preset's."""
    reverse: bool = False

    @property
    def cells(self):
        vehicle = [f"`{self.preset}`", f"{self.speed:g} m/s", f"{10 * self.size:g} m"]
        if self.reverse:
            vehicle.append("in reverse")
        if self.lag:
            vehicle.append(f"`steering.lag` {self.lag:g} s")
        return [", ".join(vehicle), "Noise and lag" if self.noisy else "Clean"]


DRIVES = [
    Case("default", 1),
    Case("default", 1, lag=0.1),
    Case("default", 1, reverse=True),
    Case("racer", 5, size=2),
    Case("cart", 5, size=3),
    Case("forklift", 2),
]
CASES = [drive._replace(noisy=noisy) for drive in DRIVES for noisy in (False, True)]


class InTime(PathDriver):
    """Ends a run as soon as it is too slow to count."""

    def __init__(self, car, plan, tracker, deadline):
        super().__init__(car, plan, tracker)
        self.deadline, self.late = deadline, False

    @property
    def finished(self):
        return self.late or super().finished

    def command(self, seen):
        self.late |= seen.time > self.deadline and not self.finished
        return super().command(seen)


def drive(case, tracker, tuning=(), deadline=math.inf):
    """The worst error in cm, and the time in s, as means over the seeds."""
    lag = {"steering.lag": case.lag} if case.lag else {}
    car = load_vehicle(case.preset, {"lidar.enabled": False} | lag | dict(tuning))
    points = case.size * _eight()
    east, north = np.gradient(points, axis=0).T
    plan = prepare(points, car, case.speed, np.arctan2(north, east) + case.reverse * math.pi)
    noisy = [TrueCar(pose_noise=POSE_NOISE, lag_scale=LAG_SCALE, seed=n) for n in seeds(NOISY_RUNS)]
    runs = []
    for truth in noisy if case.noisy else [TrueCar()]:
        driver = InTime(car, plan, tracker, deadline)
        log = Simulation(car, start=plan.start, truth=truth, odometry=False).run(driver)
        if driver.late or driver.lost:
            return math.inf, math.inf
        runs.append((100 * score_run(plan, log).from_planned.max(), log["time"][-1]))
    return np.mean(runs, axis=0)


def tunings(case):
    """For each peer, the settings of its grid by their description."""
    wheelbase = load_vehicle(case.preset).geometry.wheelbase
    look_aheads = {
        f"{base:g} L + {time:g} v": {
            "tracking.look_ahead": base * wheelbase,
            "tracking.look_ahead_time": time,
        }
        for base, time in itertools.product(LOOK_AHEADS, LOOK_AHEAD_TIMES)
    }
    gains = {f"k = {gain:g}": {"tracking.stanley_gain": gain} for gain in STANLEY_GAINS}
    return {"pure_pursuit": look_aheads, "stanley": gains}


def compare(case):
    """An error and a tuning's name for `predictive`, and for each peer's default and best."""
    ours, duration = drive(case, "predictive")
    results = [(ours, "")]
    for tracker, grid in tunings(case).items():
        errors = {
            name: drive(case, tracker, tuning, (1 + SLOWER) * duration)[0]
            for name, tuning in ({"default": {}} | grid).items()
        }
        best = min(errors, key=errors.get)
        results += [(errors["default"], ""), (errors[best], f" ({best})")]
    return results


def comparison(cases):
    results, rows = [compare(case) for case in cases], []
    errors = np.array([[error for error, _ in row] for row in results])
    for case, row, smallest in zip(cases, results, errors.min(axis=1), strict=True):
        rows.append([*case.cells, *(_cell(*each, smallest) for each in row)])
    ours, defaults, tuned = errors[:, 0], errors[:, 1::2].min(axis=1), errors[:, 2::2].min(axis=1)
    return [
        "Each vehicle drives one figure of eight on MuJoCo, **by the true pose**. The first column"
        " has the maximum speed and the length of the figure, which is half as wide. Each cell has"
        " the worst distance of the base frame from the smoothed path, in cm. The smallest of each"
        f" row is bold. With noise and lag, the position has {100 * POSE_NOISE:g} cm of white"
        f" noise, and the servo has {LAG_SCALE:g} times the lag that its file states. Those cells"
        f" are means of {NOISY_RUNS} runs. Only the `racer` and the `cart` have tyres that slip.",
        "All three trackers have the same plan, pose filter and supervisor. `predictive` is never"
        " tuned. Each of the others is shown at its default, and at its best on the very runs of"
        " that row. The best is chosen from the default and a grid. Pure pursuit's look-ahead is"
        f" {_either(LOOK_AHEADS)} wheelbases (L), plus {_either(LOOK_AHEAD_TIMES)} s times the"
        f" speed (v). Stanley's gain k is {_either(STANLEY_GAINS)}. A run fails if it loses the"
        f" path, or takes over {SLOWER:.0%} longer than with `predictive`.",
        table(
            "Drive|Conditions|`predictive`|`pure_pursuit`|Its best|`stanley`|Its best",
            rows,
        ),
        f"Another tracker at its default has a smaller error than `predictive` in"
        f" {np.sum(defaults < ours)} of {len(cases)} rows. With tuning, that is so in"
        f" {np.sum(tuned < ours)}.",
    ]


def costs():
    car = load_vehicle("default")
    rows = [
        *_whole_runs(car, "three laps of the eight", _eight(3)),
        ["A follower's step on 100 laps", "a step on 10", _growth(_stepping, _eight, car)],
        ["Preparing 100 laps", "preparing 10", _growth(_preparing, _eight, car)],
        ["Preparing 400 sharp corners", "preparing 40", _growth(_preparing, _battlements, car)],
    ]
    return [
        f"Each CPU time is the shortest of {REPEATS} tries, without Python's start and imports.",
        table("Cost of|Against|Ratio", rows),
    ]


def measure(cases=CASES):
    return "\n\n".join([*comparison(cases), *costs()])


def _cell(error, tuning, smallest):
    if error == math.inf:
        return "fails"
    return f"**{error:.2f}**{tuning}" if error == smallest else f"{error:.2f}{tuning}"


def _either(values):
    *others, last = (f"{each:g}" for each in values)
    return f"{', '.join(others)} or {last}"


def _eight(laps=1):
    t = np.linspace(0, 2 * np.pi * laps, 400 * laps + 1)
    return np.column_stack([5 * np.sin(t), 2.5 * np.sin(2 * t)])


def _battlements(count):
    """Four right angles each, 5 m apart."""
    corners = np.arange(4 * count + 2)
    return 5.0 * np.column_stack([(corners + 1) // 2, corners // 2 % 2])


def _follow(points, car):
    plan = prepare(points, car, SPEED)
    driver = PathDriver(car, plan)
    log = Simulation(car, start=plan.start).run(driver)
    assert not driver.lost, driver.lost
    return score_run(plan, log)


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


if __name__ == "__main__":
    print(measure())
