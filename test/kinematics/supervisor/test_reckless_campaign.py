import pytest
from reckless_campaign import run

ONCE_FAILED = (67, 304, 337, 485, 100033, 100227, 200165, 300457, 400356, 500977, 602596)


@pytest.mark.parametrize("seed", [*range(8), *ONCE_FAILED])
def test_reckless_commands_with_real_lidars(seed):
    assert not run(seed).failure


def test_a_healthy_lidar_lets_the_car_travel_and_touch_nothing():
    for seed in (0, 1, 3):
        outcome = run(seed, real=False)
        assert outcome.least_clearance > 0
        assert outcome.travel > 4
        assert outcome.went_on


@pytest.mark.parametrize("seed", range(5))
def test_reckless_commands_with_other_steering(seed):
    assert not run(seed, layouts=True).failure


def test_the_campaign_fails_without_the_stop():
    assert sum(bool(run(seed, stop=False).failure) for seed in range(18)) >= 15
