"""Removes a real car's calibration from its settings. A simulated car lacks those errors."""

import math
from collections.abc import Mapping

from ackermann_description.vehicle.vehicle import Vehicle

_CORRECTIONS = (
    "calibration.",
    *("odometry.radius_mismatch", "odometry.effective_track", "odometry.direction_source"),
)


def uncalibrated(settings: Mapping[str, object], scrub: float) -> dict[str, object]:
    """Return the settings of the car without its errors.

    Below 100% Ackermann, simulated tyres scrub too, so the `slip_gain` that they need is kept. That
    is `scrub` with parallel wheels, and in both simulators about √½ of it at 50%.
    """
    vehicle = Vehicle.from_settings(settings)
    needed = scrub * math.sqrt(1 - vehicle.steering.ackermann_percent / 100)
    kept = {key: value for key, value in settings.items() if not key.startswith(_CORRECTIONS)}
    return kept | {"calibration.slip_gain": min(max(0.0, vehicle.calibration.slip_gain), needed)}
