"""Several cars in one Gazebo world, each in its own namespace."""

import shlex
from dataclasses import dataclass

from launch import Action, LaunchDescription

from ackermann_bringup.launching.arguments import SimulatedCarArguments, WorldArguments, described
from ackermann_bringup.launching.gazebo import SimulatedCar, simulation
from ackermann_description.vehicle.vehicle import parse_assignments, section_from
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.settings import setting


@dataclass(frozen=True)
class Arguments(WorldArguments):
    cars: str = setting(
        "namespace=red; namespace=blue vehicle=racer y=1",
        "Each car's arguments, as for sim.launch.py, with a semicolon between cars",
    )


def generate_launch_description() -> LaunchDescription:
    return described(Arguments, actions)


def actions(arguments: Arguments) -> list[Action]:
    cars = [
        section_from(SimulatedCarArguments, parse_assignments(shlex.split(car)))
        for car in arguments.cars.split(";")
        if car.strip()
    ]
    if len({car.namespace for car in cars if car.namespace}) < len(cars):
        raise SettingError("cars", "give each car a namespace of its own")
    if len({(car.x, car.y) for car in cars}) < len(cars):
        raise SettingError("cars", "give each car an x and y of its own")
    return simulation(arguments, [SimulatedCar(car) for car in cars])
