"""Whatever comes in, and whenever, no limit is broken on any tick."""

import gc
import math
import random
import sys

import pytest
from cars import PLAIN, changed
from hypothesis import given, settings
from hypothesis import strategies as st

from ackermann_kinematics import grip
from ackermann_kinematics.motion import Command
from ackermann_kinematics.supervisor.supervisor import Supervisor

SOURCES = list(PLAIN.sources)
SLACK = 1e-9
LIVE = {
    ("limits", "max_speed"): (0, 5),
    ("limits", "max_reverse_speed"): (0, 5),
    ("limits", "max_accel"): (0.1, 10),
    ("limits", "max_decel"): (0.1, 10),
    ("limits", "max_lateral_accel"): (0.1, 12),
    ("limits", "emergency_decel"): (0.1, 10),
    ("steering", "max_angle"): (0.05, 0.8),
    ("steering", "max_rate"): (0.1, 10),
    ("steering", "ackermann_percent"): (0, 100),
    ("steering", "tolerance"): (0.01, 2),
    ("commands", "smoothing"): (0, 1),
    ("commands", "deadband"): (0, 0.5),
    ("commands", "timeout"): (0.05, 2),
}


class Referee:
    """Ticks a supervisor, and checks each tick against the settings alone."""

    def __init__(self):
        self.supervisor, self.now = Supervisor(PLAIN), 0.0
        self.last = self.supervisor.tick(0.0).sent

    def set(self, section, name, value):
        self.supervisor.car = changed(self.supervisor.car, **{section: {name: value}})

    def stop(self, pressed):
        self.supervisor.on_e_stop(pressed, self.now)
        if not pressed:
            self.supervisor.release(self.now)

    def tick(self, step):
        self.now += step
        decision = self.supervisor.tick(self.now)
        limits, steering_limits = self.supervisor.car.limits, self.supervisor.car.steering
        (was_speed, was_steering), (speed, steering) = self.last, decision.sent
        self.last = decision.sent
        # A late tick brakes by all of its time, and gains by no more than a tick and a half.
        braking_time, step = max(step, 0), min(max(step, 0), 0.03)
        if braking_time > 0.185:
            assert abs(speed) <= limits.max_accel * step + SLACK, "the actuators have timed out"
            was_speed = 0.0

        outputs = (
            *decision.sent,
            *decision.actuators,
            *decision.wheel_angles,
            *decision.wheel_speeds,
        )
        assert all(map(math.isfinite, outputs))
        assert speed * was_speed >= 0
        braking = max(limits.max_decel, limits.emergency_decel * decision.emergency)
        assert (
            -braking * braking_time - SLACK
            <= abs(speed) - abs(was_speed)
            <= limits.max_accel * step + SLACK
        )
        assert abs(steering - was_steering) <= steering_limits.max_rate * step + SLACK

        # Beyond a limit, which only lowering it can cause, the state returns at the full rate.
        # The tyres leave at least 1 m/s² for braking, and 0.3 rad/s for steering.
        braked = abs(was_speed) - min(limits.max_decel, 1.0) * braking_time
        top = min(limits.max_speed, limits.max_reverse_speed if speed < 0 else math.inf)
        assert abs(speed) <= max(top, braked) + SLACK
        unwound = abs(was_steering) - min(steering_limits.max_rate, 0.3) * step
        assert abs(steering) <= max(steering_limits.max_angle, unwound) + SLACK
        if (
            speed**2 * abs(math.tan(steering)) / 0.5
            > min(limits.max_lateral_accel, 1.2 * 9.81) + SLACK
        ):
            assert abs(speed) <= braked + SLACK
            assert abs(steering) <= abs(was_steering) + SLACK


numbers = st.floats(-3, 3) | st.floats()
commands = st.builds(Command, numbers, numbers, st.none() | numbers, numbers)
changes = st.sampled_from(list(LIVE)).flatmap(
    lambda key: st.tuples(*map(st.just, key), st.floats(*LIVE[key]))
)
spells = st.tuples(
    st.none() | st.tuples(st.sampled_from(SOURCES), commands, st.integers(1, 10)),
    st.none() | changes,
    st.sampled_from([None] * 6 + [True, False, False]),
    st.just(0.02) | st.floats(0, 0.18) | st.floats(-100, 100),
    st.integers(1, 60),
)


@settings(max_examples=150)
@given(st.lists(spells, min_size=3, max_size=15))
def test_no_limit_is_ever_broken(spells):
    referee = Referee()
    for message, change, pressed, step, ticks in spells:
        if change:
            referee.set(*change)
        if pressed is not None:
            referee.stop(pressed)
        for tick in range(ticks):
            if message and tick % message[2] == 0:
                referee.supervisor.on_command(*message[:2], referee.now)
            referee.tick(step)


def test_a_lowered_lateral_limit_is_met_by_braking_on_the_same_arc():
    referee = Referee()
    for tick in range(300):
        if tick == 200:
            referee.set("limits", "max_lateral_accel", 0.25)
        referee.supervisor.on_command("cmd_vel", Command(1, 1), referee.now)
        referee.tick(0.02)
    assert referee.last == pytest.approx((0.5, math.atan(0.5)))


@pytest.mark.long
def test_an_hour_of_bad_messages_and_clock_jumps_breaks_nothing_and_does_not_grow():
    referee, dice = Referee(), random.Random(1)
    hostile = [math.nan, math.inf, -math.inf, 1e308, -1e308, 5e-324, 0.0]
    source, command, driven, blocks = "cmd_vel", Command(0), 0, []
    for tick in range(180_000):
        if dice.random() < 0.01:
            source = dice.choice(SOURCES[:3] * 4 + SOURCES)
            steering = dice.choice([None, dice.uniform(-1, 1)])
            command = Command(dice.uniform(-3, 3), dice.uniform(-2, 2), steering)
        luck = dice.random()
        for _ in range(0 if luck < 0.6 else 2 if luck > 0.95 else 1):
            referee.supervisor.on_command(
                source, command, referee.now, dice.choice([0, 0, 0.1, 5, -1e9])
            )
        if luck < 0.005:
            nonsense = Command(*(dice.choice(hostile) for _ in range(4)))
            referee.supervisor.on_command(dice.choice(SOURCES[:3]), nonsense, referee.now)
        if tick % 5000 in (0, 100):
            referee.stop(tick % 5000 == 0)
        if tick % 997 == 0:
            key = dice.choice(list(LIVE))
            referee.set(*key, dice.uniform(*LIVE[key]))
        referee.tick(
            dice.uniform(-100, 100) if dice.random() < 0.001 else dice.uniform(0.015, 0.025)
        )
        driven += referee.last.speed != 0
        if tick % 30_000 == 29_999:
            grip._traction.cache_clear()  # It is bounded, but holds more or fewer former cars.
            gc.collect()
            blocks.append(sys.getallocatedblocks())
    assert driven > 60_000
    assert blocks[-1] - blocks[0] < 200
