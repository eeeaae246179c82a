"""The command path: choose a source, watchdog, (speed, steering), limits, obstacles, wheels."""

import math
from collections.abc import Hashable, Iterable
from functools import partial
from typing import NamedTuple

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import STOP, Command, Motion, towards
from ackermann_kinematics.scan import Scan
from ackermann_kinematics.supervisor import complaints
from ackermann_kinematics.supervisor.arbiter import Arbiter, Offer
from ackermann_kinematics.supervisor.drive_watch import DriveWatch
from ackermann_kinematics.supervisor.emergency_stop import EmergencyStop
from ackermann_kinematics.supervisor.limiter import Limiter
from ackermann_kinematics.supervisor.obstacles.rule import Restraint
from ackermann_kinematics.supervisor.obstacles.stop import ObstacleStop
from ackermann_kinematics.supervisor.timekeeper import Timekeeper

_LONGEST_STEP = 1.5  # ticks; a late tick brakes by all of its time, but gains no more than this
_PERCENT_RATE = 100.0  # %/s, when the Ackermann percentage is changed live


class Decision(NamedTuple):
    """The result of one tick."""

    asked: Motion
    sent: Motion
    """Within every limit."""
    actuators: Motion
    """`sent` with the calibration inverted: what the controller or motor board is told."""
    wheel_angles: tuple[float, float]
    """Left and right, in rad."""
    wheel_speeds: tuple[float, ...]
    """In rad/s, in the order of `car.driven.joints`."""
    source: str
    binding: set[str]
    stopping: str
    """Why the car stands or is braking to a stop; empty while it drives."""
    emergency: bool
    """Whether an emergency stop or a fault has it brake as hard as it may."""
    fault: str
    """What the feedback shows to be wrong with the car; empty if nothing."""
    obstacle: float | None = None
    """While the obstacle stop holds the car back: from the outline to the obstacle, in m."""


