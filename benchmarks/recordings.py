"""The whole campaign of recorded paths, of which the tests run a share."""

import tempfile
from collections import Counter
from pathlib import Path

from recording_campaign import MARGIN, RADIUS, drive, recording

SEEDS = range(100_000, 100_500)
OUTCOMES = {
    "right": "Driven right",
    "refused": "Refused, with the cause",
    "stopped": "Stopped, with exit status 1",
    "wrong": "Driven wrongly, with exit status 0",
}
BANDS = ("1 to 10 cm", "10 to 20 cm", "20 to 30 cm")


def measure(seeds=SEEDS):
    bands, turns = [Counter() for _ in BANDS], 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            made = recording(seed)
            outcome, cause = drive(made, Path(folder, "path.csv"))
            bands[int(made.noise / 0.1)][outcome] += 1
            turns += len(made.cusps) // 2
            if cause:
                print(f"seed {seed}: {outcome}: {cause}")
    rows = "\n".join(
        f"| {label} | {' | '.join(str(band[key]) for band in bands)}"
        f" | **{sum(band[key] for band in bands)}** |"
        for key, label in OUTCOMES.items()
    )
    return f"""
{len(seeds)} seeded recordings of known routes, driven on MuJoCo by a car whose turning radius is
{RADIUS:.2f} m. A route has two to four rows, joined by bends, U-turns and three-point turns. Of the
last there are {turns} in all. It is recorded at 5, 10 or 20 Hz, with pauses of up to 30 s, up to
two gaps of up to 3 s, and up to three bursts of outliers that are 1 to 20 m off. The noise wanders,
with a time constant of 5 to 60 s. One receiver in four also filters it. The recordings are made up,
and their seeds are not those that the code was tuned on.

A drive is right if the car reverses as often as on the true route, and if its track and its cusps
are no farther from that route than {MARGIN:g} m plus the recording's own worst error. That error is
the largest noise, plus what a gap cuts off.

| Noise, as a standard deviation | {" | ".join(BANDS)} | All |
|---|---|---|---|---|
{rows}
"""
