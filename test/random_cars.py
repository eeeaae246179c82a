"""Random vehicle files that ask too much, hard drives for them, and whether they keep control."""

import math
import random
from typing import NamedTuple

import numpy as np
from layouts import base_share, drawn_layout, lever

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.motion import Command
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.supervisor import Supervisor
from ackermann_tools.simulation import Simulation
from ackermann_tools.simulation.true_car import TrueCar

MOST_HEADING_ERROR = 0.1
MOST_SIDESLIP = math.radians(10)
MOST_TILT = math.radians(3)
LEAST_TURN = 0.2  # rad; the heading's error is a share of this where less was steered
LEAST_SPEED = 1.0  # m/s; sideslip is reckoned at this speed where the car is slower


def random_settings(seed, layouts=False):
    """The first draw that is accepted as a vehicle file."""
    draw = random.Random(seed)

    def spread(low, high):
        return float(f"{low * (high / low) ** draw.random():.3g}")

    while True:
        wheelbase = spread(0.12, 4)
        track, radius = wheelbase * spread(0.3, 1), wheelbase * spread(0.07, 0.25)
        mass = 40 * wheelbase**3 * spread(0.4, 3)
        top_speed = min(30, math.sqrt(wheelbase) * spread(2, 25))
        settings = {
            "geometry.wheelbase": wheelbase,
            "geometry.rear_track": track,
            "geometry.front_track": track * spread(0.8, 1.25),
            "geometry.wheel_radius": radius,
            "geometry.wheel_width": radius * spread(0.2, 1),
            "body.mass": mass,
            "body.wheel_mass": mass * spread(0.01, 0.15),
            "body.centre_of_mass_height": radius * spread(0.8, 6),
            "body.front_overhang": wheelbase * spread(0.05, 0.5),
            "body.rear_overhang": wheelbase * spread(0.05, 0.5),
            "tyres.friction": spread(0.2, 2),
            "steering.max_angle": spread(0.2, 1.2),
            "steering.max_rate": spread(0.3, 20),
            "steering.lag": spread(0.005, 1),
            "steering.tolerance": spread(0.05, 2.4),
            "limits.max_speed": top_speed,
            "limits.max_reverse_speed": min(30, top_speed * spread(0.2, 1.5)),
            "limits.max_accel": spread(1, 100),
            "limits.max_decel": spread(1, 100),
            "limits.emergency_decel": spread(1, 100),
            "limits.max_lateral_accel": spread(1, 100),
            "commands.rate": draw.choice([10, 20, 50, 50, 100, 250]),
        }
        settings = {key: float(f"{value:.3g}") for key, value in settings.items()}
        settings |= drawn_layout(seed) if layouts else {}
        try:
            Vehicle.from_settings(settings)
        except SettingError:
            continue
        return settings


class Stint(NamedTuple):
    """From rest to rest: (duration, command) pairs, and then silence or an emergency stop."""

    segments: list
    emergency: bool


def random_stints(vehicle, seed):
    """Each way: a stop from top speed in a bend. Then random commands, up to twice the limits."""
    draw, lock = random.Random(seed), vehicle.steering.max_angle
    stints = []
    for direction in (1, -1):
        speed = direction * vehicle.limits.top_speed(direction)
        run_up = abs(speed) / vehicle.acceleration(speed, 0, direction) + 0.2
        tightest = min(lock, vehicle.cornering_steering(speed))
        bend = draw.choice([-1, 1]) * draw.uniform(0.3, 1) * tightest
        segments = [(run_up, Command(speed, steering=0.0)), (1.5, Command(speed, steering=bend))]
        stints.append(Stint(segments, draw.random() < 0.5))
    segments = []
    for _ in range(10):
        speed = vehicle.limits.max_speed * draw.choice([0, 2, 2, -2, draw.uniform(-1, 1)])
        steering = lock * draw.choice([0, 2, -2, draw.uniform(-1, 1), draw.uniform(-0.1, 0.1)])
        segments.append((draw.uniform(0.2, 2.5), Command(speed, steering=steering)))
    return [*stints, Stint(segments, draw.random() < 0.5)]


