"""Race lines from a map alone: beside published ones, and on real maps from SLAM.

F1TENTH_RACETRACKS is a checkout of f1tenth/f1tenth_racetracks, F1TENTH_MAPS one of
CPS-TUWien/f1tenth_maps, and F1TENTH_INI one of F1Tenth-INI/f1tenth_development_gym.
"""

import math
import os
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import timed_lap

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
NOISY = TrueCar(noise=True, pose_noise=0.02, seed=27_000)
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
The `racer` with the published lines' top speed of 8 m/s, and f1tenth_gym's friction of 1.05. Its grip then allows
{lateral:.1f} m/s² of cornering. Each time is a flying lap on MuJoCo, after a tenth of a lap, by the true pose and without the obstacle stop. Both lines
get their speeds by our rules. The published lines minimise the curvature, and were not made for this car or these rules.

Our line is asked for the clearance that the published one leaves this car's body, but for {least:.0f} cm or more. Ours is driven
between the walls. The published one is driven without them: with 0.0 cm, the body would overlap a wall.
† marks what the code was developed on.

| Track | Published: clearance | Lap | Ours: clearance asked | Driven | Lap | Difference | CPU for the line |
|---|---|---|---|---|---|---|---|"""  # noqa: E501

SLAM = """
The `racer` as it is, with the default clearance of 14 cm, on maps that real cars made. Those of TU Wien's collection have
mostly been cleaned by their authors. Of INI's, the PGM file is used, with the specks and stray rays that most of them have.
The car drives three laps without the obstacle stop, and one with it. Its sensors are noisy, with 2 cm on the pose, but
the simulated walls are exactly the map's. A team's own line shows whether the same track was found.

| Map | Length | The team's line | Flying lap | Least clearance | With the obstacle stop: from rest to rest | Least clearance |
|---|---|---|---|---|---|---|"""  # noqa: E501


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
    walls, outline = Walls(grid), vehicle.footprint
    line = loop.resampled(loop.from_rows(points), grid.resolution)
    poses = list(map(Pose, line.real, line.imag, np.angle(loop.tangents(line))))
    centred = outline._replace(tail=-outline.length / 2, nose=outline.length / 2)
    return max(min(walls.clearance(it, pose, 1) for pose in poses) for it in (outline, centred))


def marked(name):
    return name + " †" * (name in DEVELOPED_ON)


def circuit(map_file, vehicle):
    """The table's row; and our lap and the centre line's, as shares of the published line's."""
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
    cells, shares = ["None", "", ""], None
    if theirs:
        track = find_track(vehicle, grid, start)
        centre, planned = (
            measured(vehicle, track, loop.from_rows(each)).lap_time
            for each in (track.centre, points)
        )
        shares = ours.lap / theirs.lap - 1, centre / planned - 1
        cells = [f"{100 * room:.1f} cm", f"{theirs.lap:.2f} s", f"{shares[0]:+.1%}"]
    row = (
        f"| {marked(Path(stem).name)} | {cells[0]} | {cells[1]} | {100 * asked:.1f} cm"
        f" | {100 * ours.clearance:.1f} cm | {ours.lap:.2f} s | {cells[2]} | {cpu:.1f} s |"
    )
    print(row, flush=True)
    return row, shares


def circuits():
    vehicle = load_vehicle("racer", FAST | NO_STOP)
    maps = sorted(Path(os.environ["F1TENTH_RACETRACKS"]).glob("*/*_map.yaml"))
    rows, shares = zip(*(circuit(each, vehicle) for each in maps), strict=True)
    ours, centre = zip(*filter(None, shares), strict=True)
    return [
        CIRCUITS.format(lateral=vehicle.max_lateral_accel, least=100 * LEAST_CLEARANCE),
        *rows,
        f"\nOurs is within 1% or faster on {sum(each <= 0.01 for each in ours)} of {len(ours)},"
        f" with a median of {median(ours):+.1%}. The centre line would be so on"
        f" {sum(each <= 0.01 for each in centre)}: its planned lap is {min(centre):+.1%} to"
        f" {max(centre):+.1%}.",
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
        return f"| {marked(name)} | Refused: {error} | | | | | |"
    runs = [middle_lap(vehicle, line, grid, laps) for vehicle, laps in ((unguarded, 3), (racer, 1))]
    cells = [f"{line.length:.1f} m", "" if own is None else f"{loop.length(own):.1f} m"]
    cells += [f"{lap:.2f} s | {100 * clearance:.1f} cm" for lap, clearance in runs]
    print(row := f"| {marked(name)} | {' | '.join(cells)} |", flush=True)
    return row


def measure():
    return "\n".join([*circuits(), SLAM, *(slam_row(*each) for each in slam_maps())])
