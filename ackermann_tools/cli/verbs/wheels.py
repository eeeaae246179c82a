"""`ackermann wheels`."""

import math

import click

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.inhibits import Cause
from ackermann_tools.cli import options


@click.command()
@click.option("--speed", type=options.finite, required=True, metavar="V", help="In m/s.")
@click.option("--yaw-rate", type=options.finite, metavar="W", help="In rad/s, left positive.")
@click.option("--steering", type=options.finite, metavar="D", help="In rad, left positive.")
@options.vehicle_options
@options.json_option
def wheels(
    speed: float, yaw_rate: float | None, steering: float | None, vehicle: Vehicle, as_json: bool
) -> None:
    """Print the radius, and every wheel's angle and speed, for one motion."""
    size = vehicle.geometry
    steering = _steering(vehicle, speed, yaw_rate, steering)
    curvature = size.curvature(steering)
    angle = vehicle.wheel_angle(Motion(speed, steering))
    left, right = size.wheel_angles(angle, vehicle.steering.ackermann_percent)
    front, rear = size.front_wheel_speeds(speed, steering), size.rear_wheel_speeds(speed, steering)
    servo, rpm = vehicle.servo_and_motor(speed, steering)
    figures = {
        "speed": (speed, "m/s"),
        "yaw_rate": (speed * curvature, "rad/s"),
        "steering": (steering, "rad"),
        "radius": (1 / curvature if curvature else math.inf, "m"),
        "left_steering": (left, "rad"),
        "right_steering": (right, "rad"),
        "front_left_speed": (front[0], "rad/s"),
        "front_right_speed": (front[1], "rad/s"),
        "rear_left_speed": (rear[0], "rad/s"),
        "rear_right_speed": (rear[1], "rad/s"),
        "servo_angle": (servo, "rad"),
        "motor_rpm": (rpm, "RPM"),
    }
    if vehicle.tyres.stiffness_known:
        sideways = vehicle.vehicle_model.twist(speed, steering).left
        figures["understeer"] = angle - steering, "rad"
        figures["rear_slip_angle"] = math.atan2(-sideways, abs(speed)), "rad"
    lines = [
        f"{name.replace('_', ' '):<18}{value:>10.4f} {unit}"
        + (f"  ({math.degrees(value):.2f}°)" if unit == "rad" else "")
        for name, (value, unit) in figures.items()
    ]
    fastest = min(vehicle.limits.top_speed(speed), vehicle.cornering_speed(steering))
    if abs(speed) > fastest:
        lines.append(
            f"The supervisor would keep this arc, and hold the speed to {fastest:.4f} m/s."
        )
    result = {name: value if math.isfinite(value) else None for name, (value, _) in figures.items()}
    options.show(result, "\n".join(lines), as_json)


def _steering(vehicle: Vehicle, speed: float, yaw_rate: float | None, given: float | None) -> float:
    if yaw_rate is not None and given is None:
        if yaw_rate and not speed:
            raise AckermannError(str(Cause.TURN_IN_PLACE()))
        given = vehicle.geometry.steering_for(yaw_rate / speed) if speed else 0.0
    elif yaw_rate is not None or given is None:
        raise AckermannError("give one of --yaw-rate and --steering")
    if abs(given) > vehicle.steering.max_angle:
        raise AckermannError(
            f"a steering angle of {given:.4f} rad is beyond steering.max_angle,"
            f" {vehicle.steering.max_angle:g} rad; the tightest"
            f" radius is {vehicle.turning_radius:.3f} m"
        )
    if abs(given) > (most := vehicle.max_steering(speed)):
        raise AckermannError(
            f"at {speed:g} m/s the car understeers, so that full lock gives a steering of only"
            f" {most:.4f} rad; the tightest radius is {1 / vehicle.geometry.curvature(most):.3f} m"
        )
    return given
