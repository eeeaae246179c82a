"""Fits `Turning` to a drive, with every effect that could look like a gain, offset or delay.

Each effect has a prior of the size that real cars have. Where a drive cannot tell it from one of
those values, that value's interval widens by as much as the effect could explain.
"""

import numpy as np
from scipy.signal import lfilter

from ackermann_kinematics.actuators import Calibration
from ackermann_kinematics.calibration.driven_axle import DrivenAxle
from ackermann_kinematics.calibration.findings import FaultError, NotShownError
from ackermann_kinematics.calibration.fitting import (
    FOLDS,
    JUMP,
    STUDENT,
    RobustFit,
    Unknown,
    Values,
    robust_std,
)
from ackermann_kinematics.calibration.recording import Array, Signal
from ackermann_kinematics.calibration.reference import Reference
from ackermann_kinematics.calibration.sideslip import Sideslip
from ackermann_kinematics.calibration.slip import BRISK, COMPLIANCE_SPREAD, SOFTENING
from ackermann_kinematics.calibration.turning import Turning, values_of
from ackermann_kinematics.calibration.windows import OVERLAP, span
from ackermann_kinematics.car import Car
from ackermann_kinematics.limits import GRAVITY

FLOOR = 2e-4  # rad

_LEAST_SWING = 0.04  # rad
_DELAYS = np.arange(-1, 2, 0.05)  # s
_USUAL_RESPONSE = 0.1  # s
_INERTIA = Unknown(0.8, 0.3, 0.2, 2)  # Small cars carry their mass near the middle.
_DEAD_ZONE_SPREAD = 0.025  # rad at the wheels
_TRIED_FRACTIONS = (0.3, 0.5, 0.65, 0.8, 0.9)  # of the fastest swing, or of the widest command
_MAX_SLIP_GAIN = Calibration.declared()["slip_gain"].high
_MAX_LIMITS = 2
_MEMORIES = (0.0, 0.3, 0.5, 0.7, 0.85)  # from errors that add up, to pure jitter
_CLEARLY_BETTER = 0.9  # of χ²
_SURELY_BETTER = 15.0  # less χ²


