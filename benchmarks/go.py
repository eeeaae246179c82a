"""`ackermann go` beside Nav2: which goals it reaches, how soon, and whether Fortress agrees.

NAV2_MAPS is nav2_bringup/maps in a checkout of ros-navigation/navigation2, from Jazzy on.
AWS_WAREHOUSE is a checkout of aws-robotics/aws-robomaker-small-warehouse-world. It takes about an
hour. Each trial is kept in log/go.json, so a run can be resumed, or made of parts, as by
`go.py smac racer depot`.
"""

import itertools
import json
import math
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import figures
import go_scenes as scenes

from ackermann_description.navigation.sizing import Sizing
from ackermann_description.vehicle_file import PRESETS, load_vehicle
from ackermann_description.world.map_file import read_map
from ackermann_tools.navigation import Navigator
from ackermann_tools.simulation import Simulation

RESULTS = figures.ROOT / "log" / "go.json"
EXACT = 0.02  # m and rad
SMACS_LIMIT = 10  # s
SIMILAR = 0.15  # of Nav2's time


def legs(vehicle, grid, poses):
    """From each pose to the next. After a goal that is not reached, the car is put on it."""
    navigator = None
    for start, goal in itertools.pairwise(poses):
        began = time.process_time()
        navigator = navigator or Navigator(Simulation(vehicle, grid, start=start))
        leg = navigator.go(goal)
        yield leg, time.process_time() - began
        navigator = navigator if leg.reached else None


def embedded(preset, name):
    vehicle, grid = load_vehicle(preset), read_map(scenes.map_file(name))
    return [
        {
            "reached": leg.reached,
            "reason": leg.obstruction and leg.obstruction.reason,
            "errors": [leg.position_error, leg.heading_error],
            "clearance": leg.least_clearance,
            "padded": bool(leg.refusal),
            "time": leg.time,
            "reversals": leg.reversals,
            "cpu": cpu,
        }
        for leg, cpu in legs(vehicle, grid, scenes.poses(preset, name))
    ]


def narrowest_door(preset):
    """In cells: the first that `go` passes both ways, and the first that it does not warn of."""
    vehicle = load_vehicle(preset)
    passed, width = None, math.ceil(2 * vehicle.footprint.half_width / Sizing(vehicle).cell)
    for cells in range(width, 3 * width):
        grid, start, goal = scenes.doorway(preset, cells)
        navigator = Navigator(Simulation(vehicle, grid, start=start))
        if all(navigator.go(each).reached for each in (goal, start)):
            passed = passed or cells
            if not any(leg.too_tight for leg in navigator.legs):
                return passed, cells
    raise AssertionError("no door is wide enough")


def trial(kind, *arguments):
    """Its records, from the file if it has been run."""
    key = " ".join(map(str, (kind, *arguments)))
    if key not in _results():
        if kind in ("embedded", "narrowest_door"):
            records = globals()[kind](*arguments)
        else:
            script = Path(__file__).with_name("go_nav2.py")
            path = os.pathsep.join([*figures.FOLDERS, figures.ros_path()])
            command = [figures.ROS_PYTHON, script, kind, *map(str, arguments)]
            printed = subprocess.check_output(command, env={**os.environ, "PYTHONPATH": path})
            records = json.loads(printed)
        RESULTS.parent.mkdir(exist_ok=True)
        RESULTS.write_text(json.dumps(_results() | {key: records}), "utf-8")
    return _results()[key]


def _results():
    return json.loads(RESULTS.read_text("utf-8")) if RESULTS.exists() else {}


def smac_plans(preset, name):
    """Its time limit is on the clock. If a busy machine cut that short, it is asked again."""
    records = trial("smac", preset, name)
    starved = [
        number
        for number, each in enumerate(records)
        if not each["planned"] and 1 < each["cpu"] < 0.9 * SMACS_LIMIT
    ]
    if starved:
        again = trial("smac", preset, name, 3 * SMACS_LIMIT, *starved)
        for number, record in zip(starved, again, strict=True):
            records[number] = record
    return [each["planned"] for each in records]


