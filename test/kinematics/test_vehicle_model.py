"""The single-track model, against the textbook's steady turn and Newton's equations."""

import math

import pytest
from scipy.integrate import solve_ivp

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command
from ackermann_kinematics.pose import Twist
from ackermann_kinematics.supervisor.supervisor import Supervisor

G, WHEELBASE = 9.81, 0.33


def car(front, rear, **changes):
    tyres = {"tyres.cornering_stiffness_front": front, "tyres.cornering_stiffness_rear": rear}
    return load_vehicle("racer", tyres | changes)


def by_newton(front, rear, speed, angle, duration):
    """The rear axle's twist. The car weighs 1 kg, half of it on each axle."""
    half = WHEELBASE / 2

    def rates(_, state):
        left, turn = state  # of the centre of mass
        at_front = -front * G / 2 * (left + half * turn - speed * math.tan(angle)) / abs(speed)
        at_rear = -rear * G / 2 * (left - half * turn) / abs(speed)
        return at_front + at_rear - speed * turn, (at_front - at_rear) / half

    left, turn = solve_ivp(rates, (0, duration), (0, 0), rtol=1e-8, atol=1e-10).y[:, -1]
    return speed, left - half * turn, turn


@pytest.mark.parametrize(("front", "rear"), [(5, 6), (4, 40), (6.5, 6)])
@pytest.mark.parametrize("speed", [-1.5, 0.5, 5])
@pytest.mark.parametrize("duration", [0.1, 4])
def test_the_response_to_a_step_of_the_steering_is_newtons(front, rear, speed, duration):
    model, twist = car(front, rear).vehicle_model, Twist(speed)
    for _ in range(round(duration / 0.001)):
        twist = model.next_twist(twist, speed, 0.05, 0.001)
    assert twist == pytest.approx(by_newton(front, rear, speed, 0.05, duration), rel=0.015)


@pytest.mark.parametrize("speed", [-1.5, 2, 5])
def test_a_twist_gets_the_wheel_angle_that_gives_its_yaw_rate(speed):
    vehicle = car(4, 8)
    supervisor = Supervisor(vehicle, require_lidars=False)
    for now in (tick * vehicle.tick for tick in range(300)):
        supervisor.on_command("cmd_vel", Command(speed, 0.5), now)
        decision = supervisor.tick(now)
    truth = by_newton(4, 8, speed, decision.actuators.steering, 4)
    assert truth[2] == pytest.approx(0.5, rel=1e-3)
    assert vehicle.vehicle_model.twist(*decision.sent) == pytest.approx(truth, rel=1e-3)


def test_the_wheels_stay_within_their_lock_and_their_rate_though_the_car_understeers():
    vehicle = car(2, 50, **{"steering.max_rate": 0.5, "steering.tolerance": 2})
    supervisor, angles = Supervisor(vehicle, require_lidars=False), []
    for now in (tick * vehicle.tick for tick in range(400)):
        supervisor.on_command("drive", Command(1.7, steering=1.0 * (now > 3)), now)
        angles.append(supervisor.tick(now).actuators.steering)
    assert max(angles) == pytest.approx(vehicle.steering.max_angle)
    assert max(map(math.dist, zip(angles), zip(angles[1:]))) <= 0.5 * vehicle.tick + 1e-9


@pytest.mark.parametrize("speed", [-30, 30])
@pytest.mark.parametrize(("front", "rear"), [(2, 50), (50, 2)])
def test_past_its_critical_speed_the_model_still_settles(front, rear, speed):
    model, twist = car(front, rear).vehicle_model, Twist(speed)
    for _ in range(20_000):
        twist = model.next_twist(twist, speed, 0.001, 0.02)
    assert twist == pytest.approx(model.twist(speed, model.steering_at(speed, 0.001)), rel=1e-3)


def test_one_axles_stiffness_alone_is_refused():
    with pytest.raises(AckermannError, match=r"cornering_stiffness_rear.*both axles"):
        car(5, 0)
