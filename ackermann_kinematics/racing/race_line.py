"""The race line of a track: the fastest loop, with its speeds, checked against every wall."""

import math
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.navigation.obstacle_map import ObstacleMap
from ackermann_kinematics.racing import loop
from ackermann_kinematics.racing.loop import Loop, as_rows, from_rows
from ackermann_kinematics.racing.minimum_time import fastest_loop, sideslip
from ackermann_kinematics.racing.track import Track
from ackermann_kinematics.tracking.curve import SPACING
from ackermann_kinematics.tracking.polyline import Array, format_point
from ackermann_kinematics.tracking.speeds import flying_lap

# The optimiser's points are at most this far apart.
_TURNING_RADII, _BODY_LENGTHS = 0.3, 0.5
# Between them, the body can come nearer to a wall. Then the next round asks for more room.
_ROUNDS = 4
_SPARE = 0.01  # lengths of the body


class RaceLine(NamedTuple):
    """Evenly spaced poses of the base frame. The first is not repeated at the end."""

    points: Array
    """An array of shape (n, 2), in m."""
    headings: Array
    speeds: Array
    """The speeds of a flying lap, in m/s."""
    clearances: Array
    """The distances from the body to the nearest wall, in m. Large ones may be understated."""

    @property
    def length(self) -> float:
        return loop.length(from_rows(self.points))

    @property
    def lap_time(self) -> float:
        """The planned time of a flying lap, in s."""
        return self.length * float(np.mean(1 / self.speeds))


def race_line(car: Car, track: Track, clearance: float) -> RaceLine:
    """The fastest line that keeps the car's whole body `clearance` from the walls, in m."""
    walls, length = ObstacleMap(car, track.walls), car.footprint.length
    spacing = min(_TURNING_RADII * car.turning_radius, _BODY_LENGTHS * length)
    coarse = loop.resampled(from_rows(track.centre), spacing)
    spare = _SPARE * length
    wanted = clearance + _cell_radius(track) + spare
    for _ in range(_ROUNDS):
        coarse = fastest_loop(car, coarse, walls, wanted)
        _check_turns(car, coarse)
        line = measured(car, track, coarse, clearance)
        if (shortfall := clearance - float(line.clearances.min())) <= 0:
            return line
        if shortfall > spacing / 2:
            break
        wanted += shortfall + spare
    least, place = line.clearances.min(), line.points[line.clearances.argmin()]
    outcome = f"leaves {least:.3f} m, and not {clearance:.3f} m" if least > 0 else "touches a wall"
    raise _too_tight(car, place, f"the best line {outcome}")


def measured(car: Car, track: Track, points: Loop, clearance: float = 0.0) -> RaceLine:
    """Give any closed line this car's speeds, and its clearances up to beyond `clearance`."""
    points = loop.resampled(points, SPACING * car.turning_radius)
    points = loop.starting_near(points, complex(*track.centre[0]))
    curvatures, headings = loop.curvatures(points), np.angle(loop.tangents(points))
    speeds = flying_lap(curvatures, loop.length(points) / len(points), car)
    walls, cell = ObstacleMap(car, track.walls), _cell_radius(track)
    reach = clearance + car.footprint.length + cell
    slow, fast = (
        walls.clearances(np.column_stack([as_rows(points), yaws]), reach)
        for yaws in (headings, headings + sideslip(car) * curvatures * speeds**2)
    )
    return RaceLine(as_rows(points), headings, speeds, np.minimum(slow, fast) - cell)


def _cell_radius(track: Track) -> float:
    return track.cell / math.sqrt(2)


def _check_turns(car: Car, points: Loop) -> None:
    tightness = np.abs(loop.curvatures(points))
    if tightness.max() * car.turning_radius > 1:
        raise _too_tight(car, as_rows(points)[tightness.argmax()], "no line was found")


def _too_tight(car: Car, place: Array, outcome: str) -> AckermannError:
    return AckermannError(
        f"the track is too tight at {format_point(*place)} for this car, with its turning radius"
        f" of {car.turning_radius:.2f} m: {outcome}. Ask for less clearance, or erase any speck"
        " at that place"
    )
