"""What every run ends with: its files, and a few lines about it."""

from pathlib import Path

from ackermann_description.vehicle import Vehicle
from ackermann_tools.options import show
from ackermann_tools.output import output_folder, write_files
from ackermann_tools.run_log import RunLog


def finish_run(
    verb: str, title: str, vehicle: Vehicle, log: RunLog, out: Path | None, as_json: bool
) -> None:
    """Write the run's files, and say where they are."""
    folder = output_folder(out, verb)
    write_files(folder, {"run.csv": log.csv()})
    show({"out": str(folder)}, f"{title}: {folder}", as_json)
