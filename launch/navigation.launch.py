"""Nav2, set up for the vehicle: in a simulated room, or for a car that already runs."""

from dataclasses import replace

from launch import Action, LaunchDescription
from launch.actions import LogInfo

from ackermann_bringup.launching.arguments import described
from ackermann_bringup.launching.gazebo import (
    SimulatedCar,
    gazebo_renders,
    has_display,
    require_gazebo,
    simulation,
)
from ackermann_bringup.launching.nav2 import NavigationArguments, nav2, require_nav2
from ackermann_bringup.launching.processes import require
from ackermann_bringup.launching.stack import Stack
from ackermann_description.world.room import MAP_FILE, Room
from ackermann_kinematics.errors import AckermannError


def generate_launch_description() -> LaunchDescription:
    return described(NavigationArguments, actions)


def actions(arguments: NavigationArguments) -> list[Action]:
    require_nav2(arguments)
    plain = replace(arguments, rviz=False)  # The car's own layout has no map.
    if arguments.join != "no":
        car = Stack(plain, "gazebo" if arguments.join == "sim" else "hardware")
        return navigation(arguments, car)
    simulated = SimulatedCar(plain)
    require_gazebo()
    if simulated.vehicle.lidar.enabled and not gazebo_renders():
        raise AckermannError(
            "Gazebo cannot render on this machine, so the lidar would be blind. Launch under"
            " `xvfb-run -a`, or with localization:=truth set:=lidar.enabled=false"
        )
    if arguments.in_the_room:
        arguments = with_room(arguments, simulated)
    return simulation(arguments, [simulated], then=navigation(arguments, simulated))


def with_room(arguments: NavigationArguments, car: Stack) -> NavigationArguments:
    room = Room.around(car.vehicle)
    if not (arguments.map or arguments.slam):
        written = {name: car.write(name, text) for name, text in room.map_files().items()}
        arguments = replace(arguments, map=str(written[MAP_FILE]))
    return replace(arguments, world=str(car.write("room.sdf", room.world())))


def navigation(arguments: NavigationArguments, car: Stack) -> list[Action]:
    if arguments.needs_lidar and not car.vehicle.lidar.enabled:
        raise AckermannError(
            "AMCL and SLAM need a lidar, and the vehicle has lidar.enabled: false."
            " Without one, use a map and localization:=truth or localization:=external"
        )
    started = nav2(arguments, car)
    if not arguments.rviz:
        return started
    if not has_display():
        return [*started, LogInfo(msg="There is no display, so RViz has no window.")]
    require("rviz2")
    return [*started, car.rviz("navigation.rviz")]
