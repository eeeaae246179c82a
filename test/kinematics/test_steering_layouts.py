"""Rear steering, steering on both axles, and a single wheel. Expected values are from geometry."""

import math

import numpy as np
import pytest
from layouts import wheel_spins

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command
from ackermann_kinematics.odometry.odometry import Odometry
from ackermann_kinematics.supervisor.supervisor import Supervisor

REAR, BOTH = {"steering.axle": "rear"}, {"steering.axle": "both"}
HALF = BOTH | {"steering.rear_ratio": 0.5}
SINGLE = {"steering.single_wheel": True, "steering.max_angle": 1.5708}


def car(changes):
    """Half a metre between the axles, and 0.3 m between the wheels."""
    return load_vehicle("default", changes | {"lidar.enabled": False})


def drive(vehicle, commands):
    supervisor, decisions = Supervisor(vehicle), []
    for seconds, command in commands:
        for _ in range(round(seconds / vehicle.tick)):
            now = len(decisions) * vehicle.tick
            supervisor.on_command("drive", command, now)
            decisions.append(supervisor.tick(now))
    return decisions


@pytest.mark.parametrize(
    ("layout", "front", "rear", "lever"),
    [(REAR, 0, -0.5, 0.5), (BOTH, 0.25, -0.25, 0.25), (HALF, 1 / 3, -1 / 6, 1 / 3)],
)
def test_every_axle_points_at_one_centre_abreast_of_the_base_frame(layout, front, rear, lever):
    size = car(layout).geometry
    radius, angles = lever / math.tan(0.4), size.wheel_angles(0.4)
    places = [(x, y) for x in (front, rear) if x for y in (0.15, -0.15)]
    assert angles == pytest.approx([math.atan(x / (radius - y)) for x, y in places])
    assert size.curvature(0.4) == pytest.approx(1 / radius)
    assert size.steering_of(*angles) == pytest.approx(0.4)
    assert car(layout).footprint[:2] == pytest.approx((rear - 0.09, front + 0.09))
    assert car(layout).lidar.x == pytest.approx(rear + 0.2)


def test_the_percentage_holds_for_each_pair():
    size, rear = car(HALF).geometry, -math.atan(math.tan(0.4) / 2)
    assert size.wheel_angles(0.4, 0) == pytest.approx([0.4, 0.4, rear, rear])
    ends = size.wheel_angles(0.4, 0), size.wheel_angles(0.4, 100)
    assert size.wheel_angles(0.4, 50) == pytest.approx(np.mean(ends, axis=0))


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        (BOTH | SINGLE, "two single wheels would fall over"),
        ({"steering.max_angle": 1.4}, "for one steered wheel, set steering.single_wheel"),
        (BOTH | {"steering.max_angle": 1.1}, "turn the car about its inner wheel"),
        (REAR | {"odometry.steering_source": "rear_wheels"}, "driven and not steered"),
        (SINGLE | {"joints.centre_wheel": "rear_left_wheel_joint"}, "another joint"),
    ],
)
def test_a_layout_that_cannot_work_is_refused(changes, complaint):
    with pytest.raises(AckermannError, match=complaint):
        car(changes)


def test_a_name_may_be_that_of_a_joint_which_this_car_lacks():
    names = {"joints.front_left_steering": "centre_steering_joint"}
    assert car(names).steering_joints[0] == "centre_steering_joint"


def test_a_single_wheel_at_the_rear_needs_only_the_front_track(tmp_path):
    (file := tmp_path / "truck.yaml").write_text(
        "geometry: {wheelbase: 1.4, front_track: 1.0, wheel_radius: 0.15}\n"
        "steering: {axle: rear, single_wheel: true}\n"
    )
    wheels = load_vehicle(file).geometry.wheels
    assert wheels == (("front_left", 0, 0.5), ("front_right", 0, -0.5), ("centre", -1.4, 0))


@pytest.mark.parametrize("axle", ["front", "rear"])
def test_the_limits_hold_for_a_single_wheel_up_to_a_right_angle(axle):
    quick = {"steering.max_rate": 3, "steering.tolerance": 2.4, "limits.max_lateral_accel": 2}
    vehicle = car(SINGLE | quick | {"steering.axle": axle, "drivetrain.driven": axle})
    asked = [(9, 0), (9, 1.6), (0.01, -1.5), (-9, -1.57), (-9, 0.3), (0, 1.57)]
    decisions = drive(vehicle, [(3, Command(speed, steering=angle)) for speed, angle in asked])
    rim = 0.06 * np.array([each.wheel_speeds[0] for each in decisions])
    yaw_rate = rim * np.sin([each.sent.steering for each in decisions]) / 0.5
    assert (rim.min(), rim.max()) == pytest.approx((-1, 2))
    assert np.diff(abs(rim)).max() / vehicle.tick == pytest.approx(1)
    assert np.diff(abs(rim)).min() / vehicle.tick == pytest.approx(-2)
    assert abs(rim * yaw_rate).max() == pytest.approx(2)
    assert decisions[299].sent == pytest.approx((math.cos(1.57), 1.57))


