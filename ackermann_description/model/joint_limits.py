"""The limits of the model's joints. They also limit how far a live setting can be raised."""

import math
from dataclasses import dataclass, replace

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.limits import GRAVITY

_HEADROOM = 2.0  # Speeds and the steering rate can be raised this much while the car runs.
_MIN_SPEED = 1.0  # m/s; a slower car gets the joints of one this fast
STOP_MARGIN = 0.05  # rad; a joint that is driven into its stop sticks there
_CATCH_UP = 1.5  # A joint must be faster than its command to catch up with it.


@dataclass(frozen=True)
class JointLimits:
    """Angles are in rad, speeds in rad/s, and efforts in N·m."""

    steering_stop: float
    steering_speed: float
    steering_effort: float
    wheel_speed: float
    wheel_effort: float


def joint_limits(vehicle: Vehicle) -> JointLimits:
    """Return limits that suit the inner steered wheel, and the wheel that rolls fastest."""
    size, calibration = vehicle.geometry, vehicle.calibration
    # The stock controller steers by the rear track, so the wider of the two counts.
    widest = replace(size, front_track=size.widest_track)
    commanded = min(vehicle.max_actuator_angle, size.steering_reach)
    lock, nudge = max(commanded, vehicle.steering.max_angle), 1e-6
    inner, nearly = (max(map(abs, widest.wheel_angles(each))) for each in (lock, lock - nudge))
    inner_per_steering = (inner - nearly) / nudge
    actuator_per_steering = max(
        1.0, (1 + 2 * calibration.slip_gain * lock) / calibration.steering_gain
    )
    maximum = _live_maxima(vehicle)
    rim_speed = maximum["limits.max_speed"] / calibration.speed_scale
    spins = [
        spin
        for each in (lock, lock / 2, 0.0)
        for spin in widest.wheel_speeds(widest.wheels, rim_speed * size.advance(each), each)
    ]
    weight = vehicle.mass * GRAVITY
    return JointLimits(
        steering_stop=inner + STOP_MARGIN,
        steering_speed=(
            _CATCH_UP * maximum["steering.max_rate"] * inner_per_steering * actuator_per_steering
        ),
        steering_effort=vehicle.tyres.simulated_friction * weight * size.wheelbase,
        wheel_speed=_CATCH_UP * max(spins),
        wheel_effort=vehicle.tyres.simulated_friction * weight * size.wheel_radius,
    )


def check_within_reach(spawned: Vehicle, key: str, value: float) -> None:
    """Refuse a live setting that needs more than the joints or tyres of the running car allow."""
    maximum = _live_maxima(spawned).get(key, math.inf)
    if value > maximum:
        raise SettingError(
            key,
            f"{value:g} is beyond the {maximum:.4g} that the running car's joints and tyres allow;"
            " change the vehicle file and launch again",
        )


def _live_maxima(vehicle: Vehicle) -> dict[str, float]:
    limits, grip = vehicle.limits, vehicle.grip
    speed = _HEADROOM * max(limits.max_speed, limits.max_reverse_speed, _MIN_SPEED)
    return {
        "steering.max_angle": vehicle.steering.max_angle,
        "steering.max_rate": _HEADROOM * vehicle.steering.max_rate,
        "limits.max_speed": speed,
        "limits.max_reverse_speed": speed,
        "limits.max_accel": max(limits.max_accel, grip.traction(math.inf)),
        "limits.max_decel": max(limits.max_decel, grip.traction(-math.inf)),
        "limits.emergency_decel": max(limits.emergency_decel, grip.traction(-math.inf)),
        "limits.max_lateral_accel": max(limits.max_lateral_accel, grip.cornering),
    }
