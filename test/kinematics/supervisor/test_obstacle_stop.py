"""The obstacle stop's promises, judged by the exact geometry of `obstacle_course`."""

import math
from dataclasses import replace

import numpy as np
import pytest
from obstacle_course import Course, Drive, Lidar
from reckless_campaign import PRESETS, run

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.motion import Command
from ackermann_kinematics.scan import Mount

CAR = load_vehicle("default")
TAIL, NOSE, HALF_WIDTH = CAR.outline
MARGIN = CAR.obstacles.margin
PERSON = "keyboard"


def wall_at(x):
    return Course([(x, x + 1, -99, 99) if x > 0 else (x - 1, x, -99, 99)])


def lidar_of(car, **changes):
    return Lidar(Mount(car.lidar.x), range_min=2 * car.geometry.wheel_radius, **changes)


def assert_rests_at_the_margin(drive):
    margin = drive.supervisor.car.obstacles.margin
    assert drive.decision.sent.speed == 0
    assert drive.judge() < 2 * margin
    assert drive.least_clearance > margin / 2


def hardest_braking(decisions):
    return -np.diff([each.sent.speed for each in decisions]).min() / CAR.tick


def held_at_a_wall(car=CAR, **options):
    drive = Drive(car, wall_at(1.5), **options)
    drive.hold(3, 2, source=PERSON)
    assert_rests_at_the_margin(drive)
    return drive


def test_reckless_commands_touch_nothing_but_would_without_the_stop():
    seeds = range(18)
    guarded = [run(seed) for seed in seeds]
    assert min(each.least_clearance for each in guarded) > 0
    assert np.median([each.travel for each in guarded]) > 5
    assert sum(run(seed, stop=False).least_clearance <= 0 for seed in seeds) >= 17


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(("direction", "turn"), [(1, 0), (-1, 0), (1, 0.3), (1, -1), (-1, 1)])
def test_full_speed_at_a_wall_ends_at_the_margin_and_stays_there(preset, direction, turn):
    car = load_vehicle(preset)
    steering = turn * car.steering.max_angle
    radius = car.geometry.wheelbase / math.tan(abs(steering)) if turn else 20
    wall = direction * radius + (car.outline[2] if direction > 0 else 0)
    drive = Drive(car, wall_at(wall), lidar_of(car), drive_lag=0.05)
    while not drive.travel or drive.decision.sent.speed:
        drive.hold(1, 30 * direction, steering, PERSON)
    assert_rests_at_the_margin(drive)
    drive.hold(8, 30 * direction, steering, PERSON)
    assert_rests_at_the_margin(drive)
    assert drive.decision.obstacle == pytest.approx(drive.clearance, abs=car.obstacles.margin)


def test_it_slows_by_ordinary_braking_and_says_why():
    drive = Drive(CAR, wall_at(6), Lidar(noise=0))
    decisions = drive.hold(6, 2)
    assert max(each.sent.speed for each in decisions) == 2
    assert hardest_braking(decisions) <= CAR.limits.max_decel + 1e-9
    assert decisions[0].obstacle is None
    assert decisions[-1].stopping == "an obstacle is ahead"
    assert decisions[-1].binding == {"obstacles.stop"}
    assert (
        drive.supervisor.obstacle_stop.status == f"an obstacle is ahead, {drive.judge():.2f} m away"
    )


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("period", [0.1, 0.025])
def test_a_box_that_appears_at_the_stopping_distance_is_not_touched(preset, period):
    car = load_vehicle(preset)
    top = car.limits.max_speed
    drive = Drive(car, Course(), lidar_of(car, period=period), drive_lag=0.05)
    drive.hold(6.02, top)  # The worst moment: just after a scan.
    face = drive.x + car.outline[1] + top**2 / (2 * car.limits.max_decel) + car.obstacles.margin
    drive.course = Course([(face, face + 0.3, -0.15, 0.15)])
    drive.judge()
    decisions = drive.hold(4, top)
    assert decisions[round(period / car.tick) + 1].obstacle is not None
    assert hardest_braking(decisions) > 1.2 * car.limits.max_decel
    assert_rests_at_the_margin(drive)


