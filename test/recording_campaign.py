"""Seeded recordings of known routes, as a GPS gives them, and how the car then drives them."""

import math
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter
from scipy.spatial import cKDTree

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.drivers.following import PathDriver, plan_path
from ackermann_tools.drivers.path_file import read_path
from ackermann_tools.simulation.embedded import Simulation

FIELD_CAR = {
    "geometry.wheelbase": 0.65,
    "geometry.rear_track": 0.6,
    "geometry.wheel_radius": 0.16,
    "steering.max_angle": 0.4,
}
RADIUS = 0.65 / math.tan(0.4)
MARGIN = 0.5  # m that the car may be off the route, beyond the recording's own worst error
_STEP = 0.01  # m between the points of a true route
_ACCEL = 1.0  # m/s²


class Recording(NamedTuple):
    points: np.ndarray
    route: np.ndarray
    cusps: np.ndarray
    noise: float
    error: float
    """The recording's own worst: its largest noise, plus what a gap cuts off the route."""


def recording(seed):
    random = np.random.default_rng(seed)
    route, speeds, cusps = _route(random)
    rate, noise = random.choice([5, 10, 20]), random.uniform(0.01, 0.3)
    at = _sampled(random, speeds, cusps, rate)
    wander = _wander(random, len(at), rate, noise)
    kept = np.ones(len(at), bool)
    for _ in range(random.integers(3)):
        count = round(random.uniform(0.5, 3) * rate)
        first = random.integers(2 * rate, len(at) - count - 2 * rate)
        kept[first : first + count] = False
    true = route[at[kept]]
    points = true + wander[kept]
    for _ in range(random.integers(4)):
        first = random.integers(len(points))
        jump = 20 ** random.random() * np.exp(1j * random.uniform(0, math.tau))
        points[first : first + random.integers(1, 4)] += jump
    joined = np.linspace(true[:-1], true[1:], 50).ravel()
    cut_off = cKDTree(_xy(joined)).query(_xy(route))[0].max()
    error = np.abs(wander).max() + cut_off
    return Recording(_xy(points), _xy(route), _xy(route[cusps]), noise, error)


def _route(random):
    """Rows, joined by bends, U-turns and three-point turns. Points are x + y·j."""
    pace, arcs = random.uniform(0.7, 1.5), []
    for row in range(random.integers(2, 5)):
        radius, side = random.uniform(1.1, 1.6) * RADIUS, random.choice([-1, 1])
        if row and random.random() < 0.5:
            slow, first = random.uniform(0.4, 0.7), random.uniform(0.9, 1.4)
            back = random.uniform(0.8, 1.2)
            turns = (first, 1), (back, -1), (math.pi - first - back, 1)
            arcs += [(radius * turn, side * turn, way * slow) for turn, way in turns]
        elif row:
            turn = random.choice([math.pi / 2, math.pi])
            arcs.append((radius * turn, side * turn, 0.8 * pace))
        arcs.append((random.uniform(6, 15), random.choice([0, random.uniform(-1, 1)]), pace))
    counts = [round(length / _STEP) for length, _, _ in arcs]
    _, turns, speeds = np.transpose(arcs)
    yaws = random.uniform(0, math.tau) + np.cumsum(np.repeat(turns / counts, counts))
    ways = np.repeat(np.sign(speeds), counts)
    route = np.cumsum(_STEP * ways * np.exp(1j * yaws))
    return route, np.repeat(np.abs(speeds), counts), np.flatnonzero(np.diff(ways))


def _sampled(random, speeds, cusps, rate):
    """Where on the route each fix is. The car stops at each cusp, and pauses here and there."""
    index = np.arange(len(speeds))
    stops = [0, index[-1], *cusps, *random.choice(index, random.integers(3))]
    waits = np.zeros(len(index))
    for stop in stops:
        speeds = np.minimum(speeds, np.sqrt(2 * _ACCEL * _STEP * (np.abs(index - stop) + 0.5)))
        waits[stop] = random.uniform(2, 30) if random.random() < 0.5 else random.uniform(0, 2)
    leaves = np.cumsum(_STEP / speeds + waits)
    return np.searchsorted(leaves, np.arange(0, leaves[-1], 1 / rate))


def _wander(random, count, rate, noise):
    """Gauss-Markov noise with some white noise. One receiver in four also filters its output."""
    settling = 300 * rate
    white = random.normal(size=(count + settling, 2)) @ [1, 1j]
    memory = math.exp(-1 / (rate * 5 * 12 ** random.random()))
    wander = lfilter([math.sqrt(1 - memory**2)], [1, -memory], white)
    wander += random.uniform(0, 0.2) * random.permutation(white)
    if random.random() < 0.25:
        memory = math.exp(-1 / (rate * random.uniform(0.2, 1)))
        wander = lfilter([1 - memory], [1, -memory], wander)
    return noise * wander[settling:]


def _xy(points):
    return np.column_stack([points.real, points.imag])


def mistake(made, driven, cusps):
    """How a drive, with its places of reversal, differs from the true route; or nothing."""
    if len(cusps) != len(made.cusps):
        return f"{len(cusps)} reversals, not {len(made.cusps)}"
    misses = [
        *np.hypot(*(cusps - made.cusps).T),
        *cKDTree(made.route).query(driven)[0],
        *cKDTree(driven).query(made.route)[0],
    ]
    return f"{max(misses):.2f} m off the route" if max(misses) > made.error + MARGIN else ""


def drive(made, file):
    """As `ackermann follow` does: `right`, `refused`, `stopped` or `wrong`, and the cause."""
    vehicle = load_vehicle("default", FIELD_CAR)
    np.savetxt(file, made.points, "%.4f", ",", header="x,y")
    try:
        plan = plan_path(file, read_path(file), vehicle)
    except AckermannError as refusal:
        return "refused", str(refusal)
    driver, simulation = PathDriver(vehicle, plan), Simulation(vehicle, start=plan.start)
    log = simulation.run(driver)
    if lost := simulation.incidents.failure or driver.lost:
        return "stopped", lost
    moving = np.flatnonzero(log["speed"])
    driven = np.column_stack([log["x"], log["y"]])[moving]
    reverses = np.diff(log["speed"][moving] < 0, prepend=False)
    wrong = mistake(made, driven, driven[reverses])
    return "wrong" if wrong else "right", wrong
