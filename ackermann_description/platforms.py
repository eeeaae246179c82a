"""All that differs between the two platforms: a release of ROS 2, with its Gazebo and its Nav2."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from ackermann_kinematics.errors import AckermannError

_SPAWNER_CANNOT_WAIT = "its spawner cannot be told to wait for a slow start"
_ACTUATOR_TAGS = "sub_topic use_actuator_msg actuator_number"
_SYSTEM_CLASS = re.compile(r"(?:ignition::gazebo|gz::sim)::systems::")
_SYSTEM_LIBRARY = re.compile(r"(?:lib)?(?:ignition-gazebo|gz-sim)\d*-(.+-system)(?:\.so)?")


@dataclass(frozen=True)
class Platform:
    name: str
    """As in `ROS_DISTRO`."""
    localhost_only: Mapping[str, str]
    """The environment that keeps ROS to this computer."""
    oldest: Mapping[str, tuple[str, str]]
    """For some packages, the first version that will do, and what is wrong before it."""

    gazebo: str
    gazebo_command: tuple[str, ...]
    """Its first word also runs the other tools, such as `service`."""
    brand: str
    """The first word in the names of Gazebo's messages, tags and plugins."""
    simulator: str
    """The second word in the names of its plugins."""
    bridge_sets_frames: bool
    """Whether ros_gz_bridge is told the frame of a topic that Gazebo stamps wrongly."""
    extra_plugin_tags: Mapping[str, str]
    """The tags that Gazebo's plugins read in addition to those of Fortress, by plugin class."""
    description_passes_as_yaml: bool
    """Whether gz_ros2_control passes the model through a YAML parser."""
    fixed_steering_lag: float | None
    """In s, where gz_ros2_control takes no position gain."""
    window_follows_by_itself: bool
    """Whether a layout is enough to make the window's camera follow a model."""
    window_loses_new_models: bool
    """Whether the window never shows a model that was created while it opened."""
    window_shapes_width: int
    """In pixels, for all its buttons that add a shape."""
    window_control_width: int
    """In pixels, for play and step. Harmonic's next button resets the world, and is left out."""

    controller_keys: Mapping[str, str | None]
    """What the stock controllers call the parameters that Humble names so. None: it is gone."""
    extra_controller_keys: Mapping[str, str]
    """The parameters that every controller has in addition to Humble's, with their types."""
    control_reads_urdf_joints: bool
    """Whether ros2_control takes each joint's type and `<mimic>` from the model."""
    steers_by_front_track: bool
    """If not, the stock controller splits the steering by the track of the driven wheels."""
    virtual_joint_tag: str
    """How mock hardware declares a joint that the model lacks. Each refuses the other's way."""
    commands_start_as_nan: bool
    """Whether hardware is sent NaN until a controller speaks, unless the model gives a value."""
    hardware_refusal: str
    """What the controller manager logs when it gives up on the hardware. It then runs on idle."""
    loop_follows_wall_clock: bool
    """Whether a step of the wall clock can halt the controller manager."""

    map_by_luminance: bool
    """Whether `map_server` has the rules of Nav2 1.3.7 for colours, alpha and thresholds."""
    nav2_separator: str
    """Between the package and the class of a planner or a behaviour."""
    tree_format: int
    """That of BehaviorTree.CPP."""
    pursuit_search_steps: int
    """How many poses of the path pure pursuit must search, to get one ahead."""
    raw_costmap_sends_changes: bool
    """Whether `costmap_raw` comes only once, unless the whole map is asked for each time."""
    slam_has_lifecycle: bool
    nav2_has_error_codes: bool
    """Whether the result of an action says why it failed."""
    commander_has_extras: bool
    """Whether nav2_simple_commander can dock, follow GPS waypoints and clear part of a costmap."""
    behavior_costmap_keys: tuple[str, str, str]
    """What `behavior_server` calls its costmap's topic, its footprint's topic, and their frame."""

    def variable(self, name: str) -> str:
        """One of Gazebo's environment variables, such as `PARTITION` or `IP`."""
        return f"{self.gazebo_command[0].upper()}_{name}"

    def path_variable(self, name: str) -> str:
        """One of its search paths: `RESOURCE` or `SYSTEM_PLUGIN`."""
        return self.variable(f"{self.simulator.upper()}_{name}_PATH")

    def message(self, name: str) -> str:
        """The type of one of Gazebo's messages, such as `Clock`."""
        return f"{self.brand}.msgs.{name}"

    def system(self, name: str) -> dict[str, str]:
        """The attributes of the `<plugin>` for one of Gazebo's systems, such as `UserCommands`."""
        stem = "".join(f"-{each.lower()}" if each.isupper() else each for each in name)
        return {
            "filename": f"{self.brand}-{self.simulator}{stem.replace('nav-sat', 'navsat')}-system",
            "name": f"{self.brand}::{self.simulator}::systems::{name}",
        }

    def rename_systems(self, tree: Element) -> bool:
        """Give Gazebo's own plugins in a model or world these names, and say if any changed."""
        changed = False
        for plugin in tree.iter("plugin"):
            prefix = _SYSTEM_CLASS.match(plugin.get("name", ""))
            library = _SYSTEM_LIBRARY.fullmatch(plugin.get("filename", ""))
            if prefix and library and not prefix[0].startswith(self.brand):
                plugin.set("name", self.system(prefix.string[prefix.end() :])["name"])
                plugin.set("filename", f"{self.brand}-{self.simulator}-{library[1]}")
                changed = True
        return changed

    @property
    def frame_tag(self) -> str:
        """The element that gives a sensor's messages their frame."""
        return f"{self.brand}_frame_id"

    def check_version(self, package: str, version: str) -> None:
        """Refuse one that lacks what we count on."""
        oldest, lack = self.oldest.get(package, ("0", ""))
        found, needed = ([*map(int, re.findall(r"\d+", each))] for each in (version, oldest))
        if found < needed:
            raise AckermannError(
                f"{package} is at {version}, and before {oldest} {lack}:"
                " sudo apt update && sudo apt upgrade"
            )

    def install_hint(self, *packages: str) -> str:
        names = (f"ros-{self.name}-{package.replace('_', '-')}" for package in packages)
        return f"sudo apt install {' '.join(names)}"


