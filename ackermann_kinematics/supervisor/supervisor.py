"""The command path: choose a source, watchdog, (speed, steering), limits, obstacles, wheels."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import STOP, Command, Motion, clamp, towards
from ackermann_kinematics.scan import Scan
from ackermann_kinematics.supervisor import input_warnings
from ackermann_kinematics.supervisor.arbiter import Arbiter, Offer
from ackermann_kinematics.supervisor.conversion import (
    asks_to_move,
    motion_asked,
    to_base_frame,
    why_no_speed,
)
from ackermann_kinematics.supervisor.drive_monitor import DriveMonitor
from ackermann_kinematics.supervisor.emergency_stops import EmergencyStops
from ackermann_kinematics.supervisor.inhibits import Braking, Cause, Inhibit, Who, strictest
from ackermann_kinematics.supervisor.limiter import Limited, Rates, Tick, limit
from ackermann_kinematics.supervisor.obstacles.stop import ObstacleStop
from ackermann_kinematics.supervisor.overruns import OverrunDetector

_LONGEST_STEP = 1.5  # ticks; a late tick brakes by all of its time, but gains no more than this
_PERCENT_RATE = 100.0  # %/s, when the Ackermann percentage is changed live
_NO_SPEED_LEFT = (Cause.DIRECTION_FORBIDDEN, Cause.UNDER_MIN_SPEED)


class Decision(NamedTuple):
    """The result of one tick."""

    asked: Motion
    sent: Motion
    """The motion that is within every limit."""
    actuators: Motion
    """The command for the controller or motor board: `sent`, with understeer and calibration."""
    wheel_angles: tuple[float, ...]
    """In rad, in the order of `car.steering_joints`."""
    wheel_speeds: tuple[float, ...]
    """In rad/s, in the order of `car.driven.joints`."""
    source: str
    binding: set[str]
    reason: Inhibit | None
    """Why the car is stopped, or is slower than it was asked to be."""
    stopping: str
    """That reason in words, if the car is at rest or is braking to a stop; otherwise empty."""
    emergency: bool
    """Whether it brakes as hard as it may, for an emergency stop or a fault."""
    fault: str
    """What the feedback shows to be wrong with the car; empty if nothing."""
    obstacle: float | None
    """While the car is held back for an obstacle: from the footprint to it, in m."""


class Supervisor:
    """All commands pass through this to the actuators. Call `tick` at `car.commands.rate`.

    Assign to `car` to change live settings; the motion follows at the permitted rates.
    With `controller`, the actuators are behind one that times out, and that reports when it runs.
    Without `require_lidars`, as on mock hardware, a lidar guards only from its first scan on.

    Commands and decisions give the base frame's speed. In between, it works with the ruling speed.
    """

    def __init__(self, car: Car, controller: bool = False, require_lidars: bool = True) -> None:
        self.car = car
        self.e_stops = EmergencyStops(car.e_stops)
        self.obstacle_stop = ObstacleStop(car, require_lidars)
        self._bypasses: list[Inhibit] = []
        self._arbiter = Arbiter(car.sources)
        self._warnings = input_warnings.InputWarnings()
        self._time = OverrunDetector(car.commands)
        self._drive = DriveMonitor(car, self._time, controller)
        self._shutting_down: Inhibit | None = None
        self._percent = car.steering.ackermann_percent
        self._ticked_at = -car.tick
        self.start_from(0.0)

    def start_from(self, steering: float, speed: float = 0.0) -> None:
        """Start from the steering angle and the speed that the car has now."""
        self._sent = Motion(speed, steering)
        self._wheels = self.car.steering_response(steering)

    def on_command(self, source: str, command: Command, now: float, age: float = 0.0) -> None:
        """Take a command. `age` comes from its stamp, if it has one. The watchdog uses `now`."""
        now, commands = self._keep_time(now), self.car.commands
        timeout = self._arbiter.timeout(source, commands)
        if age > timeout:
            self._warnings.add(source, input_warnings.TOO_OLD, now)
            return
        if age < -timeout:
            self._warnings.add(source, input_warnings.FROM_THE_FUTURE, now)
        if not (math.isfinite(command.speed) and math.isfinite(command.turn)):
            self._warnings.add(source, input_warnings.NOT_FINITE, now)
            command = STOP
        if command.sideways:
            self._warnings.add(source, input_warnings.SIDEWAYS, now)
        arrival, driving = self._time.earliest_arrival, asks_to_move(self.car, command)
        self._arbiter.on_command(source, command, now, arrival, timeout, driving)

    def forget_commands(self) -> None:
        """Obey only the commands that come from now on."""
        self._arbiter.forget_commands()

    def on_e_stop(self, pressed: bool, now: float, name: str = "e_stop") -> None:
        """Take the state of one of `car.e_stops`, which is also its heartbeat."""
        self.e_stops.on_message(name, pressed, self._keep_time(now))

    def on_e_stop_publishers(self, count: int, now: float, name: str = "e_stop") -> None:
        """Take how many publishers that stop's topic has."""
        self.e_stops.on_publisher_count(name, count, self._keep_time(now))

    def on_joint_states(
        self, now: float, stamp: float, joints: Iterable[tuple[str, float, float]]
    ) -> None:
        """Take (name, position, velocity) of any joints. A repeated stamp marks an old reading."""
        self._drive.feedback.read(self._keep_time(now), stamp, joints, self._sent.speed)

    def on_scan(self, scan: Scan, now: float, lidar: str = "lidar") -> None:
        """Take a scan, whose time is by the same clock as `now`. A later time counts as now."""
        age, now = max(now - scan.time, 0.0), self._keep_time(now)
        self.obstacle_stop.lidars[lidar].on_scan(scan._replace(time=now - age), now)

    def on_controller_state(self, now: float) -> None:
        """Take a state message of the controller, which shows that it runs."""
        self._keep_time(now)
        self._drive.on_controller_state()

    def on_bypasses(self, bypasses: list[Inhibit]) -> None:
        """Take the ways to the wheels that do not pass us. Nobody may drive while there is one."""
        if self._bypasses and not bypasses:
            self._arbiter.interrupt(self.car.sources)  # As a release, this starts no motion.
        self._bypasses = bypasses

    def release(self, now: float) -> None:
        """End an emergency stop, a fault and a hold-off, or raise the reason why not.

        That permits motion, and starts none: a source that kept on asking must first stop.
        """
        now = self._keep_time(now)
        was_latched = self.e_stops.latched or self._drive.monitor.faults
        self.e_stops.release(now)
        if was_latched:
            self._arbiter.interrupt(self.car.sources)
        self._drive.reset_faults()
        self._arbiter.end_hold_off()

    def override_obstacles(self, now: float) -> None:
        """Let a person creep against obstacles, for `obstacles.override_time` from now."""
        self.obstacle_stop.override_until = self._keep_time(now) + self.car.obstacles.override_time

    def shut_down(self) -> None:
        """Brake as in an emergency, and never drive again."""
        self._shutting_down = Cause.SHUTTING_DOWN()

    @property
    def halted(self) -> str:
        """Why goals and paths must end; empty if they may go on."""
        inhibits = [*self._inhibits(), *self._arbiter.take_over(self.car.commands)]
        return next((str(each) for each in inhibits if each.rule.ends_goals), "")

    def ready(self, now: float) -> bool:
        """Whether to tick now. After a stall, it takes a moment to learn how the car moves."""
        self._keep_time(now)
        self._time.on_awake()
        return not self._drive.awaits_speed

    def tick(self, now: float) -> Decision:
        """Estimate the motion, update the obstacle memory, choose a source, limit, and check."""
        car, now = self.car, self._keep_time(now)
        tick = self._estimate_motion(now)
        measured = self._drive.trusted_speed(car, tick.wheels_at)
        self.obstacle_stop.update(car, now, tick.last, measured, tick.wheels_at)

        inhibits = self._inhibits()
        inhibit = strictest(inhibits)
        who = inhibit.rule.who if inhibit else Who.ANYONE
        offer = self._arbiter.choose(now, car.commands, who)
        emergency = not offer and any(each.rule.braking is Braking.EMERGENCY for each in inhibits)
        asked = self._motion_asked(offer, tick.duration)

        manual = offer is not None and car.sources[offer.source].manual
        creep = inhibit if who is Who.CREEPING_PERSON else self.obstacle_stop.override(manual)
        rates = Rates.of(offer.command) if offer else Rates()
        if inhibit or creep:
            rates = rates._replace(decel=math.inf)  # No command may soften braking for safety.
        sent, binding, reason = self._limit(tick, offer, asked, rates, creep, emergency)
        stopped = not sent.speed or (reason is not None and reason.cause in _NO_SPEED_LEFT)
        ramped = Motion(asked.speed, rates.ramp(car, tick, asked.steering))
        if cap := self.obstacle_stop.check(tick.last, sent, ramped, manual):
            sent = limit(car, tick, cap.motion, 0.0, emergency or cap.emergency).motion
            reason, stopped, binding = cap.reason, not cap.motion.speed, {"obstacles.stop"}
        if not offer:
            reason, stopped = inhibit or self._arbiter.why_nobody(now, car.commands), True
        elif not asked.speed:
            reason, stopped = why_no_speed(car, offer.command), True

        return Decision(
            to_base_frame(car, asked),
            to_base_frame(car, sent),
            *self._send(sent, tick.duration),
            offer.source if offer else "",
            binding,
            reason,
            str(reason) if reason and stopped else "",
            emergency,
            "; ".join(map(str, self._drive.faults)),
            cap.distance if cap else None,
        )

    def warnings(self) -> list[str]:
        """The mistakes that sources have made lately."""
        return self._warnings.recent(self.car, self._time.now)

    def _keep_time(self, clock: float) -> float:
        if self._time.follow(clock) < 0:
            self._arbiter.forget_commands()  # Their age can no longer be known.
        if stall := self._time.new_stall():
            self._arbiter.excuse_silence(stall)
            self._drive.on_stall(stall)
            self.obstacle_stop.on_stall(self._time.now)
        return self._time.now

    def _estimate_motion(self, now: float) -> Tick:
        """Catch up with what the car has done since the last tick."""
        car, elapsed, known = self.car, now - self._ticked_at, self._drive.faults
        self._ticked_at = now
        self._time.on_awake()
        wheels_at = self._wheels.advance(elapsed)
        last = self._drive.update(car, self._sent, wheels_at)
        for fault in self._drive.faults:
            if fault not in known:
                # A person must first send a stop. So must a program, if the fault ends goals.
                sources, all_of_them = car.sources.items(), fault.rule.ends_goals
                self._arbiter.interrupt(name for name, it in sources if it.manual or all_of_them)
        return Tick(
            last,
            wheels_at,
            min(elapsed, _LONGEST_STEP * car.tick),
            min(elapsed, car.commands.actuator_timeout),
        )

    def _inhibits(self) -> list[Inhibit]:
        """What each monitor has found."""
        found = self._shutting_down, self.e_stops.inhibit(self._time.now), self._drive.not_ready
        return [
            *filter(None, found),
            *self._bypasses,
            *self._drive.faults,
            *self.obstacle_stop.blindness,
        ]

    def _motion_asked(self, offer: Offer | None, duration: float) -> Motion:
        car, held = self.car, self._sent.steering
        if offer is None:
            return Motion(0.0, held)
        asked = motion_asked(car, offer.command, held)
        if offer.command.steering is None:
            self._warnings.on_twist(car, offer, asked.steering, held, self._time.now, duration)
        return asked

    def _limit(
        self,
        tick: Tick,
        offer: Offer | None,
        asked: Motion,
        rates: Rates,
        creep: Inhibit | None,
        emergency: bool,
    ) -> Limited:
        """One step towards what is asked. `creep` is a reason to go at the creeping speed."""
        car, speed = self.car, self.car.drivetrain.at_least_min_speed(asked.speed)
        # A stream needs no more smoothing than the gaps that it leaves.
        gap = max(0.0, offer.interval - car.tick) if offer else 0.0
        if creep:
            lock = clamp(max(asked.steering, tick.wheels_at, key=abs), car.steering.max_angle)
            if abs(speed) > (creep_speed := car.creep_speed_at(lock)):
                speed, gap = clamp(speed, creep_speed), 0.0
            else:
                creep = None
        target = Motion(self._drive.followable(speed, tick.last.speed), asked.steering)
        limited = limit(car, tick, target, clamp(gap, car.commands.smoothing), emergency, rates)
        return limited._replace(slowed=creep) if creep and not limited.slowed else limited

    def _send(
        self, sent: Motion, duration: float
    ) -> tuple[Motion, tuple[float, ...], tuple[float, ...]]:
        """Record what is sent, and return the actuators' command, the wheels' angles and speeds."""
        car, self._sent = self.car, sent
        self._wheels.command(sent.steering)
        if self._percent != (percent := car.steering.ackermann_percent):
            self._percent = towards(self._percent, percent, _PERCENT_RATE * duration)
        speed, angle = car.actuator_speed(sent.speed), car.actuator_angle(to_base_frame(car, sent))
        size, reached = car.geometry, self._wheels.angle
        # A driver that drives a steered wheel works out its speed from the commanded angle.
        commanded = angle if car.driven.axles[0].steered else sent.steering
        return (
            Motion(speed * size.advance(commanded), angle),
            size.wheel_angles(angle, self._percent),
            car.driven.speeds(speed * size.advance(reached), reached),
        )
