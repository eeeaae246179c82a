"""Nav2's settings follow the vehicle, and the user's own are laid over them."""

import ast
import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from ruamel.yaml import YAML
from support import ROOT, ackermann

from ackermann_description.navigation.files import SETTINGS_FILE, nav2_files
from ackermann_description.navigation.trees import THROUGH_POSES, TO_POSE
from ackermann_description.platforms import HUMBLE, JAZZY
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.vehicle_file import PRESETS, load_vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose


def sized(wheelbase, track, radius):
    names = ("geometry.wheelbase", "geometry.rear_track", "geometry.wheel_radius")
    return Vehicle.from_settings(dict(zip(names, (wheelbase, track, radius), strict=True)))


VEHICLES = {
    **{name: load_vehicle(name) for name in PRESETS},
    "tiny": sized(0.15, 0.1, 0.02),
    "huge": sized(3, 1.6, 0.33),
    "slow": load_vehicle("default", {"limits.max_speed": 0.1, "steering.max_rate": 0.05}),
    "nimble": load_vehicle("default", {"steering.max_angle": 1.1}),
    "wide turns": load_vehicle("default", {"steering.max_angle": 0.1}),
}
any_vehicle = pytest.mark.parametrize("vehicle", VEHICLES.values(), ids=VEHICLES)


def parsed(text):
    nodes = YAML(typ="safe").load(text)
    return {name.removeprefix("/**/"): node["ros__parameters"] for name, node in nodes.items()}


def settings(vehicle=VEHICLES["default"], **options):
    return parsed(nav2_files(vehicle, Path("/trees"), **options)[SETTINGS_FILE])


def laid_over(text):
    Path("own.yaml").write_text(text)
    return settings(overlay=Path("own.yaml"))


def test_the_footprint_is_the_outline_from_the_rear_axle():
    for costmap in ("local_costmap", "global_costmap"):
        corners = ast.literal_eval(settings()[costmap]["footprint"])
        assert corners == [[0.59, 0.165], [0.59, -0.165], [-0.09, -0.165], [-0.09, 0.165]]


def test_a_forklifts_footprint_reaches_from_its_tail_to_its_forks():
    corners = ast.literal_eval(settings(VEHICLES["forklift"])["global_costmap"]["footprint"])
    assert corners == [[1.3, 0.53], [1.3, -0.53], [-1.65, -0.53], [-1.65, 0.53]]


def test_only_a_vehicle_that_turns_in_place_may_spin_and_within_its_wheels_limits():
    assert "spin" not in settings(VEHICLES["forklift"])["behavior_server"]["behavior_plugins"]
    tugger = settings(VEHICLES["tugger"])["behavior_server"]
    assert "spin" in tugger["behavior_plugins"]
    # The wheel circles at 1.1 m, with at most 0.8 m/s² sideways.
    assert (
        0 < tugger["min_rotational_vel"] < tugger["max_rotational_vel"] < 1e-6 + (0.8 / 1.1) ** 0.5
    )


def tightest_path(vehicle):
    """At full lock, but with the turning centre outside the wheels."""
    size, lock = vehicle.geometry, vehicle.steering.max_angle
    lever = size.wheelbase / (2 if vehicle.steering.axle == "both" else 1)
    return max(lever / math.tan(lock), size.rear_track / 1.9)


@any_vehicle
def test_nav2_is_asked_for_nothing_that_the_car_cannot_do(vehicle):
    nodes = settings(vehicle)
    radius = nodes["planner_server"]["GridBased"]["minimum_turning_radius"]
    pursuit = nodes["controller_server"]["FollowPath"]
    assert radius > 1.4 * tightest_path(vehicle)
    speed, creep = pursuit["desired_linear_vel"], pursuit["min_approach_linear_velocity"]
    assert vehicle.commands.deadband < creep <= speed <= vehicle.limits.max_speed
    assert speed**2 / radius <= vehicle.limits.max_lateral_accel
    assert not pursuit["use_rotate_to_heading"]