class Supervisor:
    """Stands between the sources and the actuators. Call `tick` at `car.commands.rate`.

    Assign to `car` to change live settings; the motion follows at the permitted rates.
    With `controller`, the actuators are behind one that times out, and that reports when it runs.
    """

    def __init__(self, car: Car, steering: float = 0.0, controller: bool = False) -> None:
        self.car = car
        self.e_stop = EmergencyStop(car.commands.heartbeat)
        self.obstacle_stop = ObstacleStop(car)
        self._arbiter = Arbiter(car.sources)
        self._complaints = complaints.Complaints()
        self._time = Timekeeper(car.commands)
        self._watch = DriveWatch(car, self._time, controller)
        self._percent = car.steering.ackermann_percent
        self._ticked_at = -car.tick
        self.start_from(steering)

    def start_from(self, steering: float) -> None:
        """Begin at rest with the wheels where they are."""
        self._limiter = Limiter(Motion(0.0, steering))
        self._wheels = self.car.steering_response(steering)

    def offer(self, source: str, command: Command, now: float, age: float = 0.0) -> None:
        """Take a command. `age` is by its stamp, if it has one; the watchdog goes by arrival."""
        now, commands = self._keep_time(now), self.car.commands
        timeout = self._arbiter.timeout(source, commands)
        if age > timeout:
            self._complaints.add(source, complaints.TOO_OLD, now)
            return
        if age < -timeout:
            self._complaints.add(source, complaints.FROM_THE_FUTURE, now)
        if not (math.isfinite(command.speed) and math.isfinite(command.turn)):
            self._complaints.add(source, complaints.NOT_FINITE, now)
            command = STOP
        if command.sideways:
            self._complaints.add(source, complaints.SIDEWAYS, now)
        self._arbiter.offer(source, command, now, self._time.earliest_arrival, commands)

    def emergency_stop(self, pressed: bool, now: float, publisher: Hashable = None) -> None:
        """Take one publisher's state of the emergency stop, which is also its heartbeat."""
        self.e_stop.hear(pressed, self._keep_time(now), publisher)

    def joint_states(
        self, now: float, stamp: float, joints: Iterable[tuple[str, float, float]]
    ) -> None:
        """Take (name, position, velocity) of any joints. A stamp that repeats marks old news."""
        self._watch.feedback.read(self._keep_time(now), stamp, joints)

    def scan(self, scan: Scan, now: float) -> None:
        """Take a scan, whose time is by the same clock as `now`. A later time counts as now."""
        age, now = max(now - scan.time, 0.0), self._keep_time(now)
        self.obstacle_stop.lookout.take(self.car, scan._replace(time=now - age), now)

    def controller_is_active(self, now: float) -> None:
        self._keep_time(now)
        self._watch.note_controller()

    def release(self, now: float) -> None:
        """End an emergency stop, a fault and a hold-off, or raise the reason why not.

        That permits motion, and starts none: a source that kept on asking must first stop.
        """
        now = self._keep_time(now)
        was_halted = self.halted
        self.e_stop.release(now)
        if was_halted:
            self._arbiter.disarm()
        self._watch.monitor.reset()
        self._arbiter.end_hold_off()

    @property
    def halted(self) -> str:
        """Why goals and paths must end: a latched emergency stop, or a car that does not obey."""
        return self.e_stop.latched_by or self._watch.mismatch

    def ready(self, now: float) -> bool:
        """Whether to tick now. After a stall, it takes a moment to learn how the car moves."""
        self._keep_time(now)
        self._time.note_awake()
        return not self._watch.awaits_speed

    def tick(self, now: float) -> Decision:
        car, now = self.car, self._keep_time(now)
        elapsed, self._ticked_at = now - self._ticked_at, now
        duration = min(elapsed, _LONGEST_STEP * car.tick)
        self._time.note_awake()

        self._follow_car(elapsed)
        if self._watch.new_mismatch or self._watch.new_silence:
            # Autonomy sits out a silence, and goes on after it. A person may drive through it.
            self._arbiter.disarm(manual_only=not self._watch.new_mismatch)
        forbidden = self.e_stop.reason(now) or self._watch.forbids_driving
        fault = self._watch.fault
        offer = None if forbidden else self._arbiter.choose(now, car.commands, bool(fault))
        emergency = bool(forbidden or fault) and not offer
        asked = self._motion_asked(offer, duration)
        sent, restraint = self._step(offer, asked, emergency, elapsed, duration)
        self._wheels.command(sent.steering)

        percent = car.steering.ackermann_percent
        self._percent = towards(self._percent, percent, _PERCENT_RATE * duration)
        actuators = Motion(
            car.actuator_speed(sent.speed), car.calibration.actuator_angle(sent.steering)
        )
        if restraint and not restraint.motion.speed and asked.speed:
            stopping = restraint.reason
        else:
            stopping = (forbidden or fault) if emergency else self._why_stopping(offer, asked, sent)
        return Decision(
            asked,
            sent,
            actuators,
            car.geometry.wheel_angles(actuators.steering, self._percent),
            car.driven.speeds(actuators.speed, self._wheels.angle),
            offer.source if offer else "",
            {"obstacles.stop"} if restraint else self._limiter.binding,
            stopping,
            emergency,
            fault,
            restraint.distance if restraint else None,
        )

    def complaints(self) -> list[str]:
        """The mistakes that sources have made lately."""
        return self._complaints.recent(self.car, self._time.now)

    def _keep_time(self, clock: float) -> float:
        if self._time.follow(clock) < 0:
            self._arbiter.forget_commands()  # Their age can no longer be known.
        if stall := self._time.new_stall():
            self._arbiter.excuse_silence(stall)
            self._watch.note_stall(stall)
            self.obstacle_stop.lookout.note_stall(self._time.now)
        return self._time.now

    def _follow_car(self, elapsed: float) -> None:
        """Catch up with what the car has done since the last tick."""
        car = self.car
        self._limiter.motion = self._watch.update(car, self._limiter.motion)
        wheels_at = self._wheels.advance(elapsed)
        trusted = car.feedback.monitor and not self._watch.fault
        measured = self._watch.feedback.speed(wheels_at) if trusted else None
        self.obstacle_stop.follow(car, self._time.now, self._limiter.motion, measured, wheels_at)

    def _step(
        self, offer: Offer | None, asked: Motion, emergency: bool, elapsed: float, duration: float
    ) -> tuple[Motion, Restraint | None]:
        """One step of the limits. If the obstacle stop refuses it, it is taken again."""
        car = self.car
        # A stream needs no more smoothing than the gaps that it leaves.
        gap = max(0.0, offer.interval - car.tick) if offer else 0.0
        step = partial(
            self._limiter.step,
            car,
            duration=duration,
            braking_time=min(elapsed, car.commands.actuator_timeout),
            wheels_at=self._wheels.angle,
        )
        last = self._limiter.motion
        speed = self._watch.followable(car.drivetrain.lifted(asked.speed), last.speed)
        target = Motion(speed, asked.steering)
        sent = step(target, smoothing=min(car.commands.smoothing, gap), emergency=emergency)
        manual = offer is not None and car.sources[offer.source].manual
        if restraint := self.obstacle_stop.restrain(last, sent, asked, manual):
            self._limiter.motion = last
            sent = step(restraint.motion, emergency=emergency or restraint.emergency)
        return sent, restraint

    def _motion_asked(self, offer: Offer | None, duration: float) -> Motion:
        car, now, held = self.car, self._time.now, self._limiter.motion.steering
        if offer is None:
            return Motion(0.0, held)
        command = offer.command
        speed = command.speed if abs(command.speed) >= car.commands.deadband else 0.0
        if command.steering is not None:
            return Motion(speed, command.steering)
        if not speed:
            if command.yaw_rate:
                self._complaints.add(offer.source, complaints.TURN_IN_PLACE, now)
            return Motion(0.0, held)
        steering = car.geometry.steering_for(command.yaw_rate / speed)
        self._complaints.time_tight_turn(car, offer.source, steering, held, now, duration)
        return Motion(speed, steering)

    def _why_stopping(self, offer: Offer | None, asked: Motion, sent: Motion) -> str:
        if offer is None:
            if waiting := sorted(self.car.sources[each].topic for each in self._arbiter.disarmed):
                return f"{waiting[0]} must first send a stop, or fall silent"
            if self._arbiter.holds_off(self._time.now, self.car.commands):
                return "autonomy is held off, because a person has driven"
            return "no fresh command"
        if not asked.speed:
            if offer.command.steering is None and offer.command.yaw_rate:
                return complaints.TURN_IN_PLACE
            return "the speed is within the dead-band" if offer.command.speed else "asked to stop"
        if not self.car.limits.top_speed(asked.speed):
            return "the speed limit in that direction is zero"
        if not sent.speed and "steering.tolerance" in self._limiter.binding:
            return "waiting for the steering"
        if "drivetrain.min_speed" in self._limiter.binding:
            return "the limits allow less than drivetrain.min_speed"
        return ""
