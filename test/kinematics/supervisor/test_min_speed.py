"""A motor that does not turn slowly."""

import math

import pytest
from cars import SMALL, changed

from ackermann_kinematics.motion import Command
from ackermann_kinematics.supervisor.supervisor import Supervisor

SENSORLESS = changed(SMALL, drivetrain={"min_speed": 0.4})


def settled(car, command, every=1):
    supervisor = Supervisor(car)
    for tick in range(100):
        if tick % every == 0:
            supervisor.on_command("cmd_vel", command, 0.02 * tick)
        decision = supervisor.tick(0.02 * tick)
    return decision


@pytest.mark.parametrize("every", [1, 5])
@pytest.mark.parametrize(("asked", "sent"), [(0.1, 0.4), (-0.1, -0.4), (0.01, 0), (1, 1)])
def test_a_slow_command_is_lifted_along_the_same_arc(asked, sent, every):
    decision = settled(SENSORLESS, Command(asked, asked / 2), every)
    assert decision.sent.speed == pytest.approx(sent, abs=1e-6 if sent == 1 else 0)
    assert decision.sent.steering == pytest.approx(math.atan(0.33 / 2) if sent else 0)


@pytest.mark.parametrize("limits", [{"max_speed": 0.3}, {"max_lateral_accel": 0.05}])
def test_it_is_never_lifted_past_a_limit(limits):
    decision = settled(changed(SENSORLESS, limits=limits), Command(0.1, 0.05))
    assert decision.sent.speed == 0
    assert "drivetrain.min_speed" in decision.stopping


def test_a_calibration_does_not_take_the_command_under_it():
    car = changed(SENSORLESS, calibration={"speed_scale": 1.04})
    assert settled(car, Command(0.1)).actuators.speed == 0.4
