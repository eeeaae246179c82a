"""The setting of the vehicle file that belongs to each value of a calibration."""

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.calibration.findings import Estimate, Findings

DIGITS = 4
KEYS = {
    "steering_gain": "calibration.steering_gain",
    "steering_offset": "calibration.steering_offset",
    "steering_asymmetry": "calibration.steering_asymmetry",
    "steering_dead_zone": "calibration.steering_dead_zone",
    "slip_gain": "calibration.slip_gain",
    "steering_delay": "calibration.steering_delay",
    "steering_lag": "steering.lag",
    "steering_rate": "steering.max_rate",
    "speed_scale": "calibration.speed_scale",
    "cornering_stiffness_front": "tyres.cornering_stiffness_front",
    "cornering_stiffness_rear": "tyres.cornering_stiffness_rear",
    "radius_mismatch": "odometry.radius_mismatch",
    "effective_track": "odometry.effective_track",
    "radius_error": "odometry.radius_error",
    "wheel_noise": "odometry.wheel_noise",
    "steering_noise": "odometry.steering_noise",
}


def rounded(value: float) -> float:
    return round(value, DIGITS) + 0.0  # never -0.0


def measured_settings(findings: Findings) -> dict[str, float]:
    """Each setting that was measured, by dotted name."""
    return {
        key: rounded(found.value)
        for name, key in KEYS.items()
        if isinstance(found := findings.values.get(name), Estimate)
    }


def changed_settings(findings: Findings, vehicle: Vehicle) -> dict[str, float]:
    """The measured settings that differ from the vehicle's. `--write` writes these."""
    present = vehicle.settings()
    return {key: new for key, new in measured_settings(findings).items() if new != present[key]}
