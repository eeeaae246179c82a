"""The settings of ros2_control, and how to speak to the stock steering controller."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from ackermann_description.model.running_gear import Target
from ackermann_description.platforms import HUMBLE, Platform
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import SettingError

BROADCASTER = "joint_state_broadcaster"
STEERING_CONTROLLER = "ackermann_steering_controller"
FRONT_CONTROLLER = "front_wheels_controller"
"""Drives the front wheels of a car that drives all four. It is one that has a timeout."""
POSITION_CONTROLLERS = {"gazebo": "trim_controller", "hardware": "steering_position_controller"}
"""Sets the trim joints in Gazebo, and the steering joints themselves on hardware."""

_VIRTUAL_JOINTS = ("virtual_left_steering", "virtual_right_steering")
_GAZEBO_RATE = 250  # Hz: once a physics step
_SHORTEST_LAG = 2 / _GAZEBO_RATE  # s


def check_steerable(vehicle: Vehicle) -> None:
    """Joints take the actuator's command for an angle, which a motor board need not."""
    if vehicle.max_actuator_angle > vehicle.geometry.steering_reach:
        raise SettingError(
            "calibration.steering_gain",
            f"full lock would need a command of {vehicle.max_actuator_angle:.2f} rad, which the"
            " steering joints cannot take; lower steering.max_angle, or use controller:=false",
        )


def gazebo_lag(vehicle: Vehicle, platform: Platform) -> float:
    """The time constant with which the steering follows a command in Gazebo, in s."""
    return platform.fixed_steering_lag or max(vehicle.steering.lag, _SHORTEST_LAG)


def set_up_plugin(
    plugin: Element,
    vehicle: Vehicle,
    controllers_file: Path,
    remappings: Sequence[tuple[str, str]],
    platform: Platform,
) -> None:
    """Complete gz_ros2_control's `<plugin>`. Here, xacro cannot take a path for code."""
    SubElement(plugin, "parameters").text = str(controllers_file)
    if not platform.fixed_steering_lag:
        # At each update, a joint moves by this share of its error.
        gain = 1 / (_GAZEBO_RATE * gazebo_lag(vehicle, platform))
        SubElement(plugin, "position_proportional_gain").text = f"{gain:.6g}"
    [ros] = plugin.findall("ros")
    for name, new_name in remappings:
        SubElement(ros, "remapping").text = f"{name}:={new_name}"


def set_up_hardware(robot: Element, platform: Platform) -> None:
    """Suit a real car's `<ros2_control>` blocks to the platform."""
    for joint in robot.findall("ros2_control[@name='virtual_steering']/joint"):
        joint.tag = platform.virtual_joint_tag
    if platform.commands_start_as_nan:
        # The steering keeps its NaN, which means no command: any angle would jerk the wheels.
        for speed in robot.findall("ros2_control/joint/command_interface[@name='velocity']"):
            SubElement(speed, "param", name="initial_value").text = "0"


def controller_settings(
    vehicle: Vehicle, target: Target = "gazebo", platform: Platform = HUMBLE
) -> dict[str, Any]:
    """The content of `controllers.yaml`, for a car in any namespace."""
    size, joints, driven = vehicle.geometry, vehicle.joints, vehicle.driven
    gazebo, positions = target == "gazebo", POSITION_CONTROLLERS[target]
    nodes: dict[str, dict[str, Any]] = {
        "controller_manager": {
            "update_rate": _GAZEBO_RATE if gazebo else 2 * vehicle.commands.rate,
            BROADCASTER: {"type": "joint_state_broadcaster/JointStateBroadcaster"},
            STEERING_CONTROLLER: {
                "type": "ackermann_steering_controller/AckermannSteeringController"
            },
            positions: {"type": "position_controllers/JointGroupPositionController"},
        },
        BROADCASTER: {"update_rate": vehicle.commands.rate},
        positions: {"joints": list(vehicle.trim_joints if gazebo else vehicle.steering_joints)},
        STEERING_CONTROLLER: {
            # The controller takes its joints as [right, left], and calls any driven pair the rear.
            "front_wheels_names": list(
                reversed(vehicle.steering_joints if gazebo else _VIRTUAL_JOINTS)
            ),
            "rear_wheels_names": list(reversed(driven.main_joints)),
            "wheelbase": size.wheelbase,
            "front_wheel_track": size.front_track,
            "rear_wheel_track": driven.axles[0].track,
            "front_wheels_radius": size.wheel_radius,
            "rear_wheels_radius": size.wheel_radius,
            "reference_timeout": vehicle.commands.actuator_timeout,
            "use_stamped_vel": True,
            # On hardware the wheel speeds are split by the twist alone, so that they are ours.
            "open_loop": not gazebo,
            "base_frame_id": "base_footprint",
            "enable_odom_tf": False,
        },
    }
    free = [name for name in vehicle.wheel_joints if name not in driven.joints]
    if free and not gazebo:
        nodes[BROADCASTER]["extra_joints"] = free  # for their transforms
    if driven.which == "all":
        kind = "diff_drive_controller/DiffDriveController"
        nodes["controller_manager"][FRONT_CONTROLLER] = {"type": kind}
        nodes[FRONT_CONTROLLER] = {
            "left_wheel_names": [joints.front_left_wheel],
            "right_wheel_names": [joints.front_right_wheel],
            "wheel_separation": size.front_track,
            "wheel_radius": size.wheel_radius,
            "cmd_vel_timeout": vehicle.commands.actuator_timeout,
            "use_stamped_vel": True,
            "open_loop": True,
            "enable_odom_tf": False,
            "publish_rate": 2.0 * vehicle.commands.rate,  # The supervisor listens for it each tick.
        }
    return {
        f"/**/{name}": {"ros__parameters": _renamed(values, platform)}
        for name, values in nodes.items()
    }


def _renamed(values: dict[str, Any], platform: Platform) -> dict[str, Any]:
    keys = {key: platform.controller_keys.get(key, key) for key in values}
    return {new_key: values[key] for key, new_key in keys.items() if new_key}


def pair_twist(vehicle: Vehicle, spins: Sequence[float], track: float) -> tuple[float, float]:
    """The speed and yaw rate that make a controller turn a left and a right wheel this fast."""
    left, right = (vehicle.geometry.wheel_radius * spin for spin in spins)
    return (left + right) / 2, (right - left) / track


def trim_angles(
    vehicle: Vehicle, steering: float, wanted: Sequence[float], platform: Platform
) -> list[float]:
    """What the trims must add to the controller, which steers at 100%."""
    size = vehicle.geometry
    if not platform.steers_by_front_track:
        size = replace(size, front_track=vehicle.driven.axles[0].track)
    return [want - stock for want, stock in zip(wanted, size.wheel_angles(steering), strict=True)]
