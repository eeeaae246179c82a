"""TF and the vehicle file must agree on a lidar's place within 2 cm and 1.5°."""

import pytest
from rig import DEGREE

from ackermann_kinematics.lidar import Lidar
from ackermann_kinematics.supervisor.inhibits import Cause
from ackermann_kinematics.supervisor.obstacles.mount_check import mount_problem

REAR = Lidar(x=-0.1, yaw=2, frame="rear_link", topic="rear/scan")


def problem(**found):
    return mount_problem("lidars.rear", REAR, "laser", REAR.mount._replace(**found))


def test_a_frame_that_tf_lacks_must_be_the_one_in_the_file():
    assert mount_problem("lidars.rear", REAR, "rear_link", None) is None
    unknown = mount_problem("lidars.rear", REAR, "laser", None)
    assert unknown == Cause.FRAME_UNKNOWN("rear/scan", "laser", "lidars.rear")


@pytest.mark.parametrize("found", [{"z": 3}, {"y": 0.019, "yaw": 2 + 1.4 * DEGREE}])
def test_small_differences_and_the_height_do_not_matter(found):
    assert problem(**found) is None


@pytest.mark.parametrize("found", [{"x": -0.121}, {"y": 0.02}, {"roll": 1.6 * DEGREE}])
def test_larger_ones_do(found):
    assert problem(**found).cause is Cause.MOUNTS_DIFFER


def test_both_places_are_given_to_a_millimetre():
    assert str(problem(x=0.12345, y=-1e-9, roll=3.14159, pitch=0.5)) == (
        "TF puts the frame laser at x=0.123 y=0 roll=3.142 pitch=0.5 yaw=2,"
        " and the vehicle file puts lidars.rear at x=-0.1 y=0 roll=0 pitch=0 yaw=2"
    )
