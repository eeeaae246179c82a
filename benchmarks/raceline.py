"""Race lines from a map alone: beside published ones, and on real maps from SLAM.

F1TENTH_RACETRACKS is a checkout of f1tenth/f1tenth_racetracks, F1TENTH_MAPS one of
CPS-TUWien/f1tenth_maps, and F1TENTH_INI one of F1Tenth-INI/f1tenth_development_gym.
"""

import itertools
import math
import os
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import timed_lap
from publishing import FIRST_SEED, table

from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.map_file import read_map
from ackermann_description.yaml_text import read_yaml, yaml_text
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.racing import loop
from ackermann_kinematics.racing.race_line import measured
from ackermann_kinematics.tracking.plan import prepare
from ackermann_tools.drivers.following import PathDriver, score_run
from ackermann_tools.drivers.path_file import read_path
from ackermann_tools.racing import find_race_line, find_track
from ackermann_tools.simulation import Simulation, TrueCar
from ackermann_tools.simulation.walls import Walls

FAST = {
    "limits.max_speed": 8,
    "limits.max_accel": 5,
    "limits.max_decel": 6,
    "limits.max_lateral_accel": 10,
    "tyres.friction": 1.05,
}
NO_STOP = {"obstacles.stop": False, "lidar.enabled": False}
LEAST_CLEARANCE = 0.05  # m
NOISY = TrueCar(noise=True, pose_noise=0.02, seed=FIRST_SEED)
DEVELOPED_ON = {"Oschersleben", "Spa", "Spielberg"}
DEVELOPED_ON |= {"porto", "torino", "Germany2022", "IPZ33", "hangar12"}
TU_WIEN_STARTS = [
    ("berlin", (0, 0, 0)),
    ("columbia", (0, -3.5, 0.9)),
    ("mtl", (0, -1.7, 0.2)),
    ("plechaty1", (0, -0.8, 0.6)),
    ("plechaty2", (0, 0, 0)),
    ("porto", (0, 0, 0)),
    ("skirk", (4, 0, 0)),
    ("stata_basement", (-35, -1, 0)),
    ("stata_basement", (0, 0, 0)),  # in a dead end
    ("torino", (0, 0, 0)),
]
INI_MAPS = ("Germany2022", "IPZ33", "Milan1", "hangar", "hangar3", "hangar9", "hangar12")
INI_MAPS += ("hangar14", "hangar16", "london3_small")

CIRCUITS = """\
The `racer` is given the published lines' top speed of 8 m/s, and f1tenth_gym's friction of 1.05.
Its grip then allows {lateral:.1f} m/s² of cornering. Each time is a flying lap on MuJoCo, by the
true pose and without the obstacle stop. Both lines get their speeds by our rules. The published
lines minimise the curvature. They are used unchanged, and were not made for this car or our rules.

Our line must keep the clearance that the published one leaves this car's body, and at least
{least:.0f} cm. Ours is driven between the walls. The published one is driven without walls, since
a clearance of 0.0 cm means that the body would overlap one. † marks what the code was developed
on."""

SLAM = """\
The unchanged `racer` drives on maps that real cars made, with the default clearance. Most maps of
TU Wien's collection were cleaned by their authors. Of INI's maps, the unedited PGM file is used,
with its specks and stray rays. The car drives three laps without the obstacle stop, and one with
it. Its sensors are noisy, with 2 cm on the pose, but the simulated walls are exactly the map's. The
length of a team's own line shows whether the same track was found."""


class Run(NamedTuple):
    lap: float
    """It is infinite if the car touched a wall or lost its path."""
    clearance: float


def driven(vehicle, plan, grid, truth, lap_time):
    simulation = Simulation(vehicle, grid, start=plan.start, truth=truth)
    log = simulation.run(driver := PathDriver(vehicle, plan))
    failed = simulation.incidents.failure or driver.lost
    clearance = simulation.map_log.least_clearance if grid else math.inf
    return Run(math.inf if failed else lap_time(log), clearance)


