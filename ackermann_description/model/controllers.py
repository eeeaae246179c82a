"""The settings of ros2_control, and how to speak to the stock steering controller."""

from dataclasses import replace
from typing import Any

from ackermann_description.model.running_gear import Target
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.joints import (
    FRONT_WHEEL_JOINTS,
    REAR_WHEEL_JOINTS,
    STEERING_JOINTS,
    TRIM_JOINTS,
)

BROADCASTER = "joint_state_broadcaster"
STEERING_CONTROLLER = "ackermann_steering_controller"
POSITION_CONTROLLERS = {"gazebo": "trim_controller", "hardware": "steering_position_controller"}
"""Sets the trim joints in Gazebo, and the steering joints themselves on hardware."""

_VIRTUAL_JOINTS = ("virtual_left_steering", "virtual_right_steering")
_GAZEBO_RATE = 250  # Hz: once a physics step. Gazebo's steering lags by 10 of these periods.


def check_steerable(vehicle: Vehicle) -> None:
    """Joints take the actuator's command for an angle, which a motor board need not."""
    if vehicle.max_actuator_angle > vehicle.geometry.widest_steering:
        raise SettingError(
            "calibration.steering_gain",
            f"full lock would need a command of {vehicle.max_actuator_angle:.2f} rad, which the"
            " steering joints cannot take; lower steering.max_angle, or use controller:=false",
        )


def controller_settings(vehicle: Vehicle, target: Target = "gazebo") -> dict[str, Any]:
    """The content of `controllers.yaml`, for a car in any namespace."""
    size = vehicle.geometry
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
        positions: {"joints": list(TRIM_JOINTS if gazebo else STEERING_JOINTS)},
        STEERING_CONTROLLER: {
            # The controller takes its joints as [right, left].
            "front_wheels_names": list(reversed(STEERING_JOINTS if gazebo else _VIRTUAL_JOINTS)),
            "rear_wheels_names": list(reversed(REAR_WHEEL_JOINTS)),
            "wheelbase": size.wheelbase,
            "front_wheel_track": size.front_track,
            "rear_wheel_track": size.rear_track,
            "front_wheels_radius": size.wheel_radius,
            "rear_wheels_radius": size.wheel_radius,
            "reference_timeout": vehicle.commands.actuator_timeout,
            "use_stamped_vel": True,
            # On hardware the rear speeds are split by the twist alone, so that they are ours.
            "open_loop": not gazebo,
            "base_frame_id": "base_footprint",
            "enable_odom_tf": False,
        },
    }
    if not gazebo:
        nodes[BROADCASTER]["extra_joints"] = list(FRONT_WHEEL_JOINTS)  # for their transforms
    return {f"/**/{name}": {"ros__parameters": values} for name, values in nodes.items()}


def trim_angles(vehicle: Vehicle, steering: float, wanted: tuple[float, float]) -> list[float]:
    """What the trims must add to the controller, which steers at 100% and by the rear track."""
    size = replace(vehicle.geometry, front_track=vehicle.geometry.rear_track)
    return [want - stock for want, stock in zip(wanted, size.wheel_angles(steering), strict=True)]
