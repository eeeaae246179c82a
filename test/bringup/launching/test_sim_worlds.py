"""A map as Gazebo's world, and a world of the user's own."""

import math
from pathlib import Path

import numpy as np
import pytest
from car_harness import simulated_car
from maps import ranges_in_yard, yard
from nav2_harness import NavigatingCar
from ros_harness import Bench, drive, needs, pose_of

# isort: split
from sensor_msgs.msg import Imu, LaserScan

from ackermann_kinematics.pose import Pose

NOSE = 0.59  # m ahead of the default car's rear axle
SLOPE = 0.1  # rad
BARE_WORLD = """<sdf version="1.8"><world name="mine">
  <plugin filename="ignition-gazebo-physics-system" name="ignition::gazebo::systems::Physics"/>
  <physics name="fast" type="dart"><max_step_size>0.005</max_step_size></physics>
  <include><uri>model://hill</uri></include>
  <include><uri>wall</uri></include>
</world></sdf>"""
BOX = """<sdf version="1.8"><model name="{name}"><static>true</static><link name="box">
  <pose>{pose}</pose>
  <collision name="box"><geometry><box><size>{size}</size></box></geometry></collision>
  <visual name="box"><geometry><box><size>{size}</size></box></geometry></visual>
</link></model></sdf>"""


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def write_box(folder, pose, size):
    write(f"{folder}/model.sdf", BOX.format(name=Path(folder).name, pose=pose, size=size))
    write(f"{folder}/model.config", '<model><sdf version="1.8">model.sdf</sdf></model>')


def test_the_lidar_reads_a_turned_maps_walls_and_they_stop_the_car():
    with Bench() as bench:
        bench.give_display()
        settings = "set:=obstacles.stop=false feedback.monitor=false"
        car = simulated_car(bench, f"world:={yard(2, 3, yaw=0.6)}", "yaw:=0.6", settings)
        scans = car.record("scan", LaserScan)
        bench.until(lambda: len(scans) > 5, "scans")
        at_rest = np.median([scan.ranges for scan in scans], axis=0)
        with car.commanded(drive(1, 0)):
            car.let_pass(3.5)
    expected = ranges_in_yard(0.2, 0, np.linspace(-math.pi, math.pi, 360), 2, 3)
    assert at_rest == pytest.approx(expected, abs=0.06)
    farthest = max(Pose(*pose_of(each)).seen_from(Pose(yaw=0.6)).x for each in car.truth)
    assert farthest + NOSE == pytest.approx(2, abs=0.04)


@pytest.mark.long
def test_nav2_takes_a_turned_world_as_its_map():
    needs("nav2_amcl")
    # Unturned, this corridor would not hold the goal.
    goal = Pose(yaw=1.0).advanced(2.5, 0, 0)
    with Bench() as bench:
        bench.give_display()
        car = NavigatingCar(bench, f"world:={yard(4, 1.2, yaw=1.0)}", "yaw:=1.0")
        assert car.go(tuple(goal)).within(0.1)
        assert math.dist(car.pose[:2], goal[:2]) < 0.3


@pytest.mark.long
def test_a_bare_world_gets_its_systems_and_models_and_the_truth_has_its_height(tmp_path):
    export = '<export><gazebo_ros gazebo_model_path="${prefix}/models"/></export>'
    write("prefix/share/ament_index/resource_index/packages/hills", "")
    write("prefix/share/hills/package.xml", f"<package>{export}</package>")
    write_box("prefix/share/hills/models/hill", f"0 0 -0.05 0 {-SLOPE} 0", "20 20 0.1")
    write_box("mine/wall", "0 2.1 0 0 0 0", "20 0.2 4")
    write("mine/world.sdf", BARE_WORLD)
    with Bench() as bench:
        bench.give_display()
        bench.environment["AMENT_PREFIX_PATH"] += f":{tmp_path}/prefix"
        car = simulated_car(bench, "world:=mine/world.sdf", "z:=0.06")
        scans, imu = car.record("scan", LaserScan), car.record("imu", Imu)
        with car.commanded(drive(1, 0)):
            bench.until(lambda: scans and imu and pose_of(car.truth[-1])[0] > 1.5, "the climb")
        printed = car.launch.output
    assert "runs with UserCommands, SceneBroadcaster, Imu, Sensors" in printed
    assert "physics step of 0.005 s" in printed
    place = car.truth[-1].pose.pose.position
    assert place.z == pytest.approx(place.x * math.tan(SLOPE), abs=0.005)
    assert scans[-1].ranges[270] == pytest.approx(2, abs=0.1)
