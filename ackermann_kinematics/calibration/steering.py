"""Steering gain, offset, delay and slip gain, from commands and the turns that followed."""

import math
from dataclasses import asdict

import numpy as np

from ackermann_kinematics.actuators import Calibration
from ackermann_kinematics.calibration.findings import (
    Comparison,
    Estimate,
    Findings,
    Withheld,
    judged,
)
from ackermann_kinematics.calibration.fitting import Fit, Unknown, Values, fit, typical
from ackermann_kinematics.calibration.recording import Array, Signal
from ackermann_kinematics.calibration.turning import Turning
from ackermann_kinematics.calibration.windows import Windows, span
from ackermann_kinematics.car import Car
from ackermann_kinematics.limits import GRAVITY

STEERING = ("steering_gain", "steering_offset", "steering_delay", "delay_plus_lag", "slip_gain")
FLOOR = 2e-4  # rad

_DECLARED = Calibration.declared()
_LEAST_SWING = 0.04  # rad
_BRISK = 0.1  # v² / (g·L), from which understeer counts
_WORST_FIT = 0.5  # of a turn
_WIDEST_GAIN = 0.1  # of the value
_WIDEST_OFFSET = 0.01  # rad
_WIDEST_DELAY = 0.06  # s
_WIDEST_SLIP = 0.15  # 1/rad, or a quarter of the value
_DELAYS = np.arange(-1, 2, 0.05)  # s
_WEAVE = "drive slowly, weaving left and right"