def test_a_yaw_rate_alone_turns_a_single_wheel_in_place_either_way():
    vehicle = car(SINGLE | {"drivetrain.driven": "front"})
    decisions = drive(vehicle, [(6, Command(0, 0.8)), (2, Command(0, -0.4))])
    assert 0.06 * decisions[299].wheel_speeds[0] == pytest.approx(0.8 * 0.5)
    assert 0.06 * decisions[-1].wheel_speeds[0] == pytest.approx(-0.4 * 0.5)
    assert {each.wheel_angles for each in decisions[299:]} == {(1.57,)}
    assert not any(each.sent.speed for each in drive(car(REAR), [(2, Command(0, 0.8))]))


@pytest.mark.parametrize("driven", ["front", "rear", "all"])
@pytest.mark.parametrize(
    ("layout", "angle", "lever"),
    [(REAR, 0.5, 0.5), (HALF, -0.5, 1 / 3), (SINGLE, 1.45, 0.5), (SINGLE | REAR, 1.57, 0.5)],
)
def test_odometry_follows_a_circle(layout, angle, lever, driven):
    vehicle, radius = car(layout | {"drivetrain.driven": driven}), lever / math.tan(angle)
    odometry, spins = Odometry(vehicle), dict(wheel_spins(vehicle, radius, 1.0))
    angles = [math.atan2(x / radius, 1 - y / radius) for _, x, y in vehicle.geometry.steered_wheels]
    for time in np.linspace(0, 2, 101):
        joints = [(name, spin * time, spin) for name, spin in spins.items()]
        joints += [(*each, 0) for each in zip(vehicle.steering_joints, angles, strict=True)]
        odometry.on_joint_states(time, joints)
    expected = radius * math.sin(2), radius * (1 - math.cos(2)), 2
    assert odometry.pose == pytest.approx(expected, abs=1e-6)


def test_a_wheel_that_reads_just_past_a_right_angle_still_turns_the_same_way():
    odometry = Odometry(car(SINGLE | {"drivetrain.driven": "front"}))
    for time in np.linspace(0, 1, 51):
        joints = (
            ("centre_wheel_joint", time * 0.5 / 0.06, math.nan),
            ("centre_steering_joint", 1.6, 0),
        )
        odometry.on_joint_states(time, joints)
    assert odometry.pose == pytest.approx((0, 0, 1), abs=1e-3)
    assert math.sqrt(odometry.pose_covariance[2, 2]) == pytest.approx(0.01, abs=0.01)


def test_three_wheels_tip_at_half_the_cornering_of_four():
    tall = {"body.centre_of_mass_height": 0.5, "body.wheel_mass": 0.002, "tyres.friction": 3}
    tall |= {"steering.max_angle": 0.05}
    four, three = car(tall), car(tall | {"steering.single_wheel": True})
    # The inner wheel may lose 50% of its load on three wheels, and 70% on four.
    assert three.grip.cornering / 0.5 == pytest.approx(four.grip.cornering / 0.7 / 2, rel=0.02)


def test_a_forklift_creeps_so_slowly_at_full_lock_that_its_tail_swings_at_the_creeping_speed():
    forklift = load_vehicle("forklift")
    assert forklift.creep_speed_at(0) == 0.3
    yaw_rate = forklift.creep_speed_at(1.05) * math.tan(1.05) / 1.3
    assert yaw_rate * (1.3 + 0.35) == pytest.approx(0.3)


@pytest.mark.parametrize("command", [Command(0, 0.8), Command(0.0005, steering=1.57)])
def test_a_turn_in_place_does_not_start_again_by_itself_after_an_emergency_stop(command):
    supervisor, speeds = Supervisor(car(SINGLE | {"drivetrain.driven": "front"})), []
    for tick in range(500):
        now = tick * 0.02
        supervisor.on_e_stop(250 <= tick < 300, now)
        if tick == 350:
            supervisor.release(now)
        supervisor.on_command("drive", command, now)
        speeds.append(supervisor.tick(now).wheel_speeds[0])
    assert speeds[249] > 1
    assert not any(speeds[300:])


def test_a_bases_speed_is_its_motors_on_a_car_and_the_base_frames_on_other_vehicles():
    assert car({"drivetrain.driven": "front"}).base.speed_of_wheels
    assert not any(car(layout).base.speed_of_wheels for layout in (REAR, BOTH, SINGLE))