@pytest.mark.parametrize("preset", PRESETS)
def test_it_passes_a_doorway_of_its_width_and_three_margins_without_slowing(preset):
    car = load_vehicle(preset)
    half = car.outline[2] + 1.5 * car.obstacles.margin
    drive = Drive(car, Course([(3, 3.2, half, 9), (3, 3.2, -9, -half)]), lidar_of(car))
    assert all(each.obstacle is None for each in drive.hold(7, 1))
    assert drive.x > 6


def test_it_steers_at_rest_drives_away_and_goes_on_when_the_way_clears():
    drive = held_at_a_wall()
    assert drive.hold(1, 2, 0.4, PERSON)[-1].sent == (0, 0.4)
    assert drive.hold(0.5, -1, 0.4, PERSON)[-1].sent.speed == pytest.approx(-0.5)
    drive.hold(3, 2, 0.4, PERSON)
    assert_rests_at_the_margin(drive)
    drive.course = Course()
    assert drive.hold(0.5, 2, 0.4, PERSON)[-1].sent.speed > 0.3


def test_a_way_that_clears_starts_no_car_without_a_fresh_command():
    drive = held_at_a_wall()
    drive.hold(CAR.commands.timeout, None)
    drive.course = Course()
    assert not any(each.sent.speed for each in drive.hold(2, None))


@pytest.mark.parametrize(("speed", "steering"), [(1, 0), (-1, 0), (1, -0.3)])
def test_it_drives_off_from_a_wall_that_is_inside_its_margin(speed, steering):
    side = HALF_WIDTH + 0.6 * MARGIN
    drive = Drive(CAR, Course([(-9, 9, side, 1)]), Lidar(noise=0.003))
    drive.hold(4, speed, steering)
    assert drive.travel > 1
    assert drive.least_clearance > 0


def test_a_swerve_into_a_wall_waits_for_the_brakes_and_nothing_else_is_steered():
    racer = load_vehicle("racer")
    drive = Drive(racer, Course([(-1, 99, 0.25, 1)]), lidar_of(racer))
    drive.hold(2.5, 5)
    angles = [each.sent.steering for each in drive.hold(3, 5, 0.4)]
    assert angles == sorted(angles)
    assert (angles[0] >= 0, angles[-1]) == (True, 0.4)
    assert drive.least_clearance > 0


def test_a_driver_may_swerve_round_what_no_braking_can_avoid():
    racer = load_vehicle("racer")
    guarded, free = (
        Drive(racer, Course()),
        Drive(racer.changed({"obstacles.stop": False}), Course()),
    )
    for drive in (guarded, free):
        drive.hold(2.5, 5)
        drive.course = Course(posts=[(drive.x + 2.5, 0, 0.1)])
        drive.hold(0.1, 5)
        drive.hold(1, 5, 0.05)
    assert guarded.least_clearance >= free.least_clearance > 0


@pytest.mark.parametrize(
    "mount",
    [
        Mount(0.55, 0.1, yaw=1.0),
        Mount(0.0, -0.1, yaw=-0.7, roll=math.pi),
        Mount(0.2, yaw=math.pi, roll=math.pi),
    ],
)
def test_any_mounting_finds_a_post_off_the_centre_line(mount):
    drive = Drive(CAR, Course(posts=[(3, 0.12, 0.05)]), Lidar(mount))
    drive.hold(5, 2)
    assert_rests_at_the_margin(drive)


def test_a_lidar_that_looks_down_does_not_take_the_floor_for_a_wall():
    class Tilted(Lidar):
        def scan(self, course, time, x, *more):
            scan = super().scan(Course(), time, x, *more)
            forward, mount = np.maximum(np.cos(scan.angles), 1e-9), self.mount
            floor = mount.z / (math.sin(mount.pitch) * forward)
            wall = (4 - x - mount.x) / (math.cos(mount.pitch) * forward)
            return scan._replace(ranges=np.minimum(floor, wall))

    drive = Drive(CAR, wall_at(4), Tilted(Mount(0.5, z=0.3, pitch=0.25), view=2))
    assert all(each.obstacle is None for each in drive.hold(1, 2))
    drive.hold(4, 2)
    assert_rests_at_the_margin(drive)


