"""`ackermann calibrate`."""

from pathlib import Path

import click

from ackermann_description.vehicle.rewrite import rewrite_vehicle, writable_vehicle
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.calibration.calibrate import calibrate as fit_recording
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.calibrating.settings import changed_settings, measured_settings
from ackermann_tools.cli import options
from ackermann_tools.cli.calibration_output import as_blocks, as_result, as_text, file_outcome
from ackermann_tools.logs.csv_recording import USUAL_NAMES
from ackermann_tools.logs.output import output_folder, write_files
from ackermann_tools.logs.recordings import read_recordings
from ackermann_tools.progress import progress
from ackermann_tools.report.blocks import Note
from ackermann_tools.report.page import render_page

_RELIED_ON = (
    "geometry.wheelbase",
    "geometry.wheel_radius",
    "steering.lag",
    "steering.max_rate",
    "calibration.",
    "tyres.cornering_stiffness",
    "drivetrain.gear_ratio",
    "odometry.steering_source",
)


@click.command()
@click.argument("logs", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@options.role_option("--column", list(USUAL_NAMES), "The CSV column or the bag's topic")
@click.option("--write", is_flag=True, help="Put the measured values into the vehicle file.")
@options.vehicle_file_options
@options.out_option
@options.json_option
def calibrate(
    logs: tuple[Path, ...],
    named: dict[str, str],
    write: bool,
    vehicle_name: str,
    changes: dict[str, str],
    out: Path | None,
    as_json: bool,
) -> None:
    """Measure steering gain, offset, delay, speed scale and tyres from bags or CSV files.

    Several logs of one car count as one drive. Each needs the steering command and a reference:
    motion capture, a SLAM pose, GPS positions, or a gyro with wheel speed. A value that the logs
    cannot show is withheld. The exit status is 1 if they show a fault, such as a reversed sign, or
    if --write has nothing to write.
    """
    vehicle = load_vehicle(vehicle_name, changes)
    if write:
        _check_writing(vehicle_name, vehicle, changes)
    with progress("Reading and fitting"):
        recording, sources = read_recordings(logs, named, vehicle)
        findings = fit_recording(recording, vehicle)
    usable = bool(measured_settings(findings)) and not findings.faults
    changed = changed_settings(findings, load_vehicle(vehicle_name) if write else vehicle)
    folder = output_folder(out, "calibrate")
    title = f"Calibration from {logs[0].name if len(logs) == 1 else f'{len(logs)} logs'}"

    def report(written: bool) -> Note:
        outcome = file_outcome(vehicle_name, len(changed), usable, written)
        blocks = as_blocks(findings, vehicle, sources, outcome)
        write_files(folder, {"report.html": render_page(title, options.origin(vehicle), blocks)})
        return outcome

    # The report comes first: if it cannot be written, the vehicle file stays as it is.
    outcome = report(written=False)
    if write and usable:
        rewrite_vehicle(vehicle_name, changed)
        outcome = report(written=True)
    lines = [as_text(findings, vehicle, sources), f"Report: {folder / 'report.html'}", outcome.text]
    result = {"read": sources, "written": write and usable, "out": str(folder)}
    options.show(as_result(findings, vehicle) | result, "\n".join(lines), as_json)
    if findings.faults or (write and not usable):
        raise SystemExit(1)


def _check_writing(vehicle_name: str, vehicle: Vehicle, changes: dict[str, str]) -> None:
    """Refuse to write values that hold only with a --set that the file does not have."""
    path = writable_vehicle(vehicle_name)
    in_file, used = load_vehicle(path).settings(), vehicle.settings()
    for key in changes:
        if key.startswith(_RELIED_ON) and in_file[key] != used[key]:
            raise AckermannError(
                f"{path}: has {key} {in_file[key]}, so values fitted with --set {key}={used[key]}"
                " would be wrong in it; change the file first"
            )
