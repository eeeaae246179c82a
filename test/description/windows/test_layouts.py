import math
from xml.etree import ElementTree

import numpy as np
import pytest
from ruamel.yaml import YAML
from support import ROOT

from ackermann_description.model.urdf import car_model
from ackermann_description.platforms import PLATFORMS
from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.windows.gazebo import window_layout
from ackermann_description.windows.rviz import scaled_layout
from ackermann_description.world.map_world import EMPTY_WORLD
from ackermann_description.world.sdf_world import has_window_layout
from ackermann_kinematics.pose import Pose


@pytest.mark.parametrize("platform", PLATFORMS.values(), ids=PLATFORMS)
@pytest.mark.parametrize("preset", ["racer", "default", "cart"])
def test_gazebos_camera_starts_behind_the_car_and_looks_at_it(preset, platform):
    vehicle, start = load_vehicle(preset), Pose(3, -4, 2)
    text = window_layout(vehicle, "red", start, 5, "ogre", platform)
    layout = ElementTree.fromstring(f"<all>{text.partition('?>')[2]}</all>")
    *place, _, pitch, yaw = map(float, layout.findtext("plugin/camera_pose").split())
    sight = np.subtract((3, -4, 5), place)
    ahead = np.array([math.cos(yaw), math.sin(yaw), -math.tan(pitch)]) * math.cos(pitch)
    assert sight / np.linalg.norm(sight) == pytest.approx(ahead)
    assert abs(yaw - start.yaw) < 1
    assert 3 < np.linalg.norm(sight) / vehicle.geometry.wheelbase < 5
    assert layout.findtext("plugin/engine") == "ogre"
    assert "red" in (layout.findtext(".//target"), layout.findtext(".//follow_target"))
    assert all(each.find(f"{platform.brand}-gui") is not None for each in layout.iter("plugin"))


def test_only_a_world_with_plugins_for_the_window_keeps_its_own_layout(tmp_path):
    world = tmp_path / "world.sdf"
    for gui, kept in [("<camera name='classic'/>", False), ("<plugin filename='Own'/>", True)]:
        world.write_text(EMPTY_WORLD.read_text().replace("</world>", f"<gui>{gui}</gui></world>"))
        assert has_window_layout(world) == kept


@pytest.mark.parametrize("name", ["car.rviz", "navigation.rviz"])
def test_rvizs_camera_stands_back_in_scale_at_the_same_angle(name):
    path = ROOT / "config" / name
    plain, scaled = (YAML().load(text) for text in (path.read_text(), scaled_layout(path, 3)))
    view = plain["Visualization Manager"]["Views"]["Current"]
    farther = dict(view, Distance=3 * view["Distance"])
    assert scaled["Visualization Manager"]["Views"]["Current"] == farther
    assert scaled["Window Geometry"] == plain["Window Geometry"]


def test_an_unused_display_is_turned_off_and_no_other():
    def enabled(*unused):
        layout = YAML().load(scaled_layout(ROOT / "config" / "navigation.rviz", 1, unused))
        return {it["Name"] for it in layout["Visualization Manager"]["Displays"] if it["Enabled"]}

    assert enabled() - enabled("Speed zones") == {"Speed zones"}


def test_for_rviz_each_link_has_one_colour_and_nothing_is_lost():
    plain, split = (
        ElementTree.fromstring(car_model(load_vehicle(), for_rviz=each).urdf)
        for each in (False, True)
    )
    for link in split.findall("link"):
        assert len({each.get("name") for each in link.findall("visual/material")}) <= 1
    for tag in ("visual", "collision", "inertial"):
        assert len(split.findall(f"link/{tag}")) == len(plain.findall(f"link/{tag}"))
