"""What was seen stays until a ray shows that it has gone, and no longer."""

import math

import pytest
from lidars import DRIVERS, Lidar, Lidar3d
from obstacle_course import Course, Drive, assert_rests_at_the_margin, wall_at

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.scan import Mount
from ackermann_kinematics.supervisor.obstacles.heights import lowest_obstacle

CAR = load_vehicle("default")
TAIL, NOSE, _ = CAR.footprint
ON_THE_NOSE = Mount(NOSE - 0.02, z=0.2)
ROOM = [(-4, -3, -3, 3), (9, 10, -3, 3), (-3, 9, 3, 4), (-3, 9, -4, -3)]
DOOR = (1.2, 1.3, -0.5, 0.5)


def goes_on(drive, course):
    drive.course, start = course, drive.x
    drive.hold(1.5, 1)
    return drive.x > start + 0.2


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_door_within_the_minimum_range_holds_the_car_until_it_opens(driver):
    drive = Drive(CAR, Course([*ROOM, DOOR]), Lidar(ON_THE_NOSE, driver, range_min=0.18))
    drive.hold(4, 1)
    assert drive.decision.stopping == "an obstacle is ahead"
    assert 0.025 < drive.least_clearance < 0.16
    assert goes_on(drive, Course(ROOM))


@pytest.mark.parametrize(
    ("driver", "range_min", "can_tell"),
    [
        ("REP 117", 0.18, True),
        ("REP 117", 0.06, True),
        ("urg_node", 0.18, True),
        ("sllidar", 0.18, False),
    ],
)
def test_a_door_that_opens_onto_nothing(driver, range_min, can_tell):
    lidar = Lidar(ON_THE_NOSE, driver, range_min=range_min, noise=0.002)
    drive = Drive(CAR, Course([DOOR]), lidar)
    drive.hold(3, 1)
    assert goes_on(drive, Course()) == can_tell


def test_what_is_too_near_to_measure_is_an_obstacle():
    leg = Course(posts=[(NOSE + 0.14, 0, 0.05)])
    drive = Drive(CAR, leg, Lidar(ON_THE_NOSE, range_min=0.2))
    assert drive.hold(1, 1)[-1].stopping == "an obstacle is ahead"
    assert drive.x == 0
    assert drive.hold(1, -0.5)[-1].sent.speed == -0.5


def test_lost_readings_do_not_let_a_held_car_edge_on():
    drive = Drive(CAR, Course([*ROOM, DOOR]), Lidar(rays=120))
    drive.hold(2.5, 1)
    rested_at = drive.x
    for failure, duration in ("front half lost", 0.1), ("NaN", 0.3), ("front half lost", 2):
        drive.lidar.failure = failure
        drive.hold(duration, 1)
    assert drive.x == rested_at


@pytest.mark.parametrize("hidden", ["masked", "cropped"])
def test_a_post_that_has_passed_into_a_masked_sector(hidden):
    lidar = Lidar(driver="ldlidar", **{hidden: (2.75, 3.5)})
    drive = Drive(CAR, Course(ROOM, [(1.2, 0.36, 0.06)]), lidar)
    drive.hold(2.8, 1)
    drive.hold(1.2, 0, 0.16)
    drive.hold(6, -1, 0.16)
    assert drive.decision.stopping == "an obstacle is behind"
    assert drive.least_clearance > 0.02


@pytest.mark.parametrize(("driver", "cleared"), [("ydlidar", True), ("REP 117", False)])
def test_the_trail_of_a_person_in_a_long_corridor(driver, cleared):
    """The one driver can say no more than zero. The other's NaN is never an open way."""
    corridor = [(-99, 99, 0.8, 1), (-99, 99, -1, -0.8)]
    lidar = Lidar(driver=driver, range_max=6)
    drive = Drive(CAR, Course(corridor, [(1.6, 0, 0.05)]), lidar)
    drive.hold(2.5, 1)
    drive.course, lidar.cropped = Course(corridor), (-0.2, 0.2)
    assert not any(each.sent.speed for each in drive.hold(0.4, 1))
    assert goes_on(drive, drive.course) == cleared


def test_limits_that_come_from_the_data_do_not_hold_the_car():
    drive = Drive(CAR, Course(ROOM, [(2, 0, 0.15)]), Lidar(driver="sick_scan_xd"))
    drive.hold(0.3, 1)
    drive.course = Course(ROOM)
    assert not any(each.reason for each in drive.hold(2.5, 1))