class SteeringFit:
    """The fits of one drive's steering. `speed` is the true speed. `sideslip` needs a pose."""

    def __init__(
        self,
        reference: Reference,
        command: Signal,
        speed: Signal,
        driven: DrivenAxle,
        sideslip: Sideslip | None,
        car: Car,
    ) -> None:
        self.reference, self.speed, self.car = reference, speed, car
        self._command, self._windows = command, reference.windows
        self._reach = self._windows.total(speed) / car.geometry.effective_wheelbase
        self.speeds = self._windows.total(speed) / self._windows.durations
        self.model = Turning(reference, command, speed, driven, car.geometry)
        self.brisk = self.model.cornering.brisk > BRISK
        # At speed, a small angle is a hard turn.
        self.least_swing = _LEAST_SWING / (4 if self.brisk else 1)
        self.present = values_of(car)
        self.sideslip, self._held = sideslip, dict(self.present)
        if sideslip:
            self._held["base_compliance"] = sideslip.compliance.value
            self._held["base_softening"] = sideslip.softening
        self.rough_gain, self._rough_offset, self._rough_response = self._rough_line()
        self._unknowns: dict[str, Unknown] = {}
        self._sound, self._memory = np.ones(len(self._windows), dtype=bool), 0.0

    def commands(self, delay: float = 0.0) -> Array:
        """The mean command of each window."""
        return self._windows.earlier(delay).total(self._command, True) / self._windows.durations

    def completed(self, values: Values) -> Values:
        """These values, together with those that the fit keeps fixed."""
        return {**self._held, **values}

    def errors(self, values: Values) -> Array:
        return self.model.errors(self.completed(values))

    def with_every_effect(self, latency: Unknown | None) -> RobustFit:
        """Fit all effects at once. `latency` is None if the drive cannot show it."""
        swing = span(self.commands())
        if abs(self.rough_gain) * swing < self.least_swing:
            if swing > 5 * _LEAST_SWING:
                raise FaultError(
                    "the car does not turn with the command; check the servo and the reference"
                )
            # Not even the offset: until the wheels swing both ways, play looks just like it.
            raise NotShownError(
                "the steering hardly changes as the car moves; drive slowly, weaving left and right"
            )
        self._unknowns = self._priors() | ({"latency": latency} if latency else {})
        found = self._refit(RobustFit(self.errors, self._unknowns, FLOOR).values)
        # A limit that is never met has no gradient, so several sizes are tried.
        for _ in range(_MAX_LIMITS):
            trials = [each for each in self._limits(found) if each.keys().isdisjoint(found.values)]
            costs = [found.cost_of(self._innovations({**found.values, **each})) for each in trials]
            cost = found.cost_of(self._innovations(found.values))
            if min(costs, default=cost) > min(_CLEARLY_BETTER * cost, cost - _SURELY_BETTER):
                break
            best = trials[int(np.argmin(costs))]
            self._unknowns |= {name: Unknown(size, size, 0) for name, size in best.items()}
            found = self._refit({**found.values, **best})
            found = self._refit(found.values)  # again, with the better model's noise
        return found

    def without(self, names: set[str], fit: RobustFit) -> RobustFit:
        """Repeat a fit, with the named values fixed as in the file or the sideslip."""
        free = {name: self._unknowns[name] for name in fit.values if name not in names}
        if "steering_dead_zone" in free:
            free["steering_dead_zone"] = free["steering_dead_zone"]._replace(low=0)
        if "slip_gain" in free:
            free["slip_gain"] = free["slip_gain"]._replace(high=_MAX_SLIP_GAIN)
        return RobustFit(self._innovations, free, FLOOR, fit.values)

    def misfit(self, values: Values) -> float:
        """A lack-of-fit test: the RMS steering error, in rad, that noise cannot explain.

        The windows are grouped by their command, which shows a nonlinear linkage, and by
        time, which shows a linkage that slipped.
        """
        errors, misfits = self.errors(values), [0.0]
        noise = robust_std(errors)
        errors = np.clip(errors, *np.quantile(errors, [0.02, 0.98]))
        for order in (np.argsort(self.commands(values["response"])), np.arange(len(errors))):
            groups = np.array_split(order, FOLDS)
            sizes = np.array([self._reach[each] @ self._reach[each] for each in groups])
            means = np.array([self._reach[each] @ errors[each] for each in groups]) / sizes
            by_chance = STUDENT * OVERLAP * noise**2 / sizes
            misfits.append(float(np.average(means**2 - by_chance, weights=sizes)))
        return float(np.sqrt(max(misfits)))

    def _limits(self, found: RobustFit) -> list[Values]:
        """Rate limits and end stops that this drive would have met."""
        fastest = self.model.fastest_swing(self.completed(found.values))
        commands = self.commands()
        widest = {"left_stop": commands.max(), "right_stop": -commands.min()}
        trials: list[Values] = []
        for fraction in _TRIED_FRACTIONS:
            stops = {name: fraction * float(reach) for name, reach in widest.items() if reach > 0}
            trials += [stops, *({name: stop} for name, stop in stops.items())]
            if fastest:
                trials.append({"slew": 1 / (fraction * fastest)})
        return trials

    def _refit(self, start: Values) -> RobustFit:
        """Fit by generalised least squares, for the kind of noise in the errors at `start`."""
        errors = self.errors(start)
        self._sound = np.abs(errors) < JUMP * max(robust_std(errors), FLOOR)
        self._memory = min(
            _MEMORIES, key=lambda each: np.std(_whitened(errors * self._sound, each))
        )
        return RobustFit(self._innovations, self._unknowns, FLOOR, start)

    def _innovations(self, values: Values) -> Array:
        return _whitened(self.errors(values) * self._sound, self._memory)

    def _priors(self) -> dict[str, Unknown]:
        gain, wheelbase = self.rough_gain, self.car.geometry.wheelbase
        priors = {
            "steering_gain": Unknown(gain, abs(gain)),
            "steering_offset": Unknown(self._rough_offset, 0.2),
            "response": Unknown(self._rough_response, 0.3, -2, 3),
            "lag_squared": Unknown(self.present["lag_squared"], 0.03, 0),
            "slip_gain": Unknown(0, 0.3),
            "steering_asymmetry": Unknown(0, 0.08),
            "steering_dead_zone": Unknown(0, _DEAD_ZONE_SPREAD / abs(gain)),
            "play": Unknown(0, 0.015),
            "understeer": Unknown(0, COMPLIANCE_SPREAD / (GRAVITY * wheelbase)),
            "base_compliance": Unknown(self.present["base_compliance"], COMPLIANCE_SPREAD, 0),
        }
        if self.sideslip:
            priors["base_compliance"] = Unknown.of(self.sideslip.compliance)
        if self.brisk:
            priors |= {"softening": SOFTENING, "inertia": _INERTIA}
        if self.reference.bias_spread:
            priors["gyro_bias"] = Unknown(0, self.reference.bias_spread)
        if self.reference.chord:
            # A point ahead of the axle turns early, which must not look like a quick servo.
            priors["ahead"] = Unknown(0, wheelbase)
            priors["response"] = Unknown(_USUAL_RESPONSE, _USUAL_RESPONSE, 0)
        return priors

    def _rough_line(self) -> tuple[float, float, float]:
        """Gain, offset and delay to start from. A gradient cannot find a distant delay."""
        turns = np.clip(self._windows.turn, *np.quantile(self._windows.turn, [0.02, 0.98]))
        lines = []
        for delay in _DELAYS.tolist():
            terms = np.column_stack([self._reach * self.commands(delay), self._reach])
            line = np.linalg.lstsq(terms, turns, rcond=1e-6)[0]
            # A regular weave fits as well half a period later, with the sign reversed.
            cost = np.var(terms @ line - turns) + 0.05 * np.var(turns)
            lines.append((cost * (1 + abs(delay - _USUAL_RESPONSE)), *line.tolist(), delay))
        _, gain, offset, delay = min(lines)
        # Turns in the wrong unit would start the fit beyond a right angle.
        shrink = max(1.0, abs(gain) * span(self.commands()) / 2)
        return gain / shrink, offset / shrink, delay


def _whitened(errors: Array, memory: float) -> Array:
    """Undo MA(1) noise: a reference's jitter adds to one window what it takes from the next."""
    return np.asarray(lfilter([1], [1, *np.zeros(OVERLAP - 1), -memory], errors))
