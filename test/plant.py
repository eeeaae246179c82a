"""A car's hardware and its sensors, good or faulty. It shares no code with the product."""

import math
from collections import deque

WHEELS = ("rear_left_wheel_joint", "rear_right_wheel_joint")
STEERING = ("front_left_steering_joint", "front_right_steering_joint")
FAULTS = ("blocked", "dead encoder", "stuck steering", "frozen", "repeated", "missing", "runaway")


class Plant:
    """Wheels and servos that answer after `delay`, and report every `period`. SI units."""

    def __init__(self, radius, delay=0.0, lag=0.0, gain=1.0, period=0.02, count=0.0):
        self.fault = ""
        self.speeds, self.angles, self.turns = [0.0, 0.0], [0.0, 0.0], [0.0, 0.0]
        self.reports = ("position", "velocity")
        self._radius, self._delay, self._lag, self._gain = radius, delay, lag, gain
        self._period, self._count = period, count
        self._told = deque([(-math.inf, (0.0, 0.0), (0.0, 0.0))])
        self._reported_at, self._report = -math.inf, None

    @property
    def speed(self):
        return self._radius * sum(self.speeds) / 2

    def step(self, now, duration, wheel_speeds, wheel_angles):
        self._told.append((now, wheel_speeds, wheel_angles))
        while len(self._told) > 1 and self._told[1][0] <= now - self._delay + 1e-9:
            self._told.popleft()
        _, speeds, angles = self._told[0]
        speeds = {"blocked": (0, 0), "runaway": [1.8 / self._radius] * 2}.get(self.fault, speeds)
        share = duration / (duration + self._lag)
        for side in (0, 1):
            self.speeds[side] += share * (speeds[side] - self.speeds[side])
            self.turns[side] += self.speeds[side] * duration
            if self.fault != "stuck steering":
                self.angles[side] += share * (self._gain * angles[side] - self.angles[side])

    def joint_states(self, now):
        """The stamp and (name, position, velocity) of each joint, if a message is due."""
        if now < self._reported_at + self._period - 1e-9 or self.fault == "missing":
            return None
        self._reported_at, last = now, self._report
        if last and self.fault in ("frozen", "repeated"):
            return (now if self.fault == "frozen" else last[0]), last[1]
        joints = [self._wheel(side) for side in (0, 1)]
        joints += [(STEERING[side], self.angles[side], math.nan) for side in (0, 1)]
        if last and self.fault == "dead encoder":
            joints[0] = (WHEELS[0], last[1][0][1], 0 * last[1][0][2])
        self._report = now, joints
        return self._report

    def _wheel(self, side):
        turn = self.turns[side] // self._count * self._count if self._count else self.turns[side]
        return (
            WHEELS[side],
            turn if "position" in self.reports else math.nan,
            self.speeds[side] if "velocity" in self.reports else math.nan,
        )