def middle_lap(vehicle, line, grid, laps):
    plan = prepare(line.points, vehicle, vehicle.limits.max_speed, speeds=line.speeds, laps=laps)
    return driven(vehicle, plan, grid, NOISY, lambda log: score_run(plan, log).lap_times[laps // 2])


def flying(vehicle, points, speeds=None, grid=None):
    """With a tenth of a lap before it and after it, which takes less CPU than three laps."""

    def between_passes(log):
        first, second = loop.from_rows(points[:2])
        seen = (log["x"] + 1j * log["y"] - first) * np.exp(-1j * np.angle(second - first))
        passes = np.flatnonzero((np.diff(np.sign(seen.real)) > 0) & (np.abs(seen[1:]) < 1))
        begin, end = (
            np.interp(0, seen.real[at : at + 2], log["time"][at : at + 2]) for at in passes
        )
        return end - begin

    count = len(points)
    order = np.arange(-count // 10, count + count // 10) % count
    limits = None if speeds is None else speeds[order]
    plan = prepare(points[order], vehicle, vehicle.limits.max_speed, speeds=limits)
    return driven(vehicle, plan, grid, TrueCar(), between_passes)


def clearance_on(points, vehicle, grid):
    """With the base frame on the line, or the body's middle if that leaves more."""
    walls, footprint = Walls(grid), vehicle.footprint
    line = loop.resampled(loop.from_rows(points), grid.resolution)
    poses = list(map(Pose, line.real, line.imag, np.angle(loop.tangents(line))))
    centred = footprint._replace(tail=-footprint.length / 2, nose=footprint.length / 2)
    return max(min(walls.clearance(it, pose, 1) for pose in poses) for it in (footprint, centred))


def marked(name):
    return f"{name} †" if name in DEVELOPED_ON else name


def circuit(map_file, vehicle):
    """The table's row, and how much our lap and the centre line's exceed the published one's."""
    stem = str(map_file).removesuffix("_map.yaml")
    grid, (_, start) = read_map(map_file), timed_lap.centre_line(stem)
    published, theirs, room = Path(f"{stem}_raceline.csv"), None, 0.0
    if published.exists():
        points = read_path(published).points[:-1]
        theirs, room = flying(vehicle, points), clearance_on(points, vehicle, grid)
    asked, began = max(room, LEAST_CLEARANCE), time.process_time()
    line = find_race_line(vehicle, map_file, start, asked)
    cpu = time.process_time() - began
    ours = flying(vehicle, line.points, line.speeds, grid)
    cells, ratios = ["None", "", ""], None
    if theirs:
        track = find_track(vehicle, grid, start)
        centre, planned = (
            measured(vehicle, track, loop.from_rows(each)).lap_time
            for each in (track.centre, points)
        )
        ratios = ours.lap / theirs.lap - 1, centre / planned - 1
        cells = [f"{100 * room:.1f} cm", f"{theirs.lap:.2f} s", f"{ratios[0]:+.1%}"]
    row = [marked(Path(stem).name), *cells[:2], f"{100 * asked:.1f} cm"]
    row += [f"{100 * ours.clearance:.1f} cm", f"{ours.lap:.2f} s", cells[2], f"{cpu:.1f} s"]
    print(row, flush=True)
    return row, ratios


def circuits(count):
    vehicle = load_vehicle("racer", FAST | NO_STOP)
    maps = sorted(Path(os.environ["F1TENTH_RACETRACKS"]).glob("*/*_map.yaml"))[:count]
    rows, ratios = zip(*(circuit(each, vehicle) for each in maps), strict=True)
    ours, centre = zip(*filter(None, ratios), strict=True)
    return [
        CIRCUITS.format(lateral=vehicle.max_lateral_accel, least=100 * LEAST_CLEARANCE),
        table(
            "Track|Published: clearance|Lap|Ours: clearance asked|Driven|Lap|Difference"
            "|CPU for the line",
            rows,
        ),
        f"Our line is faster, or at most 1% slower, on {sum(each <= 0.01 for each in ours)} of"
        f" {len(ours)} tracks. The median difference is {median(ours):+.1%}. The centre line would"
        f" pass the same test on {sum(each <= 0.01 for each in centre)}. Its planned lap differs by"
        f" {min(centre):+.1%} to {max(centre):+.1%}.",
    ]


def slam_maps():
    """Each map's name, its grid, a start, and the team's own line if there is one."""
    for name, start in TU_WIEN_STARTS:
        yield name, read_map(Path(os.environ["F1TENTH_MAPS"], "maps", f"{name}.yaml")), start, None
    for name in INI_MAPS:
        stem = Path(os.environ["F1TENTH_INI"], "utilities", "maps", name, name).resolve()
        with tempfile.TemporaryDirectory() as folder:
            unedited = dict(read_yaml(stem.with_suffix(".yaml"))) | {"image": f"{stem}.pgm"}
            (file := Path(folder, "map.yaml")).write_text(yaml_text(unedited))
            grid = read_map(file)
        if (waypoints := Path(f"{stem}_wp.csv")).exists():
            own = loop.from_rows(read_path(waypoints).points)
            yield name, grid, (own[0].real, own[0].imag, np.angle(own[1] - own[0])), own
        else:
            yield name, grid, (0, 0, 0), None


def slam_row(name, grid, start, own):
    racer, unguarded = load_vehicle("racer"), load_vehicle("racer", NO_STOP)
    try:
        line = find_race_line(racer, grid, start)
    except AckermannError as error:
        return [marked(name), f"Refused: {error}", *[""] * 5]
    row = [marked(name), f"{line.length:.1f} m", "" if own is None else f"{loop.length(own):.1f} m"]
    for vehicle, laps in ((unguarded, 3), (racer, 1)):
        lap, clearance = middle_lap(vehicle, line, grid, laps)
        row += [f"{lap:.2f} s", f"{100 * clearance:.1f} cm"]
    print(row, flush=True)
    return row


def measure(count=None):
    """`count` limits the number of circuits, and of maps."""
    slam = table(
        "Map|Length|The team's line|Flying lap|Least clearance"
        "|With the obstacle stop: from rest to rest|Least clearance",
        [slam_row(*each) for each in itertools.islice(slam_maps(), count)],
    )
    return "\n\n".join([*circuits(count), SLAM, slam])
