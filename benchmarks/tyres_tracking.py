"""The default tracker on the peers' plants, beside pure pursuit and MAP at their best."""

import math
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import peer_trackers as peers
from peer_plants import PLANTS, Bmw, Gym, delayed
from publishing import FIRST_SEED, table
from scipy.interpolate import CubicSpline
from scipy.optimize import lsq_linear
from tyres_calibration import calibrated

from ackermann_kinematics.tracking.plan import prepare
from ackermann_kinematics.tracking.polyline import distances_to
from ackermann_tools.drivers.following import PathDriver
from ackermann_tools.drivers.path_file import read_path
from ackermann_tools.simulation import Simulation, TrueCar

TRACKS = ("Zandvoort", "Budapest")
WRONG_TYRES = [(1.3, 1.3), (0.7, 0.7), (1.3, 1), (0.7, 1), (1, 0.7)]  # factors, front and rear
FINER = 10  # points of the smooth line for each of the file's
RUN_IN = 0.1  # of a lap, before and after the one that counts
LANE_CHANGE_SPEED = 80 / 3.6


class Course(NamedTuple):
    """A line, of which the points from `first` to `last` count."""

    line: peers.Line
    first: int
    last: int

    @property
    def xy(self):
        return np.column_stack([self.line.points.real, self.line.points.imag])

    @property
    def duration(self):
        points, speeds = (each[self.first : self.last + 1] for each in self.line)
        return float(np.sum(np.abs(np.diff(points)) / speeds[1:]))


class Result(NamedTuple):
    """Errors in cm, and the time relative to the line's. After a spin, they are infinite."""

    rms: float = math.inf
    worst: float = math.inf
    time: float = math.inf

    def __str__(self):
        return f"{self.rms:.1f} / {self.worst:.1f}" if self.rms < math.inf else "spins or leaves"

    @property
    def timed(self):
        return f"{self}, {self.time - 1:+.1%}" if self.rms < math.inf else str(self)


def pace(plant):
    return 1.0 if plant is Gym else 0.8


def flying_lap(plant, track):
    """The tracks are scaled to the plant, at the same lateral acceleration."""
    points, _, speeds, *_ = read_path(
        Path(os.environ["F1TENTH_RACETRACKS"], track, f"{track}_raceline.csv")
    )
    count, extra = len(points) - 1, round(RUN_IN * len(points))
    order = np.arange(-extra, count + extra) % count
    fine = np.arange(0, FINER * (len(order) - 1) + 1) / FINER
    line = peers.Line(
        CubicSpline(np.arange(len(order)), points[order] @ (1, 1j))(fine) * plant.scale,
        np.interp(fine, np.arange(len(order)), speeds[order]) * pace(plant) * plant.scale**0.5,
    )
    return Course(line, FINER * extra, FINER * (extra + count))


def lanes(width):
    """ISO 3888-1, as (from x, to x, right edge, left edge)."""
    right = -(1.1 * width + 0.25) / 2
    return [
        (start, end, right + aside, right + aside + factor * width + 0.25)
        for start, end, aside, factor in ((0, 15, 0, 1.1), (45, 70, 3.5, 1.2), (95, 125, 0, 1.3))
    ]


def lane_change(vehicle, spare=0.17):
    """The smoothest line that keeps the rear axle `spare` clear of the lanes' edges."""
    x, (tail, nose, half_width) = np.arange(-160.0, 260), vehicle.footprint
    low, high = np.full((2, len(x)), [[-10.0], [10.0]])
    low[x < -30], high[x < -30] = -1e-6, 1e-6
    for start, end, right, left in lanes(2 * half_width):
        inside = (x > start - nose) & (x < end - tail) | (x > 125) & (end == 125)
        low[inside], high[inside] = right + half_width + spare, left - half_width - spare
    roughness = [np.diff(np.eye(len(x)), order, axis=0) * 6**order for order in (2, 3)]
    y = lsq_linear(np.vstack(roughness), np.zeros(2 * len(x) - 5), (low, high), method="bvls").x
    fine = np.arange(x[0], x[-1], 1 / FINER)
    points = fine + 1j * CubicSpline(x, y)(fine)
    line = peers.Line(points, np.full(len(fine), LANE_CHANGE_SPEED))
    return Course(line, *np.searchsorted(fine, (-10, 135)))


