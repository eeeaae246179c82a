"""Finds the closed track in a map, as its centre line and its widths.

A track is a loop around an island of walls. Walls with gaps are many islands, so they are grown
until their gaps close. Growing them also joins specks into small islands. The infield is the island
with the largest product of its size and the width of the loop around it.
"""

import cmath
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.navigation.obstacle_map import Grid
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.racing import loop
from ackermann_kinematics.racing.loop import Loop, as_rows, from_rows
from ackermann_kinematics.tracking.polyline import Array, format_point

_GROWTH = 1.2  # from each distance by which the walls are grown to the next
_LEAST_GROWTH = 0.5  # cells, so that no step crosses a thin diagonal wall
_ISLANDS_TRIED = 2  # at each growth; an outer wall with a gap is an island too
_POINTS_IN_HALF_WIDTH = 3
_MOVES_INTO_THE_OPEN = 4
_CENTRING_PASSES = 6
_WIDEST_START = math.radians(75)  # between the start's heading and the track


class Track(NamedTuple):
    """A closed track, in m. It begins beside the start, and runs in the start's direction."""

    centre: Array
    """The centre line, of shape (n, 2). The first point is not repeated at the end."""
    right: Array
    """The distance from each point to the nearest wall on its right."""
    left: Array
    walls: Array
    """The middles of the cells that border the free floor."""
    cell: float

    @property
    def length(self) -> float:
        return loop.length(from_rows(self.centre))

    @property
    def widths(self) -> Array:
        return self.left + self.right

    @property
    def narrowest(self) -> tuple[float, Array]:
        """The smallest width, and its place."""
        return float(self.widths.min()), self.centre[self.widths.argmin()]


class _Island(NamedTuple):
    merit: float
    growth: float
    """By how many cells the walls were grown."""
    inside: tuple[int, int]
    """The row and the column of one of its blocks."""


def closed_track(grid: Grid, start: Pose, least_width: float) -> Track:
    """The closed track that passes the start. It is refused if narrower than `least_width`."""
    grid = _floor_around(grid, start)
    origin, place = complex(*grid.origin) + grid.cell * (0.5 + 0.5j), complex(start.x, start.y)
    room = ndimage.distance_transform_edt(~grid.occupied) - 0.5
    seed = _in_the_open(room, (place - origin) / grid.cell)
    walls = grid.edges(np.array([grid.origin]), grid.cell * max(room.shape))

    elsewhere = ""
    for island in sorted(_islands(room, seed, least_width / 2 / grid.cell), reverse=True):
        way = origin + grid.cell * _way_round(island, room, seed)
        spacing = grid.cell * max(1, island.growth / _POINTS_IN_HALF_WIDTH)
        centre = loop.starting_near(_centred(way, walls, spacing), place)
        track = _measured(centre, walls, grid.cell)
        if abs(centre[0] - place) <= max(track.widths[0], np.median(track.widths)):
            _check_width(track, least_width)
            return _facing(track, start)
        elsewhere = elsewhere or f"; there is one through {format_point(*track.centre[0])}"
    raise AckermannError(
        f"no closed track passes the start at {format_point(start.x, start.y)}"
        + (
            elsewhere
            or ": the free floor there does not lead round any wall. Check that the track has an"
            " inner wall, that no wall or unknown floor lies across it, and that it has room for"
            f" the car with its clearance, which is {least_width:.2f} m"
        )
    )


