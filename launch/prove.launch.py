"""The proving ground on Gazebo Fortress. The launch ends with it, and fails if it does."""

from dataclasses import dataclass, replace

from launch import Action, LaunchDescription
from launch.actions import Shutdown

from ackermann_bringup.launching.arguments import SimArguments, described
from ackermann_bringup.launching.gazebo import SimulatedCar, simulation
from ackermann_bringup.launching.processes import essential
from ackermann_bringup.launching.stack import PACKAGE
from ackermann_kinematics.settings import setting


@dataclass(frozen=True)
class Arguments(SimArguments):
    gui: bool = setting(False, "Open Gazebo's window")
    manoeuvres: str = setting("", "Names, with commas between; by default, all")
    out: str = setting("", "Where to write the report; by default, a new folder under runs/")


def generate_launch_description() -> LaunchDescription:
    return described(Arguments, actions)


def actions(arguments: Arguments) -> list[Action]:
    blind = f"{arguments.set} lidar.enabled=false camera.enabled=false"
    car = SimulatedCar(replace(arguments, set=blind))
    prove = car.node(
        PACKAGE,
        "prove",
        {
            "use_sim_time": False,
            "manoeuvres": arguments.manoeuvres,
            "out": arguments.out,
            "place": "Gazebo Fortress",
        },
        on_exit=essential("the proving ground", then=[Shutdown(reason="the car passed")]),
    )
    return simulation(arguments, [car], then=[prove])
