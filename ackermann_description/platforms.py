"""Everything that differs between the platforms: a ROS 2 release with its Gazebo and its Nav2."""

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
    """One release of ROS 2. Other modules read these fields, and never test the name."""

    name: str
    """The name, as in `ROS_DISTRO`."""
    localhost_only: Mapping[str, str]
    """The environment variables that keep ROS's messages on this computer."""
    oldest: Mapping[str, tuple[str, str]]
    """For some packages, the oldest version that works, and what is wrong in older ones."""

    gazebo: str
    gazebo_command: tuple[str, ...]
    """The command that starts Gazebo. Its first word also runs tools such as `service`."""
    brand: str
    """The first word in the names of Gazebo's messages, tags and plugins."""
    simulator: str
    """The second word in the names of its plugins."""
    bridge_sets_frames: bool
    """Whether ros_gz_bridge can set the frame of each topic separately."""
    extra_plugin_tags: Mapping[str, str]
    """The tags that Gazebo's plugins read in addition to those of Fortress, by plugin class."""
    description_passes_as_yaml: bool
    """Whether gz_ros2_control passes the model through a YAML parser."""
    fixed_steering_lag: float | None
    """The steering's time constant in s, if gz_ros2_control has no setting for it."""
    window_follows_by_itself: bool
    """Whether a layout is enough to make the window's camera follow a model."""
    window_loses_new_models: bool
    """Whether the window never shows a model that was created while it opened."""
    window_shapes_width: int
    """The width of the window's buttons that add a shape, in pixels."""
    window_control_width: int
    """The width of the play and step buttons, in pixels. It hides Harmonic's reset button."""

    controller_keys: Mapping[str, str | None]
    """The stock controllers' parameters: the name here for each name on Humble, or None if gone."""
    extra_controller_keys: Mapping[str, str]
    """The parameters that every controller has in addition to Humble's, with their types."""
    control_reads_urdf_joints: bool
    """Whether ros2_control takes each joint's type and `<mimic>` from the model."""
    steers_by_front_track: bool
    """Whether the stock controller steers with the front track, and not that of the driven wheels.
    """
    virtual_joint_tag: str
    """The tag with which mock hardware declares a joint that the model lacks."""
    commands_start_as_nan: bool
    """Whether hardware receives NaN before the first command, unless the model gives a value."""
    hardware_refusal: str
    """What the controller manager logs if it cannot load the hardware. It does not exit then."""
    loop_follows_wall_clock: bool
    """Whether a step of the wall clock can halt the controller manager."""

    map_by_luminance: bool
    """Whether `map_server` has the rules of Nav2 1.3.7 for colours, alpha and thresholds."""
    nav2_separator: str
    """The text between the package and the class of a planner or a behaviour."""
    tree_format: int
    """The version of BehaviorTree.CPP's file format."""
    pursuit_search_steps: int
    """How many poses of the path pure pursuit must search to advance by one."""
    raw_costmap_sends_changes: bool
    """Whether `costmap_raw` is sent only once, unless the full costmap is always requested."""
    slam_has_lifecycle: bool
    nav2_has_error_codes: bool
    """Whether the result of an action says why it failed."""
    commander_has_extras: bool
    """Whether nav2_simple_commander can dock, follow GPS waypoints and clear part of a costmap."""
    behavior_costmap_keys: tuple[str, str, str]
    """What `behavior_server` calls its costmap's topic, its footprint's topic, and their frame."""

    def variable(self, name: str) -> str:
        """Return the full name of a Gazebo environment variable, such as `PARTITION` or `IP`."""
        return f"{self.gazebo_command[0].upper()}_{name}"

    def path_variable(self, name: str) -> str:
        """Return the variable of one of Gazebo's search paths: `RESOURCE` or `SYSTEM_PLUGIN`."""
        return self.variable(f"{self.simulator.upper()}_{name}_PATH")

    def message(self, name: str) -> str:
        """Return the type of one of Gazebo's messages, such as `Clock`."""
        return f"{self.brand}.msgs.{name}"

    def system(self, name: str) -> dict[str, str]:
        """Return the `<plugin>` attributes of one of Gazebo's systems, such as `UserCommands`."""
        stem = "".join(f"-{each.lower()}" if each.isupper() else each for each in name)
        return {
            "filename": f"{self.brand}-{self.simulator}{stem.replace('nav-sat', 'navsat')}-system",
            "name": f"{self.brand}::{self.simulator}::systems::{name}",
        }

    def rename_systems(self, tree: Element) -> bool:
        """Give Gazebo's own plugins this platform's names. Return whether any changed."""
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
        """Refuse a version of a package that is too old."""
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
    """Return the platform of the ROS that is sourced in this shell, or Humble if none is.

    An unknown release gives `otherwise`, or an error if that is None.
    """
    name = os.environ.get("ROS_DISTRO") or HUMBLE.name
    if (platform := PLATFORMS.get(name, otherwise)) is None:
        raise AckermannError(
            f"the sourced ROS 2 is {name}, and this package runs on {' and '.join(PLATFORMS)};"
            " source one of those in a new shell"
        )
    return platform
