import numpy as np
import pytest

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.antenna import axle_track

RADIUS = 1.5


def drive(*moves):
    """Poses 5 cm apart, for moves of a length and a curvature."""
    poses = [Pose()]
    for length, curvature in moves:
        step = np.copysign(0.05, length)
        for _ in range(round(length / step)):
            poses.append(poses[-1].advanced(step, 0, step * curvature))
    return np.array(poses)


@pytest.mark.parametrize("antenna", [(0.6, 0), (-0.4, 0.1), (0, 0.3)])
@pytest.mark.parametrize("noise", [0, 0.01])
def test_the_axles_track_is_found_through_bends_and_a_three_point_turn(antenna, noise):
    x, y, yaw = drive((4, 0), (3, 0.5), (3, -0.5), (4, 0), (2, 0.4), (-2, -0.4), (3, 0.4), (5, 0)).T
    seen = x + 1j * y + complex(*antenna) * np.exp(1j * yaw)
    errors = np.random.default_rng(0).normal(0, noise, (len(x), 2))
    found = axle_track(np.c_[seen.real, seen.imag] + errors, *antenna, RADIUS)
    misses = np.hypot(*(found - errors - np.c_[x, y]).T)
    assert np.median(misses) < 0.01
    assert misses.max() < 0.05 + 3 * noise  # At a cusp, noise blurs the heading.
