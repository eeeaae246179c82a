"""Nav2, for a car that runs or is about to."""

from dataclasses import dataclass
from pathlib import Path

from launch import Action
from launch.actions import LogInfo

from ackermann_bringup.launching.arguments import SimArguments
from ackermann_bringup.launching.processes import essential, require, scratch_folder
from ackermann_bringup.launching.stack import PACKAGE, Stack
from ackermann_description.navigation.controllers import CONTROLLERS
from ackermann_description.navigation.files import SETTINGS_FILE, nav2_files
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.settings import setting

ROOM = "room"

# In the order in which they are activated.
_PACKAGES = {
    "map_server": "nav2_map_server",
    "amcl": "nav2_amcl",
    "controller_server": "nav2_controller",
    "planner_server": "nav2_planner",
    "behavior_server": "nav2_behaviors",
    "bt_navigator": "nav2_bt_navigator",
}
_PLUGINS = {"rpp": "nav2_regulated_pure_pursuit_controller", "mppi": "nav2_mppi_controller"}


@dataclass(frozen=True)
class NavigationArguments(SimArguments):
    """Of a car with Nav2."""

    world: str = setting(ROOM, "An SDF file, one of ours by name, or a room to suit the vehicle")
    rviz: bool = setting(True, "Open RViz, if there is a display")
    join: str = setting(
        "no",
        "Start no simulation, and drive a car that already runs: sim or real",
        choices=("no", "sim", "real"),
    )
    map: str = setting("", "A map's YAML file. The room brings its own")
    slam: bool = setting(False, "Draw the map while driving, with slam_toolbox")
    localization: str = setting(
        "amcl",
        "What finds the car on the map: amcl, truth (in simulation), or external (a node of yours)",
        choices=("amcl", "truth", "external"),
    )
    controller: str = setting(
        "rpp", "rpp (regulated pure pursuit) or mppi", choices=tuple(CONTROLLERS)
    )
    params_file: str = setting("", "Nav2 parameters of yours, to lay over ours")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.slam and (self.map or self.localization != "amcl"):
            raise SettingError("slam", "maps and localises; leave out map and localization")
        if not (self.slam or self.map or self.in_the_room):
            raise SettingError("map", "only our room has one; give map:=FILE.yaml, or slam:=true")
        if self.localization == "truth" and self.join == "real":
            raise SettingError("localization", "a real car has no true pose; use amcl or external")

    @property
    def in_the_room(self) -> bool:
        return self.join == "no" and self.world == ROOM

    @property
    def needs_lidar(self) -> bool:
        return self.slam or self.localization == "amcl"

    @property
    def servers(self) -> list[str]:
        """Those of Nav2's that are to run."""
        wanted = {"map_server": not self.slam, "amcl": self.needs_lidar and not self.slam}
        return [name for name in _PACKAGES if wanted.get(name, True)]


def require_nav2(arguments: NavigationArguments) -> None:
    require(
        *(_PACKAGES[name] for name in arguments.servers),
        "nav2_lifecycle_manager",
        "nav2_smac_planner",
        _PLUGINS[arguments.controller],
        *["slam_toolbox"] * arguments.slam,
    )


def nav2(arguments: NavigationArguments, car: Stack) -> list[Action]:
    """The map, localisation and Nav2's servers. They speak straight to the supervisor."""
    folder = scratch_folder()
    files = nav2_files(
        car.vehicle,
        folder,
        arguments.controller,
        overlay=_file(arguments.params_file),
        namespace=arguments.namespace,
        start=Pose(arguments.x, arguments.y, arguments.yaw),
        map_file=_file(arguments.map),
    )
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    settings = [folder / SETTINGS_FILE]

    actions = [car.node(_PACKAGES[name], name, files=settings) for name in arguments.servers]
    if arguments.slam:
        actions.append(
            car.node("slam_toolbox", "async_slam_toolbox_node", {}, settings, name="slam_toolbox")
        )
    if arguments.localization == "truth":
        actions.append(car.node(PACKAGE, "true_localizer", {"use_sim_time": False}))
    # The launch ends when any server does, so no bonds are needed; on a busy computer they break.
    managed = {"node_names": arguments.servers, "bond_timeout": 0.0}
    ready = essential("starting Nav2", then=[LogInfo(msg="Nav2 is ready for a goal.")])
    return [
        *actions,
        car.node(
            "nav2_lifecycle_manager",
            "lifecycle_manager",
            managed,
            remappings=[("/diagnostics", "diagnostics")],
        ),
        car.node(PACKAGE, "start_nav2", {"use_sim_time": False}, on_exit=ready),
    ]


def _file(name: str) -> Path | None:
    return Path(name).expanduser() if name else None
