"""Starting again, copying, and what an observation measures."""

import copy
import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from example_plant import SingleTrack as OwnPlant

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.simulation import Simulation, SingleTrack, TrueCar

TRACK = Path(__file__).parents[3] / "examples" / "track.yaml"
RACER, NOISY = load_vehicle("racer"), TrueCar(noise=True, pose_noise=0.01)
on_each_plant = pytest.mark.parametrize("plant", [None, SingleTrack], ids=["MuJoCo", "light"])


def weave(simulation, ticks=40):
    """All that is seen meanwhile, as numbers."""
    seen = [simulation.step(1.5, 0.2 * math.sin(tick / 9)) for tick in range(ticks)]
    return [[*it.pose, *it.odometry, it.yaw_rate, it.steering, *it.scan.ranges] for it in seen]


@on_each_plant
def test_a_reset_gives_the_run_of_a_new_simulation_and_a_seed_changes_it(plant):
    simulation = Simulation(RACER, TRACK, truth=NOISY, plant=plant)
    first = weave(simulation)
    simulation.reset(seed=5, start=(0.3, 0.1, 0.1), speed=1)
    weave(simulation)
    assert simulation.reset().time == 0
    assert weave(simulation) == first
    assert len(simulation.log) == 40
    simulation.reset(seed=5)
    assert weave(simulation) != first


@on_each_plant
@pytest.mark.parametrize(("preset", "speed"), [("racer", 4), ("tugger", -1), ("rover", 1.5)])
def test_a_rolling_start_keeps_its_speed(plant, preset, speed):
    simulation = Simulation(load_vehicle(preset), plant=plant)
    assert simulation.reset(start=(1, 2, math.pi / 2), speed=speed).speed == speed
    seen = [simulation.step(speed) for _ in range(50)]
    assert [each.speed for each in seen] == pytest.approx([speed] * 50, rel=0.01)
    assert seen[-1].pose == pytest.approx((1, 2 + speed, math.pi / 2), abs=0.01)
    assert seen[-1].odometry == pytest.approx(seen[-1].pose, abs=0.01)


def test_a_reset_ends_a_touch_and_refuses_what_cannot_be():
    simulation = Simulation(RACER.changed({"obstacles.stop": False}), TRACK, plant=SingleTrack)
    while not simulation.step(2, 0.2).touched:
        pass
    assert not simulation.reset().touched
    with pytest.raises(AckermannError, match="cannot start at 6 m/s; its limit is 5"):
        simulation.reset(speed=6)
    with pytest.raises(AckermannError, match="starts at rest"):
        Simulation(RACER, plant=OwnPlant).reset(speed=1)
    with pytest.raises(AckermannError, match="only MuJoCo can simulate this"):
        simulation.reset(truth=TrueCar(slope=0.1))


@on_each_plant
@pytest.mark.parametrize(
    "twin_of", [copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_a_copy_goes_on_as_the_original_would(plant, twin_of):
    simulation = Simulation(RACER, TRACK, truth=NOISY, plant=plant)
    weave(simulation, 25)
    ahead = weave(twin_of(simulation), 25)
    assert simulation.observation.time == 0.5
    assert weave(simulation, 25) == ahead


def test_without_a_log_the_run_is_the_same_and_nothing_can_be_saved():
    lean = Simulation(RACER, TRACK, log=False, odometry=False)
    np.testing.assert_equal(
        *(np.array(weave(it))[:, :3] for it in (lean, Simulation(RACER, TRACK)))
    )
    assert math.isnan(lean.observation.odometry.x)
    with pytest.raises(AckermannError, match="keeps no log"):
        lean.save("out")


@pytest.mark.parametrize("gyro", [True, False])
def test_the_yaw_rate_the_steering_and_the_progress_on_a_circle(gyro):
    radius = 0.5 / math.tan(0.3)
    turns = np.exp(1j * np.linspace(0, math.tau, 90))
    track = np.c_[turns.imag, 1 - turns.real] * radius
    vehicle = load_vehicle("default", {"imu.enabled": gyro})
    simulation = Simulation(vehicle, truth=TrueCar(gyro_bias=0.05), track=track)
    seen = [simulation.step(1.0 * (tick > 50), 0.3) for tick in range(900)][-1]
    assert seen.steering == pytest.approx(0.3, abs=1e-3)
    assert seen.yaw_rate == pytest.approx(1 / radius + 0.05 * gyro, abs=0.005)
    assert seen.progress == pytest.approx(radius * seen.pose.yaw, abs=0.03)
    assert seen.progress > simulation.track.length


@pytest.mark.parametrize("preset", ["default", "racer", "forklift", "tugger", "rover"])
def test_the_light_plant_drives_as_mujoco_does(preset):
    vehicle = load_vehicle(preset)
    truth = TrueCar(steering_gain=0.9, steering_offset=0.02, steering_delay=0.04, radius_scale=1.03)
    logs = []
    for plant in (None, SingleTrack):
        simulation = Simulation(vehicle, truth=truth, plant=plant)
        for tick in range(300):
            simulation.step(9 if tick < 230 else -9, vehicle.path_lock * math.sin(tick / 60) / 2)
        logs.append(simulation.log["x"] + 1j * simulation.log["y"])
    most = 0.03 if vehicle.tyres.stiffness_known else 0.01  # Nothing corrects the heading.
    assert abs(logs[0] - logs[1]).max() < most * abs(np.diff(logs[0])).sum()


def test_the_light_plants_tyres_hold_no_more_than_their_friction():
    simulation = Simulation(RACER, truth=TrueCar(friction=0.2), plant=SingleTrack)
    simulation.reset(speed=3)
    for _ in range(40):
        simulation.step(3, 0.12)
    velocity = np.diff(simulation.log["x"] + 1j * simulation.log["y"]) / 0.02
    assert abs(np.diff(velocity)).max() / 0.02 == pytest.approx(0.2 * 9.81, rel=0.15)
