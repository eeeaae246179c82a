"""Cars that share a Gazebo world see each other's boxes, and not their own."""

import itertools
from xml.etree import ElementTree

import pytest

from ackermann_description.model.urdf import car_model
from ackermann_description.vehicle_file import load_vehicle


def model(namespace, target="gazebo"):
    vehicle = load_vehicle("default", {"camera.enabled": True, "lidar_3d.enabled": True})
    return ElementTree.fromstring(car_model(vehicle, target, namespace).urdf)


def test_a_box_is_seen_only_by_the_lidars_of_other_cars():
    cars = [model(name) for name in ("red", "blue", "car1", "car2")]
    for looking, seen in itertools.product(cars, repeat=2):
        flags = int(seen.findtext("gazebo/visual/visibility_flags"))
        sees = {
            sensor.get("name"): bool(int(mask.text) & flags)
            for sensor in looking.iter("sensor")
            for mask in sensor.iter("visibility_mask")
        }
        other = looking is not seen
        assert sees == {"lidar": other, "lidar_3d": other, "camera": False}


@pytest.mark.parametrize(("namespace", "target"), [("", "gazebo"), ("red", "hardware")])
def test_a_lone_or_real_car_has_no_box(namespace, target):
    assert model(namespace, target).find("link[@name='lidar_target']") is None
