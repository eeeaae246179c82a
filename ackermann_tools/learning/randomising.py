"""Draws the true car of one episode, which differs from its file as a real car does."""

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.tyres import LEAST_STIFFNESS, MOST_STIFFNESS
from ackermann_tools.simulation import TrueCar

_UNKNOWN_STIFFNESS = 8.0  # 1/rad; between a model car's tyres and a road car's
_ALIKE = 0.25  # how much the two axles differ, as a fraction of how much both do


def random_car(twin: Vehicle, spread: float, dice: np.random.Generator) -> TrueCar:
    """A car that differs from `twin` at random. A `spread` of 0 gives exactly `twin`."""
    delay = twin.calibration.steering_delay
    if not spread:
        return TrueCar(steering_delay=delay, keep_calibration=True)
    tyres, front, friction, mass, lag, late, gain, offset, radius, bias = (
        spread * dice.uniform(-1, 1, 10)
    ).tolist()
    stated = twin.tyres.cornering_stiffness_front, twin.tyres.cornering_stiffness_rear
    front_stiffness, rear_stiffness = (
        min(max((each or _UNKNOWN_STIFFNESS) * 1.25**power, LEAST_STIFFNESS), MOST_STIFFNESS)
        for each, power in zip(stated, (tyres + _ALIKE * front, tyres), strict=True)
    )
    return TrueCar(
        cornering_stiffness_front=front_stiffness,
        cornering_stiffness_rear=rear_stiffness,
        friction=min(max(twin.tyres.simulated_friction * 1.15**friction, 0.05), 3.0),
        mass_scale=1.15**mass,
        lag_scale=1.5**lag,
        steering_delay=min(max(0.0, delay + 0.01 * spread + 0.02 * late), 1.0),
        steering_gain=1.05**gain,
        steering_offset=0.01 * offset,
        radius_scale=1.02**radius,
        gyro_bias=0.01 * bias,
        noise=True,
        keep_calibration=True,
    )
