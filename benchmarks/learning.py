"""The fast plant beside MuJoCo, the example's policy on new tracks, and meetings with others.

F1TENTH_RACETRACKS is a checkout of f1tenth/f1tenth_racetracks. LEARNING_PYTHON is a Python that
has this package and stable-baselines3.
"""

import os
import random
import resource
import runpy
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import timed_lap
from figures import ROOT, under_ros
from meeting_campaign import PRESETS, run
from publishing import FIRST_SEED, seeds, table

from ackermann_description.vehicle_file import load_vehicle
from ackermann_tools.racing import find_race_line
from ackermann_tools.simulation import Simulation, SingleTrack, TrueCar

DRIVES, MEETINGS, UNGUARDED = 10, 500, 48
TRAINED_ON = ("Austin", "Budapest", "Catalunya", "Hockenheim", "Sakhir", "Zandvoort")
TIMED = ("Oschersleben", "Silverstone", "Nuerburgring", "Monza")
LONGEST_LAP = 180.0  # s


def track_of(name):
    return Path(os.environ["F1TENTH_RACETRACKS"], name, name)


def gap_between_plants(preset, seed):
    """The largest gap in 5 s of random commands, as a fraction of the distance or of 5 m."""
    vehicle, paths = load_vehicle(preset), []
    for plant in (None, SingleTrack):
        simulation, dice = Simulation(vehicle, plant=plant), random.Random(seed)
        for _ in range(5):
            command = vehicle.limits.max_speed * dice.uniform(0.5, 1), dice.gauss(0, 0.15)
            for _ in range(round(1 / vehicle.tick)):
                simulation.step(*command)
        paths.append(simulation.log["x"] + 1j * simulation.log["y"])
    return abs(paths[0] - paths[1]).max() / max(abs(np.diff(paths[0])).sum(), 5)


def plants():
    gaps = [[gap_between_plants(preset, seed) for seed in seeds(DRIVES)] for preset in PRESETS]
    return [
        "**The fast plant.** `SingleTrack` and MuJoCo get the same random commands for 5 s,"
        f" {DRIVES} times. Nothing corrects the course. The table has the largest gap between the"
        " two cars, as a fraction of the distance driven, or of 5 m if that is more.",
        table(
            "Gap|" + "|".join(f"`{each}`" for each in PRESETS),
            [
                [name, *(f"{measure(each):.2%}" for each in gaps)]
                for name, measure in (("Median", np.median), ("Worst", max))
            ],
        ),
    ]


def train():
    """Train in the working folder, and return the CPU minutes."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    maps = [f"{track_of(name)}_map.yaml" for name in TRAINED_ON]
    example = [os.environ["LEARNING_PYTHON"], ROOT / "examples" / "learn_to_race.py"]
    subprocess.run([*example, "racer", *maps, f"--seed={FIRST_SEED}"], check=True)
    return (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) / 60


def lap_on_mujoco(name, controller):
    line, start = timed_lap.centre_line(track_of(name))
    simulation = Simulation(
        load_vehicle("racer", {"obstacles.stop": False}),
        f"{track_of(name)}_map.yaml",
        start=start,
        truth=TrueCar(noise=True, seed=FIRST_SEED),
        track=[(each.real, each.imag) for each in line],
        log=False,
        odometry=False,
    )
    seen = simulation.observation
    while seen.progress < simulation.track.length:
        seen = simulation.step(*controller(seen))
        if seen.touched or seen.time > LONGEST_LAP:
            return "It touched" if seen.touched else "It stopped"
    return f"{seen.time:.1f} s"


def policy(minutes):
    """The laps of the policy.npz that is in the working folder."""
    drive = runpy.run_path(ROOT / "examples" / "learnt_driver.py")["drive"]
    maps = sorted(Path(os.environ["F1TENTH_RACETRACKS"]).glob("*/*_centerline.csv"))
    names = [each.parent.name for each in maps if " " not in each.parent.name]
    laps = {name: lap_on_mujoco(name, drive) for name in names if name not in TRAINED_ON}
    failures = [f"{lap} on {name}." for name, lap in laps.items() if lap.startswith("It")]
    os.environ["LEARNT_TRACK"] = str(track_of(TIMED[0]))
    rows = []
    for name in TIMED:
        start = timed_lap.centre_line(track_of(name))[1]
        line = find_race_line(load_vehicle("racer"), f"{track_of(name)}_map.yaml", start)
        on_fortress = under_ros("learning_fortress") if name == TIMED[0] else ""
        rows.append([name, laps[name], on_fortress, f"{line.lap_time:.1f} s"])
    return [
        f"**The example's policy.** PPO trains it once, on {len(TRAINED_ON)} circuits and the fast"
        f" plant, in {minutes:.1f} CPU minutes. It then drives the `racer` by its lidar, from"
        f" rest and without the obstacle stop. On MuJoCo it laps {len(laps) - len(failures)} of"
        f" {len(laps)} circuits that it has not seen. {' '.join(failures)} The race line's time is"
        " that planned for a flying lap of the same car, with the map and the pose known.",
        table("Unseen circuit|On MuJoCo|On Fortress, by `run_controller`|Race line", rows),
    ]


def meeting_row(name, chosen, stop=True):
    runs = [run(seed, stop) for seed in chosen]
    for seed, each in zip(chosen, runs, strict=True):
        if stop and each.drove_into:
            print(f"seed {seed}: drove into it", flush=True)
    least = min(each.least_clearance for each in runs)
    return [name, len(runs), f"**{sum(it.drove_into for it in runs)}**", f"{least:.3f} m"]


def meetings():
    rows = [
        meeting_row("A walker steps in", seeds(MEETINGS)[::2]),
        meeting_row("A car ahead brakes", seeds(MEETINGS)[1::2]),
        meeting_row("Both, without the obstacle stop", seeds(UNGUARDED), stop=False),
    ]
    return [
        "**Meeting others.** Each preset drives on MuJoCo, straight or in a gentle curve, half of"
        " the time at its top speed. Its lidar has 360 to 1080 rays, 5.5 to 40 Hz and up to 2 cm of"
        " noise, but no delay. A walker steps into its way when one to two stopping distances"
        " and the margin are left. Or a car that far ahead brakes at the limit of its grip. The"
        " stopping distance is that of an emergency stop which begins late by one scan, one tick"
        " and `obstacles.reaction_time`. A walker who walks into the car at rest does not count.",
        table("Case|Runs|Drove into it|Least clearance while moving", rows),
    ]


def measure():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        learnt = policy(train())
        os.chdir(ROOT)
    return "\n\n".join([*plants(), *learnt, *meetings()])
