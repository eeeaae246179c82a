"""`ackermann go` beside Nav2: which goals it reaches, how soon, and whether Fortress agrees.

NAV2_MAPS is nav2_bringup/maps in a checkout of ros-navigation/navigation2, from Jazzy on.
AWS_WAREHOUSE is a checkout of aws-robotics/aws-robomaker-small-warehouse-world. The run takes
about 90 CPU minutes. Until it ends, each trial is kept in log/go-SEED.json. With the same
BENCH_SEED, you can therefore resume a run, or run one trial alone: `go.py smac racer depot`.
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
from unittest import mock

import figures
import go_scenes as scenes
from publishing import FIRST_SEED, table

from ackermann_description.navigation.sizing import Sizing
from ackermann_description.vehicle_file import PRESETS, load_vehicle
from ackermann_description.world.map_file import read_map
from ackermann_kinematics.navigation.settings import Navigation
from ackermann_tools.navigation import Navigator, planner
from ackermann_tools.navigation.search import search
from ackermann_tools.simulation import Simulation

RESULTS = figures.ROOT / "log" / f"go-{FIRST_SEED}.json"
EXACT = 0.02  # m and rad
SMACS_LIMIT = 10  # s
SIMILAR = 0.15  # of Nav2's time
BROKEN_CAR, BROKEN_MAP, BROKEN_GOALS = "default", "depot", 8
BREAKAGES = {
    "the search gives up after 20 poses": mock.patch.object(
        planner, "search", lambda *given: search(*given[:-1], 20)
    ),
    "any pose counts as the goal": mock.patch.object(Navigation, "relative_error", return_value=0),
}


def embedded(preset, name, count=None):
    """From each pose to the next. After a goal that is not reached, the car is put on it."""
    vehicle, grid, navigator = load_vehicle(preset), read_map(scenes.map_file(name)), None
    for start, goal in itertools.islice(itertools.pairwise(scenes.poses(preset, name)), count):
        began = time.process_time()
        navigator = navigator or Navigator(Simulation(vehicle, grid, start=start))
        leg = navigator.go(goal)
        yield {
            "reached": leg.reached,
            "reason": leg.obstruction and leg.obstruction.reason,
            "errors": [leg.position_error, leg.heading_error],
            "clearance": leg.least_clearance,
            "padded": bool(leg.refusal),
            "time": leg.time,
            "reversals": leg.reversals,
            "cpu": time.process_time() - began,
        }
        navigator = navigator if leg.reached else None


def broken(breakage):
    with BREAKAGES[breakage]:
        yield from embedded(BROKEN_CAR, BROKEN_MAP, BROKEN_GOALS)


def narrowest_door(preset):
    """In cells: the first door that `go` passes both ways, and the first with no warning."""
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
    """The trial's records. They come from the file if the trial has been run with this seed."""
    key = " ".join(map(str, (kind, *arguments)))
    if key not in _results():
        if kind in ("embedded", "broken", "narrowest_door"):
            records = list(globals()[kind](*arguments))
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


def goals_row(label, ours, smac):
    arrivals = [each for each in ours if each["reached"]]
    distance, angle = (max((each["errors"][at] for each in arrivals), default=0) for at in (0, 1))
    failures = [each for each in smac if not each["planned"]]
    cut_short = sum(1 < each["cpu"] < 0.9 * SMACS_LIMIT for each in failures)
    return [
        label,
        len(ours),
        f"{len(smac) - len(failures)} ({cut_short})",
        len(arrivals),
        sum(max(each["errors"]) <= EXACT for each in arrivals),
        sum(each["padded"] for each in arrivals),
        sum(plan["planned"] and not leg["reached"] for plan, leg in zip(smac, ours, strict=True)),
        f"{100 * distance:.1f} cm, {angle:.3f} rad" if arrivals else "",
        sum(not each["clearance"] for each in ours),
        f"{min(each['clearance'] for each in ours):.3f} m",
    ]


