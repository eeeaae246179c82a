"""What the real software reads, as its source has it.

Humble: ros2_controllers 2.54, gz_ros2_control 0.7, gz-sim 6 and Nav2 1.1.
Jazzy: ros2_controllers 4.42, ros2_control 4.46, gz_ros2_control 1.2, gz-sim 8 and Nav2 1.3.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from ackermann_description.platforms import HUMBLE, JAZZY, Platform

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
    keys: Mapping[str, str]
    """Each parameter that it declares, with its type."""
    needs: tuple[str, ...]
    """Those that it cannot do without."""
    joints: tuple[int, int] | None = None
    """How many it steers, and how many it drives."""
    interface: str = ""
    """What it commands its `joints` by, if its type settles that."""


@dataclass(frozen=True)
class Upstream:
    controllers: Mapping[str, Controller]
    """By type."""
    old_keys: Mapping[str, str]
    """Parameters that still work, with a warning, and their successors."""
    systems: Mapping[str, list[str]]
    """The tags of Gazebo's plugins, by class."""
    control_libraries: tuple[str, ...]
    frame_tags: tuple[str, ...]
    control_reads_urdf_joints: bool
    """If so, ros2_control takes each joint's type and `<mimic>` from the model."""
    description_passes_as_yaml: bool
    nav2_packages_with_slash: tuple[str, ...]


def _typed(**names: str) -> dict[str, str]:
    return {name: kind.replace("_", " ") for kind, text in names.items() for name in text.split()}


_ANY_CONTROLLER = _typed(bool="use_sim_time", integer="update_rate", string="type")
_ASYNCHRONOUS = _typed(bool="is_async", integer="thread_priority")
_STEERING_LIBRARY = _ANY_CONTROLLER | _typed(
    bool="front_steering open_loop reduce_wheel_speed_until_steering_reached enable_odom_tf"
    " position_feedback",
    integer="velocity_rolling_window_size",
    double="reference_timeout wheelbase",
    string="base_frame_id odom_frame_id",
    string_array="front_wheels_names rear_wheels_names front_wheels_state_names"
    " rear_wheels_state_names",
    double_array="twist_covariance_diagonal pose_covariance_diagonal",
)
_ACKERMANN = "ackermann_steering_controller/AckermannSteeringController"
_TRICYCLE = "tricycle_steering_controller/TricycleSteeringController"
_BICYCLE = "bicycle_steering_controller/BicycleSteeringController"
_JOINTS = {_ACKERMANN: (2, 2), _TRICYCLE: (1, 2), _BICYCLE: (1, 1)}
_HUMBLE_SIZES = {
    _ACKERMANN: "front_wheel_track rear_wheel_track front_wheels_radius rear_wheels_radius",
    _TRICYCLE: "wheel_track front_wheels_radius rear_wheels_radius",
    _BICYCLE: "front_wheel_radius rear_wheel_radius",
}
_JAZZY_SIZES = {
    _ACKERMANN: "traction_track_width traction_wheels_radius",
    _TRICYCLE: "traction_track_width traction_wheels_radius",
    _BICYCLE: "traction_wheel_radius",
}
_JAZZY_LISTS = "steering_joints_names traction_joints_names"


def _forwarding(common: Mapping[str, str]) -> dict[str, Controller]:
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


_LIMITS = "min_velocity max_velocity min_acceleration max_acceleration min_jerk max_jerk"
_DRIVE = (
    "left_joint right_joint wheel_separation wheel_radius topic odom_topic tf_topic frame_id"
    f" child_frame_id odom_publish_frequency {_LIMITS}"
)
_PID = "joint_name topic p_gain i_gain d_gain i_min i_max cmd_min cmd_max cmd_offset"
_FORTRESS_SYSTEMS = {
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
_ACTUATORS = "sub_topic use_actuator_msg actuator_number"
_NEW_IN_HARMONIC = {
    "AckermannSteering": f"{_ACTUATORS} steering_only steer_p_gain",
    "JointController": _ACTUATORS,
    "JointPositionController": _ACTUATORS,
    "PosePublisher": "topic",
    "Sensors": "render_engine_api_backend global_illumination",
    # It no longer reads `robot_param` and `robot_param_node`, and needs neither.
    CONTROL_PLUGIN: "hold_joints position_proportional_gain",
}

_UPSTREAM = {
    HUMBLE.name: Upstream(
        controllers={
            kind: Controller(
                _STEERING_LIBRARY | _typed(double=sizes, bool="use_stamped_vel"),
                ("front_wheels_names", "rear_wheels_names", "wheelbase", *sizes.split()),
                _JOINTS[kind],
            )
            for kind, sizes in _HUMBLE_SIZES.items()
        }
        | _forwarding(_ANY_CONTROLLER),
        old_keys={},
        systems={name: tags.split() for name, tags in _FORTRESS_SYSTEMS.items()},
        control_libraries=("gz_ros2_control-system", "ign_ros2_control-system"),
        frame_tags=("ignition_frame_id", "gz_frame_id"),
        control_reads_urdf_joints=False,
        description_passes_as_yaml=True,
        nav2_packages_with_slash=(
            "nav2_behaviors",
            "nav2_constrained_smoother",
            "nav2_navfn_planner",
            "nav2_smac_planner",
            "nav2_theta_star_planner",
        ),
    ),
    JAZZY.name: Upstream(
        controllers={
            kind: Controller(
                _STEERING_LIBRARY
                | _ASYNCHRONOUS
                | _typed(
                    double=f"{sizes} {_HUMBLE_SIZES[kind]}"
                    + " steering_track_width" * (kind == _ACKERMANN),
                    string_array=f"{_JAZZY_LISTS} {_JAZZY_LISTS.replace('_names', '_state_names')}",
                ),
                (*_JAZZY_LISTS.split(), "wheelbase", *sizes.split()),
                _JOINTS[kind],
            )
            for kind, sizes in _JAZZY_SIZES.items()
        }
        | _forwarding(_ANY_CONTROLLER | _ASYNCHRONOUS),
        old_keys={old: new for old, new in JAZZY.controller_keys.items() if new}
        | {
            "front_wheels_radius": "traction_wheels_radius",
            "front_wheel_radius": "traction_wheel_radius",
            "rear_wheel_radius": "traction_wheel_radius",
            "wheel_track": "traction_track_width",
            "front_wheels_state_names": "steering_joints_state_names",
            "rear_wheels_state_names": "traction_joints_state_names",
        },
        systems={
            name: f"{tags} {_NEW_IN_HARMONIC.get(name, '')}".split()
            for name, tags in _FORTRESS_SYSTEMS.items()
        },
        control_libraries=("gz_ros2_control-system",),
        frame_tags=("gz_frame_id",),
        control_reads_urdf_joints=True,
        description_passes_as_yaml=False,
        nav2_packages_with_slash=("nav2_constrained_smoother",),
    ),
}


def upstream(platform: Platform) -> Upstream:
    return _UPSTREAM[platform.name]