def test_it_remembers_a_post_that_has_passed_into_the_blind_sector():
    lidar = Lidar(Mount(0.5), rays=1080, view=math.radians(270), period=0.025)
    drive = Drive(CAR, Course(posts=[(1.5, 0.42, 0.08)]), lidar)
    drive.hold(3, 1)
    drive.hold(2, 0, 0.25)
    assert drive.x > 2.5
    drive.hold(4, -1, 0.25)
    assert_rests_at_the_margin(drive)


def test_it_remembers_a_wall_that_is_nearer_than_the_lidar_can_measure():
    drive = held_at_a_wall(lidar=Lidar(Mount(NOSE - 0.02), range_min=0.3))
    drive.hold(10, 2, source=PERSON)
    assert_rests_at_the_margin(drive)


def test_its_own_body_and_steered_wheels_are_no_obstacles():
    class SeesItself(Lidar):
        def scan(self, *where):
            scan = super().scan(*where)
            tyre = (CAR.geometry.wheelbase + 0.04, HALF_WIDTH + 0.01, 0.01)
            parts = Course([(TAIL + 0.04, TAIL + 0.06, -0.1, 0.1)], [tyre, (0.52, 0, 0.03)])
            return scan._replace(ranges=scan.ranges.clip(0, parts.ranges(0.2, 0, scan.angles)))

    drive = Drive(CAR, Course(), SeesItself())
    drive.hold(1.2, 0, 0.5)
    assert all(each.obstacle is None for each in drive.hold(2, 1, 0.5) + drive.hold(3, -1, 0.5))


def test_stray_returns_and_missing_ones_do_not_slow_it():
    drive = Drive(CAR, Course(), Lidar(strays=1 / 360, dropouts=0.2, range_max=3))
    assert all(each.obstacle is None for each in drive.hold(20, 2))


def test_a_post_that_only_one_ray_meets_is_no_stray():
    drive = Drive(CAR, Course(posts=[(4, 0, 0.003)]), Lidar(noise=0.003))
    drive.hold(5, 2)
    assert_rests_at_the_margin(drive)


@pytest.mark.parametrize("steering", [0, 0.1])
def test_a_late_scan_is_put_where_it_was_taken(steering):
    drive = Drive(CAR, wall_at(4), Lidar(latency=0.35))
    drive.hold(0.4, 0)
    drive.hold(5, 2, steering)
    assert_rests_at_the_margin(drive)


def test_a_car_that_is_faster_than_it_was_told_brakes_earlier():
    drive = Drive(CAR, wall_at(8), overspeed=1.4, drive_lag=0.1, encoders=True)
    decisions = drive.hold(15, 2)
    assert_rests_at_the_margin(drive)
    assert not any(each.fault for each in decisions)


def test_a_motor_that_cannot_turn_slowly_is_not_left_humming():
    drive = Drive(CAR.changed({"drivetrain.min_speed": 0.4}), wall_at(3))
    speeds = [each.sent.speed for each in drive.hold(8, 2)]
    assert sum(0 < speed < 0.4 for speed in speeds) * CAR.tick < 0.4 / 1 + 0.4 / 2 + 0.1
    assert MARGIN / 2 < drive.judge() < 3 * MARGIN


def test_it_goes_no_faster_than_it_can_stop_within_the_lidars_range():
    drive = Drive(load_vehicle("racer"), wall_at(15), Lidar(range_max=2))
    drive.hold(3, 5)
    assert 2 < drive.speed < 3
    assert drive.supervisor.obstacle_stop.status.startswith("the lidar sees no farther")
    drive.hold(5, 5)
    assert_rests_at_the_margin(drive)


