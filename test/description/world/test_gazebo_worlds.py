"""The SDF that Gazebo is given, for a map and for a user's own world."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from maps import yard
from stl.mesh import Mesh

from ackermann_description.platforms import HUMBLE
from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world import map_world
from ackermann_description.world.map_world import EMPTY_WORLD, write_map_world
from ackermann_description.world.occupancy_map import OccupancyMap
from ackermann_description.world.sdf_world import complete_world, search_paths
from ackermann_description.world.worlds import world_to_run
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose

CELLS = np.random.default_rng(0).choice(np.int8([0, 100, -1, 99]), (12, 17))
SYSTEMS = ["Imu", "Physics", "SceneBroadcaster", "Sensors", "UserCommands"]


def users_world(content, before=""):
    Path("mine").mkdir()
    path = Path("mine/world.sdf")
    path.write_text(f'{before}<sdf version="1.8"><world name="w">{content}</world></sdf>', "utf-8")
    return path


def test_the_walls_are_above_a_far_sighted_lidars_rising_rays():
    assert map_world.wall_height(load_vehicle("default")) == 0.5
    assert map_world.wall_height(load_vehicle("default", {"lidar.range": 128})) > 0.2 + 1


def systems(path):
    plugins = ElementTree.parse(path).iter("plugin")
    return sorted(plugin.get("name").split("::")[-1] for plugin in plugins)


def test_the_walls_enclose_exactly_the_occupied_cells():
    grid = OccupancyMap(CELLS, 0.25, Pose(3.5, -2.0, 0.4))
    model = ElementTree.parse(write_map_world(grid, 0.7, Path("a & b.sdf"))).findall(".//model")[-1]
    assert model.findtext("pose") == "3.5 -2.0 0 0 0 0.4"
    [uri] = {model.findtext(f"link/{kind}/geometry/mesh/uri") for kind in ("collision", "visual")}
    triangles = Mesh.from_file(uri).vectors.astype(float)
    assert (triangles[..., 2].min(), triangles[..., 2].max()) == pytest.approx((0, 0.7))

    # Just above the open bottom, the faces fill half of the sky inside a wall, and none outside.
    rows, columns = np.indices(CELLS.shape)
    points = np.stack([0.25 * (columns + 0.5), 0.25 * (rows + 0.5), np.full(CELLS.shape, 1e-7)], -1)
    a, b, c = (triangles[:, corner] - points[:, :, None] for corner in range(3))
    a, b, c = (each / np.linalg.norm(each, axis=-1, keepdims=True) for each in (a, b, c))
    solid_angles = 2 * np.arctan2((a * np.cross(b, c)).sum(-1), 1 + (a * b + b * c + c * a).sum(-1))
    assert solid_angles.sum(-1) / (2 * np.pi) == pytest.approx(1.0 * (CELLS == 100), abs=1e-3)


def test_a_map_without_walls_is_the_empty_world_and_too_many_are_refused(monkeypatch):
    world = write_map_world(OccupancyMap(0 * CELLS, 0.1), 1, Path("free.sdf"))
    assert [model.get("name") for model in ElementTree.parse(world).iter("model")] == ["floor"]
    monkeypatch.setattr(map_world, "MAX_FACES", 50)
    with pytest.raises(AckermannError, match="the limit is 50"):
        write_map_world(OccupancyMap(CELLS, 0.1), 1, Path("specks.sdf"))


def test_a_complete_world_runs_as_it_is():
    assert complete_world(EMPTY_WORLD, Path(), lambda: True) == (EMPTY_WORLD, [])


def test_missing_systems_are_added_once_and_named():
    path = users_world(
        '<plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>'
    )
    before = path.read_bytes()
    copy, [note] = complete_world(path, Path(), lambda: True)
    assert systems(copy) == SYSTEMS
    assert "UserCommands, SceneBroadcaster, Imu, Sensors" in note
    assert path.read_bytes() == before
    assert "Sensors" not in systems(complete_world(path, Path(), lambda: False)[0])


def test_the_copy_keeps_relative_paths_working_and_what_only_gazebo_accepts():
    uris = "".join(f"<uri>{uri}</uri>" for uri in ("ramp.stl", "model://shelf", "package://a/b"))
    content = f'<!-- ign topic --echo --><model name="é" ignition:type="x">{uris}</model>'
    path = users_world(content, before='\n<?xml version="1.0"?>')
    Path("mine/ramp.stl").touch()
    text = complete_world(path, Path(), lambda: True)[0].read_text("utf-8")
    assert content.partition("-->")[2].replace("ramp", f"{Path.cwd()}/mine/ramp") in text


@pytest.mark.parametrize(("step", "named"), [(0.001, False), (0.004, False), (0.01, True)])
def test_a_long_step_is_named(step, named):
    path = users_world(f"<physics><max_step_size>{step}</max_step_size></physics>")
    assert (f"step of {step} s" in " ".join(complete_world(path, Path(), lambda: True)[1])) == named


def test_broken_xml_is_named_and_left_to_gazebo():
    path = users_world("<!-- one\ntwo -->\n<model>")
    same, [note] = complete_world(path, Path(), lambda: True)
    assert same == path
    assert "mismatched tag: line 3" in note


def test_packages_export_their_models_and_plugins():
    export = '<gazebo_ros gazebo_model_path="${prefix}/models" plugin_path="${prefix}/lib"/>'
    manifests = {"a": f"<package><export>{export}</export></package>", "b": "<package/>", "c": "<"}
    for name, text in manifests.items():
        Path(name).mkdir()
        Path(name, "package.xml").write_text(text)
    given = {"IGN_GAZEBO_RESOURCE_PATH": "/mine", "LD_LIBRARY_PATH": "/lib"}
    assert search_paths(map(Path, "abcd"), given, HUMBLE) == {
        "IGN_GAZEBO_RESOURCE_PATH": "/mine:a/models",
        "IGN_GAZEBO_SYSTEM_PLUGIN_PATH": "/lib:a/lib",
    }


def test_a_map_has_walls_that_no_cars_lidar_sees_over_and_each_start_is_checked():
    racer, cart = load_vehicle("racer"), load_vehicle("cart", {"lidar.z": 3})
    name, cars = str(yard()), [(racer, Pose()), (cart, Pose(0, 1))]
    world, notes = world_to_run(name, cars, Path(), lambda: True)
    assert not notes
    assert Mesh.from_file(ElementTree.parse(world).findtext(".//uri")).z.max() > 3
    with pytest.raises(AckermannError, match=r"on a wall of the map, at \(3, 0\); try x:=1\."):
        world_to_run(name, [*cars, (cart, Pose(3, 0))], Path(), lambda: True)


@pytest.mark.parametrize(
    ("name", "message"),
    [("moon", "no such world"), ("map.pgm", "give its YAML file"), ("box.sdf", "has no <world>")],
)
def test_what_is_no_world_is_refused(name, message):
    yard()
    Path("box.sdf").write_text("<sdf><model/></sdf>")
    with pytest.raises(AckermannError, match=message):
        world_to_run(name, [], Path(), lambda: True)
