"""The legs in a report: a table, the reasons for failures, and the area that the car swept."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ackermann_description.navigation.masks import KEEPOUT
from ackermann_description.navigation.sizing import Sizing
from ackermann_description.world.occupancy_map import UNKNOWN, OccupancyMap
from ackermann_kinematics.body import Footprint
from ackermann_kinematics.tracking.polyline import Array, format_point, stations
from ackermann_tools.logs.map_log import MapLog
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.logs.run_measures import poses
from ackermann_tools.navigation.clearance import needed_clearance
from ackermann_tools.navigation.leg import Leg, TightPlace
from ackermann_tools.report.blocks import Area, Backdrop, Block, Mark, Note, Plot, Series, Table
from ackermann_tools.report.map_scene import backdrop, cells_backdrop

_MAX_MARKS = 8
_SWEEP_TURN = 0.02  # rad from one drawn footprint to the next
_HEADER = "Station", "Result", "Time", "Distance", "Reversals", "Least clearance", "Off the goal"


def site_blocks(
    sizing: Sizing,
    map_log: MapLog,
    log: RunLog,
    masks: Mapping[str, OccupancyMap],
    legs: Sequence[Leg],
) -> list[Block]:
    table = Table("Legs", _HEADER, [_row(leg) for leg in legs], keys=1)
    notes = [note for leg in legs for note in _notes(leg, needed_clearance(sizing))]
    return [table, *notes, _swept_area(sizing, map_log, log, masks, legs)]


def _row(leg: Leg) -> list[str]:
    return [
        leg.station,
        "reached" if leg.reached else "FAIL",
        f"{leg.time:.1f} s",
        f"{leg.distance:.1f} m",
        str(leg.reversals),
        f"{leg.least_clearance:.3f} m" if leg.least_clearance < math.inf else "",
        f"{leg.position_error:.3f} m, {leg.heading_error:.3f} rad",
    ]


def _notes(leg: Leg, needed: float) -> list[Note]:
    if leg.obstruction:
        end = leg.start_time + leg.time
        return [Note(f"Not reached ({leg.station})", f"{leg.obstruction.reason}.", "bad", end)]
    notes = []
    for x, y, time, clearance, _ in (each for each in leg.tight_places if each.too_tight):
        text = (
            f"the car comes within {clearance:.3f} m of the wall at {format_point(x, y)}. Nav2 may"
            f" refuse this place, or stop there. It needs {needed:.3f} m on each side."
        )
        notes.append(Note(f"Too tight to rely on ({leg.station})", text, time=time))
    if leg.refusal:
        text = (
            f"its planner chooses a path that is too tight: {leg.refusal}. The car took another"
            f" path, which has more padding. For Nav2, raise footprint_padding towards"
            f" {needed:.2f}, or close that place in a keep-out mask."
        )
        notes.append(Note(f"Nav2 may give up ({leg.station})", text))
    if leg.unmapped:
        text = (
            f"for {leg.unmapped:.1f} m the car drives where the map shows nothing, as it would"
            " under Nav2. Map that part, or put it into a keep-out mask."
        )
        notes.append(Note(f"Unmapped floor ({leg.station})", text))
    return notes


def _swept_area(
    sizing: Sizing,
    map_log: MapLog,
    log: RunLog,
    masks: Mapping[str, OccupancyMap],
    legs: Sequence[Leg],
) -> Plot:
    footprint, driven, grid = sizing.vehicle.footprint, poses(log), map_log.grid
    areas = [Area("not mapped", "reference", cells_backdrop(grid, grid.cells == UNKNOWN))]
    for kind, mask in masks.items():
        if kind == KEEPOUT:
            areas.append(Area("keep-out", "bad", cells_backdrop(mask, mask.occupied)))
        else:
            areas.append(Area("speed zone", "other", cells_backdrop(mask, mask.cells > 0)))
    footprints = (
        _corners(footprint, _covering_poses(driven, footprint.length / 2)).round(3).tolist()
    )
    swept = "".join(f"M{'L'.join(f'{z.real} {z.imag}' for z in each)}z" for each in footprints)
    areas.append(Area("swept", "true", Backdrop(swept, (1, 0, 0, 1, 0, 0))))

    goals = _corners(footprint, np.array([leg.goal for leg in legs]))
    # Each footprint closes, and then draws an arrow to its nose.
    nose, sides = goals[:, :2].mean(axis=1), (goals[:, [0, 1]] + goals[:, [3, 2]]) / 2
    gap = np.full(len(legs), np.nan)
    drawn = np.column_stack([goals, goals[:, 0], gap, sides[:, 0], nose, sides[:, 1], gap]).ravel()
    series = [
        Series("path", driven[:, 0], driven[:, 1]),
        Series("stations", drawn.real, drawn.imag),
    ]
    marks = [Mark(f"{each.clearance:.2f} m", *each[:3]) for each in _tightest(legs, footprint)]
    marks += [
        Mark(f"blocks {leg.station}", leg.obstruction.x, leg.obstruction.y)
        for leg in legs
        if leg.obstruction
    ]
    names = dict(zip(goals.mean(axis=1).tolist(), (leg.station for leg in legs), strict=True))
    return Plot(
        "Swept area and tight places",
        "x (m)",
        "y (m)",
        series,
        equal_axes=True,
        backdrop=backdrop(sizing.vehicle, map_log),
        areas=[each for each in areas if each.shape.path],
        marks=marks,
        names=[_beside(name, place, footprint, marks) for place, name in names.items()],
        leading=True,
    )


def _beside(name: str, station: complex, footprint: Footprint, marks: list[Mark]) -> Mark:
    """The station's name goes above it, or below it if the nearest mark is above."""
    nearest = min((complex(each.x, each.y) - station for each in marks), key=abs, default=-1j)
    return Mark(name, station.real, station.imag - math.copysign(footprint.length, nearest.imag))


def _covering_poses(driven: Array, spacing: float) -> Array:
    """A few of the poses, whose footprints together cover all that the car has covered."""
    turned = np.cumsum(np.abs(np.diff(driven[:, 2], prepend=driven[0, 2])))
    along = np.diff(driven[:, :2] @ [1, 1j]) * np.exp(-1j * driven[1:, 2])
    cusps = np.cumsum(np.abs(np.diff(along.real > 0, prepend=[False, False])))
    steps = stations(driven[:, :2]) // spacing + turned // _SWEEP_TURN + cusps[: len(driven)]
    return np.vstack([driven[np.unique(steps, return_index=True)[1]], driven[-1]])


def _corners(footprint: Footprint, at: Array) -> NDArray[np.complex128]:
    """The footprint's corners at each pose, anticlockwise from the front right one."""
    tail, nose, side = footprint
    corners = np.array([nose - side * 1j, nose + side * 1j, tail + side * 1j, tail - side * 1j])
    x, y, yaw = at.T[:, :, None]
    return np.asarray(x + 1j * y + corners * np.exp(1j * yaw))


def _tightest(legs: Sequence[Leg], footprint: Footprint) -> list[TightPlace]:
    """The tight places to mark. One that the car passes several times is marked once."""
    marked: list[TightPlace] = []
    places = (place for leg in legs for place in leg.tight_places)
    for place in sorted(places, key=lambda each: each.clearance):
        if all(math.dist(place[:2], each[:2]) > footprint.length for each in marked):
            marked.append(place)
    return marked[:_MAX_MARKS]
