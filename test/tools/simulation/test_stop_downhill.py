"""The obstacle stop on MuJoCo's floor at 10°."""

import pytest
from slope_campaign import run


def test_the_car_stops_in_a_bend_downhill_only_if_its_file_states_the_slope():
    assert 0.5 < run(1, "default").least_clearance < 2
    assert run(1, "default", stated=False).least_clearance <= 0


@pytest.mark.long
@pytest.mark.parametrize("preset", ["default", "racer", "cart"])
def test_nothing_is_touched(preset):
    assert min(run(seed, preset).least_clearance for seed in range(8)) > 0
