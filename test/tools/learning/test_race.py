"""`Race-v0`, and the encoding that takes a policy from it to a car."""

import math
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.occupancy_map import OccupancyMap
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.scan import Mount, Scan
from ackermann_tools.drivers.driver import CarObservation, Observation
from ackermann_tools.drivers.policy import Encoding, PolicyController
from ackermann_tools.simulation import Simulation, SingleTrack, Walker

NAME, RACER = "ackermann_tools.learning:Race-v0", load_vehicle("racer")
TRACK = Path(__file__).parents[3] / "examples" / "track.yaml"


def ring(middle=4.0, half_width=1.0):
    """A round track through the origin, which turns left."""
    across = (np.arange(240) + 0.5) * 0.05 - 6
    walls = abs(np.hypot(*np.meshgrid(across, across)) - middle) > half_width
    return OccupancyMap(np.int8(100 * walls), 0.05, Pose(-6, middle - 6))


def race(**options):
    return gymnasium.make(NAME, **{"map": ring()} | options)


def keep_to_the_middle(features):
    right, left = features[10], features[25]
    return np.array([-0.2, np.clip(0.8 * (left - right) / (left + right), -1, 1)], np.float32)


def episode(environment, policy=keep_to_the_middle, **reset):
    steps = [(environment.reset(**reset)[0], 0.0, False, False, {})]
    while not (steps[-1][2] or steps[-1][3]):
        steps.append(environment.step(policy(steps[-1][0])))
    return steps


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("vehicle", "plant"), [("racer", SingleTrack), ("rover", None)])
def test_gymnasiums_checker_passes(vehicle, plant):
    check_env(race(vehicle=vehicle, map=TRACK, plant=plant, render_mode="rgb_array").unwrapped)


def test_the_same_seed_gives_the_same_episode_and_another_gives_another_car():
    environment = race(time_limit=3)
    first, other, again = ([it[0] for it in episode(environment, seed=each)] for each in (1, 2, 1))
    np.testing.assert_equal(first, again)
    assert not np.array_equal(first, other)

    def turn(seed, environment):
        episode(environment, lambda _: (-0.2, 0.2), seed=seed, options={"start": (0, 0, 0)})
        return environment.unwrapped.simulation.observation.pose.yaw

    exact = race(time_limit=3, randomise=0)
    assert turn(1, exact) == turn(2, exact)
    assert np.std([turn(seed, environment) for seed in range(6)]) > 0.02


def test_laps_are_counted_timed_and_rewarded_by_their_length():
    steps = episode(race(laps=2, randomise=0), seed=0)
    _, _, terminated, truncated, info = steps[-1]
    assert (terminated, truncated, info["laps"]) == (False, True, 2)
    assert sum(each[1] for each in steps) == pytest.approx(2 * math.tau * 4, rel=0.01)
    assert info["lap_time"] == pytest.approx(math.tau * 4 / 2, rel=0.08)


def test_a_touch_ends_the_episode_unless_the_obstacle_stop_is_asked_for():
    _, reward, terminated, *_ = episode(race(), lambda _: (1, 0), seed=0)[-1]
    assert terminated
    assert -10 < reward < -9
    assert not episode(race(obstacle_stop=True, time_limit=4), lambda _: (1, 0), seed=0)[-1][2]


def test_a_reward_of_ones_own_gets_the_observations_round_each_scan():
    environment = race(reward=lambda before, after: after.time - before.time, time_limit=1)
    assert [each[1] for each in episode(environment, seed=0)[1:]] == pytest.approx([0.1] * 10)


def test_a_map_without_a_track_rewards_the_distance_and_says_so():
    with pytest.warns(UserWarning, match="There are no laps"):
        environment = race(map=ring(0, 5), time_limit=1.5, randomise=0)
    reward = sum(each[1] for each in episode(environment, lambda _: (1, 0), seed=0))
    assert reward == pytest.approx(environment.unwrapped.simulation.observation.pose.x, rel=0.1)


def test_the_picture_shows_the_car_the_walls_and_a_walker():
    environment = race(render_mode="rgb_array", random_start=False, others=[Walker([(2, 0.5)])])
    environment.reset(seed=0)
    pixels, per_metre = environment.render().astype(int), 480 / 24 / RACER.footprint.length
    car, floor, wall, walker = (
        tuple(pixels[round(240 - y * per_metre), round(240 + x * per_metre)])
        for x, y in [(0.05, 0), (0, 0.6), (0, 2), (2, 0.5)]
    )
    assert len({car, floor, wall, walker}) == 4
    assert sum(floor) > 2 * sum(wall)


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_each_of_a_vector_of_environments_runs_as_it_would_alone(mode):
    several = gymnasium.make_vec(NAME, 2, mode, map=ring())
    several.reset(seed=3)
    together = several.step(np.ones((2, 2), np.float32))[0]
    several.close()
    alone = race()
    alone.reset(seed=4)
    np.testing.assert_equal(together[1], alone.step(np.ones(2, np.float32))[0])


def test_a_policy_drives_a_simulation_as_it_drove_the_environment():
    environment = race(randomise=0, random_start=False, time_limit=3)
    episode(environment, seed=0, options={"start": (0, 0, 0)})
    simulation = Simulation(RACER.changed({"obstacles.stop": False}), ring(), plant=SingleTrack)
    controller = PolicyController(keep_to_the_middle, RACER)
    while simulation.observation.time < 3:
        simulation.step(*controller(CarObservation(*simulation.observation)))
    assert simulation.observation.pose == environment.unwrapped.simulation.observation.pose


@pytest.mark.parametrize("mount", [Mount(), Mount(yaw=2.0), Mount(roll=math.pi)])
@pytest.mark.parametrize("nothing", [math.inf, math.nan, 0.0])
def test_the_features_do_not_depend_on_how_a_lidar_is_mounted_or_writes_no_reading(mount, nothing):
    angles = np.linspace(0, math.tau, 500)
    bearings = (angles * math.cos(mount.roll) + mount.yaw) % math.tau
    ranges = np.where(abs(bearings - math.pi / 2) < 0.1, 2.0, nothing).astype(np.float32)
    scan = Scan(0, ranges, 0, angles[1], mount=mount)
    features = Encoding(RACER, 3).features(Observation(0, Pose(), Motion(), 2.5, scan=scan))
    assert features == pytest.approx([1, 1, 2 / RACER.lidar.range, 0.5, 0, 0])


def test_bad_arguments_are_named():
    for options in ({"randomise": -1}, {"laps": 0}, {"sectors": 0}):
        with pytest.raises(AckermannError, match=next(iter(options))):
            race(**options)
    environment = race().unwrapped
    environment.reset()
    for action in ([1], [math.nan, 0]):
        with pytest.raises(AckermannError, match="number"):
            environment.step(action)
