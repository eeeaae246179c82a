"""The manual's stopping distance, (v + e) · (T + v / 2a)."""

import pytest
from cars import changed
from rig import CAR

from ackermann_kinematics.supervisor.obstacles.braking import (
    BrakingModel,
    emergency_deceleration,
    longest_stop,
    planned_braking,
)

SLIPPERY = changed(CAR, tyres={"friction": 0.3})


def test_the_distance_and_the_speed_are_each_others_inverse():
    braking = BrakingModel(deceleration=3, reaction=0.25, excess=0.4)
    assert braking.distance(1.5) == pytest.approx(1.9 * 0.5)
    assert braking.speed_within(1.9 * 0.5) == pytest.approx(1.5)
    assert braking.speed_within(0.09) < 0  # The excess alone takes 0.1 m.


def test_a_stop_is_planned_a_tick_late_and_at_no_more_than_70_percent_of_an_emergency():
    assert planned_braking(CAR, hardest=4) == pytest.approx((2, 0.1, 0))
    assert planned_braking(CAR, hardest=2, excess=0.3) == pytest.approx((1.4, 0.1, 0.3))


@pytest.mark.parametrize("way", [1, -1])
def test_the_grip_is_taken_at_a_speed_and_a_steering_that_are_rounded_up(way):
    assert emergency_deceleration(CAR, way * 1.42, -0.213) == 4
    expected = SLIPPERY.braking(way * 1.5, 0.22, emergency=True)
    assert emergency_deceleration(SLIPPERY, way * 1.42, -0.213) == pytest.approx(expected)


def test_the_longest_stop_is_from_top_speed_on_a_straight():
    assert longest_stop(CAR) == pytest.approx(1.2)
    assert longest_stop(SLIPPERY) == pytest.approx(0.2 + 2 / (0.7 * SLIPPERY.braking(2, 0, True)))
