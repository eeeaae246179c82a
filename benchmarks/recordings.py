"""Noisy recordings of known routes are given to the follower. The tests run a few of them."""

import tempfile
from collections import Counter
from pathlib import Path

from publishing import seeds, table
from recording_campaign import MARGIN, RADIUS, drive, recording

RUNS = 200
OUTCOMES = {
    "right": "Driven correctly",
    "refused": "Refused, with the cause",
    "stopped": "Stopped, with exit status 1",
    "wrong": "Driven wrongly, with exit status 0",
}
BANDS = ("1 to 10 cm", "10 to 20 cm", "20 to 30 cm")


def measure(runs=RUNS):
    bands, turns = [Counter() for _ in BANDS], 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds(runs):
            made = recording(seed)
            outcome, cause = drive(made, Path(folder, "path.csv"))
            bands[int(made.noise / 0.1)][outcome] += 1
            turns += len(made.cusps) // 2
            if cause:
                print(f"seed {seed}: {outcome}: {cause}")
    rows = [
        [label, *(band[key] for band in bands), f"**{sum(band[key] for band in bands)}**"]
        for key, label in OUTCOMES.items()
    ]
    return f"""
A car with a turning radius of {RADIUS:.2f} m drives {runs} simulated recordings of known routes on MuJoCo.
A route has two to four rows, joined by curves, U-turns and three-point turns. There are {turns}
three-point turns in all. A route is recorded at 5, 10 or 20 Hz, with pauses of up to 30 s. It has up
to two gaps of up to 3 s, and up to three bursts of outliers that are 1 to 20 m off. The noise drifts,
with a time constant of 5 to 60 s. One receiver in four also filters it.

A drive is correct if the car reverses as often as on the true route, and stays close to that route.
Its track and its cusps may be {MARGIN:g} m away, plus the recording's own worst error. That error is the
largest noise, plus what a gap cuts off.

{table("|".join(["Noise, as a standard deviation", *BANDS, "All"]), rows)}
"""  # noqa: E501