@any_vehicle
def test_our_follower_is_planned_for_more_tightly_and_needs_no_controller_server(vehicle):
    nodes, pursuit = settings(vehicle, controller="predictive"), settings(vehicle)
    radius = nodes["planner_server"]["GridBased"]["minimum_turning_radius"]
    assert 1.1 < radius / tightest_path(vehicle) < 1.2
    padding = nodes["global_costmap"]["footprint_padding"]
    assert padding < pursuit["global_costmap"]["footprint_padding"]
    assert vehicle.commands.deadband < nodes["nav2_follower"]["speed"] <= vehicle.limits.max_speed
    assert not nodes.keys() & {"controller_server", "local_costmap"}


def test_no_recovery_of_our_followers_trees_moves_the_car():
    files = nav2_files(VEHICLES["default"], Path(), "predictive")
    for name in (TO_POSE, THROUGH_POSES):
        used = {node.tag for node in ElementTree.fromstring(files[name]).iter()}
        assert "FollowPath" in used
        assert not used & {"Spin", "BackUp", "DriveOnHeading"}


@pytest.mark.parametrize(
    ("controller", "node"), [("predictive", "controller_server"), ("rpp", "nav2_follower")]
)
def test_parameters_of_the_other_controller_are_refused_and_not_ignored(controller, node):
    Path("own.yaml").write_text(f"{node}: {{ros__parameters: {{speed: 0.2}}}}")
    with pytest.raises(AckermannError, match=f"{node} does not run with the controller"):
        settings(controller=controller, overlay=Path("own.yaml"))


@any_vehicle
def test_the_costmaps_hold_the_car_and_what_it_looks_at(vehicle):
    nodes = settings(vehicle)
    lookahead = nodes["controller_server"]["FollowPath"]["max_lookahead_dist"]
    for costmap in (nodes["global_costmap"], nodes["local_costmap"]):
        pad = costmap["footprint_padding"]
        corners = ast.literal_eval(costmap["footprint"])
        corner = max(math.hypot(abs(x) + pad, abs(y) + pad) for x, y in corners)
        assert costmap["inflation_layer"]["inflation_radius"] > corner
    assert nodes["local_costmap"]["width"] / 2 > lookahead + corner


@any_vehicle
def test_the_tolerances_leave_room_for_the_planners_rounding(vehicle):
    nodes = settings(vehicle)
    checker = nodes["controller_server"]["goal_checker"]
    bins = nodes["planner_server"]["GridBased"]["angle_quantization_bins"]
    assert checker["xy_goal_tolerance"] + nodes["global_costmap"]["resolution"] / 2**0.5 < 0.15
    assert checker["yaw_goal_tolerance"] + math.pi / bins < 0.15


@any_vehicle
@pytest.mark.parametrize("cell", [0.02, 0.05, 0.2])
def test_pure_pursuit_can_find_the_next_pose_on_any_map(vehicle, cell):
    Path("map.yaml").write_text(f"resolution: {cell}")
    nodes = settings(vehicle, map_file=Path("map.yaml"))
    planner = nodes["planner_server"]["GridBased"]
    radius, heading = (
        planner["minimum_turning_radius"],
        math.tau / planner["angle_quantization_bins"],
    )
    # Smac turns by as many whole headings as take it out of a cell.
    turn = heading * math.ceil(2 * math.asin(cell / 2**0.5 / radius) / heading)
    search = nodes["controller_server"]["FollowPath"]["max_robot_pose_search_dist"]
    assert search > 2 * radius * math.sin(turn / 2)


@pytest.mark.parametrize("text", ["image: a.pgm", "resolution: 0", "resolution: fine", "P2 3 3"])
def test_a_file_that_is_no_map_is_refused(text):
    Path("map.yaml").write_text(text)
    with pytest.raises(AckermannError, match=r"map\.yaml: has no resolution"):
        settings(map_file=Path("map.yaml"))


