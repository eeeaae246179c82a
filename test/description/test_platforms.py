"""Each platform gets its own names. The expected ones are from upstream's sources."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from ackermann_description.model.bridge import bridges
from ackermann_description.model.controllers import controller_settings
from ackermann_description.model.urdf import car_model
from ackermann_description.navigation.files import nav2_files
from ackermann_description.platforms import HUMBLE, JAZZY, sourced_platform
from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.sdf_world import search_paths
from ackermann_description.world.worlds import world_to_run
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose


def test_the_platform_follows_from_the_sourced_ros(monkeypatch):
    monkeypatch.delenv("ROS_DISTRO", raising=False)
    assert sourced_platform() is HUMBLE
    monkeypatch.setenv("ROS_DISTRO", "jazzy")
    assert sourced_platform() is JAZZY
    monkeypatch.setenv("ROS_DISTRO", "iron")
    with pytest.raises(AckermannError, match="is iron, and this package runs on humble and jazzy"):
        sourced_platform()


@pytest.mark.parametrize(
    ("platform", "package", "too_old", "good"),
    [
        (HUMBLE, "ackermann_steering_controller", "2.39.0", "2.40.0"),
        (HUMBLE, "controller_manager", "2.9.0", "2.46.0"),
        (JAZZY, "ackermann_steering_controller", "4.23.0", "4.24.0"),
        (JAZZY, "controller_manager", "4.20.0", "4.21.0"),
        (JAZZY, "nav2_map_server", "1.3.6", "1.3.12"),
    ],
)
def test_a_package_that_is_too_old_is_named(platform, package, too_old, good):
    platform.check_version(package, good)
    with pytest.raises(AckermannError, match=f"{package} is at {too_old}, .* apt upgrade"):
        platform.check_version(package, too_old)


def test_no_name_of_fortress_is_left_for_harmonic():
    vehicle = load_vehicle("default", {"gps.enabled": True, "camera.enabled": True})
    model = car_model(vehicle, platform=JAZZY)
    world, _ = world_to_run("empty", [(vehicle, Pose())], Path(), lambda: True, JAZZY)
    [bridge] = bridges(model.outputs, "", JAZZY)
    assert "ignition" not in f"{model.urdf} {world.read_text()} {bridge}"
    assert 'filename="gz-sim-navsat-system" name="gz::sim::systems::NavSat"' in world.read_text()
    assert f"<gz_frame_id>{vehicle.lidar.frame}</gz_frame_id>" in model.urdf
    assert search_paths([], {"GZ_SIM_RESOURCE_PATH": "/mine"}, JAZZY) == {
        "GZ_SIM_RESOURCE_PATH": "/mine",
        "GZ_SIM_SYSTEM_PLUGIN_PATH": "",
    }


def test_a_users_systems_are_renamed_either_way_and_other_plugins_are_not():
    world = ElementTree.fromstring(
        '<world><plugin filename="libgz-sim8-wind-effects-system.so"'
        ' name="gz::sim::systems::WindEffects"/>'
        '<plugin filename="mine" name="gz::sim::systems::Mine"/></world>'
    )
    wind, mine = world
    assert not JAZZY.rename_systems(world)
    assert HUMBLE.rename_systems(world)
    assert wind.get("filename") == "ignition-gazebo-wind-effects-system"
    assert wind.get("name") == "ignition::gazebo::systems::WindEffects"
    assert mine.attrib == {"filename": "mine", "name": "gz::sim::systems::Mine"}


def test_jazzys_controller_gets_each_track_under_its_current_name():
    vehicle = load_vehicle("default", {"geometry.front_track": 0.2})
    nodes = controller_settings(vehicle, platform=JAZZY)
    settings = nodes["/**/ackermann_steering_controller"]["ros__parameters"]
    assert (settings["steering_track_width"], settings["traction_track_width"]) == (0.2, 0.3)
    assert settings["traction_joints_names"][0] == "rear_right_wheel_joint"
    assert not [key for key in settings if key.startswith(("front_", "rear_", "use_stamped"))]


@pytest.mark.parametrize(("lag", "gain"), [(0.04, 0.1), (0.2, 0.02), (0, 0.5)])
def test_harmonics_position_gain_is_the_physics_step_over_the_lag(lag, gain):
    urdf = car_model(load_vehicle("default", {"steering.lag": lag}), platform=JAZZY).urdf
    assert f"<position_proportional_gain>{gain}<" in urdf


def test_jazzys_nav2_gets_its_own_plugin_names_and_tree_format():
    files = nav2_files(load_vehicle(), Path(), platform=JAZZY)
    plugins = re.findall(r"plugin: (\S+)", files["nav2.yaml"])
    assert {"nav2_smac_planner::SmacPlannerHybrid", "nav2_behaviors::BackUp"} <= set(plugins)
    assert not [each for each in plugins if "/" in each]
    assert ElementTree.fromstring(files["navigate_to_pose.xml"]).get("BTCPP_format") == "4"
