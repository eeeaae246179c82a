"""Nav2, set up for the vehicle: in a simulated room, or for a car that already runs."""

from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import LogInfo, OpaqueFunction

from ackermann_bringup.launching.arguments import launch_description
from ackermann_bringup.launching.car import (
    WALL_TIME,
    CarNodes,
    include,
    own_odometry,
    vehicle_settings,
)
from ackermann_bringup.launching.gps import require_receiver
from ackermann_bringup.launching.nav2 import (
    REMAPPINGS,
    SERVERS,
    NavigationArguments,
    lifecycle_managers,
    require_lidar,
    require_nav2,
    with_the_worlds_map,
    write_settings,
)
from ackermann_bringup.launching.processes import in_order
from ackermann_bringup.launching.rendering import has_display
from ackermann_description.navigation.sizing import Sizing
from ackermann_description.vehicle.datum import with_datum
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.geodesy import Datum


def generate_launch_description() -> LaunchDescription:
    return launch_description(NavigationArguments, start)


def start(context: LaunchContext, arguments: NavigationArguments) -> list[Action]:
    require_nav2(arguments)
    car = CarNodes(context, arguments.namespace, simulated=arguments.join != "real")

    # 1. The simulation, unless the car already runs.
    if arguments.join == "no":
        vehicle = Vehicle.from_settings(vehicle_settings(arguments))
        require_lidar(arguments, vehicle)
        arguments = with_the_worlds_map(arguments, vehicle, car)
        localization = "gps" if arguments.by_gps else "none"
        first = include("sim.launch.py", arguments, rviz=False, localization=localization)
    else:
        vehicle = with_datum(Vehicle(), Datum(0.0, 0.0))  # A placeholder, until the car answers.
        first = LogInfo(msg=f"Nav2 takes the vehicle from the supervisor in /{car.namespace}.")
    write_settings(arguments, vehicle, car)  # This reports a bad file before anything starts.

    # 2. Wait for the car's supervisor, and save its vehicle settings.
    running = car.folder / "running.yaml"
    car_runs = car.step(
        "waiting for the car",
        "ackermann_bringup",
        "await_car",
        {**WALL_TIME, "save_as": str(running)},
    )

    # 3. Start Nav2, with settings for that car.
    nav2 = OpaqueFunction(function=lambda _: navigation(arguments, car, running))
    return [first, in_order(car_runs, then=[nav2])]


def navigation(arguments: NavigationArguments, car: CarNodes, vehicle_file: Path) -> list[Action]:
    """The map server, the localiser and Nav2's servers. Their commands go to the supervisor."""
    vehicle = load_vehicle(vehicle_file)
    require_lidar(arguments, vehicle)
    settings = [write_settings(arguments, vehicle, car)]

    nodes, commands = [], {"cmd_vel": vehicle.sources["cmd_vel"].topic}
    for name in arguments.servers:
        package, executable = SERVERS[name]
        # Naming a server would also rename the costmap node inside it.
        named = {} if name == executable else {"name": name}
        remappings = commands | REMAPPINGS.get(name, {})
        nodes.append(car.node(package, executable, {}, settings, remappings, **named))
    moves = {"min_speed": Sizing(vehicle).least_speed, "spins": vehicle.turns_in_place}
    served = {**WALL_TIME, "servers": " ".join(arguments.servers), **moves}
    degrees = {"/fromLL": "fromLL"} if arguments.by_gps else {}
    nodes.append(car.node("ackermann_bringup", "nav2_adapter", served, [], commands | degrees))
    if "amcl" in arguments.servers:
        nodes.append(car.node("ackermann_bringup", "amcl_map", WALL_TIME))
    if arguments.controller == "predictive":
        own = {**WALL_TIME, "vehicle": str(vehicle_file)}
        nodes.append(car.node("ackermann_bringup", "nav2_follower", own, settings))
    if arguments.slam:
        nodes.append(
            car.node("slam_toolbox", "async_slam_toolbox_node", files=settings, name="slam_toolbox")
        )
    if arguments.localization == "truth":
        nodes.append(car.node("ackermann_bringup", "true_localizer", WALL_TIME))
    if arguments.by_gps and arguments.join != "no":
        require_receiver(vehicle)
        spare = {**WALL_TIME, "vehicle": str(vehicle_file), "only_if_missing": True}
        odom = own_odometry(vehicle) if arguments.join == "real" else {}
        nodes.append(
            car.step("gps_localizer", "ackermann_bringup", "gps_localizer", spare, [], odom)
        )
    if arguments.rviz and has_display():
        unused = [] if arguments.speed_zones else ["Speed zones"]
        nodes.append(car.rviz("navigation.rviz", vehicle, unused))
    elif arguments.rviz:
        nodes.append(LogInfo(msg="There is no display, so RViz has no window."))

    # Bonds break on a busy computer. They are not needed, since the launch ends with any server.
    managers = lifecycle_managers(arguments, car.platform)
    for name, names in managers.items():
        managed = {"node_names": names, "autostart": True, "bond_timeout": 0.0}
        nodes.append(car.node("nav2_lifecycle_manager", "lifecycle_manager", managed, name=name))
    awaited = {**WALL_TIME, "managers": " ".join(managers), "redraw": bool(arguments.keepout)}
    activate = car.step("starting Nav2", "ackermann_bringup", "start_nav2", awaited)
    return [*nodes, in_order(activate, then=[LogInfo(msg="Nav2 is ready for a goal.")])]
