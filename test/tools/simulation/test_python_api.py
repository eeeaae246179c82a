"""`Simulation`, as docs/python.md describes it."""

import math
from pathlib import Path

import numpy as np
import pytest
from steady_circles import UNKNOWN_TYRES
from support import ackermann

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.supervisor.supervisor import Supervisor
from ackermann_tools.simulation import Simulation, TrueCar


def drive(simulation, seconds, **command):
    for _ in range(round(seconds / simulation.vehicle.tick)):
        observation = simulation.step(**command)
    return observation


@pytest.mark.parametrize("turn", [{"steering": math.atan(0.33 / 2)}, {"yaw_rate": 0.5}])
def test_steps_drive_a_circle_from_the_start(turn):
    simulation = Simulation(load_vehicle("racer", UNKNOWN_TYRES), start=(3, 1, math.pi / 2))
    assert simulation.observation.pose == pytest.approx((3, 1, math.pi / 2), abs=1e-4)
    observation = drive(simulation, 5, speed=1, **turn)
    assert observation.time == pytest.approx(5)
    assert observation.speed == pytest.approx(1, abs=0.005)
    assert math.dist(observation.pose[:2], (1, 1)) == pytest.approx(2, abs=0.02)
    assert observation.odometry == pytest.approx(observation.pose, abs=0.01)


def test_a_step_goes_through_the_supervisor():
    observation = drive(Simulation(load_vehicle()), 1, speed=np.float32(50))
    assert observation.sent.speed == pytest.approx(1.0, abs=0.03)  # 1 m/s² for 1 s


def test_odometry_is_not_the_truth():
    simulation = Simulation(load_vehicle(), truth=TrueCar(radius_scale=1.1))
    observation = drive(simulation, 4, speed=1)
    assert observation.pose.x / observation.odometry.x == pytest.approx(1.1, abs=0.005)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ({"speed": 1, "steering": 0, "yaw_rate": 0}, "steering or yaw_rate, not both"),
        ({"speed": "fast"}, "speed must be one finite number, not 'fast'"),
        ({"speed": None}, "speed must be"),
        ({"speed": 1, "steering": math.nan}, "steering must be one finite number, not nan"),
        ({"speed": 1, "yaw_rate": np.zeros(2)}, "yaw_rate must be one finite number"),
    ],
)
def test_a_bad_step_is_refused_and_takes_no_time(command, message):
    simulation = Simulation(load_vehicle())
    with pytest.raises(AckermannError, match=message):
        simulation.step(**command)
    assert simulation.observation.time == 0


def test_bad_arguments_are_named():
    with pytest.raises(AckermannError, match="load_vehicle"):
        Simulation("racer")
    with pytest.raises(AckermannError, match=r"start must be \(x, y, yaw\)"):
        Simulation(load_vehicle(), start=(1, 2))
    with pytest.raises(AckermannError, match="before the first step"):
        Simulation(load_vehicle()).save("my_run")


def test_a_run_can_be_saved_and_go_on():
    simulation = Simulation(load_vehicle())
    for rows in (50, 100):
        drive(simulation, 1, speed=1)
        simulation.save("my_run")
        assert len(np.genfromtxt("my_run/run.csv", delimiter=",", names=True)) == rows
    assert "Replay" in Path("my_run/report.html").read_text("utf-8")


@pytest.mark.parametrize("wrong", [{"wheel_angles": (9, -9)}, {"wheel_speeds": (5, 5)}])
def test_the_car_is_driven_by_what_hardware_gets(monkeypatch, wrong):
    tick = Supervisor.tick
    monkeypatch.setattr(Supervisor, "tick", lambda *arguments: tick(*arguments)._replace(**wrong))
    assert "FAIL" in ackermann("prove", "full-lock-left", status=1)


@pytest.mark.parametrize("turn", [{"steering": 0.0}, {"yaw_rate": 0.0}])
def test_the_last_step_counts_whichever_way_it_turns(turn):
    simulation = Simulation(load_vehicle())
    drive(simulation, 0.5, speed=2, steering=0)
    assert simulation.step(0, **turn).sent.speed == pytest.approx(0.5 - 2 * 0.02)
