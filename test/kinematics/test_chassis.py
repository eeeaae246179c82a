import math

import numpy as np
import pytest
from cars import SMALL
from support import real_data

from ackermann_kinematics.chassis import Ackermann, differential, mecanum, omni
from ackermann_kinematics.drift import DeadReckoning
from ackermann_kinematics.pose import Pose, Twist

THREE_WHEELS = [math.pi / 3, -math.pi / 3, math.pi]


@pytest.mark.parametrize(
    ("chassis", "motion", "wheels"),
    [
        (Ackermann(SMALL.geometry), Twist(1, 0, 1), (17.6, 22.4, 0.3588, 0.2865)),
        (differential(0.4, 0.1), Twist(1, 0, 1), (8, 12)),
        (mecanum(0.3, 0.2, 0.05), Twist(0, 1, 0), (-20, 20, 20, -20)),
        (mecanum(0.3, 0.2, 0.05), Twist(1, 0, 2), (10, 30, 10, 30)),
        (omni(THREE_WHEELS, 0.2, 0.05), Twist(0, 1, 1), (14, 14, -16)),
    ],
)
def test_both_ways(chassis, motion, wheels):
    assert chassis.inverse(motion) == pytest.approx(wheels, abs=1e-4)
    assert chassis.forward(wheels) == pytest.approx(motion, abs=1e-3)


# From OptiOdom (sousarbarb/optiodom, MIT). `turns` is the signed size of each wheel's count.
@pytest.mark.parametrize(
    ("log", "chassis", "order", "turns", "end"),
    [
        (
            "diff_020120212354",
            differential(0.2, 0.042),
            [1, 0],
            math.tau / (43.7 * 64),
            (-0.446, -0.765, 5.615),
        ),
        (
            "omni3_211220201842",
            omni([-math.pi / 3, math.pi / 3, math.pi], 0.195, 0.051),
            [0, 1, 2],
            -math.tau / (12 * 1024),
            (1.095, 0.150, -1.623),
        ),
        (
            "omni4_080920201205",
            mecanum(0.2, 0.2, 0.03),
            [0, 1, 2, 3],
            math.tau * np.array([1, -1, 1, -1]),
            (0.000, -0.041, -6.222),
        ),
    ],
    ids=["differential", "omni", "mecanum"],
)
def test_real_robots_dead_reckon(log, chassis, order, turns, end):
    counts = np.loadtxt(real_data(f"optiodom/{log}_run-01.csv"), delimiter=",")[:, 4:]
    reckoning = DeadReckoning(Pose())
    for wheels in counts[:, order] * turns:
        reckoning.advance(chassis.forward(wheels))
    assert reckoning.pose == pytest.approx(end, abs=1e-3)
