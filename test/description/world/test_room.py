"""The room's map and its world, each read back as its consumer would."""

from xml.etree import ElementTree

import numpy as np
import pytest
from ruamel.yaml import YAML

from ackermann_description.vehicle_file import PRESETS, load_vehicle
from ackermann_description.world.room import MAP_FILE, Room


def boxes(room):
    """The centre and the size of each box that the car can hit."""
    for model in ElementTree.fromstring(room.world()).iter("model"):
        if size := model.findtext("link/collision/geometry/box/size"):
            yield np.array(model.findtext("pose").split()[:3], float), np.array(size.split(), float)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_map_is_black_where_the_world_has_a_wall_and_nowhere_else(preset):
    room = Room.around(load_vehicle(preset))
    files = room.map_files()
    described = YAML(typ="safe").load(files[MAP_FILE])
    _, width, height, _, *pixels = files[described["image"]].split()
    black = np.array(pixels, int).reshape(int(height), int(width)) == 0
    cell, (west, south, _) = described["resolution"], described["origin"]
    rows, columns = np.indices(black.shape)
    x, y = west + (columns + 0.5) * cell, south + (int(height) - rows - 0.5) * cell

    overlap = np.max(
        [
            np.minimum(size[0] / 2 - abs(x - centre[0]), size[1] / 2 - abs(y - centre[1]))
            for centre, size in boxes(room)
        ],
        axis=0,
    )
    overlap += cell / 2
    assert black[overlap > 1e-4].all()
    assert not black[overlap < 1e-7].any()


@pytest.mark.parametrize("preset", PRESETS)
def test_the_car_can_circle_at_the_origin_and_its_lidar_meets_every_wall(preset):
    vehicle = load_vehicle(preset, {"lidar.z": 2})
    for centre, size in boxes(Room.around(vehicle)):
        gap = np.hypot(*np.maximum(abs(centre) - size / 2, 0)[:2])
        assert gap > 2 * vehicle.turning_radius + vehicle.outline[2]
        assert centre[2] + size[2] / 2 > 2