@pytest.mark.parametrize("reverses", [True, False])
def test_no_tree_spins_and_a_car_reverses_only_if_it_may(reverses):
    vehicle = load_vehicle("default", {"limits.max_reverse_speed": float(reverses)})
    files, nodes = nav2_files(vehicle, Path()), settings(vehicle)
    for name in (TO_POSE, THROUGH_POSES):
        used = {node.tag for node in ElementTree.fromstring(files[name]).iter()}
        assert "Spin" not in used
        assert ("BackUp" in used) == reverses
        assert ("ComputePathThroughPoses" in used) == (name == THROUGH_POSES)
    model = nodes["planner_server"]["GridBased"]["motion_model_for_search"]
    assert model == ("REEDS_SHEPP" if reverses else "DUBIN")
    assert nodes["controller_server"]["FollowPath"]["allow_reversing"] == reverses


def test_the_namespace_the_start_and_the_lidar_reach_nav2():
    nodes = settings(namespace="red", start=Pose(1.0, 2.0, 3.0))
    assert nodes["local_costmap"]["obstacle_layer"]["scan"]["topic"] == "/red/scan"
    assert nodes["amcl"]["initial_pose"] == {"x": 1, "y": 2, "yaw": 3}
    blind = settings(load_vehicle("default", {"lidar.enabled": False}))
    assert blind["local_costmap"]["plugins"] == ["static_layer", "inflation_layer"]


@pytest.mark.parametrize(
    "text",
    [
        "local_costmap: {local_costmap: {ros__parameters: {inflation_layer.inflation_radius: 2}}}",
        "/a/local_costmap/local_costmap: {ros__parameters: {inflation_layer.inflation_radius: 2}}",
        "/**/local_costmap: {ros__parameters: {inflation_layer: {inflation_radius: 2.0}}}",
    ],
)
def test_an_overlay_changes_what_it_names_and_nothing_else(text):
    expected = settings()
    expected["local_costmap"]["inflation_layer"]["inflation_radius"] = 2.0
    assert repr(laid_over(text)) == repr(expected)  # 2 == 2.0, but not to ROS


def test_an_overlay_may_add_nodes_and_speak_to_all():
    nodes = laid_over("map_saver: {ros__parameters: {a: {b: 1}}}\n/**: {ros__parameters: {c: d}}")
    assert nodes["map_saver"] == {"a": {"b": 1}, "c": "d"}
    assert all(node["c"] == "d" for node in nodes.values())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "ros__parameters"),
        ("amcl: {max_beams: 60}", "max_beams is outside any node's parameters"),
        ("amcl:\n\tros__parameters:", ":2: "),
        ("controler_server: {ros__parameters: {a: 1}}", "did you mean controller_server"),
        ("amcl: {ros__parameters: {max_beams: 1.5}}", "amcl.max_beams: takes a value such as 120"),
        ("amcl: {ros__parameters: {z_hit: {a: 1}}}", "amcl.z_hit: takes a value such as 0.9"),
        ("amcl: {ros__parameters: {initial_pose: 3}}", "takes a group of parameters"),
        ("amcl: {ros__parameters: {new: }}", "amcl.new: ROS cannot read an empty value"),
        ("amcl: &loop {again: *loop}", "nested without end"),
    ],
)
def test_a_bad_overlay_is_refused_by_its_place(text, words):
    with pytest.raises(AckermannError, match=r"^own\.yaml") as refusal:
        laid_over(text)
    assert words in str(refusal.value)


def test_export_writes_the_overlaid_settings_and_the_trees_that_they_name():
    Path("own.yaml").write_text("amcl: {ros__parameters: {max_beams: 7}}")
    ackermann("export", "--out", "out", "--params-file", "own.yaml")
    nodes = parsed(Path("out", SETTINGS_FILE).read_text())
    assert nodes["amcl"]["max_beams"] == 7
    assert nodes["nav2_follower"]["speed"] == 1
    for tree in ("default_nav_to_pose_bt_xml", "default_nav_through_poses_bt_xml"):
        path = Path(nodes["bt_navigator"][tree])
        assert path.is_absolute()
        assert path.is_file()