def goals_table():
    rows = []
    for preset in PRESETS:
        ours = [record for name in scenes.GOALS for record in trial("embedded", preset, name)]
        planned = [plan for name in scenes.GOALS for plan in smac_plans(preset, name)]
        exact = [each["reached"] and max(each["errors"]) <= EXACT for each in ours]
        arrivals = [each for each in ours if each["reached"]]
        distance, angle = map(max, zip(*(each["errors"] for each in arrivals), strict=True))
        rows.append(
            [
                f"`{preset}`",
                sum(planned),
                len(arrivals),
                sum(exact),
                sum(each["padded"] for each in arrivals),
                sum(plan and not each["reached"] for plan, each in zip(planned, ours, strict=True)),
                f"{100 * distance:.1f} cm, {angle:.3f} rad",
                sum(not each["clearance"] for each in ours),
                f"{min(each['clearance'] for each in ours):.3f} m",
                f"{sum(each['cpu'] for each in ours) / sum(each['time'] for each in ours):.3f}",
            ]
        )
    heads = "Car|Smac plans|`go` reaches|Within 2 cm and 0.02 rad|Only with more padding|Only Smac"
    return _table(f"{heads}|Worst error|Touches|Nearest wall|CPU time over simulated time", rows)


def times_table():
    rows = []
    for preset in scenes.ON_FORTRESS:
        pairs = list(
            zip(trial("embedded", preset, "depot"), trial("fortress", preset), strict=False)
        )
        times = [(a["time"], b["duration"]) for a, b in pairs if a["reached"] and b["succeeded"]]
        misses = [ours / theirs - 1 for ours, theirs in times]
        rows.append(
            [
                f"`{preset}`",
                f"{len(times)} of {len(pairs)}",
                sum(abs(each) <= SIMILAR for each in misses),
                f"{statistics.median(misses):+.0%}",
                f"{min(misses):+.0%} to {max(misses):+.0%}",
                "{:.0f} s and {:.0f} s".format(*map(sum, zip(*times, strict=True))),
            ]
        )
    return _table("Car|Both reach|Within 15%|Median|Range|In all, `go` and Nav2", rows)


def doors_table():
    rows = []
    for preset in scenes.ON_FORTRESS:
        vehicle, (passed, reliable) = load_vehicle(preset), trial("narrowest_door", preset)
        trips, cell = trial("doorway", preset, reliable), Sizing(vehicle).cell
        rows.append(
            [
                f"`{preset}`",
                f"{2 * vehicle.footprint.half_width:.2f} m",
                f"{passed * cell:.2f} m",
                f"{reliable * cell:.2f} m",
                f"{sum(bool(each['succeeded']) for each in trips)} of {len(trips)}",
                f"{min(each['clearance'] for each in trips):.3f} m",
            ]
        )
    heads = "Car|Its width|`go` passes|`go` passes with no warning|Nav2 passes that|Nearest wall"
    return _table(heads, rows)


def _table(heads, rows):
    names = heads.split("|")
    lines = [names, ["---"] * len(names), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def page():
    counts = scenes.GOALS
    return "\n\n".join(
        [
            f"Each car has {sum(counts.values())} random goals in a row: {counts['depot']} in"
            f" Nav2's depot, {counts['warehouse']} in its warehouse, and"
            f" {counts['small warehouse']} in a SLAM map of AWS's small warehouse. At a goal, the"
            " car has `obstacles.margin` and two cells all round. Smac is Humble's planner server"
            " with our settings and its 10 s, on the bare map. `go` also has its lidar's obstacles,"
            " and must drive there. It is **driving by the true pose**, with perfect sensors, in a"
            " world that is exactly its map. The CPU time includes the goals that are not reached,"
            " and leaves out the report.",
            goals_table(),
            "The first goals in the depot, by `go` and by Nav2 on Fortress, with the lidar and"
            " **driving by the true pose**. The percentages are `go`'s time against Nav2's, for"
            " each goal. Nav2's includes its planning, and `go`'s does not.",
            times_table(),
            "The narrowest door, in whole cells of the map, there and back again:",
            doors_table(),
        ]
    )


def measure():
    text = page()
    RESULTS.unlink()  # The next run measures afresh.
    return text


if __name__ == "__main__":
    print(trial(*sys.argv[1:]) if sys.argv[1:] else page())
