"""Nav2's launch arguments, and the files that its nodes are given."""

from dataclasses import dataclass, replace
from pathlib import Path

from ackermann_bringup.launching import gazebo
from ackermann_bringup.launching.arguments import SimArguments
from ackermann_bringup.launching.car import CarNodes
from ackermann_bringup.launching.preflight import require
from ackermann_bringup.launching.rendering import has_display, renderer
from ackermann_description.navigation.controllers import CONTROLLERS
from ackermann_description.navigation.files import SETTINGS_FILE, nav2_files
from ackermann_description.platforms import Platform
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.map_file import is_map_file, read_map, write_map
from ackermann_description.world.room import Room
from ackermann_kinematics.errors import AckermannError, SettingError
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.settings import setting

ROOM = "room"

# Each server's package and executable, in the order in which they are activated.
SERVERS = {
    "map_server": ("nav2_map_server", "map_server"),
    "amcl": ("nav2_amcl", "amcl"),
    "keepout_mask_server": ("nav2_map_server", "map_server"),
    "keepout_info_server": ("nav2_map_server", "costmap_filter_info_server"),
    "speed_mask_server": ("nav2_map_server", "map_server"),
    "speed_info_server": ("nav2_map_server", "costmap_filter_info_server"),
    "controller_server": ("nav2_controller", "controller_server"),
    "planner_server": ("nav2_planner", "planner_server"),
    "smoother_server": ("nav2_smoother", "smoother_server"),
    "behavior_server": ("nav2_behaviors", "behavior_server"),
    "bt_navigator": ("nav2_bt_navigator", "bt_navigator"),
    "waypoint_follower": ("nav2_waypoint_follower", "waypoint_follower"),
}
# These remappings put one of our nodes between a Nav2 server and its clients.
REMAPPINGS = {
    "amcl": {"map": "amcl/map", "initialpose": "amcl/initialpose"},
    "behavior_server": {
        f"{action}/_action/{part}": f"behavior_server/{action}/_action/{part}"
        for action in ("backup", "drive_on_heading")
        for part in ("send_goal", "cancel_goal", "get_result", "feedback", "status")
    },
    "waypoint_follower": {"/fromLL": "nav2_adapter/fromLL"},
}
_LOCALIZATION = ("slam_toolbox", "map_server", "amcl")


@dataclass(frozen=True)
class NavigationArguments(SimArguments):
    """The launch arguments of a car with Nav2."""

    world: str = setting(ROOM, "A map's YAML file, an SDF file, or a room to suit the vehicle")
    rviz: bool = setting(True, "Open RViz, if there is a display")
    join: str = setting(
        "no",
        "Start no simulation, and drive a car that already runs: sim or real",
        choices=("no", "sim", "real"),
    )
    map: str = setting("", "A map's YAML file. By default, that of the room or of world:=MAP.yaml")
    slam: bool = setting(False, "Draw the map while driving, with slam_toolbox")
    localization: str = setting(
        "amcl",
        "The localiser: amcl, gps (which needs no map), truth (in simulation), or external"
        " (your own node)",
        choices=("amcl", "gps", "truth", "external"),
    )
    controller: str = setting(
        "predictive",
        "predictive (our tracker) or rpp (regulated pure pursuit)",
        choices=CONTROLLERS,
    )
    keepout: str = setting("", "The YAML file of a mask of places that the car must keep out of")
    speed_zones: str = setting("", "The YAML file of a mask of speed limits; darker is slower")
    params_file: str = setting("", "Your own Nav2 parameters, which override ours")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.slam and (self.map or self.localization != "amcl"):
            raise SettingError(
                "slam", "draws the map and localises; leave out map and localization"
            )
        if not (self.slam or self.map or self.world_is_a_map or self.by_gps):
            raise SettingError(
                "map",
                "this world has no map; give map:=FILE.yaml, or slam:=true, or localization:=gps",
            )
        if self.localization == "truth" and self.join == "real":
            raise SettingError(
                "localization", "a real car has no true pose; use amcl, gps or external"
            )

    @property
    def by_gps(self) -> bool:
        return self.localization == "gps"

    @property
    def world_is_a_map(self) -> bool:
        return self.join == "no" and (self.world == ROOM or is_map_file(Path(self.world)))

    @property
    def needs_lidar(self) -> bool:
        return self.slam or self.localization == "amcl"

    @property
    def servers(self) -> list[str]:
        """The names of the Nav2 servers to start."""
        wanted = {
            "map_server": not (self.slam or (self.by_gps and not self.map)),
            "amcl": self.needs_lidar and not self.slam,
            "controller_server": self.controller == "rpp",
            "keepout_mask_server": self.keepout,
            "keepout_info_server": self.keepout,
            "speed_mask_server": self.speed_zones,
            "speed_info_server": self.speed_zones,
        }
        return [name for name in SERVERS if wanted.get(name, True)]


