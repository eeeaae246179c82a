"""The errors of Gazebo's GPS."""

import numpy as np
import pytest
from car_harness import simulated_car
from ros_harness import NO_RENDERING, Bench, after, seconds

# isort: split
from sensor_msgs.msg import NavSatFix

from ackermann_kinematics.geodesy import Datum

pytestmark = pytest.mark.long
WORLDS_ORIGIN = Datum(45.0, 9.0)


def test_the_fixes_are_like_a_real_receivers():
    settings = f"{NO_RENDERING} gps.enabled=true gps.noise=0.02 gps.rate=20 gps.latency=0.3 gps.x=1"
    reception = "reception:=gps_wander_time=0.1 gps_float=0:14 gps_jump=2 gps_outage=14:15"
    with Bench() as bench:
        car, ages = simulated_car(bench, settings, reception), []
        fixes = car.record("gps/fix", NavSatFix)
        bench.node.create_subscription(
            NavSatFix, "gps/fix", lambda fix: ages.append(seconds(car.truth[-1]) - seconds(fix)), 10
        )
        bench.until(lambda: after(fixes[-1:], 25), "25 s of fixes", 300)

    def errors(chosen):
        places = np.array([WORLDS_ORIGIN.to_local(it.latitude, it.longitude) for it in chosen])
        return places - (1, 0)

    floating, lost, fixed = after(fixes, 0, 13.9), after(fixes, 14.1, 14.9), after(fixes, 15.1)
    assert [{it.status.status for it in part} for part in (floating, lost, fixed)] == [
        {0},
        {-1},
        {2},
    ]
    assert np.hypot(*errors(floating).T) == pytest.approx(2, abs=0.1)
    assert errors(fixed).std(axis=0) == pytest.approx(0.02, rel=0.25)
    assert errors(fixed).mean(axis=0) == pytest.approx(0, abs=0.01)
    east = errors(fixed)[:, 0]
    assert np.corrcoef(east[1:], east[:-1])[0, 1] > 0.3, "the noise does not wander"
    assert fixed[-1].position_covariance[[0, 4]] == pytest.approx(0.02**2)
    assert floating[-1].position_covariance[0] > 0.3**2
    assert fixed[-1].header.frame_id == "gps_link"
    assert np.median(ages) == pytest.approx(0.3, abs=0.08)
