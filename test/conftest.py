from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# rosdep cannot install these, so a colcon workspace usually lacks them.
MISSING = [
    package for package in ("gymnasium", "mujoco", "numba", "rosbags") if not find_spec(package)
]
collect_ignore = ["tools"] if MISSING else []


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also run the tests marked `long`")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("long"):
        config.hook.pytest_deselected(items=[each for each in items if _is_long(each)])
        items[:] = [each for each in items if not _is_long(each)]


def _is_long(item):
    return item.get_closest_marker("long") is not None


def pytest_report_header():
    if MISSING:
        return f"test/tools is left out without {' and '.join(MISSING)}; `make test` runs it"
    return None


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _whatever_ros_is_sourced(request, monkeypatch):
    """Only the tests of ROS itself go by the platform of this shell."""
    if Path(request.module.__file__).parents[1].name != "bringup":
        monkeypatch.delenv("ROS_DISTRO", raising=False)
