"""What large maps cost on Fortress, beside the empty world.

F1TENTH_RACETRACKS is a checkout of f1tenth/f1tenth_racetracks. NAV2_MAPS is nav2_bringup/maps in a
checkout of ros-navigation/navigation2, from Jazzy on.
"""

import os
from pathlib import Path

from car_harness import simulated_car
from cost import cpu_seconds
from publishing import table
from ros_harness import Bench, drive

# isort: split
from sensor_msgs.msg import LaserScan

SECONDS = 10


def cpu_so_far(launch):
    """The CPU seconds of Gazebo's server, and of all the launch's processes together."""
    processes = launch.living()
    gazebo = [each for each in processes if " ".join(each.cmdline()).startswith("ign gazebo")]
    return sum(map(cpu_seconds, gazebo)), sum(map(cpu_seconds, processes))


def costs(*arguments):
    with Bench() as bench:
        bench.give_display()
        car = simulated_car(bench, *arguments)
        scans = car.record("scan", LaserScan)
        bench.until(lambda: scans, "the first scan")
        loaded, began = cpu_so_far(car.launch), car.now
        with car.commanded(drive(0.5, 0)):
            for _ in range(SECONDS):
                car.let_pass(1)
            assert car.speed == 0.5, "the way was not clear"
        ended, simulated = cpu_so_far(car.launch), car.now - began
    return loaded[1], *((end - start) / simulated for start, end in zip(loaded, ended, strict=True))


def measure():
    spielberg = Path(os.environ["F1TENTH_RACETRACKS"], "Spielberg", "Spielberg_map.yaml")
    depot = Path(os.environ["NAV2_MAPS"], "depot.yaml")
    worlds = {
        "Empty": ["world:=empty"],
        "Spielberg, 2000 × 2000 cells": [f"world:={spielberg}", "yaw:=-2.88"],
        "Nav2's depot, 604 × 307 cells": [f"world:={depot}", "x:=3", "y:=7.5"],
    }
    rows = [[name, *(f"{it:.2f}" for it in costs(*given))] for name, given in worlds.items()]
    return (
        "The default car drives with its lidar, which is rendered in software. All figures are CPU"
        " seconds. The start-up counts only the processes that keep running. The simulation runs in"
        " real time if Gazebo needs less than one for each simulated second, and the other"
        " processes have a second core.\n\n"
    ) + table(
        "World|Start-up, until the first scan|Gazebo, for each simulated second"
        "|All processes, for each simulated second",
        rows,
    )
