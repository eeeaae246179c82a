"""Goals on the embedded simulator, judged by the true pose: parking, blocked paths and masks."""

import math

import numpy as np
import pytest
from maps import save_map, yard
from sites import CAR, NOSE, SIDE, body, gap_to, hall, navigating, partition

from ackermann_description.navigation.sizing import scale_of
from ackermann_description.vehicle_file import PRESETS, load_vehicle
from ackermann_description.world.occupancy_map import UNKNOWN
from ackermann_description.world.room import Room, Wall
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import wrapped
from ackermann_tools.navigation import Navigator
from ackermann_tools.simulation import Simulation, TrueCar
from ackermann_tools.simulation.lidar import SimulatedLidar
from ackermann_tools.simulation.walls import Walls

ROOM = Room.around(CAR)
EXACTLY = 0.02  # m and rad


def assert_parks(simulation, navigator, goal):
    leg = navigator.go(goal)
    x, y, yaw = simulation.observation.pose
    assert leg.reached, leg.obstruction.reason
    assert math.dist((x, y), goal[:2]) < EXACTLY
    assert abs(wrapped(yaw - goal[2])) < EXACTLY
    assert abs(simulation.observation.speed) < 0.001
    return leg


def test_a_goal_straight_behind_is_reached_in_reverse():
    leg = assert_parks(*navigating(ROOM.grid()), (-1.5, 0, 0))
    assert leg.distance == pytest.approx(1.5, abs=0.03)
    assert leg.reversals == 0


def test_a_goal_within_the_planners_cell_is_shunted_onto():
    assert assert_parks(*navigating(ROOM.grid()), (0, 0.035, 0)).reversals > 0


def test_a_car_that_is_on_its_goal_stays_there():
    assert assert_parks(*navigating(ROOM.grid()), (0, 0, 0)).distance < 0.001


@pytest.mark.parametrize(
    "goals",
    [
        [(-1.5, 1, 0), (-0.5, 1, 0)],
        pytest.param([(-1.5, 1, 0), (1.5, -3.8, 0), (1.5, -3.8, math.pi)], marks=pytest.mark.long),
    ],
    ids=["to the side", "also behind a wall and facing back"],
)
def test_goals_are_reached_clear_of_the_walls_and_each_leg_is_measured(goals):
    simulation, navigator = navigating(ROOM.grid())
    for goal in goals:
        assert_parks(simulation, navigator, goal)
    gaps = np.min([gap_to(body(simulation), wall).min(axis=0) for wall in ROOM.walls], axis=0)
    assert gaps.min() >= 0.2

    log = simulation.log
    for leg in navigator.legs:
        during = (log["time"] >= leg.start_time) & (log["time"] <= leg.start_time + leg.time)
        speeds = log["true_speed"][during]
        assert leg.least_clearance == pytest.approx(gaps[during].min(), abs=0.005)
        assert leg.distance == pytest.approx(np.abs(speeds).sum() * CAR.tick, rel=0.01)
        assert leg.reversals == np.count_nonzero(np.diff(np.sign(speeds[np.abs(speeds) > 0.03])))
    assert sum(leg.time for leg in navigator.legs) == pytest.approx(log["time"][-1], abs=0.1)


@pytest.mark.long
@pytest.mark.parametrize("place", ["bay", "gap"])
@pytest.mark.parametrize("preset", PRESETS)
def test_it_parks_in_a_bay_and_between_two_cars_and_leaves_again(preset, place):
    vehicle = load_vehicle(preset)
    room, scale, (tail, nose, side) = Room.around(vehicle), scale_of(vehicle), vehicle.footprint
    length, wall = nose - tail, room.walls[3].south
    if place == "bay":
        sides = [(-3.8 * side, -1.8 * side), (1.8 * side, 3.8 * side)]
        blocks = [Wall(*each, wall - 1.3 * length, wall) for each in sides]
        goal = 0, wall - 0.25 * length + tail, -math.pi / 2
    else:
        ends = [(-2 * length, -length), (length, 2 * length)]
        blocks = [Wall(*each, wall - 2.7 * side, wall - 0.7 * side) for each in ends]
        goal = -(nose + tail) / 2, wall - 1.7 * side, 0
    start = 0.8 * scale, wall - 2.4 * scale, 0.3
    grid = Room((*room.walls, *blocks), room.cell).grid()
    simulation, navigator = navigating(grid, vehicle=vehicle, start=start)
    assert_parks(simulation, navigator, goal)
    assert_parks(simulation, navigator, start)


def test_a_car_that_may_not_reverse_drives_round():
    simulation, navigator = navigating(hall(), vehicle=CAR.changed({"limits.max_reverse_speed": 0}))
    assert assert_parks(simulation, navigator, (0.5, 0.5, math.pi)).reversals == 0
    assert simulation.log["speed"].min() == 0


@pytest.mark.long
def test_a_turned_map():
    assert_parks(*navigating(yard(yaw=0.6)), (1.5, 2, 0.6))


def test_a_crate_that_is_not_on_the_map_is_waited_for_and_then_passed():
    crate = 5.0, 5.6, -0.3, 0.3  # too far off to be seen from the start
    simulation, navigator = navigating(hall(crate), hall(), start=(-1, 0, 0))
    leg = assert_parks(simulation, navigator, (7, 0, 0))
    assert leg.new_paths == 1
    assert gap_to(body(simulation), crate).min() > 0.1


@pytest.mark.long
def test_a_door_that_is_found_shut_is_given_up_for_another():
    doors = (-2.6, -1.6), (-0.5, 0.5)
    known, world = (hall(*partition(*each, x=5)) for each in (doors, doors[:1]))
    simulation, navigator = navigating(world, known, start=(-1, 0, 0))
    assert assert_parks(simulation, navigator, (7, 0, 0)).new_paths >= 1