class Outcome(NamedTuple):
    """The worst moments of a drive, by the true pose."""

    heading_error: float
    """Against the steered wheels' angles along the true path, as a share of all that was turned."""
    sideslip: float
    tilt: float
    false_alarm: str = ""

    @property
    def severity(self):
        """Over 1 for a car that has lost control."""
        bounds = MOST_HEADING_ERROR, MOST_SIDESLIP, MOST_TILT
        return max(value / bound for value, bound in zip(self, bounds, strict=False))


def outcome_of(vehicle, rows, alarm):
    """`rows` hold the time, the true x, y, yaw and tilt, and the steered wheels' angles."""
    time, x, y, yaw, tilt, *angles = np.transpose(rows)
    durations, yaw = np.diff(time), np.unwrap(yaw)
    steering = np.array([*map(vehicle.geometry.steering_of, *angles)])
    steering = (steering[1:] + steering[:-1]) / 2
    velocity = np.diff(x + 1j * y) / durations * np.exp(-0.5j * (yaw[1:] + yaw[:-1]))
    speed, share = velocity.real, np.array([base_share(vehicle, each) for each in steering])
    if vehicle.steering.single_wheel:  # Its own speed, since the base frame may hardly move.
        speed = speed * share + np.diff(yaw) / durations * lever(vehicle) * np.sin(steering)
    turns = speed * share * np.tan(steering) / lever(vehicle) * durations
    error = abs(yaw[1:] - yaw[0] - turns.cumsum()).max() / max(abs(turns).sum(), LEAST_TURN)
    sideslip = np.arctan2(abs(velocity.imag), np.maximum(abs(velocity.real), LEAST_SPEED))
    return Outcome(error, sideslip.max(), tilt.max(), alarm)


def tilt_of(x, y):
    """The angle from upright, given these parts of a unit quaternion."""
    return 2 * math.asin(min(1, math.hypot(x, y)))


def worst_of(outcomes):
    return Outcome(*map(max, zip(*outcomes, strict=True)))


def drive_stint(vehicle, stint):
    """On MuJoCo, with the supervisor watching the joints as it does on a real car."""
    from ackermann_tools.simulation.mujoco_car import MujocoCar  # ROS's Python lacks MuJoCo.

    car, supervisor, tick = (
        MujocoCar(vehicle, TrueCar(), Pose()),
        Supervisor(vehicle, require_lidars=False),
        vehicle.tick,
    )
    commands = [each for duration, each in stint.segments for _ in range(round(duration / tick))]
    rows, alarm, speed = [], "", 0.0
    while len(rows) <= len(commands) or speed:
        now = len(rows) * tick
        supervisor.on_joint_states(now, now, car.joint_states())
        if len(rows) < len(commands):
            supervisor.on_command("drive", commands[len(rows)], now)
        elif stint.emergency:
            supervisor.on_e_stop(True, now)
        decision = supervisor.tick(now)
        car.step(decision)
        speed, alarm = decision.sent.speed, alarm or decision.fault
        rows.append((now, *car.pose, tilt_of(*car.data.qpos[4:6]), *car.wheel_angles))
    return outcome_of(vehicle, rows, alarm)


def drive_random_car(seed, changes={}, layouts=False):
    vehicle = Vehicle.from_settings(random_settings(seed, layouts) | changes)
    return worst_of(drive_stint(vehicle, stint) for stint in random_stints(vehicle, seed))


def stopping_distance(driven, speed=4.0, friction=0.5):
    """The racer's stopping distance in m, when it brakes as hard as the supervisor allows."""
    floor = {"tyres.friction": friction, "limits.max_decel": 20, "drivetrain.driven": driven}
    simulation = Simulation(load_vehicle("racer", floor))
    start = [simulation.step(speed, 0.0) for _ in range(150)][-1].pose
    end = [simulation.step(0.0, 0.0) for _ in range(150)][-1].pose
    return math.dist(start[:2], end[:2])
