from pathlib import Path
from xml.etree import ElementTree

import pytest
from ruamel.yaml import YAML
from support import ackermann


@pytest.mark.parametrize("folder", ["a$(y)", "a${y}", "a: b #c"])
def test_the_model_names_its_controllers_file_whatever_the_folder_is_called(folder):
    ackermann("export", "--out", folder)
    named = ElementTree.parse(Path(folder, "robot.urdf")).findtext(".//parameters")
    assert Path(named).samefile(Path(folder, "controllers.yaml"))


def test_the_platform_is_the_sourced_one_unless_it_is_given(monkeypatch):
    monkeypatch.setenv("ROS_DISTRO", "jazzy")
    ackermann("export", "--out", "sourced")
    assert "gz.msgs.Odometry" in Path("sourced/bridge.yaml").read_text()
    monkeypatch.setenv("ROS_DISTRO", "iron")
    assert "runs on humble and jazzy" in ackermann("export", "--out", "none", status=2)
    ackermann("export", "--out", "given", "--platform", "Humble")
    assert "ignition.msgs.Odometry" in Path("given/bridge.yaml").read_text()


def test_a_depth_cameras_cloud_is_bridged_in_a_frame_that_has_x_forward():
    depth_camera = "--set=depth_camera.enabled=true"
    for platform in ("humble", "jazzy"):
        ackermann("export", "--out", platform, "--platform", platform, depth_camera)
    cloud = "depth_camera/points"
    topics = YAML().load(Path("jazzy/bridge.yaml"))
    [frame] = (each["frame_id"] for each in topics if each["ros_topic_name"] == cloud)
    assert "optical" not in frame
    assert ElementTree.parse("humble/robot.urdf").find(f"link[@name='{frame}']") is not None

    assert cloud not in Path("humble/bridge.yaml").read_text()
    own = Path("humble/cloud_bridge_1.yaml").read_text()
    assert [each["ros_topic_name"] for each in YAML().load(own)] == [cloud]
    assert f"override_frame_id set to {frame}\n" in own
