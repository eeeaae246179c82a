"""Several cars in one Gazebo world: sim.launch.py for each, in a namespace of its own."""

import shlex
from dataclasses import asdict, dataclass, replace

from launch import Action, LaunchContext, LaunchDescription

from ackermann_bringup.launching import gazebo
from ackermann_bringup.launching.arguments import (
    SimulatedCarArguments,
    WorldArguments,
    launch_description,
)
from ackermann_bringup.launching.car import WALL_TIME, CarNodes, include, vehicle_settings
from ackermann_bringup.launching.processes import in_order
from ackermann_bringup.launching.rendering import renderer
from ackermann_description.vehicle.vehicle import Vehicle, parse_assignments, section_from
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.settings import setting


@dataclass(frozen=True)
class FleetArguments(WorldArguments):
    cars: str = setting(
        "namespace=red; namespace=blue vehicle=racer y=1",
        "Each car's arguments, as for sim.launch.py, with a semicolon between cars",
    )


def generate_launch_description() -> LaunchDescription:
    return launch_description(FleetArguments, start)


def start(context: LaunchContext, arguments: FleetArguments) -> list[Action]:
    cars = [
        section_from(SimulatedCarArguments, parse_assignments(shlex.split(car)))
        for car in arguments.cars.split(";")
        if car.strip()
    ]
    if not cars:
        raise SettingError("cars", "give at least one car")
    if len({car.namespace for car in cars if car.namespace}) < len(cars):
        raise SettingError("cars", "give each car a namespace of its own")
    if len({(car.x, car.y) for car in cars}) < len(cars):
        raise SettingError("cars", "give each car an x and y of its own")

    cars = [gazebo.on_the_ground(car, arguments.world) for car in cars]
    vehicles = [(Vehicle.from_settings(vehicle_settings(car)), car) for car in cars]
    world, notes = gazebo.prepare_world(arguments, vehicles)
    # Choose the engine now, since the server starts with the first car.
    renderer(arguments.render_engine).works()
    arguments = replace(arguments, world=str(world))

    # Each car's plugin overwrites Gazebo's ROS arguments, so the cars must start one after another.
    later: list[Action] = []
    for car in reversed(cars):
        simulation = include("sim.launch.py", arguments, **asdict(car), start_gazebo=car is cars[0])
        if later:
            nodes = CarNodes(context, car.namespace, simulated=True)
            runs = nodes.step("waiting for the car", "ackermann_bringup", "await_car", WALL_TIME)
            later = [in_order(runs, then=later)]
        later = [simulation, *later]
    return [*notes, *later]
