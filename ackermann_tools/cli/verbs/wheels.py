"""`ackermann wheels`."""

import math

import click

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Motion, clamp
from ackermann_kinematics.supervisor.inhibits import Cause
from ackermann_tools.cli import options
from ackermann_tools.logs.run_measures import wheel_label

_ROUNDING = 1e-3  # rad


@click.command()
@click.option(
    "--speed", type=options.finite, required=True, metavar="V", help="Base frame speed, in m/s."
)
@click.option("--yaw-rate", type=options.finite, metavar="W", help="In rad/s, left positive.")
@click.option("--steering", type=options.finite, metavar="D", help="In rad, left positive.")
@options.vehicle_options
@options.json_option
def wheels(
    speed: float, yaw_rate: float | None, steering: float | None, vehicle: Vehicle, as_json: bool
) -> None:
    """Print the radius, and every wheel's angle and speed, for one motion."""
    size, percent = vehicle.geometry, vehicle.steering.ackermann_percent
    speed, steering = _motion(vehicle, speed, yaw_rate, steering)
    curvature = size.curvature(steering)
    angle = vehicle.wheel_angle(Motion(speed, steering))
    angles = zip(size.steered_wheels, size.wheel_angles(angle, percent), strict=True)
    spins = zip(size.wheels, size.wheel_speeds(size.wheels, speed, steering), strict=True)
    servo, rpm = vehicle.servo_and_motor(speed, steering)
    figures = {
        "speed": (speed, "m/s"),
        "yaw_rate": (speed * curvature, "rad/s"),
        "steering": (steering, "rad"),
        "radius": (1 / curvature if curvature else math.inf, "m"),
        **{f"{wheel_label(size, wheel)} steering": (at, "rad") for wheel, at in angles},
        **{f"{wheel.name}_speed": (spin, "rad/s") for wheel, spin in spins},
        "servo_angle": (servo, "rad"),
        "motor_rpm": (rpm, "RPM"),
    }
    if vehicle.tyres.stiffness_known:
        _, rear_lag = vehicle.vehicle_model.lags(speed)
        figures["understeer"] = angle - steering, "rad"
        figures["rear_slip_angle"] = math.atan(rear_lag * abs(speed) * curvature), "rad"
    lines = [
        f"{name.replace('_', ' '):<21}{value:>10.4f} {unit}"
        + (f"  ({math.degrees(value):.2f}°)" if unit == "rad" else "")
        for name, (value, unit) in figures.items()
    ]
    fastest = vehicle.top_speed(speed, steering)
    if abs(speed) > fastest:
        lines.append(
            f"The supervisor would keep this arc, and limit the speed to {fastest:.4f} m/s"
            + (f" and the yaw rate to {abs(fastest * curvature):.4f} rad/s." if curvature else ".")
        )
    result = {
        name.replace(" ", "_"): value if math.isfinite(value) else None
        for name, (value, _) in figures.items()
    }
    options.show(result, "\n".join(lines), as_json)


def _motion(vehicle: Vehicle, speed: float, yaw_rate: float | None, given: float | None) -> Motion:
    size, lock = vehicle.geometry, vehicle.steering.max_angle
    if yaw_rate is not None and given is None:
        if yaw_rate and not speed:
            if not vehicle.turns_in_place:
                raise AckermannError(str(Cause.TURN_IN_PLACE()))
            return Motion(abs(yaw_rate) / size.curvature(lock), math.copysign(lock, yaw_rate))
        given = size.steering_for(yaw_rate / speed) if speed else 0.0
    elif yaw_rate is not None or given is None:
        raise AckermannError("give one of --yaw-rate and --steering")
    if abs(given) > lock + _ROUNDING:
        raise AckermannError(
            f"a steering angle of {given:.4f} rad is beyond steering.max_angle, {lock:g} rad;"
            f" the tightest radius is {1 / size.curvature(lock):.3f} m"
        )
    if abs(given) > (most := vehicle.max_steering(speed)) + _ROUNDING:
        raise AckermannError(
            f"at {speed:g} m/s the car understeers, so that full lock gives a steering of only"
            f" {most:.4f} rad; the tightest radius is {1 / vehicle.geometry.curvature(most):.3f} m"
        )
    return Motion(speed, clamp(given, most))
