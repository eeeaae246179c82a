"""Other cars and walkers. The default car's nose is at 0.59 m, and its lidar at 0.2 m."""

import math

import numpy as np
import pytest
from meeting_campaign import run

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_tools.report.playback import playback
from ackermann_tools.simulation import OtherCar, Simulation, Walker
from ackermann_tools.simulation.bodies import Shape

CAR = load_vehicle("default", {"lidar.samples": 361})
UNGUARDED = CAR.changed({"obstacles.stop": False})


def parked(*start):
    return OtherCar(CAR, lambda _: (0, 0), start)


def test_each_lidar_sees_the_others_and_not_its_own_car():
    simulation = Simulation(CAR, others=[parked(3, 0, 0), Walker([(0.2, 2)], radius=0.3)])
    ranges, [other] = simulation.observation.scan.ranges, simulation.other_cars
    assert ranges[[180, 270]] == pytest.approx([3 - 0.09 - 0.2, 1.7])
    assert np.isinf(ranges[:170]).all()
    assert other.scan.ranges[0] == pytest.approx(3.2 - 0.59)
    assert simulation.observation.clearance == pytest.approx(1.7 - 0.165)


def test_the_replay_has_each_ones_shape_and_way():
    simulation = Simulation(CAR, others=[parked(3, 0, 0), Walker([(0, 2), (1, 2)], speed=2)])
    for _ in range(11):
        simulation.step(0)
    [block] = playback(CAR, simulation.log, map_log=simulation.map_log)
    assert block.scene["others"] == [[0.34, 0.165, 0], [0, 0, 0.25]]
    frames = block.scene["frames"]
    assert (frames["other_0_x"][-1], frames["other_1_x"][-1]) == (3.25, 0.4)


def test_a_walker_waits_walks_and_stays():
    walker = Walker([(0, 0), (3, 0), (3, 4)], speed=2, wait=1)
    places = [walker.pose_at(time)[:2] for time in (0.5, 2, 3.5, 99)]
    assert places == [(0, 0), (2, 0), (3, 2), (3, 4)]


def test_the_gap_between_two_bodies_is_that_of_their_outlines():
    dice, along = np.random.default_rng(0), np.linspace(-1, 1, 200)
    square = np.r_[along + 1j, along - 1j, 1 + 1j * along, -1 + 1j * along]
    for _ in range(40):
        boxes = [Shape(Pose(*dice.uniform(-2, 2, 3)), *dice.uniform(0.4, 0.7, 2)) for _ in range(2)]
        one, other = (
            complex(x, y) + (square.real * length + 1j * square.imag * width) * np.exp(1j * yaw)
            for (x, y, yaw), length, width, _ in boxes
        )
        expected = abs(one[:, None] - other).min()
        assert boxes[0].gap_to(boxes[1]) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("other", "what", "at"),
    [(parked(3, 0, 0), "another car", 2.32), (Walker([(3, 0)]), "a walker", 2.16)],
)
def test_a_touch_ends_the_run_and_the_obstacle_stop_prevents_it(other, what, at):
    reckless, guarded = (Simulation(car, others=[other]) for car in (UNGUARDED, CAR))
    while not reckless.step(1).touched:
        pass
    assert reckless.observation.pose.x == pytest.approx(at, abs=0.021)
    assert f"touched {what}" in reckless.incidents.touch
    assert 0.015 < [guarded.step(1) for _ in range(250)][-1].clearance < 0.06


def test_another_car_obeys_its_own_controller_and_limits():
    slow = CAR.changed({"limits.max_speed": 0.5})
    rival = OtherCar(slow, lambda seen: (9 * (seen.time < 2), 0), (0, 2, math.pi / 2), speed=0.5)
    simulation = Simulation(CAR, others=[rival])
    for _ in range(150):
        simulation.step(0)
    assert simulation.other_cars[0].pose.y == pytest.approx(2 + 1 + 0.5**2 / 4, abs=0.02)
    simulation.reset()
    assert simulation.other_cars[0].pose.y == 2


@pytest.mark.parametrize(
    ("others", "complaint"),
    [
        (lambda: [parked(0.3, 0, 0)], "would start in touch with another car"),
        (lambda: [Walker([1, 2])], "must be points"),
        (lambda: [Walker([(1, 2)], speed=0)], "needs a speed"),
        (lambda: [(1, 2)], "must be an OtherCar or a Walker"),
        (lambda: [OtherCar(CAR, lambda _: 1.0, (3, 0, 0))], r"must return \(speed, steering\)"),
        (lambda: [OtherCar(CAR.changed({"commands.rate": 20}), min, (3, 0, 0))], "same commands"),
    ],
)
def test_mistakes_are_named(others, complaint):
    with pytest.raises(AckermannError, match=complaint):
        Simulation(CAR, others=others()).step(0)


def test_the_car_drives_into_neither_a_walker_who_steps_in_nor_a_car_that_brakes():
    assert not any(run(seed).drove_into for seed in range(4))
    assert sum(run(seed, stop=False).drove_into for seed in range(4)) >= 3
