"""A car that cannot see is blind: autonomy stops, a person creeps, and it says why."""

import math

import numpy as np
import pytest
from lidars import DRIVERS, Lidar
from obstacle_course import Course, Drive, wall_at

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.motion import Command
from ackermann_kinematics.scan import Mount, Scan
from ackermann_kinematics.supervisor.obstacles.mount_check import mount_problem
from ackermann_kinematics.supervisor.supervisor import Supervisor

CAR = load_vehicle("default")
CREEP = CAR.obstacles.creep_speed
ROOM = Course([(-4, -3, -3, 3), (9, 10, -3, 3), (-3, 9, 3, 4), (-3, 9, -4, -3)])
OPEN_FLOOR = Scan(
    0.0, np.full(360, math.inf), -math.pi, math.tau / 360, 0.12, 12.0, CAR.lidar.mount
)


def first_decision(scan, car=CAR, **options):
    supervisor = Supervisor(car, **options)
    if scan:
        supervisor.on_scan(scan, 0)
    supervisor.on_command("drive", Command(1, steering=0), 0)
    return supervisor.tick(0), supervisor.obstacle_stop.status


@pytest.mark.parametrize(
    ("failure", "driver", "words"),
    [
        ("silent", "REP 117", "scans have stopped on scan"),
        ("frozen", "REP 117", "the scans on scan are frozen"),
        ("NaN", "REP 117", "the lidar on scan sees nothing"),
        ("zeros", "REP 117", "the lidar on scan sees nothing"),
        *(("covered", driver, "the lidar on scan sees nothing") for driver in DRIVERS),
    ],
)
def test_a_lidar_that_fails_on_the_move(failure, driver, words):
    drive = Drive(CAR, ROOM, Lidar(driver=driver, rays=120))
    assert drive.hold(1.1, 1)[-1].sent.speed == 1
    drive.lidar.failure = failure
    last = drive.hold(1.1, 1)[-1]
    assert last.sent.speed == 0
    assert last.stopping.startswith(words)
    assert drive.status == f"blind: {last.stopping}"
    drive.lidar.failure = ""
    assert drive.hold(0.6, 1)[-1].sent.speed > CREEP


def test_a_blind_person_creeps_and_still_stops_for_what_was_seen():
    drive = Drive(CAR, wall_at(1.5))
    drive.hold(0.2, 0)
    drive.scanning = False
    drive.hold(0.5, 0)
    last = drive.hold(1, 2, source="keyboard")[-1]
    assert (last.sent.speed, str(last.reason)) == (CREEP, "scans have stopped on scan")
    assert drive.hold(4, 2, source="keyboard")[-1].stopping == "an obstacle is ahead"
    assert drive.least_clearance > 0.02


def test_a_lidar_that_never_starts_names_the_line_that_turns_it_off():
    decision, status = first_decision(None)
    assert decision.sent.speed == 0
    assert status.startswith("blind: no scan has arrived on scan")
    assert decision.stopping.endswith("set lidar.enabled: false")


@pytest.mark.parametrize(
    ("changes", "required", "status"),
    [
        ({"lidar.enabled": False}, True, "unguarded: the car has no lidar"),
        ({"obstacles.stop": False}, True, "unguarded: obstacles.stop is false"),
        ({}, False, "unguarded: no scan has arrived"),
    ],
)
def test_a_car_that_needs_no_scans_drives_and_is_called_unguarded(changes, required, status):
    decision, said = first_decision(None, CAR.changed(changes), require_lidars=required)
    assert (decision.sent.speed > 0, said) == (True, status)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"time": -1000}, "the stamps on scan are older than its timeout, or from another clock"),
        ({"ranges": np.empty(0)}, "the scans on scan have no ranges, or no angles"),
        ({"angle_increment": 0}, "the scans on scan have no ranges, or no angles"),
        ({"angle_min": math.nan}, "the scans on scan have no ranges, or no angles"),
        ({"ranges": np.full(360, 0.02)}, "the lidar on scan sees nothing"),
        ({"time": 1000}, ""),
        ({"time_increment": 0.28}, ""),  # milliseconds, by mistake
    ],
)
def test_a_first_scan_that_is_wrong(changes, words):
    decision, _ = first_decision(OPEN_FLOOR._replace(**changes), require_lidars=False)
    assert decision.stopping.startswith(words)
    assert bool(decision.sent.speed) != bool(words)


def test_zeros_in_an_open_field_are_free_if_the_file_says_so():
    car = CAR.changed({"lidar.no_reading_is_free": True})
    for nothing in (0.0, math.nan):
        assert (
            first_decision(OPEN_FLOOR._replace(ranges=np.full(360, nothing)), car)[1] == "guarded"
        )


def test_a_perfect_lidar_between_straight_walls_is_not_frozen():
    corridor = Course([(-99, 99, 1, 2), (-99, 99, -2, -1)])
    drive = Drive(CAR, corridor, Lidar(noise=0, range_max=12))
    assert drive.hold(3, 2)[-1].sent.speed == 2


def test_a_lidar_that_froze_at_rest_is_found_out_within_centimetres():
    drive = Drive(CAR, ROOM)
    drive.hold(0.2, 0)
    drive.lidar.failure = "frozen"
    drive.hold(2, 0)
    assert drive.status == "guarded"
    assert "frozen" in drive.hold(2, 2)[-1].stopping
    assert drive.x < 0.25


def test_each_lidar_has_a_timeout_of_its_own():
    car = CAR.changed({"lidars.rear.timeout": 1.5})
    drive = Drive(car, ROOM, {"lidar": Lidar(rays=90), "lidars.rear": (rear := Lidar(rays=90))})
    drive.hold(0.5, 0.5)
    rear.failure = "silent"
    assert drive.hold(1.3, 0.5)[-1].sent.speed == 0.5
    assert drive.hold(0.6, 0.5)[-1].stopping == "scans have stopped on rear/scan"


def test_a_scan_that_waited_out_a_stall_starts_nothing_and_the_lidar_is_not_blamed():
    drive = Drive(CAR, Course())
    drive.hold(1, 0)
    drive.sense()
    drive.now += 2
    drive.scanning = False
    assert "on scan after a stall of the supervisor" in drive.hold(0.3, 1)[-1].stopping
    drive.scanning = True
    assert drive.hold(0.1, 1)[-1].sent.speed > 0


@pytest.mark.parametrize(
    ("frame", "found", "words"),
    [
        ("laser_link", None, ""),
        ("laser", Mount(0.21, z=0.02, yaw=0.02), ""),
        ("laser", None, "scan comes in the frame laser, which TF does not have; set lidar.frame"),
        ("laser", Mount(z=0.02), "TF puts the frame laser at x=0 y=0 roll=0 pitch=0 yaw=0, and"),
        ("laser_link", Mount(0.2, 0.03), "file puts lidar at x=0.2 y=0 roll=0 pitch=0 yaw=0"),
        ("laser", Mount(0.2, yaw=math.pi), "yaw=3.142,"),
        ("laser", Mount(0.2, pitch=0.03), "pitch=0.03"),
    ],
)
def test_tf_must_agree_with_the_vehicle_file(frame, found, words):
    problem = mount_problem("lidar", CAR.lidar, frame, found)
    assert words in str(problem) if words else problem is None


def test_a_scan_from_an_unknown_place_blinds_the_car_at_once():
    drive = Drive(CAR, Course())
    drive.hold(0.12, 1)
    problem = mount_problem("lidar", CAR.lidar, "laser", None)
    drive.supervisor.obstacle_stop.lidars["lidar"].on_misplaced_scan(problem)
    assert drive.hold(0.02, 1)[-1].reason == problem
