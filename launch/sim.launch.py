"""One car in Gazebo Fortress, behind the supervisor."""

from launch import Action, LaunchDescription

from ackermann_bringup.launching.arguments import SimArguments, described
from ackermann_bringup.launching.gazebo import SimulatedCar, simulation


def generate_launch_description() -> LaunchDescription:
    return described(SimArguments, actions)


def actions(arguments: SimArguments) -> list[Action]:
    return simulation(arguments, [SimulatedCar(arguments)])
