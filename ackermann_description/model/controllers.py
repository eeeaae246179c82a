"""The settings of ros2_control, and how to speak to the stock steering controller."""

from dataclasses import replace
from typing import Any

from ackermann_description.model.urdf import Target
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.joints import REAR_WHEEL_JOINTS, STEERING_JOINTS, TRIM_JOINTS

BROADCASTER = "joint_state_broadcaster"
STEERING_CONTROLLER = "ackermann_steering_controller"
TRIM_CONTROLLER = "trim_controller"

_TYPES = {
    BROADCASTER: "joint_state_broadcaster/JointStateBroadcaster",
    STEERING_CONTROLLER: "ackermann_steering_controller/AckermannSteeringController",
    TRIM_CONTROLLER: "position_controllers/JointGroupPositionController",
}
_GAZEBO_RATE = 250  # Hz: once a physics step. Gazebo's steering lags by 10 of these periods.


def controller_names(target: Target) -> list[str]:
    return [name for name in _TYPES if target == "gazebo" or name != TRIM_CONTROLLER]


def check_steerable(vehicle: Vehicle) -> None:
    """The controller takes the actuator's command for an angle, which a motor board need not."""
    if vehicle.max_actuator_angle > vehicle.geometry.widest_steering:
        raise SettingError(
            "calibration.steering_gain",
            f"full lock would need a command of {vehicle.max_actuator_angle:.2f} rad, which the"
            " steering controller cannot give; lower steering.max_angle, or use controller:=false",
        )


def controller_settings(vehicle: Vehicle, target: Target = "gazebo") -> dict[str, Any]:
    """The content of `controllers.yaml`, for a car in any namespace."""
    size = vehicle.geometry
    rate = _GAZEBO_RATE if target == "gazebo" else 2 * vehicle.commands.rate
    nodes: dict[str, dict[str, Any]] = {
        "controller_manager": {
            "update_rate": rate,
            **{name: {"type": _TYPES[name]} for name in controller_names(target)},
        },
        BROADCASTER: {"update_rate": vehicle.commands.rate},
        STEERING_CONTROLLER: {
            # The controller takes its joints as [right, left].
            "front_wheels_names": list(reversed(STEERING_JOINTS)),
            "rear_wheels_names": list(reversed(REAR_WHEEL_JOINTS)),
            "wheelbase": size.wheelbase,
            "front_wheel_track": size.front_track,
            "rear_wheel_track": size.rear_track,
            "front_wheels_radius": size.wheel_radius,
            "rear_wheels_radius": size.wheel_radius,
            "reference_timeout": vehicle.commands.actuator_timeout,
            "use_stamped_vel": True,
            # Without an angle sensor, there is nothing to split the rear speeds by but the command.
            "open_loop": target == "hardware" and vehicle.odometry.steering_source != "sensor",
            "base_frame_id": "base_footprint",
            "enable_odom_tf": False,
        },
    }
    if target == "gazebo":
        nodes[TRIM_CONTROLLER] = {"joints": list(TRIM_JOINTS)}
    return {f"/**/{name}": {"ros__parameters": values} for name, values in nodes.items()}


def trim_angles(vehicle: Vehicle, steering: float, wanted: tuple[float, float]) -> list[float]:
    """What the trims must add to the controller, which steers at 100% and by the rear track."""
    size = replace(vehicle.geometry, front_track=vehicle.geometry.rear_track)
    return [want - stock for want, stock in zip(wanted, size.wheel_angles(steering), strict=True)]
