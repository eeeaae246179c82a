"""Estimates the cornering stiffnesses, from the base frame's sideslip and from the understeer."""

import math

from ackermann_kinematics.calibration.findings import Estimate, Findings, NotShownError
from ackermann_kinematics.calibration.fitting import RobustFit
from ackermann_kinematics.calibration.slip import BRISK
from ackermann_kinematics.calibration.steering_fit import SteeringFit
from ackermann_kinematics.calibration.turning import compliances
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.tyres import LEAST_STIFFNESS, MOST_STIFFNESS

TYRES = ("cornering_stiffness_front", "cornering_stiffness_rear")

_MODEL_ERROR = 0.03  # of a value; no tyre softens exactly as the model's do
_WIDEST = 0.5  # of the softer axle's compliance, with only the effects that the drive proves
_WIDEST_OF_ANY_MODEL = 0.1  # rad for each g, with all that it leaves possible
_DRIVE = "add a minute of brisk driving, with turns each way at several speeds"


def stiffness_findings(steering: SteeringFit, full: RobustFit, final: RobustFit) -> Findings:
    """Give both stiffnesses or neither, with the values of `final` and intervals of `full`."""
    if not steering.sideslip:
        raise NotShownError("only a pose, with position and heading, shows how far the car slides")
    if not steering.brisk:
        raise NotShownError(
            f"in turns of under {BRISK * GRAVITY:.0f} m/s² the tyres slip too little; {_DRIVE}"
        )
    size, base = steering.car.geometry, steering.sideslip.compliance
    gaps = [final.combined({"understeer": GRAVITY * axle.x}) for axle in size.axles]
    fitted = [
        Estimate.around(base.value + gap.value, math.hypot(base.margin, gap.margin)) for gap in gaps
    ]
    possible = [
        full.combined({"base_compliance": 1, "understeer": GRAVITY * axle.x}) for axle in size.axles
    ]
    values = compliances(final.values["understeer"], base.value, size)
    if max(values) > 1 / LEAST_STIFFNESS or min(each.high for each in possible) < 0:
        raise NotShownError(
            "the car does not slide as tyres do; check that the pose's heading is measured, and is"
            " not later than its position"
        )
    if (
        max(each.margin for each in fitted) > _WIDEST * max(values)
        or max(each.margin for each in possible) > _WIDEST_OF_ANY_MODEL
    ):
        raise NotShownError(f"the log cannot tell the tyres' slip from other effects; {_DRIVE}")
    found = {}
    for name, value, compliance in zip(TYRES, values, possible, strict=True):
        _, low, high = compliance.widened(_MODEL_ERROR * value).with_value(value)
        found[name] = Estimate(*(1 / max(each, 1 / MOST_STIFFNESS) for each in (value, high, low)))
    accel = steering.model.cornering.brisk * GRAVITY
    note = f"Real tyres soften towards their limit. This stiffness fits turns of {accel:.1f} m/s²."
    return Findings(found, notes=(note,))
