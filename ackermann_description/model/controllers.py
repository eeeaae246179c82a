"""The settings of ros2_control, and the trims that correct the stock steering controller."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from ackermann_description.model.drives import ACKERMANN, SINGLE_WHEEL, Drive, drives
from ackermann_description.model.running_gear import Target
from ackermann_description.platforms import HUMBLE, Platform
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.axles import Axle
from ackermann_kinematics.errors import SettingError

BROADCASTER = "joint_state_broadcaster"
TRIM_CONTROLLER = "trim_controller"
POSITION_CONTROLLER = "steering_position_controller"

_VIRTUAL_PAIR = ("virtual_left_steering", "virtual_right_steering")
_VIRTUAL_SINGLE = ("virtual_centre_steering",)
_GAZEBO_RATE = 250  # Hz: once a physics step
_SHORTEST_LAG = 2 / _GAZEBO_RATE  # s


def check_steerable(vehicle: Vehicle) -> None:
    """Refuse a calibration that needs a larger command than the steering joints can take."""
    if vehicle.max_actuator_angle > vehicle.geometry.steering_reach:
        raise SettingError(
            "calibration.steering_gain",
            f"full lock would need a command of {vehicle.max_actuator_angle:.2f} rad, which the"
            " steering joints cannot take; lower steering.max_angle, or use controller:=false",
        )


def gazebo_lag(vehicle: Vehicle, platform: Platform) -> float:
    """Return the time constant of the steering in Gazebo, in s."""
    return platform.fixed_steering_lag or max(vehicle.steering.lag, _SHORTEST_LAG)


def set_up_plugin(
    plugin: Element,
    vehicle: Vehicle,
    controllers_file: Path,
    remappings: Sequence[tuple[str, str]],
    platform: Platform,
) -> None:
    """Complete gz_ros2_control's `<plugin>`.

    This is done after xacro, which could evaluate a path as code.
    """
    SubElement(plugin, "parameters").text = str(controllers_file)
    if not platform.fixed_steering_lag:
        # At each update, a joint moves by this fraction of its error.
        gain = 1 / (_GAZEBO_RATE * gazebo_lag(vehicle, platform))
        SubElement(plugin, "position_proportional_gain").text = f"{gain:.6g}"
    [ros] = plugin.findall("ros")
    for name, new_name in remappings:
        SubElement(ros, "remapping").text = f"{name}:={new_name}"


def set_up_hardware(robot: Element, platform: Platform) -> None:
    """Adapt a real car's `<ros2_control>` blocks to the platform."""
    for joint in robot.findall("ros2_control[@name='virtual_steering']/joint"):
        joint.tag = platform.virtual_joint_tag
    if platform.commands_start_as_nan:
        # The steering keeps its NaN, which means no command: any angle would jerk the wheels.
        for speed in robot.findall("ros2_control/joint/command_interface[@name='velocity']"):
            SubElement(speed, "param", name="initial_value").text = "0"


def position_controller(vehicle: Vehicle, target: Target) -> str:
    """Return the name of the controller that sets the steering joints, or the trim joints."""
    trims = target == "gazebo" and ACKERMANN in drives(vehicle)
    return TRIM_CONTROLLER if trims else POSITION_CONTROLLER


def simulated_joints(vehicle: Vehicle) -> set[str]:
    """Return the joints that Gazebo reports."""
    trims = vehicle.trim_joints if any(each.steers for each in drives(vehicle)) else ()
    return {*vehicle.steering_joints, *trims, *vehicle.wheel_joints}


def controller_settings(
    vehicle: Vehicle, target: Target = "gazebo", platform: Platform = HUMBLE
) -> dict[str, Any]:
    """Return the content of `controllers.yaml`, for a car in any namespace."""
    gazebo, positions = target == "gazebo", position_controller(vehicle, target)
    positioned = vehicle.trim_joints if positions == TRIM_CONTROLLER else vehicle.steering_joints
    nodes: dict[str, dict[str, Any]] = {
        "controller_manager": {
            "update_rate": _GAZEBO_RATE if gazebo else 2 * vehicle.commands.rate,
            BROADCASTER: {"type": "joint_state_broadcaster/JointStateBroadcaster"},
            **{drive.name: {"type": drive.plugin} for drive in drives(vehicle)},
            positions: {"type": "position_controllers/JointGroupPositionController"},
        },
        BROADCASTER: {"update_rate": vehicle.commands.rate},
        positions: {"joints": list(positioned)},
    }
    for drive, axle in drives(vehicle).items():
        nodes[drive.name] = _drive_settings(vehicle, drive, axle, gazebo)
    free = [name for name in vehicle.wheel_joints if name not in vehicle.driven.joints]
    if free and not gazebo:
        nodes[BROADCASTER]["extra_joints"] = free  # for their transforms
    return {
        f"/**/{name}": {"ros__parameters": _renamed(values, platform)}
        for name, values in nodes.items()
    }


def _drive_settings(vehicle: Vehicle, drive: Drive, axle: Axle, gazebo: bool) -> dict[str, Any]:
    size, timeout = vehicle.geometry, vehicle.commands.actuator_timeout
    wheels = [vehicle.joints.rolling_of(wheel) for wheel in axle.wheels]
    common = {
        "use_stamped_vel": True,
        # In open loop, the wheel speeds depend only on our twist, and not on the measured angles.
        "open_loop": not (gazebo and drive is ACKERMANN),
        "base_frame_id": "base_footprint",
        "enable_odom_tf": False,
    }
    if not drive.steers:
        return common | {
            "left_wheel_names": wheels[:1],
            "right_wheel_names": wheels[1:],
            "wheel_separation": axle.track,
            "wheel_radius": size.wheel_radius,
            "cmd_vel_timeout": timeout,
            "publish_rate": 2.0 * vehicle.commands.rate,  # The supervisor expects it in each tick.
        }
    # The controller calls the driven wheels "rear", and takes its joints as [right, left].
    common |= {
        "rear_wheels_names": wheels[::-1],
        "wheelbase": size.wheelbase,
        "reference_timeout": timeout,
    }
    if drive is SINGLE_WHEEL:
        return common | {
            "front_wheels_names": list(vehicle.trim_joints if gazebo else _VIRTUAL_SINGLE),
            "front_wheel_radius": size.wheel_radius,
            "rear_wheel_radius": size.wheel_radius,
        }
    return common | {
        "front_wheels_names": list(reversed(vehicle.steering_joints if gazebo else _VIRTUAL_PAIR)),
        "front_wheel_track": size.front_track,
        "rear_wheel_track": axle.track,
        "front_wheels_radius": size.wheel_radius,
        "rear_wheels_radius": size.wheel_radius,
    }


def _renamed(values: dict[str, Any], platform: Platform) -> dict[str, Any]:
    keys = {key: platform.controller_keys.get(key, key) for key in values}
    return {new_key: values[key] for key, new_key in keys.items() if new_key}


def trim_angles(
    vehicle: Vehicle, steering: float, wanted: Sequence[float], platform: Platform
) -> list[float]:
    """Return the angles that the trim joints add, in rad.

    The stock controller steers at 100% Ackermann.
    """
    size = vehicle.geometry
    if not platform.steers_by_front_track:
        size = replace(size, front_track=vehicle.driven.axles[0].track)
    return [want - stock for want, stock in zip(wanted, size.wheel_angles(steering), strict=True)]
