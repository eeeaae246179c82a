"""Estimates the steering's delay, lag and rate, separately from the reference's latency."""

import math

import numpy as np

from ackermann_kinematics.actuators import Calibration
from ackermann_kinematics.calibration.findings import Estimate, Findings, withheld
from ackermann_kinematics.calibration.fitting import RobustFit
from ackermann_kinematics.calibration.intervals import interval
from ackermann_kinematics.calibration.steering_fit import SteeringFit
from ackermann_kinematics.car import Car
from ackermann_kinematics.limits import GRAVITY

TIMING = ("steering_delay", "steering_lag", "delay_plus_lag")

_WIDEST_DELAY = 0.06  # s
_OF_THE_TYRES = 0.6  # of their lag, by which a real car's inertia may change it
_LATE_WHEELS = 0.008  # s by which the wheel speed may be late, which no log can show
_WIDEST_RATE = 0.2  # of the value
_RATE_MODEL_ERROR = 0.05  # of the value; no servo meets its limit exactly as the model's does


def timing_findings(steering: SteeringFit, full: RobustFit, final: RobustFit) -> Findings:
    """The values are those of `final`, and the intervals are those of `full`."""
    if steering.reference.chord:
        return withheld(TIMING, "positions without a heading cannot show it; record yaw too")
    if "latency" not in final.values:
        why = "it looks like a late reference; record the wheel speed, and speed up and slow down"
        return withheld(TIMING, why)
    car = steering.car
    seen = interval(steering, full, "latency").with_value(final.values["latency"])
    latency = Findings({"reference_latency": seen})
    # A log does not say when in its tick a sample was taken.
    late = _delay_plus_lag(full).widened(math.hypot(car.tick / 2, _LATE_WHEELS))
    # A lag of the body and one of the servo can swap places in a fit, unless the car slows down.
    slow = float(np.quantile(np.abs(steering.speeds), 0.1))
    compliance = max(0.0, steering.completed(final.values)["base_compliance"])
    late = late.widened(_OF_THE_TYRES * compliance * slow / GRAVITY)
    late = late.with_value(_delay_plus_lag(final).value)
    if late.margin > _WIDEST_DELAY:
        why = (
            "the log cannot tell it from play, latency or the tyres' lag;"
            " weave, and speed up and slow down"
        )
        return latency | withheld(TIMING, why)
    if late.high < -car.tick or late.value > Calibration.declared()["steering_delay"].high:
        why = f"the turns come {late.value:+.2f} s after the commands; put both on one clock"
        return latency | withheld(TIMING, why)
    late = Estimate(*(max(0.0, each) for each in late))
    lag = _lag(late, interval(steering, full, "lag_squared"), final, car)
    delay = _delay(late, lag)
    return latency | Findings(dict(zip(TIMING, (delay, lag, late), strict=True)))


def rate_findings(full: RobustFit, final: RobustFit, stated: float) -> Findings:
    """The servo's maximum rate, if the drive met it and it is under the `stated` one."""
    if "slew" not in final.values:
        return Findings()
    slew = final["slew"].covering(full["slew"])
    rate = 1 / slew.value
    note = f"The servo swings the wheels no faster than {rate:.2g} rad/s."
    if slew.margin < _WIDEST_RATE * slew.value and rate < stated:
        _, low, high = slew.widened(_RATE_MODEL_ERROR * slew.value)
        found = Estimate(rate, 1 / high, 1 / low)
        return Findings({"steering_rate": found}, notes=(note,))
    return Findings(notes=(note,))


def _delay_plus_lag(fit: RobustFit) -> Estimate:
    """The wheel speed or the reference, whichever is earlier, is assumed to be on time."""
    latency = fit["latency"]
    if_late, if_on_time = fit.combined({"response": 1, "latency": -1}), fit["response"]
    if latency.value > 0:
        return if_late if latency.low > 0 else if_late.covering(if_on_time)
    return if_on_time if latency.high < 0 else if_on_time.covering(if_late)


def _lag(late: Estimate, squared: Estimate, final: RobustFit, car: Car) -> Estimate:
    """The part of `late` that is a lag. Trackers use the sum, which is known better."""
    lag = car.steering.lag
    if "lag_squared" in final.values or lag > late.high + car.tick / 2:
        lag = min(late.value, math.sqrt(final.values.get("lag_squared", math.inf)))
    possible = (min(late.high, math.sqrt(max(0.0, each))) for each in squared)
    return Estimate(*possible).with_value(lag)


def _delay(late: Estimate, lag: Estimate) -> Estimate:
    """The rest of `late`, which is the dead time. The errors of the two are independent."""
    middle = (late.low + late.high - lag.low - lag.high) / 2
    possible = Estimate.around(middle, late.margin).widened(lag.margin)
    return Estimate(*(max(0.0, each) for each in possible.with_value(late.value - lag.value)))
