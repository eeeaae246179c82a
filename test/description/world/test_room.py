"""The room's map, read back as its consumers would."""

from pathlib import Path

import numpy as np
import pytest

from ackermann_description.vehicle_file import PRESETS, load_vehicle
from ackermann_description.world.map_file import read_map, write_map
from ackermann_description.world.room import Room


@pytest.mark.parametrize("preset", PRESETS)
def test_the_map_is_occupied_where_the_room_has_a_wall_and_free_elsewhere(preset):
    room = Room.around(load_vehicle(preset))
    grid = read_map(write_map(room.grid(), Path("room.yaml")))
    rows, columns = np.indices(grid.cells.shape)
    for corner in (0.01, 0.99):
        x, y = np.add(grid.origin[:2], room.cell * (np.dstack([columns, rows]) + corner)).T
        inside = [(w < x) & (x < e) & (s < y) & (y < n) for w, e, s, n in room.walls]
        assert all(wall.any() for wall in inside)
        assert np.array_equal(grid.cells.T, 100 * np.any(inside, axis=0))


@pytest.mark.parametrize("preset", PRESETS)
def test_the_car_can_circle_at_the_origin(preset):
    vehicle = load_vehicle(preset)
    for west, east, south, north in Room.around(vehicle).walls:
        gap = np.hypot(max(west, -east, 0), max(south, -north, 0))
        assert gap > 2 * vehicle.turning_radius + vehicle.footprint[2]
