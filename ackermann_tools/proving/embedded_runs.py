"""Manoeuvres on the embedded simulator: for one car, or for several at once."""

import multiprocessing
import os
import signal
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

from rich.console import Console
from rich.progress import track

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.proving.manoeuvres import manoeuvres
from ackermann_tools.simulation.embedded import simulate
from ackermann_tools.simulation.true_car import TrueCar


class Trial(NamedTuple):
    """A vehicle file, and how the simulated car differs from it."""

    vehicle: Vehicle
    truth: TrueCar = TrueCar()


def run_manoeuvres(trials: Sequence[Trial], names: Sequence[str]) -> list[dict[str, RunLog]]:
    """Each trial's logs, by manoeuvre. Several trials share the machine's cores."""
    programmes = [[run.name for run in manoeuvres(each.vehicle, names)] for each in trials]
    jobs = [(each, name) for each, own in zip(trials, programmes, strict=True) for name in own]
    if len(trials) == 1:
        logs = _with_progress(map(_run, jobs), len(jobs))
    else:
        # Not forked, since NumPy and the progress bar have threads. Ctrl-C is for this process.
        with ProcessPoolExecutor(
            min(len(jobs), os.cpu_count() or 1),
            multiprocessing.get_context("spawn"),
            initializer=signal.signal,
            initargs=(signal.SIGINT, signal.SIG_IGN),
        ) as pool:
            try:
                logs = _with_progress(pool.map(_run, jobs), len(jobs))
            finally:
                pool.shutdown(cancel_futures=True)
    in_order = iter(logs)
    return [{name: next(in_order) for name in programme} for programme in programmes]


def _run(job: tuple[Trial, str]) -> RunLog:
    (vehicle, truth), name = job
    [manoeuvre] = manoeuvres(vehicle, [name])
    return simulate(vehicle, manoeuvre.driver(), truth)


def _with_progress(logs: Iterable[RunLog], count: int) -> list[RunLog]:
    console = Console(stderr=True)
    if console.is_terminal:
        logs = track(logs, "Driving", total=count, console=console, transient=True)
    return list(logs)