def _floor_around(grid: Grid, start: Pose) -> Grid:
    """The free floor that is joined to the start, with a wall all round it."""
    height, width = grid.occupied.shape
    column, row = (np.subtract(start[:2], grid.origin) // grid.cell).tolist()
    at = f"the start at {format_point(start.x, start.y)}"
    if not (0 <= row < height and 0 <= column < width):
        far = np.add(grid.origin, (width * grid.cell, height * grid.cell))
        raise AckermannError(
            f"{at} is outside the map, which spans {format_point(*grid.origin)}"
            f" to {format_point(*far)}"
        )
    parts, _ = ndimage.label(~grid.occupied)
    if not (part := parts[int(row), int(column)]):
        raise AckermannError(f"{at} is on a wall or on unknown floor; give a place on the track")
    rows, columns = ndimage.find_objects(parts, part)[-1]
    x, y = np.add(grid.origin, (np.array([columns.start, rows.start]) - 1) * grid.cell).tolist()
    return Grid(~np.pad(parts[rows, columns] == part, 1), (x, y), grid.cell)


def _in_the_open(room: Array, place: complex) -> tuple[int, int]:
    """A cell near a start that may be beside a wall: the middle of the widest disc round it."""
    rows, columns = np.nonzero(room > 0)
    places, radii = columns + 1j * rows, room[rows, columns]
    for _ in range(_MOVES_INTO_THE_OPEN):
        place = places[np.where(np.abs(places - place) <= radii + 0.5, radii, 0).argmax()]
    return int(place.imag), int(place.real)


def _block(growth: float) -> int:
    """The side of a square of cells that is fine enough for a track of this half width."""
    return max(1, int(growth / _POINTS_IN_HALF_WIDTH))


def _reached(room: Array, seed: tuple[int, int], growth: float) -> Array:
    """The largest clearance in each block that the seed reaches once the walls have grown.

    A border of empty blocks is added.
    """
    parts, _ = ndimage.label(room > growth)
    reached = np.where(parts == parts[seed], room, 0)
    for axis, size in enumerate(room.shape):
        reached = np.maximum.reduceat(reached, np.arange(0, size, _block(growth)), axis)
    return np.pad(reached, 1)


def _islands(room: Array, seed: tuple[int, int], half_width: float) -> Iterator[_Island]:
    """The largest islands for each growth of the walls. Sizes are in cells."""
    # A track that is too narrow is found too, so that its refusal can name the place.
    powers = (math.log(each / half_width, _GROWTH) for each in (_LEAST_GROWTH, room[seed]))
    for growth in half_width * _GROWTH ** np.arange(*map(math.ceil, powers)):
        parts, _ = ndimage.label(_reached(room, seed, growth) == 0)
        boxes = ndimage.find_objects(parts)[1:]  # The first is all that lies outside.
        spans = np.reshape([each.stop - each.start for box in boxes for each in box], (-1, 2))
        sizes = np.hypot(*np.maximum(0, spans * _block(growth) - 2 * growth).T)
        for number in np.argsort(sizes)[-_ISLANDS_TRIED:]:
            if sizes[number] > max(growth, 2 * half_width):
                row = boxes[number][0].start
                column = (parts[row] == number + 2).argmax()
                yield _Island(sizes[number] * growth, growth, (row, int(column)))


def _way_round(island: _Island, room: Array, seed: tuple[int, int]) -> Loop:
    """The cheapest loop round an island, as column + row·j. A step costs less in the open.

    The graph has two copies of the floor, and a step across a ray from the island leads into the
    other copy. A path from a place to its own copy has thus gone around the island.
    """
    floor, block = _reached(room, seed, island.growth), _block(island.growth)
    rows, columns = np.nonzero(floor)
    count = len(rows)
    numbers = np.full(floor.shape, -1)
    numbers[rows, columns] = np.arange(count)
    places, tolls = columns + 1j * rows, floor[rows, columns] ** -2
    bearings = np.angle(places - complex(*island.inside[::-1]))

    firsts, seconds = [], []
    for up, right in ((0, 1), (1, -1), (1, 0), (1, 1)):
        neighbours = numbers[rows + up, columns + right]
        firsts.append(np.flatnonzero(neighbours >= 0))
        seconds.append(neighbours[neighbours >= 0])
    first, second = np.concatenate(firsts), np.concatenate(seconds)
    costs = np.abs(places[first] - places[second]) * (tolls[first] + tolls[second])
    crosses = np.abs(bearings[first] - bearings[second]) > math.pi
    ends = np.r_[first, first + count], np.r_[second + count * crosses, second + count * ~crosses]
    graph = coo_matrix((np.tile(costs, 2), ends), (2 * count, 2 * count))

    from_seed = _path_to_own_copy(graph, numbers[seed[0] // block + 1, seed[1] // block + 1])
    # The seed may lie beside the loop. The middle of the path from it is on the loop.
    way: Loop = places[_path_to_own_copy(graph, from_seed[len(from_seed) // 2])]
    return way * block - (block + 1) * (0.5 + 0.5j)  # the blocks' middles, less the border


def _path_to_own_copy(graph: coo_matrix, source: int) -> list[int]:
    count = graph.shape[0] // 2
    _, before = dijkstra(graph, False, source, return_predecessors=True)
    path = [before[source + count]]
    while path[-1] != source:
        path.append(before[path[-1]])
    return [node % count for node in path]


def _centred(way: Loop, walls: Array, spacing: float) -> Loop:
    """The loop, moved to where both walls are equally far, and smoothed."""
    for _ in range(_CENTRING_PASSES):
        way = loop.resampled(ndimage.gaussian_filter1d(way, 1.5, mode="wrap"), spacing)
        right, left = _distances(way, walls)
        way += 1j * loop.tangents(way) * np.clip((left - right) / 2, -spacing, spacing)
    return loop.resampled(ndimage.gaussian_filter1d(way, 1.5, mode="wrap"), spacing)


def _distances(line: Loop, walls: Array) -> tuple[Array, Array]:
    """The distances from each point to the nearest wall on the right, and on the left."""
    points = as_rows(line)
    _, nearest = cKDTree(points).query(walls)
    on_left = ((from_rows(walls) - line[nearest]) / loop.tangents(line)[nearest]).imag > 0
    right, left = (cKDTree(walls[side]).query(points)[0] for side in (~on_left, on_left))
    return right, left


def _measured(centre: Loop, walls: Array, cell: float) -> Track:
    right, left = _distances(centre, walls)
    return Track(as_rows(centre), right - cell / 2, left - cell / 2, walls, cell)


def _check_width(track: Track, least_width: float) -> None:
    width, place = track.narrowest
    if width < least_width:
        raise AckermannError(
            f"the track is only {width:.2f} m wide at {format_point(*place)}, and the car needs"
            f" {least_width:.2f} m with its clearance. Ask for less clearance, erase any speck at"
            " that place, or check that the start is on the track"
        )


def _facing(track: Track, start: Pose) -> Track:
    """The track in the direction that the start faces."""
    centre = from_rows(track.centre)
    # The centre line swerves round specks, so its direction is taken over some length.
    ahead = math.ceil(len(centre) * min(np.median(track.widths) / 2 / track.length, 1 / 8))
    along = cmath.phase(centre[ahead] - centre[-ahead])
    agreement = math.cos(start.yaw - along)
    if abs(agreement) < math.cos(_WIDEST_START):
        raise AckermannError(
            f"the start faces across the track; give a yaw near {along:.2f} or"
            f" {along - math.copysign(math.pi, along):.2f} rad, for the direction of the lap"
        )
    if agreement > 0:
        return track
    back = -np.arange(len(track.centre))
    return track._replace(centre=track.centre[back], right=track.left[back], left=track.right[back])
