"""The command path: choose a source, watchdog, (speed, steering), limits, wheel targets."""

import math
from typing import NamedTuple

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import STOP, Command, Motion, towards
from ackermann_kinematics.supervisor.arbiter import Arbiter, Offer
from ackermann_kinematics.supervisor.emergency_stop import EmergencyStop
from ackermann_kinematics.supervisor.limiter import Limiter

_LONGEST_STEP = 1.5  # ticks; a stall must not become one big step
_PERCENT_RATE = 100.0  # %/s, when the Ackermann percentage is changed live
_LONGEST_TIMEOUT = 2.0  # s of asking for more than full lock, before it is called a mistake
_NEAR_LOCK = 0.95
_COMPLAINT_LASTS = 3.0  # s

NOT_FINITE = "a command was not finite, and was taken as a stop"
TOO_OLD = "commands are refused: their stamps are older than the timeout, or from another clock"
FROM_THE_FUTURE = "stamps are ahead of this clock, and are ignored; check use_sim_time"
SIDEWAYS = "linear.y is ignored: a car cannot move sideways"
TURN_IN_PLACE = "a car cannot turn in place; give a speed with the yaw rate"
TOO_TIGHT = "keeps asking for turns tighter than full lock; raise the planner's turning radius"


class Decision(NamedTuple):
    """The result of one tick."""

    asked: Motion
    sent: Motion
    """Within every limit."""
    actuators: Motion
    """`sent` with the calibration inverted: what the controller or motor board is told."""
    wheel_angles: tuple[float, float]
    wheel_speeds: tuple[float, float]
    """Left and right, in rad at the front and rad/s at the rear."""
    source: str
    binding: set[str]
    stopping: str
    """Why the car stands or is braking to a stop; empty while it drives."""
    emergency: bool


