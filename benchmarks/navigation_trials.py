"""The drives of the Nav2 benchmark. Each starts the shipped launch file, and returns its trips."""

import contextlib
import tempfile
from dataclasses import replace
from pathlib import Path

import navigation_scenes as scenes
from nav2_harness import NavigatingCar
from ros_harness import PLATFORM, Bench

from ackermann_description.navigation.files import SETTINGS_FILE, nav2_files
from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.map_file import write_map
from ackermann_description.world.room import Room
from ackermann_description.yaml_text import read_yaml, yaml_text

LONGEST_TRIP = 45.0  # s, for the default car


class Contender:
    """A controller for the default car, with changes to Nav2's parameters, by node.

    Its attributes are read back from the parameters that the launch generates.
    """

    def __init__(self, name, controller, changes=None):
        self.name, self.controller = name, controller
        self._changes = {node: {"ros__parameters": it} for node, it in (changes or {}).items()}
        nodes = self._parameters()
        if controller == "predictive":
            checker = nodes["nav2_follower"]
            self.speed = checker["speed"]
        else:
            checker = nodes["controller_server"]["goal_checker"]
            self.speed = nodes["controller_server"]["FollowPath"]["desired_linear_vel"]
        self.tolerances = checker["xy_goal_tolerance"], checker["yaw_goal_tolerance"]
        self.padding = nodes["global_costmap"]["footprint_padding"]
        self.planning_radius = nodes["planner_server"]["GridBased"]["minimum_turning_radius"]

    def write_changes(self, folder):
        (folder / "changes.yaml").write_text(yaml_text(self._changes))
        return folder / "changes.yaml"

    def _parameters(self):
        with tempfile.TemporaryDirectory() as name:
            file, changes = Path(name, SETTINGS_FILE), self.write_changes(Path(name))
            files = nav2_files(
                load_vehicle(), file.parent, self.controller, changes, platform=PLATFORM
            )
            file.write_text(files[SETTINGS_FILE])
            nodes = read_yaml(file)
        return {node.removeprefix("/**/"): it["ros__parameters"] for node, it in nodes.items()}


def by_true_pose(contender, room, trips):
    """The trips of each task. The car is put at the start of each one."""
    with _bench() as (bench, folder):
        # The walls are where they should be to a few millimetres, and the map has its usual cells.
        world = write_map(replace(room, cell=room.cell / 10).grid(), folder / "world.yaml")
        car = NavigatingCar(
            bench,
            f"world:={world}",
            f"map:={write_map(room.grid(), folder / 'map.yaml')}",
            "localization:=truth",
            f"controller:={contender.controller}",
            f"params_file:={contender.write_changes(folder)}",
        )
        car.walls, car.longest_trip = room.walls, LONGEST_TRIP

        def drive(start, goal):
            car.place(start)
            return car.go(goal)

        return {task: [drive(*each) for each in ends] for task, ends in trips.items()}


def by_amcl(preset, count):
    vehicle = load_vehicle(preset)
    with _bench() as (bench, _):
        car = NavigatingCar(bench, vehicle=preset)
        return [car.go(goal) for goal in scenes.random_goals(vehicle, Room.around(vehicle), count)]


def pallets(count):
    room, goals = scenes.aisle(load_vehicle("forklift"))
    with _bench() as (bench, folder):
        world = write_map(room.grid(), folder / "aisle.yaml")
        car = NavigatingCar(bench, f"world:={world}", vehicle="forklift")
        car.walls = room.walls
        return [car.go(goal) for goal in goals[:count]]


@contextlib.contextmanager
def _bench():
    with tempfile.TemporaryDirectory() as folder, Bench() as bench:
        bench.give_display()
        yield bench, Path(folder)