class SteeringFit:
    """`speed` is the true speed. `biased` says that the turns are by a gyro of unknown bias."""

    def __init__(
        self, windows: Windows, command: Signal, speed: Signal, car: Car, biased: bool
    ) -> None:
        self._windows, self._command, self._car = windows, command, car
        self._distance = windows.total(speed)
        self._speeds = self._distance / windows.durations
        self._brisk = math.sqrt(_BRISK * GRAVITY * car.geometry.wheelbase)
        self._understeer_shows = span(self._speeds**2) > self._brisk**2
        self._model = Turning(windows, command, speed, car.geometry.wheelbase)
        self._bias = {"gyro_bias": Unknown(0, 0.05)} if biased else {}
        self._present = self._as_written(asdict(car.calibration))

    def add_to(self, findings: Findings) -> Array | None:
        """Find what the drive shows. Returns the error of each turn, if the gain is among that."""
        commands = self._commands(0.0)
        gain, offset, late = self._rough_line()
        if abs(gain) * span(commands) < _LEAST_SWING:
            # Not even the offset: until the wheels swing both ways, play looks just like it.
            findings.withhold(STEERING, f"the steering hardly changes on the move; {_WEAVE}")
            if span(commands) > 5 * _LEAST_SWING:
                findings.fault(
                    STEERING,
                    "the car does not turn with the command; check the servo and the reference",
                )
            return None
        limits = _DECLARED["steering_gain"]
        unknowns = self._bias | {
            "steering_gain": Unknown(gain, abs(gain)),
            "steering_offset": Unknown(offset, 0.2),
            "delay_plus_lag": Unknown(late, 0.2, -2, 3),
            "lag_share": Unknown(0.5, 0.5, 0, 1),
        }
        found = self._fit(unknowns | {"slip_gain": Unknown(0, 1)})
        drive = "drive both gentle and tight turns, each way"
        widest = max(_WIDEST_SLIP, found.values["slip_gain"] / 4)
        slip = judged(found["slip_gain"], widest, drive, _DECLARED["slip_gain"])
        if isinstance(slip, Withheld):
            found = self._fit(unknowns)

        gain, margin = found["steering_gain"]
        errors = self._errors(found.values)
        if typical(errors) > _WORST_FIT * float(np.std(self._windows.turn)):
            why = "the turns do not follow the command; check the columns, their units and clocks"
            findings.withhold(STEERING, why)
        elif margin > _WIDEST_GAIN * abs(gain):
            findings.withhold(STEERING, f"the log leaves the gain too uncertain; {_WEAVE}")
        elif gain < 0:
            findings.fault(
                STEERING,
                "a sign is reversed: the car turns right on a positive steering command."
                " Reverse the servo (drivetrain.servo_reversed), unless the log's speed or"
                " yaw rate is what is backward; forward and left are positive",
            )
        elif not limits.low <= gain <= limits.high:
            findings.fault(
                STEERING,
                f"the steering gain comes out at {gain:.3g}, outside {limits.allowed}; give the"
                " command in rad or -1 to 1, speed in m/s, and yaw in rad or rad/s, not degrees",
            )
        elif abs(offset := found.values["steering_offset"]) > _DECLARED["steering_offset"].high:
            why = f"straight ahead is at a command of {-offset / gain:.3g}; centre it on zero"
            findings.fault(STEERING, why)
        else:
            findings.values["slip_gain"] = slip
            self._accept(found, findings)
            return errors
        return None

    def _commands(self, delay: float) -> Array:
        """The mean command of each window."""
        windows, command = self._windows, self._command
        start, end = (command.integral(at - delay, True) for at in (windows.starts, windows.ends))
        return (end - start) / windows.durations

    def _rough_line(self) -> tuple[float, float, float]:
        """Gain, offset and delay to start from. A gradient alone stalls on a distant delay."""
        reach = self._distance / self._car.geometry.wheelbase
        wanted = np.clip(self._windows.turn, *np.quantile(self._windows.turn, [0.02, 0.98]))
        lines = []
        for delay in _DELAYS.tolist():
            terms = np.column_stack([reach * self._commands(delay), reach])
            line = np.linalg.lstsq(terms, wanted, rcond=1e-6)[0]
            # A regular weave fits as well half a period later, with the sign reversed.
            miss = np.var(terms @ line - wanted) + 0.05 * np.var(wanted)
            lines.append((miss * (1 + abs(delay - 0.1)), *line.tolist(), delay))
        _, gain, offset, delay = min(lines)
        # Turns in the wrong unit would start the fit beyond a right angle.
        shrink = max(1.0, abs(gain) * span(self._commands(0.0)) / 2)
        return gain / shrink, offset / shrink, delay

    def _errors(self, values: Values) -> Array:
        return self._model.turns({**self._present, **values}) - self._windows.turn

    def _fit(self, unknowns: dict[str, Unknown]) -> Fit:
        """With understeer, if the drive shows any: it would pass for a lower gain."""
        if self._understeer_shows:
            found = fit(self._errors, unknowns | {"understeer": Unknown(0, 0.2)}, FLOOR)
            if found["understeer"].value > found["understeer"].margin:
                return found
        return fit(self._errors, unknowns, FLOOR)

    def _accept_offset(self, found: Fit, findings: Findings) -> None:
        drive = "stand still for two seconds, to show the gyro's bias" if self._bias else _WEAVE
        if self._bias and span(self._speeds) < np.mean(np.abs(self._speeds)) / 2:
            findings.withhold(("steering_offset",), f"at one speed it looks like bias; {drive}")
            return
        findings.values["steering_offset"] = judged(
            found["steering_offset"], _WIDEST_OFFSET, drive, _DECLARED["steering_offset"]
        )

    def _accept(self, found: Fit, findings: Findings) -> None:
        findings.values["steering_gain"] = found["steering_gain"]
        self._accept_offset(found, findings)
        self._accept_delay(found["delay_plus_lag"], findings)
        if "slip_gain" not in found.values:
            findings.notes.append(
                "The gain is that of the angles that were driven, with slip_gain as it stands."
            )
        if understeer := found.values.get("understeer"):
            findings.notes.append(
                f"The car understeers: its turns widen by 1 + {understeer:.2g}·v²."
                " The gain is that of slow driving."
            )
        elif not self._understeer_shows and (speed := np.abs(self._speeds).mean()) > self._brisk:
            findings.notes.append(
                f"The gain is that at {speed:.1f} m/s. Vary the speed to tell it from understeer."
            )

        def predicted(values: Values) -> Array:
            known = {
                name: value
                for name, value in values.items()
                if isinstance(findings.values.get(name), Estimate)
            }
            return self._model.turns(self._as_written(asdict(self._car.calibration) | known))

        # Before, the speed was not known either.
        scale = self._car.calibration.speed_scale
        before = self._model.turns(self._present) * scale / findings.value("speed_scale", scale)
        turns = self._windows.turn, before, found.held_out(predicted)
        findings.comparisons["yaw_rate"] = Comparison(
            self._windows.middles, *(each / self._windows.durations for each in turns)
        )

    def _accept_delay(self, late: Estimate, findings: Findings) -> None:
        names, lag = ("steering_delay", "delay_plus_lag"), self._car.steering.lag
        declared = _DECLARED["steering_delay"]
        if late.margin > _WIDEST_DELAY:
            findings.withhold(names, "the log cannot time it; swing the steering while driving")
        elif not -late.margin - self._car.tick <= late.value <= declared.high + lag:
            why = f"the turns come {late.value:+.2f} s after the commands; put both on one clock"
            findings.withhold(names, why)
        else:
            findings.values["delay_plus_lag"] = Estimate(max(0.0, late.value), late.margin)
            findings.values["steering_delay"] = Estimate(max(0.0, late.value - lag), late.margin)
            if late.value + late.margin + self._car.tick / 2 < lag:
                findings.notes.append(
                    f"The steering is quicker than steering.lag ({lag:g} s) alone allows;"
                    f" lower that to {max(0.0, late.value):.3f}."
                )

    def _as_written(self, values: Values) -> dict[str, float]:
        """The model's values as a vehicle file can hold them: with its own lag, and no more."""
        lag = self._car.steering.lag
        late = max(lag, values.get("delay_plus_lag", values["steering_delay"] + lag))
        share = lag / late if late else 0.0
        return {
            **values,
            "delay_plus_lag": late,
            "lag_share": share,
            "understeer": 0,
            "gyro_bias": 0,
        }
