"""The steering's delay, lag and rate, apart from the latency of the reference that saw them."""

import math

from ackermann_kinematics.actuators import Calibration
from ackermann_kinematics.calibration.findings import Estimate, Findings
from ackermann_kinematics.calibration.fitting import Fit
from ackermann_kinematics.calibration.steering_fit import SteeringFit
from ackermann_kinematics.car import Car

TIMING = ("steering_delay", "steering_lag", "delay_plus_lag")

_WIDEST_DELAY = 0.06  # s
_WIDEST_RATE = 0.2  # of the value


def add_timing(steering: SteeringFit, full: Fit, final: Fit, findings: Findings) -> None:
    """The values are those of `final`, and their intervals also hold those of `full`."""
    car = steering.car
    if "slew" in final.values:
        _add_rate(final["slew"].covering(full["slew"]), car.steering.max_rate, findings)
    if steering.reference.chord:
        findings.withhold(TIMING, "a position without a heading cannot time it; record yaw too")
        return
    if "latency" not in final.values:
        why = "it looks like a late reference; record the wheel speed, and speed up and slow down"
        findings.withhold(TIMING, why)
        return
    stamping = car.tick / 2  # A log does not say when in its tick a sample was taken.
    latency = final["latency"].covering(full["latency"])
    findings.values["reference_latency"] = latency.widened(stamping)
    late = _delay_plus_lag(final).covering(_delay_plus_lag(full)).widened(stamping)
    if late.margin > _WIDEST_DELAY:
        why = "the log cannot tell it from play or latency; weave, and speed up and slow down"
        findings.withhold(TIMING, why)
    elif late.high < -car.tick or late.value > Calibration.declared()["steering_delay"].high:
        why = f"the turns come {late.value:+.2f} s after the commands; put both on one clock"
        findings.withhold(TIMING, why)
    else:
        late = Estimate(*(max(0.0, each) for each in late))
        lag = _lag(late, full, final, car)
        dead_time = late.value - lag.value, late.low - lag.high, late.high - lag.low
        findings.values |= {
            "delay_plus_lag": late,
            "steering_lag": lag,
            "steering_delay": Estimate(*(max(0.0, each) for each in dead_time)),
        }


def _delay_plus_lag(fit: Fit) -> Estimate:
    """Of the wheel speed and the reference, the earlier is taken to be on time."""
    latency = fit["latency"]
    if_late, if_on_time = fit.combined({"response": 1, "latency": -1}), fit["response"]
    if latency.value > 0:
        return if_late if latency.low > 0 else if_late.covering(if_on_time)
    return if_on_time if latency.high < 0 else if_on_time.covering(if_late)


def _lag(late: Estimate, full: Fit, final: Fit, car: Car) -> Estimate:
    """The part of `late` that is a lag. Trackers use the sum, which is known better."""
    lag = car.steering.lag
    if "lag_squared" in final.values or lag > late.high + car.tick / 2:
        lag = min(late.value, math.sqrt(final.values.get("lag_squared", math.inf)))
    possible = (min(late.high, math.sqrt(max(0.0, each))) for each in full["lag_squared"])
    return Estimate.around(lag).covering(Estimate(*possible))


def _add_rate(slew: Estimate, stated: float, findings: Findings) -> None:
    rate = 1 / slew.value
    if slew.margin < _WIDEST_RATE * slew.value and rate < stated:
        findings.values["steering_rate"] = Estimate(rate, 1 / slew.high, 1 / slew.low)
    findings.notes.append(f"The servo swings the wheels no faster than {rate:.2g} rad/s.")