@pytest.mark.parametrize("upside_down", [False, True])
def test_a_crate_that_sinks_under_the_lowest_layer_is_remembered(upside_down):
    cart = load_vehicle("cart")
    lidar = Lidar3d(cart.lidar_3d.mount._replace(roll=math.pi * upside_down), period=0.2)
    crate = Course([(8, 8.8, -0.4, 0.4)], wall_height=0.4)
    drive = Drive(cart, crate, {"lidar_3d": lidar}, start=(0, 0, 0))
    drive.hold(14, 1.5)
    assert drive.decision.stopping == "an obstacle is ahead"
    assert not lidar.true_hits[-1][1].size
    assert cart.margin / 2 < drive.least_clearance < 2 * cart.margin


def test_a_person_who_leaves_from_under_a_3d_lidar_is_forgotten():
    person = Course(posts=[(1.3, 0, 0.1)])
    drive = Drive(CAR, person, {"lidar_3d": Lidar3d(CAR.lidar_3d.mount)})
    drive.hold(4, 1)
    assert_rests_at_the_margin(drive)
    assert goes_on(drive, Course())


def test_a_high_lidar_does_not_clear_what_a_low_one_saw():
    low = Lidar(Mount(NOSE - 0.02, z=0.05), view=math.pi, rays=180)
    box = Course([(1.5, 1.7, -0.2, 0.2)], wall_height=0.1)
    drive = Drive(CAR, box, {"lidar": Lidar(), "lidars.low": low})
    drive.hold(3, 1)
    low.cropped = (-1.5, 1.5)
    drive.hold(1, 1)
    assert_rests_at_the_margin(drive)


@pytest.mark.parametrize("stamps_the_end", [False, True])
def test_each_ray_of_a_slow_sweep_is_put_where_it_was_measured(stamps_the_end):
    """In this bend, the car turns by 15° in a sweep. The post is on its arc."""
    racer, radius = load_vehicle("racer"), 1.2
    post = Course(posts=[(-radius, radius, 0.04)])
    lidar = Lidar(racer.lidar.mount, period=0.18, sweep=0.18, stamps_the_end=stamps_the_end)
    drive = Drive(racer, post, lidar, encoders=True)
    drive.hold(6, 2, math.atan(0.33 / radius))
    assert_rests_at_the_margin(drive)


@pytest.mark.parametrize(
    ("changes", "height"),
    [
        ({}, 0.2),
        ({"lidar.roll": math.pi}, 0.2),
        ({"lidar.pitch": 0.05}, 0.4),
        # The stop from 2 m/s takes 1.35 m, and ends 1.74 m from the lidar. Layers are 2° apart.
        ({"lidar_3d.enabled": True}, 0.05 + 1.74 * (0.01 + math.radians(2))),
        ({"lidar_3d.enabled": True, "lidar_3d.lowest_angle": 0.1}, 0.28 + 1.74 * math.tan(0.1)),
    ],
)
def test_how_low_an_obstacle_may_be(changes, height):
    car = CAR.changed(changes)
    *_, lidar = car.enabled_lidars.values()
    assert lowest_obstacle(car, lidar) == pytest.approx(height, abs=0.004)


def test_a_car_that_waits_at_a_wall_it_cannot_check_does_not_fill_its_memory():
    drive = Drive(CAR, wall_at(1), {"lidar_3d": Lidar3d(CAR.lidar_3d.mount, period=0.02)})
    drive.course.heights = 0.055 + 0.01, 0
    drive.hold(2, 0)
    assert 0 < len(drive.supervisor.obstacle_stop._memory.points) < 2500


@pytest.mark.parametrize("drive_lag", [0, 0.1])
def test_without_encoders_a_remembered_wall_may_be_nearer_by_the_drives_lag(drive_lag):
    drive = Drive(CAR, wall_at(4), drive_lag=drive_lag)
    drive.hold(1.9, 2)
    drive.lidar.cropped = (-1.5, 1.5)
    assert drive.hold(8, 2)[-1].stopping == "an obstacle is ahead"
    assert CAR.margin / 2 < drive.least_clearance < CAR.margin + 2 * 0.11
