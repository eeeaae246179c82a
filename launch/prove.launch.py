"""Runs the proving ground in Gazebo. The launch fails if the car does not pass."""

import shlex
import sys
from dataclasses import dataclass

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import Shutdown

from ackermann_bringup.launching.arguments import SimArguments, launch_description
from ackermann_bringup.launching.car import WALL_TIME, CarNodes, include, vehicle_settings
from ackermann_bringup.launching.processes import in_order
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.settings import setting


@dataclass(frozen=True)
class ProveArguments(SimArguments):
    gui: bool = setting(False, "Open Gazebo's window")
    manoeuvres: str = setting("", "The manoeuvres' names, with commas between; by default, all")
    out: str = setting("", "Where to write the report; by default, a new folder under runs/")


def generate_launch_description() -> LaunchDescription:
    return launch_description(ProveArguments, start)


def start(context: LaunchContext, arguments: ProveArguments) -> list[Action]:
    car = CarNodes(context, arguments.namespace, simulated=True)
    # The manoeuvres need no sensors, and nobody is there to send a heartbeat.
    vehicle = Vehicle.from_settings(vehicle_settings(arguments))
    off = [f"{name}.enabled=false" for name in (*vehicle.enabled_lidars, "camera", "depth_camera")]
    off += ["model.sensors=false", *(f"e_stops.{name}.heartbeat=0" for name in vehicle.e_stops)]
    simulation = include("sim.launch.py", arguments, set=" ".join([arguments.set, *off]))
    car_runs = car.step("waiting for the car", "ackermann_bringup", "await_car", WALL_TIME)
    prove = car.step(
        "the proving ground",
        "ackermann_bringup",
        "prove",
        {
            **WALL_TIME,
            "manoeuvres": arguments.manoeuvres,
            "out": arguments.out,
            "place": f"Gazebo {car.platform.gazebo}",
            "command": shlex.join(["ros2", *sys.argv[1:]]),
        },
    )
    return [simulation, in_order(car_runs, prove, then=[Shutdown(reason="the car passed")])]
