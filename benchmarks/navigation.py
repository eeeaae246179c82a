"""Nav2 on Gazebo Fortress: how near its goals does each car stop, and how soon?

All of it takes hours. Each trip is kept in log/navigation.json, so a run can be resumed, or made of
parts, as by `navigation.py parking racer --trips 4`. With no trial, it prints what has been run.
DEPOT_MAP names the depot.yaml of nav2_bringup, from Jazzy on.
"""

import argparse
import json
import os
from pathlib import Path

import navigation_trials as trials
from navigation_scenes import RANDOM_GOALS, SIX_GOALS, TRIES
from navigation_tables import tables

RESULTS = Path(__file__).resolve().parents[1] / "log" / "navigation.json"
# The other presets are in layouts_navigation.py.
VEHICLES = {name: name for name in ("cart", "default", "racer")}
VEHICLES["wide"] = str(Path(__file__).with_name("wide.yaml"))
GOALS = len(SIX_GOALS) + RANDOM_GOALS
TRIPS = {
    "by_truth": GOALS,
    "by_truth_with_rpp": GOALS,
    "by_amcl": GOALS,
    "by_amcl_with_rpp": GOALS,
    "parking": 2 * TRIES,
    "parking_with_rpp": 2 * TRIES,
    "depot": TRIES,
    "depot_with_rpp": TRIES,
    "new_paths": 2,
    "obstacle_stop": 2 * len(SIX_GOALS),
}


def measure() -> str:
    for trial, count in TRIPS.items():
        for vehicle in VEHICLES:
            if not trial.startswith("depot") or "DEPOT_MAP" in os.environ:
                run(trial, vehicle, count)
    page = tables(_results(), VEHICLES, TRIPS)
    RESULTS.unlink()  # The next run measures afresh.
    return page


def run(trial, vehicle, count):
    """Drive those of the first `count` trips that are not yet on record."""
    if numbers := range(len(_results().get(f"{trial} {vehicle}", [])), count):
        for record in getattr(trials, trial)(VEHICLES[vehicle], numbers):
            results = _results()
            results.setdefault(f"{trial} {vehicle}", []).append(record)
            RESULTS.parent.mkdir(exist_ok=True)
            RESULTS.write_text(json.dumps(results), "utf-8")


def _results():
    return json.loads(RESULTS.read_text("utf-8")) if RESULTS.exists() else {}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", nargs="?", choices=TRIPS)
    parser.add_argument("vehicle", nargs="?", choices=VEHICLES, default="default")
    parser.add_argument("--trips", type=int, help="stop after so many")
    asked = parser.parse_args()
    if asked.trial:
        run(asked.trial, asked.vehicle, asked.trips or TRIPS[asked.trial])
    else:
        print(tables(_results(), VEHICLES, TRIPS))
