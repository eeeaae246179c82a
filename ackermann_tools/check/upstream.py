"""The keys and tags that the real software reads, according to its source code.

The names here are Humble's. `Platform` has what other releases renamed or added. They were read
from ros2_controllers 2.54 and 4.42, ros2_control 4.46, gz_ros2_control 0.7 and 1.2, gz-sim 6 and 8,
and Nav2 1.1 and 1.3.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from ackermann_description.platforms import Platform

CONTROL_PLUGIN = "GazeboSimROS2ControlPlugin"
SENSOR_TYPES = (
    "gpu_lidar gpu_ray camera depth_camera depth rgbd_camera rgbd thermal_camera thermal"
    " segmentation_camera segmentation boundingbox_camera boundingbox wide_angle_camera"
    " wideanglecamera logical_camera imu navsat gps magnetometer altimeter air_pressure air_speed"
    " force_torque contact custom"
)
SENSOR_TAGS = (
    "always_on update_rate visualize topic enable_metrics pose plugin lidar ray camera imu navsat"
    " gps magnetometer altimeter air_pressure air_speed force_torque contact logical_camera"
)


@dataclass(frozen=True)
class Controller:
    """What one type of controller reads."""

    keys: Mapping[str, str]
    """Each parameter that it declares, with its type."""
    needs: tuple[str, ...]
    """The parameters that must be given."""
    joints: tuple[int, int] | None = None
    """How many joints it steers, and how many it drives."""
    interface: str = ""
    """The command interface of its `joints`, if its type decides that."""


def _typed(**names: str) -> dict[str, str]:
    return {name: kind.replace("_", " ") for kind, text in names.items() for name in text.split()}


_ANY_CONTROLLER = _typed(bool="use_sim_time", integer="update_rate", string="type")
_STEERING_LIBRARY = _typed(
    bool="front_steering open_loop reduce_wheel_speed_until_steering_reached enable_odom_tf"
    " position_feedback use_stamped_vel",
    integer="velocity_rolling_window_size",
    double="reference_timeout wheelbase",
    string="base_frame_id odom_frame_id",
    string_array="front_wheels_names rear_wheels_names front_wheels_state_names"
    " rear_wheels_state_names",
    double_array="twist_covariance_diagonal pose_covariance_diagonal",
)
_STEERING_CONTROLLERS = {
    "ackermann_steering_controller/AckermannSteeringController": (
        (2, 2),
        "front_wheel_track rear_wheel_track front_wheels_radius rear_wheels_radius",
    ),
    "tricycle_steering_controller/TricycleSteeringController": (
        (1, 2),
        "wheel_track front_wheels_radius rear_wheels_radius",
    ),
    "bicycle_steering_controller/BicycleSteeringController": (
        (1, 1),
        "front_wheel_radius rear_wheel_radius",
    ),
}
"""For each type, the numbers of steered and driven joints, and the keys of its dimensions."""
_OPTIONAL = ("steering_track_width",)

_LIMITS = "min_velocity max_velocity min_acceleration max_acceleration min_jerk max_jerk"
_DRIVE = (
    "left_joint right_joint wheel_separation wheel_radius topic odom_topic tf_topic frame_id"
    f" child_frame_id odom_publish_frequency {_LIMITS}"
)
_PID = "joint_name topic p_gain i_gain d_gain i_min i_max cmd_min cmd_max cmd_offset"
_SYSTEMS = {
    "AckermannSteering": f"{_DRIVE} left_steering_joint right_steering_joint wheel_base"
    " kingpin_width steering_limit",
    "DiffDrive": f"{_DRIVE} {_LIMITS.replace('_', '_linear_')} {_LIMITS.replace('_', '_angular_')}",
    "JointController": f"{_PID} initial_velocity use_force_commands",
    "JointPositionController": f"{_PID} initial_position joint_index use_velocity_commands",
    "JointStatePublisher": "joint_name topic update_rate",
    "OdometryPublisher": "dimensions gaussian_noise odom_frame robot_base_frame odom_topic"
    " odom_covariance_topic tf_topic odom_publish_frequency xyz_offset rpy_offset",
    "PosePublisher": "publish_link_pose publish_visual_pose publish_collision_pose"
    " publish_sensor_pose publish_model_pose publish_nested_model_pose use_pose_vector_msg"
    " static_publisher static_update_frequency update_frequency",
    "WheelSlip": "wheel",
    "Sensors": "render_engine background_color ambient_light disable_on_drained_battery",
    "Imu": "",
    "NavSat": "",
    "Contact": "",
    CONTROL_PLUGIN: "parameters controller_manager_name ros robot_param robot_param_node",
}


def known_systems(platform: Platform) -> dict[str, list[str]]:
    """Return the tags that each of Gazebo's plugins reads, by the plugin's class."""
    return {
        name: f"{tags} {platform.extra_plugin_tags.get(name, '')}".split()
        for name, tags in _SYSTEMS.items()
    }


def known_controllers(platform: Platform) -> dict[str, Controller]:
    """Return the steering controllers and the forwarding controllers, by type."""
    common = {**_ANY_CONTROLLER, **platform.extra_controller_keys}
    steering = {
        kind: _steering_controller(common, joints, dimensions, platform)
        for kind, (joints, dimensions) in _STEERING_CONTROLLERS.items()
    }
    return steering | _forwarding_controllers(common)


def _steering_controller(
    common: Mapping[str, str], joints: tuple[int, int], dimensions: str, platform: Platform
) -> Controller:
    """Describe one steering controller. The old name of a renamed key still works."""
    keys = {**common, **_STEERING_LIBRARY, **_typed(double=dimensions)}
    renamed = {key: platform.controller_keys.get(key, key) for key in keys}
    accepted = {name: keys[key] for key, new in renamed.items() if new for name in (key, new)}
    needs = ("front_wheels_names", "rear_wheels_names", "wheelbase", *dimensions.split())
    needed = dict.fromkeys(new for key in needs if (new := renamed[key]) and new not in _OPTIONAL)
    return Controller(accepted, tuple(needed), joints)


def _forwarding_controllers(common: Mapping[str, str]) -> dict[str, Controller]:
    keys = {**common, **_typed(string_array="joints", string="interface_name")}
    return {
        f"{name}_controllers/JointGroup{name.title()}Controller": Controller(
            keys, ("joints",), interface=name
        )
        for name in ("position", "velocity", "effort")
    } | {
        "forward_command_controller/ForwardCommandController": Controller(
            keys, ("joints", "interface_name")
        )
    }
