"""The obstacle stop on a car whose tyres slip, whether or not its file says so."""

from unittest.mock import patch

import pytest
from example_plant import FRONT, REAR, SingleTrack
from turn_campaign import run

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.supervisor.obstacles.plausible_tyres import PlausibleTyres


def racer(front, rear):
    tyres = {"tyres.cornering_stiffness_front": front, "tyres.cornering_stiffness_rear": rear}
    limits = {"limits.max_speed": 6, "limits.max_accel": 5, "limits.max_lateral_accel": 7}
    return load_vehicle(
        "racer", tyres | limits | {"tyres.friction": 1.2, "drivetrain.driven": "all"}
    )


FILES = {"unknown": (0, 0), "true": (FRONT, REAR), "too stiff": (FRONT / 0.7, REAR / 0.7)}
CASES = [
    pytest.param(12, "unknown", id="steady turn", marks=pytest.mark.long),
    pytest.param(5, "true", id="turn-in"),
    pytest.param(34, "too stiff", id="swerve"),
    pytest.param(11, "unknown", id="braking in a turn"),
]


@pytest.mark.parametrize(("seed", "tyres"), CASES)
def test_it_keeps_clear_of_what_a_sweep_without_the_tyres_would_touch(seed, tyres):
    vehicle = racer(*FILES[tyres])
    assert run(seed, SingleTrack, vehicle).least_clearance > 0.5
    with patch.object(PlausibleTyres, "fan", return_value=None):
        assert run(seed, SingleTrack, vehicle).least_clearance <= 0