def test_what_closes_the_only_way_is_waited_for_and_then_named():
    known, world = hall(*partition((-0.5, 0.5), x=5)), hall(*partition(x=5))
    simulation, navigator = navigating(world, known, start=(-1, 0, 0))
    leg = navigator.go((7, 0, 0))
    standing = simulation.log["time"][-1] - simulation.log["time"][simulation.log["speed"] != 0][-1]
    assert 15 < standing < 20
    assert "an obstacle that is not on the map" in leg.obstruction.reason
    assert math.dist(leg.obstruction[1:3], (5, 0)) < 0.6
    assert_parks(simulation, navigator, (1, 0, 0))


@pytest.mark.long
def test_the_car_goes_on_when_the_only_way_opens_in_time():
    known, world = hall(*partition((-0.5, 0.5), x=5)), hall(*partition(x=5))
    simulation, navigator = navigating(known, start=(-1, 0, 0))
    step, lidar = simulation.step, SimulatedLidar(CAR.lidar, TrueCar(), Walls(world))

    def opening(*command):
        """For 15 s, the navigator gets the scans of a shut door."""
        seen = step(*command)
        return seen._replace(scan=lidar.scan(seen.time, seen.pose, ())) if seen.time < 15 else seen

    simulation.step = opening
    assert 15 < assert_parks(simulation, navigator, (7, 0, 0)).time < 23


@pytest.mark.long
def test_a_narrow_door_is_a_tight_place():
    simulation, navigator = navigating(hall(*partition((0.75, 1.3))))
    leg = assert_parks(simulation, navigator, (6, 0, 0))
    [place] = leg.tight_places
    assert 2.95 < place.x < 3.25
    assert min(abs(place.y - 0.75), abs(place.y - 1.3)) < 0.05
    assert 0.075 < place.clearance <= 0.55 / 2 - SIDE
    assert not leg.too_tight


def test_a_door_that_leaves_no_room_for_the_lidars_noise_is_too_tight():
    world = hall(*partition((-0.2, 0.25), x=5))
    leg = assert_parks(*navigating(world, start=(-1, 0.025, 0)), (6, 0.025, 0))
    assert leg.too_tight
    assert [place.x for place in leg.tight_places] == pytest.approx([5.1], abs=0.15)


@pytest.mark.long
def test_a_goal_that_leaves_no_room_for_the_lidars_noise_is_too_tight():
    leg = assert_parks(*navigating(hall()), (8 - NOSE - 0.06, 0, 0))
    assert leg.too_tight


@pytest.mark.long
def test_a_gap_that_only_the_planner_accepts_is_given_up_for_a_wider_one():
    careful = CAR.changed({"obstacles.margin": 0.16, "lidar.enabled": False})
    world = hall(*partition((-2.7, -1.5), (-0.3, 0.25)))  # 0.11 m on each side, or 0.43 m
    simulation, navigator = navigating(world, vehicle=careful, start=(1, -0.025, 0))
    leg = assert_parks(simulation, navigator, (5, -0.025, 0))
    assert "does not fit" in leg.refusal
    assert simulation.log["y"].min() < -1.5


def test_masks_with_cells_of_their_own_are_heeded():
    keepout = save_map([[0]], "keepout", resolution=1.0, origin=[1.5, -0.5, 0])
    scale = {"mode": "scale", "free_thresh": 0.0, "occupied_thresh": 1.0}
    slow = save_map([[102]] * 6, "slow", resolution=1.0, origin=[4, -3, 0], **scale)
    simulation, navigator = navigating(hall(), keepout=keepout, speed_zones=slow)
    assert_parks(simulation, navigator, (7, 0, 0))
    assert gap_to(body(simulation), (1.5, 2.5, -0.5, 0.5)).min() > 0.025
    inside = gap_to(body(simulation), (4, 5, -3, 3)).min(axis=0) == 0
    assert simulation.log["speed"][inside].max() == pytest.approx(0.4, abs=0.001)
    assert simulation.log["speed"].max() > 0.9


@pytest.mark.long
def test_unmapped_floor_is_avoided_and_otherwise_measured():
    around, across = hall(), hall()
    around.cells[50:70, 80:100] = across.cells[4:-4, 80:100] = UNKNOWN
    assert assert_parks(*navigating(around), (5, 0, 0)).unmapped == 0
    assert assert_parks(*navigating(across), (5, 0, 0)).unmapped == pytest.approx(1, abs=0.05)


def test_a_touch_ends_the_run():
    blind = CAR.changed({"lidar.enabled": False})
    _, navigator = navigating(hall(*partition()), hall(), blind)
    leg = navigator.go((6, 0, 0))
    assert "touched a wall" in leg.obstruction.reason
    assert leg.obstruction.x == pytest.approx(3 - NOSE, abs=0.03)
    assert leg.least_clearance == 0
    with pytest.raises(AckermannError, match="the run has ended"):
        navigator.go((0, 0, 0))


def test_a_reset_begins_a_new_run_without_the_old_legs():
    simulation, navigator = navigating(hall())
    navigator.go((0.3, 0, 0))
    simulation.reset(start=(6, 0, 0))
    assert navigator.legs == []
    leg = assert_parks(simulation, navigator, (6.5, 0, 0))
    assert leg.least_clearance == pytest.approx(8 - 6.5 - NOSE, abs=0.01)
    assert navigator.legs == [leg]
    navigator.save("out")


def test_bad_arguments_are_refused():
    with pytest.raises(AckermannError, match="give the Simulation a map"):
        Navigator(Simulation(CAR))
    with pytest.raises(AckermannError, match="goal must be"):
        navigating(hall())[1].go((1, 2))
