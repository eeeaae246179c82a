from pathlib import Path
from xml.etree import ElementTree

import pytest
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
