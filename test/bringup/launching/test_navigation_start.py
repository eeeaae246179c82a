"""What the navigation launch refuses, and what it takes from a car that already runs."""

from pathlib import Path

import pytest
from nav2_harness import own_map
from ros_harness import NO_RENDERING, PACKAGE, PLATFORM, Bench

# isort: split
from ament_index_python.packages import get_package_prefix
from geometry_msgs.msg import Twist
from rcl_interfaces.srv import GetParameters
from ruamel.yaml import YAML


def refusal(*arguments, **environment):
    with Bench(**environment) as bench:
        launch = bench.launch("navigation.launch.py", "rviz:=false", *arguments)
        assert launch.wait() != 0
        return launch.output


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["join:=real"], "give map:=FILE.yaml, or slam:=true"),
        (["world:=empty"], "give map:=FILE.yaml, or slam:=true"),
        (["slam:=true", "map:=a.yaml"], "leave out map"),
        (["join:=real", "map:=a.yaml"], "a.yaml: No such file"),
        (["join:=real", "map:=a.yaml", "localization:=truth"], "a real car has no true pose"),
        ([NO_RENDERING], "AMCL and SLAM need a lidar"),
    ],
)
def test_bad_arguments_are_refused_before_anything_starts(arguments, words):
    output = refusal(*arguments)
    assert words in output
    assert "process started" not in output


def test_without_nav2_it_says_what_to_install(tmp_path):
    index = tmp_path / "share" / "ament_index" / "resource_index" / "packages"
    index.mkdir(parents=True)
    (index / PACKAGE).touch()
    (tmp_path / "share" / PACKAGE).symlink_to(Path(get_package_prefix(PACKAGE), "share", PACKAGE))
    assert f"apt install ros-{PLATFORM.name}-nav2-amcl" in refusal(AMENT_PREFIX_PATH=str(tmp_path))


@pytest.mark.long
def test_a_server_that_cannot_start_ends_the_launch(tmp_path):
    own = tmp_path / "own.yaml"
    own.write_text("controller_server: {ros__parameters: {FollowPath: {plugin: no_such::Plugin}}}")
    with Bench() as bench:
        bench.run("supervisor", "controller:=false")
        joining = ("join:=real", "rviz:=false", own_map(tmp_path / "map"), f"params_file:={own}")
        launch = bench.launch("navigation.launch.py", *joining, "controller:=rpp")
        assert launch.wait() != 0
        output = launch.output
    assert "Failed to change state for node: controller_server" in output
    assert "starting Nav2 failed" in output


@pytest.mark.long
def test_joining_takes_the_outline_from_the_running_car(tmp_path):
    with Bench() as bench:
        bench.run("supervisor", "controller:=false", "vehicle:=cart")
        bench.launch("navigation.launch.py", "join:=real", "rviz:=false", own_map(tmp_path / "map"))
        service = "global_costmap/global_costmap/get_parameters"
        [footprint] = bench.call(service, GetParameters, names=["footprint"]).values
    nose, side = 1.65 + 1.5 * 0.23, (1.0 + 0.2) / 2
    assert YAML().load(footprint.string_value)[0] == pytest.approx([nose, side])


@pytest.mark.long
def test_nav2_commands_the_supervisors_topic_and_never_a_base_without_it(tmp_path):
    with Bench() as bench:
        supervisor = bench.run("supervisor", "controller:=false", "sources.cmd_vel.topic:=auto")
        joining = "join:=real", "rviz:=false", own_map(tmp_path / "map")
        launch = bench.launch("navigation.launch.py", *joining)
        bench.until(lambda: "[nav2_adapter-" in launch.output, "Nav2's nodes")
        assert "cmd_vel:=auto" in launch.child("behavior_server").cmdline()
        supervisor.ctrl_c()
        bench.record("auto", Twist)
        bench.until(launch.popen.poll, "the launch to fail")
        assert "Nav2 must not drive the car without the supervisor" in launch.output