@pytest.mark.parametrize("controller", ["predictive", "rpp"])
@pytest.mark.parametrize("platform", [HUMBLE, JAZZY], ids=["humble", "jazzy"])
def test_only_jazzys_trees_pass_on_error_codes(controller, platform):
    files = nav2_files(VEHICLES["default"], Path(), controller, platform=platform)
    known = parsed(files[SETTINGS_FILE])["bt_navigator"].get("error_code_names", [])
    for name in (TO_POSE, THROUGH_POSES):
        for node in ElementTree.fromstring(files[name]).iter():
            if node.tag.startswith(("ComputePath", "FollowPath")):
                code = node.get("error_code_id", "").strip("{}")
                assert code in known if platform is JAZZY else not code


def test_export_takes_the_map_and_the_masks():
    zones = ROOT / "examples" / "zones"
    masks = "--keepout", zones / "keepout.yaml", "--speed-zones", zones / "speed.yaml"
    ackermann("export", "--out", "out", "--map", ROOT / "examples" / "track.yaml", *masks)
    nodes = parsed(Path("out", SETTINGS_FILE).read_text())
    assert nodes["map_server"]["yaml_filename"].endswith("track.yaml")
    assert nodes["global_costmap"]["plugins"][-2:] == ["keepout_layer", "inflation_layer"]
    assert Path(nodes["speed_mask_server"]["yaml_filename"]).samefile(zones / "speed.yaml")
    info = nodes["speed_info_server"]["filter_info_topic"]
    assert nodes["nav2_follower"]["speed_filter_info"] == info


def test_pure_pursuits_speed_zone_begins_a_braking_distance_before_the_nose():
    car, mask = VEHICLES["default"], ROOT / "examples" / "zones" / "speed.yaml"
    files = nav2_files(car, Path(), "rpp", speed_zones=mask)
    speed = parsed(files[SETTINGS_FILE])["controller_server"]["FollowPath"]["desired_linear_vel"]
    widened = YAML().load(files["speed_mask.yaml"])
    _, _, _, *rows = files[widened["image"]].splitlines()
    darkness = np.loadtxt(rows).max(axis=0)
    assert darkness.max() == 60
    west = widened["origin"][0] + widened["resolution"] * darkness.argmax()  # The zone's is at 0.
    assert -2 < west < -(0.59 + speed**2 / (2 * car.limits.max_decel))


def test_a_turned_mask_is_refused():
    Image.new("L", (2, 2)).save("mask.png")
    text = (ROOT / "examples" / "zones" / "keepout.yaml").read_text()
    Path("mask.yaml").write_text(text.replace("keepout", "mask").replace("0.0]", "0.3]"))
    with pytest.raises(AckermannError, match="ignores the yaw"):
        settings(keepout=Path("mask.yaml"))


@pytest.mark.parametrize(
    ("argument", "words"), [("keepout", "has no zone"), ("speed_zones", "write mode: scale")]
)
def test_a_grey_mask_that_nav2_would_ignore_is_refused(argument, words):
    Image.new("L", (2, 2), 128).save("mask.png")
    text = (ROOT / "examples" / "zones" / "keepout.yaml").read_text()
    Path("mask.yaml").write_text(text.replace("keepout", "mask"))
    with pytest.raises(AckermannError, match=words):
        settings(**{argument: Path("mask.yaml")})


@any_vehicle
def test_without_a_map_a_plan_has_room_to_turn_within_the_costmap(vehicle):
    nodes = settings(vehicle, controller="predictive", by_gps=True)
    costmap, reach = nodes["global_costmap"], nodes["nav2_follower"]["planning_reach"]
    assert costmap["rolling_window"]
    assert "static_layer" not in costmap["plugins"]
    assert costmap["width"] / 2 - reach > 2 * vehicle.turning_radius


def test_with_gps_pure_pursuit_is_refused_and_a_mask_needs_a_datum():
    with pytest.raises(AckermannError, match="use predictive"):
        settings(controller="rpp", by_gps=True)
    masked = {"controller": "predictive", "keepout": ROOT / "examples/zones/keepout.yaml"}
    with pytest.raises(AckermannError, match=r"gps\.latitude"):
        settings(by_gps=True, **masked)
    placed = settings(load_vehicle("default", {"gps.latitude": 52}), by_gps=True, **masked)
    assert "keepout_layer" in placed["global_costmap"]["plugins"]
