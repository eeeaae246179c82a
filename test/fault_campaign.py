"""Bad days for the supervisor, judged by what the hardware is told.

The controller, the motor board, the queues and the referee share no code with the product.
"""

import contextlib
import math
import random
from collections import Counter

from cars import PLAIN, changed
from plant import FAULTS, Plant

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command
from ackermann_kinematics.supervisor.supervisor import Supervisor

STEP, TICK, LENGTH = 0.01, 0.02, 6.0  # s
CONTROLLER_TIMEOUT = 0.2  # s
GRIP = 3.5  # m/s² that the car's tyres surely give for braking
SOURCES = ("cmd_vel", "drive", "teleop")
LIVE = [("commands", "timeout", 0.05, 3), ("limits", "max_accel", 0.3, 4)]
LIVE += [("limits", "max_speed", 0.2, 4), ("limits", "max_decel", 0.5, 4)]
EVENTS = {"stream": 8, "silence": 2, "stall": 4, "e-stop": 1, "release": 3, "change": 2}
EVENTS |= {"sensor fault": 1, "mend": 1, "deactivate": 1}


class BadDay:
    """One seeded sequence. `run` fails an assertion if the hardware is told anything wrong."""

    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self.seen = Counter()
        self.controller = dice.random() < 0.6
        self.timeout = CONTROLLER_TIMEOUT if self.controller else dice.choice([0.2, 0.5, math.inf])
        self.supervisor = Supervisor(PLAIN, controller=self.controller)
        self.supervisor.ready(0.0)
        self.plant = Plant(0.06, lag=dice.choice([0, 0.05]), period=dice.choice([0.02, 0.1]))
        self.has_feedback = dice.random() < 0.8
        self.now = self.stalled_until = self.inactive_until = self.ticked_at = 0.0
        self.streams, self.queue = {}, {}
        self.decision, self.decided_at, self.told = None, -math.inf, 0.0
        self.recent_speeds = [0.0]
        self.fresh_until, self.driving_until = dict.fromkeys(SOURCES, -1.0), {}
        self.latched, self.barred = False, set()
        self.most = math.inf
        """The fastest that the hardware may be told, while the car must stop."""
        self.stream()

    def run(self):
        for step in range(1, round(LENGTH / STEP)):
            self.now = step * STEP
            if self.dice.random() < 0.025:
                [event] = self.dice.choices(list(EVENTS), EVENTS.values())
                getattr(self, event.replace(" ", "_").replace("-", "_"))()
                self.seen[event] += 1
            self.publish(step)
            if self.now >= self.stalled_until:
                self.serve()
            self.actuate()
        return self.seen

    def stream(self):
        speed = self.dice.choice([0, self.dice.uniform(-1, 3), self.dice.uniform(1, 3)])
        command = Command(speed, steering=self.dice.uniform(-0.08, 0.08))
        [source] = self.dice.choices(SOURCES, [6, 2, 1])
        self.streams[source] = command, self.dice.choice([2, 5, 10])

    def silence(self):
        self.streams.clear()

    def stall(self):
        length = self.dice.choice([0.2, 0.5, 3]) * self.dice.random()
        self.stalled_until = max(self.stalled_until, self.now + length)

    def e_stop(self):
        def press():
            self.supervisor.on_e_stop(True, self.now)
            self.latched = True

        self.queue["e-stop"] = self.now, press

    def release(self):
        def call():
            self.supervisor.on_e_stop(False, self.now)
            with contextlib.suppress(AckermannError):
                self.supervisor.release(self.now)
                if self.latched:
                    self.barred = {s for s, end in self.driving_until.items() if end > self.now}
                    self.fresh_until = dict.fromkeys(SOURCES, -1.0)
                self.latched = False

        self.queue["release"] = self.now, call

    def change(self):
        section, name, low, high = self.dice.choice(LIVE)
        new = {section: {name: self.dice.uniform(low, high)}}
        if self.now >= self.stalled_until and "cmd_vel" not in self.queue:
            self.supervisor.car = changed(self.supervisor.car, **new)

    def sensor_fault(self):
        self.plant.fault = self.dice.choice(FAULTS)

    def mend(self):
        self.plant.fault = ""

    def deactivate(self):
        if self.controller:
            self.inactive_until = self.now + self.dice.uniform(0.25, 1)

    def publish(self, step):
        """Each queue keeps one message. After a stall it may be read after the first tick."""
        stalled = self.now < self.stalled_until
        due = self.stalled_until + self.dice.choice([0, TICK]) if stalled else self.now
        for source, (command, every) in self.streams.items():
            if step % every == 0:
                self.queue[source] = due, self.delivery(source, command, self.now)
        message = self.has_feedback and self.plant.joint_states(self.now)
        # A full socket drops the newest readings, and keeps an old one.
        if message and not (stalled and "joints" in self.queue):
            self.queue["joints"] = due, lambda: self.supervisor.on_joint_states(self.now, *message)
        if self.controller and self.now >= self.inactive_until and not stalled:
            self.queue["state"] = due, lambda: self.supervisor.on_controller_state(self.now)

    def delivery(self, source, command, sent_at):
        def deliver():
            self.supervisor.on_command(source, command, self.now)
            timeout, driving = self.supervisor.car.commands.timeout, abs(command.speed) >= 0.03
            if not driving or sent_at >= self.driving_until.get(source, 0) - 1e-6:
                self.barred.discard(source)
            self.driving_until[source] = sent_at + timeout if driving else 0
            self.fresh_until[source] = sent_at + timeout * (driving and source not in self.barred)

        return deliver

    def serve(self):
        for name, (due, deliver) in list(self.queue.items()):
            if due <= self.now:
                del self.queue[name]
                deliver()
        if self.now >= self.ticked_at + TICK - 1e-9:
            self.ticked_at = self.now
            if self.supervisor.ready(self.now):
                self.decision, self.decided_at = self.supervisor.tick(self.now), self.now

    def actuate(self):
        # Activating the controller clears its reference.
        obeyed = (
            self.now - self.decided_at <= self.timeout and self.decided_at >= self.inactive_until
        )
        decision = self.decision
        was, self.told = self.told, decision.sent.speed if decision and obeyed else 0.0
        self.judge_rise(abs(was), abs(self.told))
        self.judge_stop(abs(was), abs(self.told))
        speeds = decision.wheel_speeds if self.told else (0.0, 0.0)
        self.plant.step(self.now, STEP, speeds, decision.wheel_angles if decision else (0.0, 0.0))
        self.recent_speeds = [*self.recent_speeds[-11:], abs(self.plant.speed)]

    def judge_rise(self, was, told):
        if told <= was:
            return
        self.seen["rise"] += 1
        # A board that timed out, or a controller that was inactive, may take over a rolling car.
        taking_over = not was and (
            not self.controller or self.decided_at < self.inactive_until + TICK + STEP
        )
        floor = max(self.recent_speeds) if taking_over else was
        if told <= floor + 1e-9:
            return
        most = self.supervisor.car.limits.max_accel * 1.5 * TICK
        assert told - floor <= most + 1e-9, f"jumped from {was} to {told} at {self.now:.2f} s"
        # A tick may be twice as long as usual before it counts as late.
        fresh = max(self.fresh_until.values()) + 2 * TICK
        assert self.now <= fresh, f"rose without a fresh command at {self.now:.2f} s"
        assert not self.latched, f"rose in an emergency stop at {self.now:.2f} s"

    def judge_stop(self, was, told):
        """In an emergency stop, or without a fresh command, it must slow at the stated rate."""
        limits, awake = self.supervisor.car.limits, self.now - self.decided_at < TICK
        must_stop = self.latched or self.now > max(self.fresh_until.values()) + 2 * TICK
        if not (must_stop and awake and was):
            self.most = math.inf  # A stalled supervisor cannot brake; the hardware's timeout must.
            return
        rate = max(limits.max_decel, limits.emergency_decel * self.latched)
        # It may begin two ticks late, and the tyres give no more than `GRIP`.
        self.most = min(self.most, told + 2 * TICK * GRIP) - STEP * min(rate, GRIP)
        self.seen["braking"] += 1
        assert told <= max(self.most, 0), f"was told {told} at {self.now:.2f} s, while it must stop"


def campaign(seeds):
    """How often each thing happened, and the failures by seed."""
    seen, failures = Counter(), {}
    for seed in seeds:
        try:
            seen += BadDay(seed).run()
        except AssertionError as failure:
            failures[seed] = str(failure)
    return seen, failures
