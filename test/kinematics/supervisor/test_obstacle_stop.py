"""The obstacle stop's promises, judged by the exact geometry of `obstacle_course`."""

import math

import numpy as np
import pytest
from lidars import Lidar
from obstacle_course import Course, Drive, assert_rests_at_the_margin, wall_at
from reckless_campaign import PRESETS

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.motion import Command
from ackermann_kinematics.scan import Mount

CAR = load_vehicle("default")
TAIL, NOSE, HALF_WIDTH = CAR.footprint
MARGIN = CAR.obstacles.margin
PERSON = "keyboard"


def lidar_of(car, **changes):
    return Lidar(car.lidar.mount, range_min=car.lidar.min_range, **changes)


def hardest_braking(decisions):
    return -np.diff([each.sent.speed for each in decisions]).min() / CAR.tick


def on_presets(*cases):
    """Each case on each preset. The presets take turns at being the one that is not `long`."""
    return [
        pytest.param(preset, *case, marks=() if index % len(PRESETS) == turn else pytest.mark.long)
        for index, case in enumerate(cases)
        for turn, preset in enumerate(PRESETS)
    ]


def held_at_a_wall(car=CAR, **options):
    drive = Drive(car, wall_at(1.5), **options)
    drive.hold(3.5, 2, source=PERSON)
    assert_rests_at_the_margin(drive)
    return drive


@pytest.mark.parametrize(
    ("preset", "direction", "turn"), on_presets((1, 0), (-1, 0), (1, 0.3), (1, -1), (-1, 1))
)
def test_full_speed_at_a_wall_ends_at_the_margin_and_stays_there(preset, direction, turn):
    car = load_vehicle(preset)
    steering = turn * car.steering.max_angle
    radius = car.geometry.wheelbase / math.tan(abs(steering)) if turn else 20
    wall = direction * radius + (car.footprint[2] if direction > 0 else 0)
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
    assert drive.status == f"an obstacle is ahead, {drive.judge():.2f} m away"


@pytest.mark.parametrize(("preset", "period"), on_presets([0.1], [0.025]))
def test_a_box_that_appears_at_the_stopping_distance_is_not_touched(preset, period):
    car = load_vehicle(preset, {"tyres.friction": 1.2})
    top = car.limits.max_speed
    drive = Drive(car, Course(), lidar_of(car, period=period), drive_lag=0.05)
    drive.hold(6.02, top)  # The worst moment: just after a scan.
    face = drive.x + car.footprint[1] + top**2 / (2 * car.limits.max_decel) + car.obstacles.margin
    drive.course = Course([(face, face + 0.3, -0.15, 0.15)])
    drive.judge()
    decisions = drive.hold(4, top)
    assert decisions[round(period / car.tick) + 1].obstacle is not None
    assert hardest_braking(decisions) > 1.2 * car.limits.max_decel
    assert_rests_at_the_margin(drive)


@pytest.mark.parametrize("preset", PRESETS)
def test_it_passes_a_doorway_of_its_width_and_three_margins_without_slowing(preset):
    car = load_vehicle(preset)
    half = car.footprint[2] + 1.5 * car.obstacles.margin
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
    racer = load_vehicle("racer", {"tyres.friction": 1.2})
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


def test_it_remembers_a_post_that_has_passed_into_the_blind_sector():
    lidar = Lidar(Mount(0.5), rays=1080, view=math.radians(270), period=0.025)
    drive = Drive(CAR, Course(posts=[(1.5, 0.42, 0.08)]), lidar)
    drive.hold(3, 1)
    drive.hold(2, 0, 0.25)
    assert drive.x > 2.5
    assert drive.hold(7, -1, 0.25)[-1].stopping == "an obstacle is behind"
    assert MARGIN / 2 < drive.least_clearance < 3 * MARGIN


def test_it_remembers_a_wall_that_is_nearer_than_the_lidar_can_measure():
    drive = held_at_a_wall(lidar=Lidar(Mount(NOSE - 0.02), range_min=0.3), encoders=True)
    drive.hold(10, 2, source=PERSON)
    assert_rests_at_the_margin(drive)