def goals_table():
    rows = []
    for preset in PRESETS:
        ours, smac = (
            [record for name in scenes.GOALS for record in trial(kind, preset, name)]
            for kind in ("embedded", "smac")
        )
        rows.append(goals_row(f"`{preset}`", ours, smac))
    smac = trial("smac", BROKEN_CAR, BROKEN_MAP)[:BROKEN_GOALS]
    for breakage in BREAKAGES:
        label = f"`{BROKEN_CAR}`, **broken**: {breakage}"
        rows.append(goals_row(label, trial("broken", breakage), smac))
    heading = "Car|Goals|Smac plans|`go` reaches|Within 2 cm and 0.02 rad|Only with more padding"
    return table(f"{heading}|Only Smac|Worst error|Touches|Least clearance", rows)


def cpu_table():
    def ratio(records):
        return f"{sum(each['cpu'] for each in records) / sum(each['time'] for each in records):.3f}"

    rows = []
    for preset in PRESETS:
        by_map = [trial("embedded", preset, name) for name in scenes.GOALS]
        rows.append([f"`{preset}`", *map(ratio, by_map), ratio(list(itertools.chain(*by_map)))])
    return table("|".join(["Car", *map(str.capitalize, scenes.GOALS), "All goals"]), rows)


def times_table():
    rows = []
    for preset in scenes.ON_FORTRESS:
        pairs = list(
            zip(trial("embedded", preset, "depot"), trial("fortress", preset), strict=False)
        )
        both = [(ours, nav2) for ours, nav2 in pairs if ours["reached"] and nav2["reached"]]
        times = [(ours["time"], nav2["time"]) for ours, nav2 in both]
        errors = [ours / nav2 - 1 for ours, nav2 in times]
        rows.append(
            [
                f"`{preset}`",
                f"{len(both)} of {len(pairs)}",
                sum(abs(each) <= SIMILAR for each in errors),
                sum(ours["reversals"] == nav2["reversals"] for ours, nav2 in both),
                f"{statistics.median(errors):+.0%}",
                f"{min(errors):+.0%} to {max(errors):+.0%}",
                "{:.0f} s and {:.0f} s".format(*map(sum, zip(*times, strict=True))),
            ]
        )
    heading = "Car|Both reach|Within 15%|Equal reversals|Median|Range|Total of `go` and of Nav2"
    return table(heading, rows)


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
                f"{sum(each['reached'] for each in trips)} of {len(trips)}",
                f"{min(each['clearance'] for each in trips):.3f} m",
            ]
        )
    heading = "Car|Its width|`go` passes|`go` passes with no warning|Nav2 passes that door"
    return table(f"{heading}|Least clearance under Nav2", rows)


def page():
    counts = scenes.GOALS
    return "\n\n".join(
        [
            f"Each car drives to {sum(counts.values())} random goals, one after another:"
            f" {counts['depot']} in Nav2's depot, {counts['warehouse']} in Nav2's warehouse, and"
            f" {counts['small warehouse']} in a SLAM map of AWS's small warehouse. At each goal,"
            " the car has a clearance of `obstacles.margin` plus two cells. `go` must plan with"
            " the lidar's obstacles, and must drive to the goal. It **uses the true pose** and"
            " perfect sensors, in a world that is exactly its map.",
            "Smac only has to find a path on the bare map. It is Humble's planner server, with the"
            f" settings that we give it for this car and a time limit of {SMACS_LIMIT} s. That"
            " limit is on the clock, so a busy machine can cut a search short. The number in"
            " brackets counts Smac's failures after 1 to 9 s of CPU time. On an idle machine, it"
            " might plan those too. Where a goal is reached only with more padding, `go` warns"
            " that Nav2 may give up. The last rows show that the trial can fail.",
            goals_table(),
            "The next table has `go`'s CPU time divided by the simulated time. It includes"
            " planning and the goals that are not reached, but not the report.",
            cpu_table(),
            "Nav2 also drives to the first goals in the depot on Fortress, with our default"
            " settings. It has the lidar, and it **uses the true pose** too. A percentage says how"
            " much longer `go` takes than Nav2 for one goal. Both times are simulated. Nav2's"
            " includes its planning, and `go`'s does not.",
            times_table(),
            "The last table has the narrowest door that each car passes in both directions. A"
            " door's width is a whole number of the map's cells.",
            doors_table(),
        ]
    )


def measure():
    text = page()
    RESULTS.unlink()  # The next run must measure again, even with the same seed.
    return text


if __name__ == "__main__":
    print(trial(*sys.argv[1:]) if sys.argv[1:] else page())
