"""Maps mean what they mean to each map_server. The expected cells follow its formulas."""

import math
import re
from pathlib import Path

import numpy as np
import pytest
from maps import save_map, yard
from PIL import Image
from scipy.ndimage import label

from ackermann_description.platforms import HUMBLE, JAZZY
from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world import map_file
from ackermann_description.world.map_file import read_map, write_map
from ackermann_description.world.occupancy_map import rectangles
from ackermann_description.world.worlds import world_to_run
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose

SHADES = [[0, 89, 90, 100, 101, 205, 206, 255]]


@pytest.mark.parametrize("platform", [HUMBLE, JAZZY], ids=lambda each: each.name)
@pytest.mark.parametrize("image", ["pgm", "png", "bmp"])
@pytest.mark.parametrize(
    ("keys", "cells"),
    [
        ({}, [100, 100, -1, -1, -1, -1, 0, 0]),
        ({"negate": 1}, [0, -1, -1, -1, -1, 100, 100, 100]),
        ({"negate": "True", "mode": "Trinary"}, [0, -1, -1, -1, -1, 100, 100, 100]),
        ({"occupied_thresh": 0.45, "free_thresh": 0.25}, [100, 100, 100, 100, 100, 0, 0, 0]),
        ({"mode": "scale"}, [100, 100, 99, 91, 90, 0, 0, 0]),
        ({"mode": "raw", "negate": 1}, [0, 89, 90, 100, -1, -1, -1, -1]),
    ],
)
def test_shades(platform, image, keys, cells):
    assert read_map(save_map(SHADES, image=image, **keys), platform).cells.tolist() == [cells]


@pytest.mark.parametrize(
    ("pixels", "keys", "on_humble", "on_jazzy"),
    [
        # Green is bright to the eye, and blue is dark.
        ([[0, 255, 0], [50, 30, 255]], {}, [100, -1], [-1, 100]),
        (
            [[60, 60, 60, 255], [0, 0, 0, 254], [255] * 3 + [254]],
            {},
            [-1, 100, 0],
            [100, -1, -1],
        ),
        ([[0, 0], [0, 255]], {}, [100, 100], [-1, 100]),
        ([0, 255], {"occupied_thresh": 1, "free_thresh": 0}, [-1, -1], [100, 0]),
        ([[100, 100, 100, 0], [0, 171, 0, 255]], {"mode": "raw"}, [100, 57], [100, 100]),
    ],
)
def test_jazzy_has_other_rules_for_colour_alpha_and_thresholds(pixels, keys, on_humble, on_jazzy):
    path = save_map([pixels], image="png", **keys)
    assert read_map(path, HUMBLE).cells.tolist() == [on_humble]
    assert read_map(path, JAZZY).cells.tolist() == [on_jazzy]


@pytest.mark.parametrize(("distro", "cell"), [("", -1), ("jazzy", 100), ("rolling", -1)])
def test_a_map_is_read_as_the_sourced_ros_reads_it(monkeypatch, distro, cell):
    monkeypatch.setenv("ROS_DISTRO", distro)
    assert read_map(save_map([[[60, 60, 60, 255]]], image="png")).cells.tolist() == [[cell]]


def test_gazebo_has_the_walls_that_its_own_nav2_sees():
    dark_grey = save_map([[[60, 60, 60, 255]]], image="png")
    cars = [(load_vehicle(), Pose())]
    world_to_run(str(dark_grey), cars, Path(), lambda: True, HUMBLE)
    with pytest.raises(AckermannError, match="would start on a wall"):
        world_to_run(str(dark_grey), cars, Path(), lambda: True, JAZZY)


@pytest.mark.parametrize(
    ("mode", "cells"), [("trinary", [100, 100, -1, -1, 100]), ("scale", [100, -1, 100, -1, 100])]
)
def test_alpha_is_a_fourth_channel_in_trinary_mode_and_marks_the_unknown_in_scale(mode, cells):
    pixels = [[0, 0, 0, 255], [0, 0, 0, 0], [60, 60, 60, 255], [255, 255, 255, 0], [90, 0, 0, 255]]
    assert read_map(save_map([pixels], image="png", mode=mode)).cells.tolist() == [cells]


def test_the_alpha_of_a_grey_image_counts_as_opaque():
    pixels = [[[60, 255], [0, 0], [255, 0]]]
    for mode, cells in (("trinary", [-1, 100, 0]), ("scale", [100, 100, 0])):
        assert read_map(save_map(pixels, image="png", mode=mode)).cells.tolist() == [cells]


@pytest.mark.parametrize("platform", [HUMBLE, JAZZY], ids=lambda each: each.name)
@pytest.mark.parametrize("kind", ["1", "P", "RGB", "LA", "I;16"])
def test_any_kind_of_png(kind, platform):
    black_and_white = Image.fromarray(np.uint8([[0, 255]]))
    deep = Image.fromarray(np.uint16([[300, 65535]]))
    picture = deep if kind == "I;16" else black_and_white.convert(kind)
    assert read_map(save_map(picture, image="png"), platform).cells.tolist() == [[100, 0]]