def lifecycle_managers(arguments: NavigationArguments, platform: Platform) -> dict[str, list[str]]:
    """The nodes of each lifecycle manager. RViz's Nav2 panel expects these two managers' names."""
    slam = ["slam_toolbox"] if arguments.slam and platform.slam_has_lifecycle else []
    names = [*slam, *arguments.servers]
    managers = {
        "lifecycle_manager_localization": [name for name in names if name in _LOCALIZATION],
        "lifecycle_manager_navigation": [name for name in names if name not in _LOCALIZATION],
    }
    return {manager: nodes for manager, nodes in managers.items() if nodes}


def require_nav2(arguments: NavigationArguments) -> None:
    packages = [SERVERS[name][0] for name in arguments.servers]
    if arguments.rviz and has_display():
        packages.append("nav2_rviz_plugins")
    if arguments.slam:
        packages.append("slam_toolbox")
    if arguments.controller == "rpp":
        packages.append("nav2_regulated_pure_pursuit_controller")
    require(*packages, "nav2_lifecycle_manager", "nav2_smac_planner")


def require_lidar(arguments: NavigationArguments, vehicle: Vehicle) -> None:
    """Refuse a car that would have no scans, if Nav2 needs them."""
    if arguments.needs_lidar and not vehicle.scanner.enabled:
        raise AckermannError(
            "AMCL and SLAM need a lidar, and the vehicle has lidar.enabled: false."
            " Without one, use localization:=gps, or a map and localization:=truth or external"
        )
    if arguments.join == "no" and vehicle.scanner.enabled:
        gazebo.require_gazebo()
        if not renderer(arguments.render_engine).works():
            raise AckermannError(
                "Gazebo cannot render on this machine, so the lidar would be blind. Launch under"
                " `xvfb-run -a`, or with localization:=truth set:=lidar.enabled=false"
            )


def with_the_worlds_map(
    arguments: NavigationArguments, vehicle: Vehicle, car: CarNodes
) -> NavigationArguments:
    """The arguments, with a map file for our room. Without `map:=`, the world is also the map."""
    if arguments.world == ROOM:
        room = write_map(Room.around(vehicle).grid(), car.folder / "room.yaml")
        arguments = replace(arguments, world=str(room))
    if arguments.map or arguments.slam or arguments.by_gps:
        return arguments
    grid = read_map(arguments.world)
    if grid.origin.yaw:
        return replace(arguments, map=str(write_map(grid.upright(), car.folder / "upright.yaml")))
    return replace(arguments, map=arguments.world)


def write_settings(arguments: NavigationArguments, vehicle: Vehicle, car: CarNodes) -> Path:
    """Write the parameters of all Nav2's nodes, and the behaviour trees that they name."""
    files = nav2_files(
        vehicle,
        car.folder,
        arguments.controller,
        overlay=_file(arguments.params_file),
        namespace=car.namespace,
        start=Pose(arguments.x, arguments.y, arguments.yaw),
        map_file=_file(arguments.map),
        platform=car.platform,
        keepout=_file(arguments.keepout),
        speed_zones=_file(arguments.speed_zones),
        by_gps=arguments.by_gps,
    )
    return {name: car.write(name, text) for name, text in files.items()}[SETTINGS_FILE]


def _file(name: str) -> Path | None:
    return Path(name).expanduser() if name else None
