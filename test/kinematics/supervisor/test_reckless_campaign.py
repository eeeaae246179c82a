import pytest
from reckless_campaign import run

ONCE_FAILED = (67, 304, 337, 485, 100033, 100227, 200165, 300457, 400356, 500977, 602596)


def long(*seeds):
    return [pytest.param(seed, marks=pytest.mark.long) for seed in seeds]


@pytest.mark.parametrize("seed", [1, 4, *long(0, 2, 3, 5, 6, 7, *ONCE_FAILED)])
def test_reckless_commands_with_real_lidars(seed):
    assert not run(seed).failure


@pytest.mark.parametrize("seed", [3, *long(0, 1)])
def test_a_healthy_lidar_lets_the_car_travel_and_touch_nothing(seed):
    outcome = run(seed, real=False)
    assert outcome.least_clearance > 0
    assert outcome.travel > 4
    assert outcome.went_on


@pytest.mark.parametrize("seed", [0, 1, *long(2, 3, 4)])
def test_reckless_commands_with_other_steering(seed):
    assert not run(seed, layouts=True).failure


def test_the_campaign_fails_without_the_stop():
    assert sum(bool(run(seed, stop=False).failure) for seed in range(18)) >= 15