def test_the_origin_is_the_images_lower_left_corner_and_its_yaw_turns_the_map():
    pixels = [[255, 255, 0], [255, 255, 255]]
    grid = read_map(save_map(pixels, origin=[10, 20, math.pi / 2], resolution=2))
    [row], [column] = np.nonzero(grid.occupied)
    assert grid.to_world(column + 0.5, row + 0.5) == pytest.approx(7 + 25j)
    assert grid.to_grid(Pose(7, 25, 0)) == pytest.approx((2.5, 1.5, -math.pi / 2))


def test_the_image_is_found_from_the_yaml_file_and_a_written_map_reads_back():
    Path("my maps").mkdir()
    grid = read_map(save_map(SHADES * 2, "my maps/first floor", origin=[1, "2e0", 3]))
    again = read_map(write_map(grid, Path("copy.yaml")))
    assert (again.cells == grid.cells).all()
    assert (again.resolution, again.origin) == (0.05, (1, 2, 3))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"negate": None}, "negate: is missing"),
        ({"resolution": 0}, "resolution: 0 is outside"),
        ({"resolution": "0,05"}, "decimal point"),
        ({"origin": [1, 2]}, r"origin: must be \[x, y, yaw\]"),
        ({"origin": "[1, 2, .nan]"}, "origin: nan is outside"),
        ({"occupied_thresh": 65}, "occupied_thresh: 65 is outside 0 to 1"),
        ({"mode": "binary"}, "not one of trinary, scale, raw"),
    ],
)
def test_a_bad_key_is_named(keys, message):
    with pytest.raises(AckermannError, match=rf"map\.yaml: .*{message}"):
        read_map(save_map(SHADES, **keys))


def test_a_bad_image_is_named(monkeypatch):
    with pytest.raises(AckermannError, match="floating-point"):
        read_map(save_map(Image.fromarray(np.float32([[0, 1]])), image="tif"))
    path = yard()
    with pytest.raises(AckermannError, match="is not a map's YAML file"):
        read_map("map.pgm")
    with monkeypatch.context() as patch:
        patch.setattr(map_file, "MAX_CELLS", 1000)
        with pytest.raises(AckermannError, match="over 1,000 cells"):
            read_map(path)
    for content in (Path("map.pgm").read_bytes()[:100], b"words"):
        Path("map.pgm").write_bytes(content)
        with pytest.raises(AckermannError, match=r"cannot read its image .*map\.pgm"):
            read_map(path)
    Path("map.pgm").write_bytes(b"P5\r\n2 1\r\n255\r\n\xff\xff")
    with pytest.raises(AckermannError, match="its line ends were changed"):
        read_map(path)
    Path("map.pgm").unlink()
    with pytest.raises(AckermannError, match=r"map\.pgm: No such file"):
        read_map(path)


@pytest.mark.parametrize("share", [0, 0.3, 0.9, 1])
def test_rectangles_cover_each_cell_once(share):
    mask = np.random.default_rng(1).random((30, 20)) < share
    cover = np.zeros(mask.shape, int)
    for column, row, width, height in rectangles(mask):
        cover[row : row + height, column : column + width] += 1
    assert (cover == mask).all()


def test_a_start_on_a_wall_is_refused_with_a_place_that_is_clear():
    grid, car = read_map(yard(yaw=0.7)), load_vehicle()
    nose = car.footprint[1]
    grid.check_start(car, Pose(yaw=0.7).advanced(3.999 - nose, 0, 0), "")
    on_the_wall = Pose(yaw=0.7).advanced(4.001 - nose, 0, 0)
    with pytest.raises(AckermannError, match="would start on a wall") as refusal:
        grid.check_start(car, on_the_wall, "at <{x} {y}>")
    x, y = map(float, re.search(r"<(\S+) (\S+)>", str(refusal.value)).groups())
    assert math.dist((x, y), on_the_wall[:2]) < 0.3
    for yaw in range(7):
        grid.check_start(car, Pose(x, y, yaw), "")


@pytest.mark.parametrize("yaw", [0.3, math.pi / 2, -2.4])
def test_an_upright_copy_has_the_same_walls_without_gaps(yaw):
    pixels = np.pad(np.full((40, 60), 255), 1)
    grid = read_map(save_map(pixels, origin=[2, -1, yaw], resolution=0.1)).upright()
    assert grid.origin.yaw == 0
    rows, columns = np.nonzero(grid.occupied)
    from_middle = (grid.to_world(columns + 0.5, rows + 0.5) - (2 - 1j)) / np.exp(1j * yaw) - (
        3.1 + 2.1j
    )
    off_the_wall = np.maximum(abs(from_middle.real) - 3.05, abs(from_middle.imag) - 2.05)
    assert abs(off_the_wall).max() < 0.09
    free_side, _ = label(~grid.occupied, np.ones((3, 3)))
    x, y, _ = grid.to_grid(Pose(2, -1, yaw).advanced(3.1, 2.1, 0))
    assert (free_side == free_side[int(y), int(x)]).sum() == pytest.approx(40 * 60, rel=0.04)
