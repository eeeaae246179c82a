"""A simulation from above, around its car, as pixels."""

import cmath

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ackermann_description.world.occupancy_map import OccupancyMap
from ackermann_kinematics.pose import Pose
from ackermann_tools.simulation import Simulation
from ackermann_tools.simulation.bodies import Shape

_SIDE, _SHOWN = 480, 24  # pixels, and car lengths
_FLOOR, _WALL = (245, 245, 247), (70, 78, 90)
_OURS, _OTHERS, _HITS = (217, 64, 26), (40, 110, 200), (20, 160, 90)


def picture(simulation: Simulation, grid: OccupancyMap) -> NDArray[np.uint8]:
    """North is up. It shows the walls, the lidar's hits, our car with its nose, and the others."""
    seen, footprint = simulation.observation, simulation.vehicle.footprint
    metres, middle = _SHOWN * footprint.length / _SIDE, complex(*seen.pose[:2])
    across = (np.arange(_SIDE) + 0.5 - _SIDE / 2) * metres
    places = middle + across[None, :] - 1j * across[:, None] - complex(*grid.origin[:2])
    cells = places * cmath.rect(1 / grid.resolution, -grid.origin.yaw)
    rows, columns = np.floor([cells.imag, cells.real]).astype(int)
    height, width = grid.cells.shape
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    walls = inside & grid.occupied[rows * inside, columns * inside]
    image = Image.fromarray(np.array([_FLOOR, _WALL], np.uint8)[walls.astype(int)])
    pen = ImageDraw.Draw(image)

    def pixels(pose: Pose, *points: complex) -> list[tuple[float, float]]:
        placed = (complex(*pose[:2]) + each * cmath.rect(1, pose.yaw) - middle for each in points)
        return [(_SIDE / 2 + it.real / metres, _SIDE / 2 - it.imag / metres) for it in placed]

    def draw(body: Shape, colour: tuple[int, int, int]) -> None:
        if body.radius:
            round_it = body.radius * np.exp(1j * np.linspace(0, 2 * np.pi, 24))
            pen.polygon(pixels(body.middle, *round_it), colour)
            return
        corner, nose = complex(body.half_length, body.half_width), body.half_length
        front, back = (corner, corner.conjugate()), (-corner, -corner.conjugate())
        pen.polygon(pixels(body.middle, *front, *back), colour)
        pen.line(pixels(body.middle, nose / 3, nose), _FLOOR, 2)

    for other in simulation.bodies:
        draw(other, _OTHERS)
    draw(Shape.of_car(footprint, seen.pose), _OURS)
    if scan := seen.scan:
        found, (x, y, yaw, *_) = np.isfinite(scan.ranges), scan.mount
        hits = complex(x, y) + scan.ranges[found] * np.exp(1j * (scan.angles[found] + yaw))
        pen.point(pixels(seen.pose, *hits), _HITS)
    return np.array(image)
