"""The obstacle stop with a 3D lidar, where the ground bends by 10°."""

import pytest
from ramp_campaign import PLACES, SLOPE, Ramp, RampDrive, run

from ackermann_description.vehicle_file import load_vehicle

CAR = load_vehicle("default", {"terrain.max_slope": SLOPE})


@pytest.mark.parametrize("slope", [SLOPE, -SLOPE], ids=["foot", "crest"])
def test_the_car_drives_over_a_bend_without_slowing(slope):
    drive = RampDrive(CAR, Ramp(3, slope))
    assert min(each.sent.speed for each in drive.hold(5, 1.0)[75:]) == 1


def test_the_ramp_is_a_wall_if_the_file_states_no_slope():
    assert not run(0, load_vehicle()).passed


@pytest.mark.parametrize("seed", [1, 2, 3], ids=PLACES[1:])
def test_a_crate_stops_the_car(seed):
    assert 0.5 < run(seed, CAR).gap < 3.5


@pytest.mark.parametrize("height", [0.09, 0.16])
def test_a_low_crate_is_not_forgotten_when_its_foot_goes_out_of_sight(height):
    drive = RampDrive(CAR, Ramp(20))
    drive.ramp.put_crate(3, 0.5, height)
    drive.hold(4, 1.0)
    assert 0.5 < drive.gap_to(3) / CAR.margin < 3


@pytest.mark.parametrize("place", [2.0, 3.0], ids=["at the foot", "on the ramp"])
def test_the_car_goes_on_when_a_person_has_left(place):
    drive = RampDrive(CAR, Ramp(2))
    drive.ramp.put_crate(place, 0.3, 1.7)
    assert drive.hold(5, 1.0)[-1].sent.speed == 0
    drive.ramp.crate = None
    assert drive.hold(2, 1.0)[-1].sent.speed == 1