def cone_clearance(vehicle, rows):
    """From the body's sides to the nearest cone, in m. Each lane has five pairs."""
    tail, nose, half_width = vehicle.footprint
    cones = np.array(
        [
            complex(x, y)
            for start, end, *edges in lanes(2 * half_width)
            for x in np.linspace(start, end, 5)
            for y in edges
        ]
    )
    seen = (cones - rows[:, 1:2] - 1j * rows[:, 2:3]) * np.exp(-1j * rows[:, 3:4])
    return np.abs(seen.imag)[(seen.real > tail) & (seen.real < nose)].min() - half_width


def judged(course, rows):
    """`rows` have the time, x, y and yaw."""
    if rows is None:
        return Result()
    time, x, y, yaw = rows.T
    # The run-in and the run-out lie on the lap itself, so the ends are looked for by the travel.
    places, line = x + 1j * y, course.line.points
    travel, along = (np.append(0, np.cumsum(np.abs(np.diff(each)))) for each in (places, line))
    first, last = (
        np.argmin(np.abs(places - line[end]) + (np.abs(travel - along[end]) > along[-1] / 20) * 1e6)
        for end in (course.first, course.last)
    )
    counted = slice(first, last + 1)
    steps = np.diff(places) * np.exp(-1j * yaw[1:])
    if np.abs(np.angle(steps[np.abs(steps) > 0.02])).max() > peers.SPIN:
        return Result()
    errors = 100 * distances_to(course.xy, rows[counted, 1:3])
    duration = time[last] - time[first]
    return Result(math.sqrt(np.mean(errors**2)), errors.max(), duration / course.duration)


def our_rows(plant, vehicle, course, **truth):
    """Through the supervisor, as `ackermann follow --path-speeds --plant` drives."""
    points, speeds = course.xy[::FINER], course.line.speeds[::FINER]
    plan = prepare(points, vehicle, vehicle.limits.max_speed, speeds=speeds)
    driver = PathDriver(vehicle, plan)
    log = Simulation(vehicle, start=plan.start, truth=TrueCar(**truth), plant=plant).run(driver)
    return None if driver.lost else np.column_stack([log[n] for n in ("time", "x", "y", "yaw")])


def ours(plant, vehicle, course, **truth):
    return judged(course, our_rows(plant, vehicle, course, **truth))


def unbounded(vehicle):
    """A file that overstates the grip, so that the car may drive as fast as the peers."""
    height = vehicle.geometry.wheel_radius / 5
    return vehicle.changed({"tyres.friction": 2, "body.centre_of_mass_height": height})


def with_tyres(vehicle, front, rear):
    tyres = vehicle.tyres
    return vehicle.changed(
        {
            "tyres.cornering_stiffness_front": front * tyres.cornering_stiffness_front,
            "tyres.cornering_stiffness_rear": rear * tyres.cornering_stiffness_rear,
        }
    )


def best_peers(plant, course):
    """The best result of pure pursuit and of MAP, by the RMS error on this very course."""
    grid = peers.tunings(plant) + (peers.tunings(plant, 0.5) if plant.scale > 1 else [])
    return [
        min(judged(course, peers.drive(plant, course.line, law, *each)) for each in grid)
        for law in (peers.pure_pursuit, peers.model_and_acceleration)
    ]


def worst_of(results):
    return Result(*map(max, zip(*results, strict=True)))


def plant_rows(name, plant):
    """The plant's rows of the first table, and its row of the second."""
    vehicle, rows = calibrated(plant), []
    for track in TRACKS:
        course = flying_lap(plant, track)
        honest, fast = (ours(plant, each, course) for each in (vehicle, unbounded(vehicle)))
        label = f"{name} at {pace(plant):.0%}"
        rows.append([label, track, honest, fast, *best_peers(plant, course)])
    return rows, [name, *robustness(plant, vehicle, rows[0][3])]


