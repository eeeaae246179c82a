"""The choice of a render engine."""

import os
import shutil

import pytest
from car_harness import simulated_car
from ros_harness import Bench, needs

# isort: split
from sensor_msgs.msg import LaserScan

from ackermann_description.platforms import sourced_platform


def gazebo_without(engine, folder):
    """A PATH on which Gazebo aborts unless it is told another engine, as it does on WSL2."""
    name = sourced_platform().gazebo_command[0]
    needs(programs=[name])
    (folder / name).write_text(
        f"""#!/bin/sh
        case "$*" in
          *"--render-engine {engine} "*) echo "this driver has no copyTo"; exit 134 ;;
          *--render-engine* | topic*) exec {shutil.which(name)} "$@" ;;
        esac
        exit 134
        """
    )
    (folder / name).chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


@pytest.mark.long
def test_where_ogre2_aborts_the_lidar_runs_on_ogre_and_the_launch_says_why(tmp_path):
    with Bench(PATH=gazebo_without("ogre2", tmp_path)) as bench:
        bench.give_display()
        car = simulated_car(bench)
        scans = car.record("scan", LaserScan)
        bench.until(lambda: scans, "a scan")
        assert "cannot render with ogre2, so it tries ogre" in car.launch.output
        assert "this driver has no copyTo" in car.launch.output


@pytest.mark.long
def test_an_engine_that_is_asked_for_is_the_only_one_tried(tmp_path):
    needs("nav2_amcl")
    with Bench(PATH=gazebo_without("ogre", tmp_path)) as bench:
        bench.give_display()
        launch = bench.launch("navigation.launch.py", "render_engine:=ogre")
        assert launch.wait() == 1
        assert "cannot render with ogre: " in launch.output
        assert "the lidar would be blind" in launch.output