class Supervisor:
    """Stands between the sources and the actuators. Call `tick` at `car.commands.rate`.

    Assign to `car` to change live settings; the motion follows at the permitted rates.
    """

    def __init__(self, car: Car, steering: float = 0.0) -> None:
        self.car = car
        self._arbiter = Arbiter(car.sources)
        self._emergency = EmergencyStop(car.commands.heartbeat)
        self._percent = car.steering.ackermann_percent
        self._clock: float | None = None
        self._time = 0.0
        self._ticked_at = -car.tick
        self._too_tight_for = 0.0
        self._complaints: dict[tuple[str, str], float] = {}
        self.start_from(steering)

    def start_from(self, steering: float) -> None:
        """Begin at rest with the wheels where they are."""
        self._limiter = Limiter(Motion(0.0, steering))
        self._wheels = self.car.steering_response(steering)

    def offer(self, source: str, command: Command, now: float, age: float = 0.0) -> None:
        """Take a command. `age` is by its stamp, if it has one; the watchdog goes by arrival."""
        self._keep_time(now)
        timeout = self._arbiter.timeout(source, self.car.commands)
        if age > timeout:
            self._complain(source, TOO_OLD)
            return
        if age < -timeout:
            self._complain(source, FROM_THE_FUTURE)
        if not (math.isfinite(command.speed) and math.isfinite(command.turn)):
            self._complain(source, NOT_FINITE)
            command = STOP
        if command.sideways:
            self._complain(source, SIDEWAYS)
        if not self._emergency.reason(self._time):
            self._arbiter.offer(source, command, self._time)

    def emergency_stop(self, pressed: bool, now: float) -> None:
        """Take the state of the emergency stop, which is also its heartbeat."""
        self._keep_time(now)
        self._emergency.hear(pressed, self._time)

    def release(self, now: float) -> None:
        """End an emergency stop and a hold-off, or raise the reason why not."""
        self._keep_time(now)
        was_stopped = self._emergency.reason(self._time)
        self._emergency.release(self._time)
        self._arbiter.end_hold_off()
        if was_stopped:
            self._arbiter.forget_commands()

    def tick(self, now: float) -> Decision:
        self._keep_time(now)
        car, elapsed = self.car, self._time - self._ticked_at
        duration = min(elapsed, _LONGEST_STEP * car.tick)
        self._ticked_at = self._time

        emergency = self._emergency.reason(self._time)
        offer = None if emergency else self._arbiter.choose(self._time, car.commands)
        asked = self._motion_asked(offer, duration)
        # A stream needs no more smoothing than the gaps that it leaves.
        gap = max(0.0, offer.interval - car.tick) if offer else 0.0
        sent = self._limiter.step(
            car,
            asked,
            duration,
            wheels_at=self._wheels.advance(elapsed),
            smoothing=min(car.commands.smoothing, gap),
            emergency=bool(emergency),
        )
        self._wheels.command(sent.steering)

        percent = car.steering.ackermann_percent
        self._percent = towards(self._percent, percent, _PERCENT_RATE * duration)
        actuators = Motion(
            sent.speed / car.calibration.speed_scale, car.calibration.actuator_angle(sent.steering)
        )
        return Decision(
            asked,
            sent,
            actuators,
            car.geometry.wheel_angles(actuators.steering, self._percent),
            car.geometry.rear_wheel_speeds(actuators.speed, sent.steering),
            offer.source if offer else "",
            self._limiter.binding,
            emergency or self._why_stopping(offer, asked, sent),
            bool(emergency),
        )

    def complaints(self) -> list[str]:
        """The mistakes that sources have made lately."""
        return [
            f"{self.car.sources[source].topic}: {mistake}"
            for (source, mistake), made_at in self._complaints.items()
            if self._time - made_at < _COMPLAINT_LASTS
        ]

    def _keep_time(self, now: float) -> None:
        """Follow the caller's clock with one that never runs backwards."""
        elapsed = 0.0 if self._clock is None else now - self._clock
        self._clock = now
        if elapsed < 0:
            self._arbiter.forget_commands()  # Their age can no longer be known.
        self._time += max(0.0, elapsed)

    def _motion_asked(self, offer: Offer | None, duration: float) -> Motion:
        held = self._limiter.motion.steering
        if offer is None:
            self._too_tight_for = 0.0
            return Motion(0.0, held)
        command = offer.command
        speed = command.speed if abs(command.speed) >= self.car.commands.deadband else 0.0
        if command.steering is not None:
            return Motion(speed, command.steering)
        if not speed:
            if command.yaw_rate:
                self._complain(offer.source, TURN_IN_PLACE)
            return Motion(0.0, held)
        steering = self.car.geometry.steering_for(command.yaw_rate / speed)
        # Asking too much now and then is normal, and so is doing it while the wheels swing.
        # Doing so at full lock, most of the time, is a wrong setting.
        at_lock = abs(held) > _NEAR_LOCK * self.car.steering.max_angle
        change = duration if at_lock and abs(steering) > self.car.steering.max_angle else -duration
        self._too_tight_for = min(max(0.0, self._too_tight_for + change), _LONGEST_TIMEOUT)
        if self._too_tight_for == _LONGEST_TIMEOUT:
            self._complain(offer.source, TOO_TIGHT)
        return Motion(speed, steering)

    def _why_stopping(self, offer: Offer | None, asked: Motion, sent: Motion) -> str:
        if offer is None:
            if self._arbiter.holds_off(self._time, self.car.commands):
                return "autonomy is held off, because a person has driven"
            return "no fresh command"
        if not asked.speed:
            if offer.command.steering is None and offer.command.yaw_rate:
                return TURN_IN_PLACE
            return "the speed is within the dead-band" if offer.command.speed else "asked to stop"
        if not self.car.limits.top_speed(asked.speed):
            return "the speed limit in that direction is zero"
        if not sent.speed and "steering.tolerance" in self._limiter.binding:
            return "waiting for the steering"
        return ""

    def _complain(self, source: str, mistake: str) -> None:
        self._complaints[source, mistake] = self._time