HUMBLE = Platform(
    name="humble",
    localhost_only={"ROS_LOCALHOST_ONLY": "1"},
    oldest={
        "ackermann_steering_controller": (
            "2.40",
            "its timeout snaps the wheels straight instead of holding them",
        ),
        "controller_manager": ("2.46", _SPAWNER_CANNOT_WAIT),
        "joy": ("3.2", "it has no game_controller_node"),
    },
    gazebo="Fortress",
    gazebo_command=("ign", "gazebo", "--force-version", "6"),
    brand="ignition",
    simulator="gazebo",
    bridge_sets_frames=False,
    extra_plugin_tags={},
    description_passes_as_yaml=True,
    fixed_steering_lag=0.04,
    window_follows_by_itself=True,
    window_loses_new_models=False,
    window_shapes_width=250,
    window_control_width=121,
    controller_keys={},
    extra_controller_keys={},
    control_reads_urdf_joints=False,
    steers_by_front_track=False,
    virtual_joint_tag="joint",
    commands_start_as_nan=False,
    hardware_refusal="seems not to be genuine",
    loop_follows_wall_clock=True,
    map_by_luminance=False,
    nav2_separator="/",
    tree_format=3,
    pursuit_search_steps=1,
    raw_costmap_sends_changes=False,
    slam_has_lifecycle=False,
    nav2_has_error_codes=False,
    commander_has_extras=False,
    behavior_costmap_keys=("costmap_topic", "footprint_topic", "global_frame"),
)
JAZZY = Platform(
    name="jazzy",
    localhost_only={"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""},
    oldest={
        "ackermann_steering_controller": ("4.24", "its parameters have other names"),
        "controller_manager": ("4.21", _SPAWNER_CANNOT_WAIT),
        "nav2_map_server": ("1.3.7", "it finds other walls in a map with colour or alpha"),
    },
    gazebo="Harmonic",
    gazebo_command=("gz", "sim", "--force-version", "8"),
    brand="gz",
    simulator="sim",
    bridge_sets_frames=True,
    extra_plugin_tags={
        "AckermannSteering": f"{_ACTUATOR_TAGS} steering_only steer_p_gain",
        "JointController": _ACTUATOR_TAGS,
        "JointPositionController": _ACTUATOR_TAGS,
        "PosePublisher": "topic",
        "Sensors": "render_engine_api_backend global_illumination",
        # It no longer reads `robot_param` and `robot_param_node`, and needs neither.
        "GazeboSimROS2ControlPlugin": "hold_joints position_proportional_gain",
    },
    description_passes_as_yaml=False,
    fixed_steering_lag=None,
    window_follows_by_itself=False,
    window_loses_new_models=True,
    window_shapes_width=300,
    window_control_width=104,
    controller_keys={
        "front_wheels_names": "steering_joints_names",
        "rear_wheels_names": "traction_joints_names",
        "front_wheels_state_names": "steering_joints_state_names",
        "rear_wheels_state_names": "traction_joints_state_names",
        "front_wheel_track": "steering_track_width",
        "rear_wheel_track": "traction_track_width",
        "wheel_track": "traction_track_width",
        "rear_wheels_radius": "traction_wheels_radius",
        "front_wheels_radius": "traction_wheels_radius",
        "rear_wheel_radius": "traction_wheel_radius",
        "front_wheel_radius": "traction_wheel_radius",
        "use_stamped_vel": None,
    },
    extra_controller_keys={"is_async": "bool", "thread_priority": "integer"},
    control_reads_urdf_joints=True,
    steers_by_front_track=True,
    virtual_joint_tag="gpio",
    commands_start_as_nan=True,
    hardware_refusal="Could not load and initialize hardware",
    loop_follows_wall_clock=False,
    map_by_luminance=True,
    nav2_separator="::",
    tree_format=4,
    pursuit_search_steps=2,
    raw_costmap_sends_changes=True,
    slam_has_lifecycle=True,
    nav2_has_error_codes=True,
    commander_has_extras=True,
    behavior_costmap_keys=("local_costmap_topic", "local_footprint_topic", "local_frame"),
)
PLATFORMS = {platform.name: platform for platform in (HUMBLE, JAZZY)}


def sourced_platform(otherwise: Platform | None = None) -> Platform:
    """That of the ROS in this shell. Without one, Humble; and with an unknown one, `otherwise`."""
    name = os.environ.get("ROS_DISTRO") or HUMBLE.name
    if (platform := PLATFORMS.get(name, otherwise)) is None:
        raise AckermannError(
            f"the sourced ROS 2 is {name}, and this package runs on {' and '.join(PLATFORMS)};"
            " source one of those in a new shell"
        )
    return platform
