"""Front and all-wheel drive, on the default car at 20° of steering and 1 m/s."""

import math

import pytest

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command
from ackermann_kinematics.odometry.odometry import Odometry
from ackermann_kinematics.supervisor.supervisor import Supervisor

STEERING, RADIUS = math.radians(20), 1.3737
REAR, FRONT = (14.8468, 18.4865), (16.0383, 19.4564)
SPINS = {"rear": REAR, "front": FRONT, "all": REAR + FRONT}
NAMES = {"joints.front_left_wheel": "fl", "joints.front_left_steering": "a", "joints.motor": "m"}


def car(driven, **changes):
    return load_vehicle("default", {"drivetrain.driven": driven, **NAMES, **changes})


def driven_for(vehicle, seconds, dead=""):
    supervisor, joints = Supervisor(vehicle, require_lidars=False), []
    for now in (tick * vehicle.tick for tick in range(round(seconds / vehicle.tick))):
        supervisor.on_joint_states(now, now, joints)
        supervisor.on_command("drive", Command(1.0, steering=STEERING), now)
        decision = supervisor.tick(now)
        spins = zip(vehicle.driven.joints, decision.wheel_speeds, strict=True)
        joints = [(name, math.nan, 0.0 if name == dead else spin) for name, spin in spins]
    return decision


@pytest.mark.parametrize("driven", SPINS)
def test_each_driven_wheel_gets_the_speed_of_its_own_circle_and_is_watched(driven):
    decision = driven_for(car(driven), 4)
    assert decision.wheel_speeds == pytest.approx(SPINS[driven], abs=1e-3)
    assert not decision.fault
    blocked = driven_for(car(driven), 4, dead="fl").fault
    assert blocked.startswith("fl does not turn") == (driven != "rear")


@pytest.mark.parametrize("by_motor", [False, True])
@pytest.mark.parametrize("driven", SPINS)
def test_odometry_gives_the_rear_axles_motion(driven, by_motor):
    vehicle, spins = car(driven, **{"drivetrain.gear_ratio": 5}), SPINS[driven]
    motor = 5 * sum(spins) / len(spins)
    wheels = {"m": motor} if by_motor else dict(zip(vehicle.driven.joints, spins, strict=True))
    angles = [("a", 0.3879, 0.0), ("front_right_steering_joint", 0.3171, 0.0)]
    odometry = Odometry(vehicle)
    for now in (tick / 50 for tick in range(101)):
        odometry.on_joint_states(
            now, [*angles, *((name, w * now, w) for name, w in wheels.items())]
        )
    yaw = 2 / RADIUS
    expected = RADIUS * math.sin(yaw), RADIUS * (1 - math.cos(yaw)), yaw
    assert odometry.pose == pytest.approx(expected, abs=1e-3)
    servo, rpm = vehicle.servo_and_motor(1.0, STEERING)
    assert rpm == pytest.approx(motor * 60 / math.tau, rel=1e-4)
    assert vehicle.motion_of(servo, rpm) == pytest.approx((1.0, STEERING))


def test_braking_is_capped_by_the_load_on_the_driven_wheels():
    """With light wheels, a = μ g / (2 ± 2 μ h / L) for one axle, and μ g for both."""
    mu, lever = 0.97 * 0.5, 0.1 / 0.5
    floor = {"tyres.friction": 0.5, "body.wheel_mass": 0.002, "body.centre_of_mass_height": 0.1}
    shares = {"rear": 0.5 / (1 + mu * lever), "front": 0.5 / (1 - mu * lever), "all": 1}
    for driven, share in shares.items():
        cap = car(driven, **floor).grip.traction(-math.inf)
        assert cap == pytest.approx(mu * 9.81 * share, rel=0.005)


def test_a_front_driven_car_cannot_take_its_heading_from_the_rear_wheels():
    with pytest.raises(AckermannError, match="use sensor or command"):
        car("front", **{"odometry.steering_source": "rear_wheels"})