def test_its_own_body_and_steered_wheels_are_no_obstacles():
    class SeesItself(Lidar):
        def scan(self, *where):
            scan = super().scan(*where)
            tyre = (CAR.geometry.wheelbase + 0.04, HALF_WIDTH + 0.01, 0.01)
            parts = Course([(TAIL + 0.04, TAIL + 0.06, -0.1, 0.1)], [tyre, (0.52, 0, 0.003)])
            nearest = np.minimum(*parts.ranges(0.2, 0, scan.angles))
            return scan._replace(ranges=scan.ranges.clip(0, nearest))

    drive = Drive(CAR, Course(), SeesItself())
    drive.hold(1.2, 0, 0.5)
    assert all(each.obstacle is None for each in drive.hold(2, 1, 0.5) + drive.hold(3, -1, 0.5))
    assert drive.travel > 1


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
    assert 1.5 < drive.speed < 2.4
    assert drive.status == "the lidar sees no farther"
    drive.hold(8, 5)
    assert_rests_at_the_margin(drive)


def test_late_ticks_do_not_cost_the_margin():
    drive = Drive(CAR, wall_at(6))
    while drive.now < 9:
        sent = drive.tick(Command(2)).sent
        for _ in range(3):
            drive.sense()
            drive.move(*sent)
    assert_rests_at_the_margin(drive)


def test_an_override_lets_a_person_creep_on_until_it_expires():
    drive = held_at_a_wall()
    drive.course = Course([(1.5, 1.55, -9, 9), (5.2, 6, -9, 9)])
    drive.supervisor.override_obstacles(drive.now)
    last = drive.hold(9.9, 2, source=PERSON)[-1]
    assert (last.sent.speed, last.stopping) == (CAR.obstacles.creep_speed, "")
    assert drive.status == f"unguarded: {last.reason}"
    assert "overridden" in drive.status
    assert drive.hold(0.2, 2, source=PERSON)[-1].sent.speed > CAR.obstacles.creep_speed
    drive.hold(3, 2, source=PERSON)
    assert 5.2 - NOSE - drive.x == pytest.approx(MARGIN, abs=MARGIN / 2)


def test_what_the_car_has_crept_through_is_forgotten():
    front = Lidar(Mount(NOSE - 0.02, z=0.2), view=math.pi)
    drive = Drive(CAR, Course(posts=[(1.2, 0, 0.05)]), front)
    drive.hold(3, 1, source=PERSON)
    drive.supervisor.override_obstacles(drive.now)
    drive.hold(4, 1, source=PERSON)
    drive.hold(6, 0, source=PERSON)
    drive.hold(4, -1, source=PERSON)
    assert drive.x < 1


def test_an_override_does_nothing_for_autonomy_nor_for_a_car_that_is_still_fast():
    for source, start in ("drive", 0), (PERSON, 1.5):
        drive = Drive(CAR, wall_at(3))
        drive.hold(start, 2, source=source)
        drive.course = wall_at(drive.x + NOSE + 0.7)
        drive.hold(0.1, 2, source=source)
        drive.supervisor.override_obstacles(drive.now)
        decisions = drive.hold(0.3 if start else 3, 2, source=source)
        assert decisions[-1].obstacle is not None


def test_gaps_in_the_link_are_no_override():
    drive = held_at_a_wall()
    for _ in range(3):
        drive.hold(0.6, None)
        drive.hold(4, 0.2, source=PERSON)
    assert_rests_at_the_margin(drive)


def test_a_noisy_lidar_widens_the_margin():
    drive = Drive(CAR.changed({"obstacles.margin": 0.01}), wall_at(2), Lidar(noise=0.04))
    drive.hold(8, 1)
    assert 2 * 0.04 < drive.least_clearance < 7 * 0.04


def test_settings_change_live():
    drive = held_at_a_wall()
    supervisor, car = drive.supervisor, drive.supervisor.car
    supervisor.car = car.changed({"obstacles.margin": 0.3})
    drive.hold(2, -1, source=PERSON)
    drive.hold(4, 2, source=PERSON)
    assert drive.judge() == pytest.approx(0.3, abs=0.03)
    supervisor.car = car.changed({"obstacles.stop": False})
    assert drive.hold(0.2, 2, source=PERSON)[-1].sent.speed > 0
    assert supervisor.obstacle_stop.status == "unguarded: obstacles.stop is false"
    supervisor.car = car
    drive.hold(2, 2, source=PERSON)
    assert_rests_at_the_margin(drive)
