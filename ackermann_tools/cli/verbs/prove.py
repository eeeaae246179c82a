"""`ackermann prove`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from ackermann_description.vehicle.vehicle import section_from
from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.cli import options
from ackermann_tools.logs.output import output_folder, write_files
from ackermann_tools.proving import results
from ackermann_tools.proving.embedded_runs import Trial, run_manoeuvres
from ackermann_tools.proving.manoeuvres import MANOEUVRES
from ackermann_tools.proving.sweep import MAX_VALUES, SettingSweep, parse_sweep
from ackermann_tools.proving.verdicts import all_passed, judge
from ackermann_tools.simulation.plant import Plant
from ackermann_tools.simulation.true_car import MEASURABLE, TrueCar, as_simulated

_TRUE = "true."
_Outcome = tuple[dict[str, str], dict[str, Any], str]
"""The files to write, the JSON, and the text."""


@click.command(epilog="\b\nManoeuvres:\n  " + "\n  ".join(MANOEUVRES))
@click.argument("names", nargs=-1, metavar="[MANOEUVRE]...")
@click.option(
    "--sweep",
    "sweeps",
    multiple=True,
    metavar="KEY=V1,V2,...",
    help=f"Compare up to {MAX_VALUES} values of one setting, or of {_TRUE}KEY as in --true.",
)
@options.vehicle_file_options
@options.true_car_option
@options.plant_option
@options.out_option
@options.json_option
def prove(
    names: Sequence[str],
    sweeps: Sequence[str],
    vehicle_name: str,
    changes: Mapping[str, str],
    truth: TrueCar,
    plant: type[Plant] | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Drive known shapes, and check that the car moves as its file says.

    With no names, it runs every manoeuvre except calibration. The exit status is 1 if a check
    fails.
    """

    def trial(changes: Mapping[str, str], truth: TrueCar) -> Trial:
        return Trial(*as_simulated(load_vehicle(vehicle_name, changes), truth, bool(plant)), plant)

    def swept(key: str, value: str) -> Trial:
        if key.startswith(_TRUE):
            key = key.removeprefix(_TRUE)
            # One value may be that of a perfect car, which must be driven like the others.
            keep = {"keep_calibration": truth.keep_calibration or key in MEASURABLE}
            true_car = section_from(TrueCar, asdict(truth) | keep | {key: value})
            return trial(changes, true_car)
        return trial({**changes, key: value}, truth)

    if len(sweeps) > 1:
        raise AckermannError("--sweep compares one setting at a time; give the others with --set")
    if sweeps:
        key, values = parse_sweep(sweeps[0])
        outcome = _sweep(key, {value: swept(key, value) for value in values}, names)
    else:
        outcome = _prove(trial(changes, truth), names)
    files, result, text = outcome
    folder = output_folder(out, "prove")
    write_files(folder, files)
    options.show(
        {"out": str(folder), **result}, f"{text}\nReport: {folder / 'report.html'}", as_json
    )
    if not result["passed"]:
        raise click.exceptions.Exit(1)


def _prove(trial: Trial, names: Sequence[str]) -> _Outcome:
    options.warn_of_undercut_limits(trial.vehicle)
    [logs] = run_manoeuvres([trial], names)
    verdicts = judge(trial.vehicle, logs)
    physics = trial.plant.__name__ if trial.plant else "MuJoCo"
    files = results.report_files(
        trial.vehicle, logs, verdicts, physics, options.origin(trial.vehicle)
    )
    return files, results.as_json(verdicts), results.summary(verdicts)


def _sweep(key: str, trials: Mapping[str, Trial], names: Sequence[str]) -> _Outcome:
    options.warn_of_undercut_limits(*(each.vehicle for each in trials.values()))
    logs = dict(zip(trials, run_manoeuvres(list(trials.values()), names), strict=True))
    verdicts = {value: judge(each.vehicle, logs[value]) for value, each in trials.items()}
    sweep = SettingSweep(key, logs, verdicts)
    result = {
        "passed": all(map(all_passed, verdicts.values())),
        "setting": key,
        "runs": [{"value": value, **results.as_json(each)} for value, each in verdicts.items()],
    }
    first = next(iter(trials))
    origin = options.origin(trials[first].vehicle)
    if not key.startswith(_TRUE):
        name = f"{origin.vehicle_name}; the last tables show it at {key}={first}"
        origin = origin._replace(vehicle_name=name)
    return {"report.html": sweep.report(origin)}, result, sweep.summary()
