"""Runs manoeuvres on the embedded simulator, for one car or for several in parallel."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.progress import progress
from ackermann_tools.proving.manoeuvres import manoeuvres
from ackermann_tools.simulation.embedded import simulate
from ackermann_tools.simulation.plant import Plant
from ackermann_tools.simulation.true_car import TrueCar


class Trial(NamedTuple):
    """A vehicle file, and how the simulated car differs from it."""

    vehicle: Vehicle
    truth: TrueCar = TrueCar()
    plant: type[Plant] | None = None


def run_manoeuvres(trials: Sequence[Trial], names: Sequence[str]) -> list[dict[str, RunLog]]:
    """Return each trial's logs, by manoeuvre. Several trials run on all of the machine's cores."""
    programmes = [[run.name for run in manoeuvres(each.vehicle, names)] for each in trials]
    jobs = [(each, name) for each, own in zip(trials, programmes, strict=True) for name in own]
    if len(trials) == 1:
        logs = _with_progress(map(_run, jobs), len(jobs))
    else:
        # Not forked, since NumPy and the progress bar have threads.
        spawn = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(min(len(jobs), os.cpu_count() or 1), spawn, _start_worker) as pool:
            try:
                with _ignoring_ctrl_c():  # The workers start here, and inherit that.
                    running = pool.map(_run, jobs)
                logs = _with_progress(running, len(jobs))
            finally:
                pool.shutdown(cancel_futures=True)
    in_order = iter(logs)
    return [{name: next(in_order) for name in programme} for programme in programmes]


def _run(job: tuple[Trial, str]) -> RunLog:
    (vehicle, truth, plant), name = job
    [manoeuvre] = manoeuvres(vehicle, [name])
    return simulate(vehicle, manoeuvre.driver(), truth, plant=plant)


@contextlib.contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _start_worker() -> None:
    """Make a worker exit if its parent is killed. The parent handles Ctrl-C."""
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _with_progress(logs: Iterable[RunLog], count: int) -> list[RunLog]:
    done = []
    with progress("Driving", count) as reached:
        for log in logs:
            done.append(log)
            reached(len(done))
    return done