def robustness(plant, vehicle, after_calibration):
    course = flying_lap(plant, TRACKS[0])
    stock = peers.drive(plant, course.line, peers.pure_pursuit, *peers.stock_tuning(plant))
    before_calibration = ours(plant, unbounded(plant.vehicle()), course)
    return [
        ours(plant, vehicle, course, pose_noise=0.02, seed=FIRST_SEED),
        worst_of(ours(plant, with_tyres(vehicle, *each), course) for each in WRONG_TYRES),
        ours(delayed(plant, 0.04), vehicle, course),
        ours(plant, plant.vehicle(), course).timed,
        judged(course, stock),
        f"{after_calibration.rms / before_calibration.rms:.2f}",
    ]


def lane_change_rows():
    vehicle = calibrated(Bmw)
    course, cells, clearances = lane_change(vehicle), [], []
    for each in (vehicle, unbounded(vehicle)):
        rows = our_rows(Bmw, each, course)
        cells.append(judged(course, rows))
        clearances.append(100 * cone_clearance(vehicle, rows))
    return ["BMW at 80 km/h", "ISO 3888-1", *cells, *best_peers(Bmw, course)], min(clearances)


def measure(plants=PLANTS):
    laps, trials = zip(*(plant_rows(*each) for each in plants.items()), strict=True)
    lane_row, clearance = lane_change_rows()
    rows = [*(row for each in laps for row in each), lane_row]
    beaten = sum(min(peer.rms for peer in tuned) < fast.rms for _, _, _, fast, *tuned in rows)
    grid = ", ".join(f"{base:g} + {time:g} v" for base, time in peers.LOOK_AHEADS)
    return "\n\n".join(
        [
            "Each plant drives one flying lap of a race line, at a fraction of the line's speeds."
            " 100% is 8 m/s and 10 m/s². For the BMW, the tracks are ten times as large, with the"
            " same accelerations. Each cell has the RMS and the worst error in cm, **driving by the"
            " true pose** at 50 Hz. After the comma is the lap time, relative to the line's own."
            " Our tyre settings come from `calibrate` on Spielberg. Our tracker's constants were"
            " chosen on Oschersleben, which is not in the table.",
            "An honest file states the plant's friction, so the supervisor keeps some grip in"
            " reserve. The next column overstates the grip, to drive as fast as the peers, which"
            " have no supervisor. The peers are the laws of f1tenth_gym's pure pursuit and of MAP."
            " Each is shown at the best of a grid, on that very track. The grid has look-aheads"
            f" of {grid} m, from the rear axle and from the centre of mass. For the BMW they are"
            " scaled, and also halved. MAP's table is made from the plant's own steady turns.",
            table(
                "Plant|Track|Ours, honest file|Ours, no reserve|Pure pursuit|MAP",
                [[*row[:2], row[2].timed, row[3].timed, *row[4:]] for row in rows],
            ),
            f"At the same speed, a peer has a smaller RMS error in {beaten} of {len(rows)} rows."
            f" In the lane change, our car's body passes the nearest cone by {clearance:.0f} cm.",
            f"The next table is for {TRACKS[0]}, with an honest file. Its third column is the"
            " worst of five wrong files: both axles or the front one too stiff or too soft, and the"
            " rear one too soft. The stock pure pursuit is f1tenth_gym's example without tuning,"
            f" which looks {peers.STOCK_LOOK_AHEAD:.2f} m ahead. The last column is our RMS error"
            " after calibration, divided by that before it. Both runs then have no reserve, so that"
            " their speeds are nearly equal.",
            table(
                "Plant|2 cm of pose noise|A stiffness 30% wrong|40 ms of unknown delay"
                "|Before calibration|Stock pure pursuit|After / before",
                trials,
            ),
        ]
    )


if __name__ == "__main__":
    print(measure())
