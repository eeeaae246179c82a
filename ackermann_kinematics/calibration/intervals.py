"""The interval of a steering value: the fit's own error, and the error of its model.

A real linkage is not linear, and no tyre softens exactly as the model's do. The errors that follow
from this do not shrink with a longer drive, so no fit can see them. The margins here make 95% of
the intervals contain the truth on the realistic cars of benchmarks/calibration.py. They are larger
for a brisk drive, which uses only small steering angles at speed.
"""

from ackermann_kinematics.calibration.findings import Estimate
from ackermann_kinematics.calibration.fitting import RobustFit
from ackermann_kinematics.calibration.steering_fit import SteeringFit

_MODEL_ERRORS = {  # in a slow drive, and in a brisk one
    "steering_gain": (0.01, 0.04),
    "steering_offset": (0.001, 0.003),
    "steering_asymmetry": (0.003, 0.027),
    "steering_dead_zone": (0.001, 0.0025),
    "slip_gain": (0.03, 0.09),
    "play": (0.002, 0.001),
    "understeer": (0.0, 0.0),
    "latency": (0.003, 0.012),
    "lag_squared": (0.005, 0.005),
}


def interval(steering: SteeringFit, full: RobustFit, name: str) -> Estimate:
    """The estimate of the fit that has every effect, widened by the error of the model."""
    slow, brisk = _MODEL_ERRORS[name]
    return full[name].widened(brisk if steering.brisk else slow)