def test_without_scans_autonomy_stops_and_a_person_creeps():
    drive = Drive(CAR, Course())
    drive.hold(2, 2)
    drive.scanning = False
    assert drive.hold(1.6, 2)[-1].sent.speed == 0
    assert drive.decision.stopping == "scans have stopped"
    drive.scanning = True
    assert drive.hold(1, 2)[-1].sent.speed > 0.9
    drive.scanning = False
    assert drive.hold(2, 2, source=PERSON)[-1].sent.speed == CAR.obstacles.creep_speed


def test_scans_by_another_clock_are_named_or_taken_as_new():
    def first_decision(stamp):
        drive = Drive(CAR, Course())
        drive.scanning = False
        scan = Lidar().scan(Course(), stamp, 0, 0, 0, np.random.default_rng(0))
        drive.supervisor.scan(scan, 0)
        return drive.tick(Command(1))

    assert "another clock" in first_decision(-1000).stopping
    assert first_decision(1000).sent.speed > 0


def test_a_scan_that_waited_out_a_stall_starts_nothing_and_the_lidar_is_not_blamed():
    drive = Drive(CAR, Course())
    drive.hold(1, 0)
    drive.sense()
    drive.now += 2
    drive.scanning = False
    assert "stall of the supervisor" in drive.hold(0.3, 1)[-1].stopping
    drive.scanning = True
    assert drive.hold(0.1, 1)[-1].sent.speed > 0


def test_late_ticks_do_not_cost_the_margin():
    drive = Drive(CAR, wall_at(6))
    while drive.now < 9:
        sent = drive.tick(Command(2)).sent
        for _ in range(3):
            drive.sense()
            drive.move(*sent)
    assert_rests_at_the_margin(drive)


def test_a_person_creeps_on_by_letting_go_twice_and_asking_gently():
    drive = held_at_a_wall()
    drive.hold(0.2, 0, source=PERSON)
    assert not any(each.sent.speed for each in drive.hold(4, 0.2, source=PERSON))
    drive.hold(0.2, 0, source=PERSON)
    assert not any(each.sent.speed for each in drive.hold(2.9, 0.2, source=PERSON))
    assert drive.hold(0.5, 0.2, source=PERSON)[-1].sent.speed == 0.2
    assert "creeps" in drive.supervisor.obstacle_stop.status
    drive.course = Course([(3, 4, -9, 9)])
    drive.hold(10, 0.2, source=PERSON)
    assert 3 - NOSE - drive.x == pytest.approx(MARGIN, abs=MARGIN / 2)


@pytest.mark.parametrize(
    ("pause", "speed", "source"), [(0, 0.2, PERSON), (1, 0.4, PERSON), (4, 0.2, "drive")]
)
def test_nothing_else_creeps(pause, speed, source):
    drive = held_at_a_wall()
    for _ in range(2):
        drive.hold(pause, None)
        drive.hold(5, speed, source=source)
    assert_rests_at_the_margin(drive)


def test_settings_change_live():
    drive = held_at_a_wall()
    supervisor = drive.supervisor
    supervisor.car = CAR.changed({"obstacles.margin": 0.3})
    drive.hold(2, -1, source=PERSON)
    drive.hold(4, 2, source=PERSON)
    assert drive.judge() == pytest.approx(0.3, abs=0.03)
    supervisor.car = replace(CAR, obstacles=replace(CAR.obstacles, stop=False))
    assert drive.hold(0.2, 2, source=PERSON)[-1].sent.speed > 0
    assert supervisor.obstacle_stop.status == "unguarded: obstacles.stop is false"
    supervisor.car = CAR
    drive.hold(2, 2, source=PERSON)
    assert_rests_at_the_margin(drive)


def test_a_car_without_a_lidar_drives_and_is_called_unguarded():
    drive = Drive(CAR, Course())
    drive.scanning = False
    assert drive.hold(3, 2)[-1].sent.speed == 2
    assert drive.supervisor.obstacle_stop.status == "unguarded: no scan has arrived"
