"""Into space that no lidar covers, the car only creeps, and says so."""

import math

import pytest
from lidars import Lidar, Lidar3d
from obstacle_course import Course, Drive, assert_rests_at_the_margin, wall_at

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.scan import Mount

CAR, RACER = load_vehicle("default"), load_vehicle("racer")
TAIL, NOSE, _ = CAR.footprint
CREEP = CAR.obstacles.creep_speed
BEHIND = "creeping, because no lidar sees the way behind"


def front_lidar(degrees=270, **changes):
    return Lidar(Mount(0.5, z=0.2), rays=degrees, view=math.radians(degrees), **changes)


def fastest(decisions):
    return max(abs(each.sent.speed) for each in decisions)


@pytest.mark.parametrize(
    "lidar",
    [front_lidar(), Lidar(masked=(2.9, 3.4)), Lidar(driver="ldlidar", cropped=(2.3, 4))],
    ids=["270°", "masked", "cropped"],
)
def test_it_creeps_back_even_along_the_way_that_it_came(lidar):
    room = Course([(-4, -3, -3, 3), (9, 10, -3, 3), (-3, 9, 3, 4), (-3, 9, -4, -3)])
    drive = Drive(CAR, room, lidar)
    assert drive.hold(1.5, 1)[-1].sent.speed == 1
    assert drive.status == "guarded"
    drive.hold(0.6, 0)
    backing = drive.hold(1, -1)
    assert fastest(backing) == CREEP
    assert (str(backing[-1].reason), backing[-1].stopping, drive.status) == (BEHIND, "", BEHIND)
    assert not drive.hold(0.5, -0.2)[-1].reason
    assert drive.status == BEHIND, "it is not guarded, though nothing slows it"
    drive.hold(1, 0)
    assert drive.status == "guarded"


@pytest.mark.parametrize(
    ("changes", "speed"), [({"obstacles.creep_speed": 0}, 0), ({"drivetrain.min_speed": 0.4}, 0.4)]
)
def test_the_creeping_speed(changes, speed):
    assert fastest(Drive(CAR.changed(changes), Course(), front_lidar()).hold(1, -1)) == speed


def test_rays_that_are_too_near_cover_nothing():
    class HalfCovered(Lidar):
        def scan(self, *where):
            scan = super().scan(*where)
            scan.ranges[90:270] = -math.inf
            return scan

    assert fastest(Drive(CAR, Course(), HalfCovered()).hold(1, 2)) == CREEP


def test_a_second_lidar_covers_the_way_back():
    rear = Lidar(Mount(TAIL + 0.02, yaw=math.pi, z=0.2), rays=180, view=math.pi)
    drive = Drive(CAR, wall_at(-2), {"lidar": front_lidar(), "lidars.rear": rear})
    assert fastest(drive.hold(4, -1)) == 1
    assert_rests_at_the_margin(drive)


def test_the_flank_creeps_through_what_was_never_seen_and_not_through_what_was():
    drive = Drive(CAR, Course(), front_lidar(180))
    drive.hold(1.1, 0, 0.5)
    assert fastest(drive.hold(1, 0.9, 0.5)) < 0.6
    assert drive.hold(2.5, 0.9, 0.5)[-1].sent.speed == 0.9
    assert not any(each.reason for each in drive.hold(1, 0.9, 0.5))


@pytest.mark.parametrize(
    ("name", "lidar"),
    [
        ("lidar", Lidar(Mount(NOSE - 0.02, z=0.2), "sllidar", range_min=0.3)),
        ("lidar_3d", Lidar3d(CAR.lidar_3d.mount._replace(x=0.5))),
    ],
)
def test_it_creeps_out_of_the_circle_in_which_the_lidar_is_blind(name, lidar):
    drive = Drive(CAR, Course(), {name: lidar})
    assert fastest(drive.hold(0.6, 1)) == CREEP
    assert drive.hold(2.5, 1)[-1].sent.speed == 1


@pytest.mark.parametrize("pitch", [0.05, -0.05])
def test_a_tilted_lidar_sees_only_as_far_as_its_rays_are_at_the_height_of_obstacles(pitch):
    lidar = Lidar(Mount(0.33, z=0.11, pitch=pitch), rays=120, view=math.pi)
    drive = Drive(RACER, Course([(7, 8, -9, 9)], wall_height=0.23), lidar)
    assert 1.5 < fastest(drive.hold(2, 5)) < 2.6
    assert drive.status == "the lidar sees no farther"
    drive.hold(4, 5)
    assert_rests_at_the_margin(drive)


def test_late_scans_of_a_short_range_see_less_far():
    speeds = []
    for latency in (0, 0.35):
        drive = Drive(RACER, wall_at(7), Lidar(rays=120, range_max=2, latency=latency))
        speeds.append(fastest(drive.hold(7, 5)))
        assert_rests_at_the_margin(drive)
    assert speeds[1] < 0.9 * speeds[0]


@pytest.mark.parametrize(
    ("width", "has_seen_ahead", "speed"),
    [(2, False, 2), (8, True, 2), (8, False, CREEP), (40, True, CREEP)],
)
def test_no_reading_is_open_space_only_between_walls(width, has_seen_ahead, speed):
    walls = Course([(-99, 99, width / 2, 99), (-99, 99, -99, -width / 2)], [(-1, 0.6, 0.3)])
    drive = Drive(CAR, walls, Lidar(driver="ydlidar", rays=720, range_max=8))
    if has_seen_ahead:  # Otherwise the driver may be cropping that sector.
        drive.course = Course([*walls.walls, (6.5, 7, -99, 99)], walls.posts)
        drive.hold(0.5, 0)
        drive.course = walls
    assert drive.hold(2.1, 2)[-1].sent.speed == speed


def test_it_slows_for_the_shadow_behind_a_corner():
    """Its arc goes round the end of a wall, where a post waits."""
    radius = 0.9
    corner = Course([(-9, 0.55, 0.75, 0.85)], [(0.35, 1.72, 0.05)])
    drive = Drive(RACER.changed({"tyres.friction": 1.2}), corner, Lidar(Mount(0, z=0.2)))
    drive.hold(0.5, 0, math.atan(0.33 / radius))
    reasons = {str(each.reason) for each in drive.hold(4, 5, math.atan(0.33 / radius))}
    assert "the lidar sees no farther" in reasons
    assert_rests_at_the_margin(drive)


def test_a_creep_does_not_keep_the_steering_from_its_target():
    drive = Drive(load_vehicle(), wall_at(5), Lidar(Mount(0.2), view=3.0))
    drive.hold(2, -0.5)
    assert drive.hold(2, -0.5, 0.4)[-1].sent == pytest.approx((-0.3, 0.4))
