"""Writes the files of a run, and prints its summary."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.cli.options import origin, show, warn_of_undercut_limits
from ackermann_tools.logs.gps_log import GPS_FILE, GpsLog
from ackermann_tools.logs.map_log import MapLog
from ackermann_tools.logs.output import output_folder, write_files
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.progress import progress
from ackermann_tools.report.blocks import Block, Figures, Note, Table
from ackermann_tools.report.gps import gps_figures
from ackermann_tools.report.page import render_page
from ackermann_tools.report.reference import ReferencePath
from ackermann_tools.report.run import headline, run_blocks, run_figures
from ackermann_tools.simulation.embedded import Simulation


def finish_run(
    verb: str,
    title: str,
    vehicle: Vehicle,
    log: RunLog,
    out: Path | None,
    as_json: bool,
    *,
    reference: ReferencePath | None = None,
    results: Mapping[str, Any] = {},
    blocks: Sequence[Block] = (),
    map_log: MapLog | None = None,
    gps_log: GpsLog | None = None,
) -> None:
    """Write the run's files, and say where they are.

    `results` are added to the JSON, and `blocks` to the report. Blocks are printed, except plots.
    """
    with progress("Writing the report"):
        files = {"run.csv": log.csv()}
        if gps_log:
            files[GPS_FILE] = gps_log.csv()
        shown = run_blocks(vehicle, log, reference, map_log, blocks, gps_log)
        files["report.html"] = render_page(title, origin(vehicle), shown)
    folder = output_folder(out, verb)
    write_files(folder, files)
    printed = [*blocks, *gps_figures(gps_log), headline(log, map_log)]
    lines = [title, *_lines(printed), f"Report: {folder / 'report.html'}"]
    show({"out": str(folder), **run_figures(log, map_log), **results}, "\n".join(lines), as_json)


def finish_simulation(
    verb: str,
    title: str,
    simulation: Simulation,
    out: Path | None,
    as_json: bool,
    *,
    reference: ReferencePath | None = None,
    results: Mapping[str, Any] = {},
    blocks: Sequence[Block] = (),
) -> None:
    """Call `finish_run` with the simulation's incidents. Exit with 1 after a collision or fault."""
    warn_of_undercut_limits(simulation.vehicle)
    incidents = simulation.incidents
    finish_run(
        verb,
        title,
        simulation.vehicle,
        simulation.log,
        out,
        as_json,
        reference=reference,
        results={**incidents.results(), **results},
        blocks=[*incidents.notes(), *blocks],
        map_log=simulation.map_log,
        gps_log=simulation.gps_log,
    )
    if incidents.failure:
        raise SystemExit(1)


def _lines(blocks: Sequence[Block]) -> list[str]:
    tiles = [
        (label, f"{value} {block.marks[label].place}" if label in block.marks else value)
        for block in blocks
        if isinstance(block, Figures)
        for label, value in block.items
    ]
    width = max((len(label) for label, _ in tiles), default=0)
    notes = [f"{block.heading}: {block.text}" for block in blocks if isinstance(block, Note)]
    tables = [line for block in blocks if isinstance(block, Table) for line in _columns(block)]
    return tables + [f"  {label:<{width}}  {value}" for label, value in tiles] + notes


def _columns(table: Table) -> list[str]:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [f"  {'  '.join(map(str.ljust, row, widths))}".rstrip() for row in rows] + [""]
