"""Seeded fast turns of a car whose tyres slip, towards a post or a wall on its true way."""

import math
import random
from typing import NamedTuple

from lidars import Lidar
from obstacle_course import Course, Drive

from ackermann_kinematics.motion import Command
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.scan import Mount

MANOEUVRES = ("steady turn", "turn-in", "swerve", "braking in a turn")
SPIN = math.radians(30)  # of sideslip
RESTING = 0.05  # m/s


class Outcome(NamedTuple):
    manoeuvre: str
    least_clearance: float
    """In margins."""
    top_speed: float
    """As a share of the limit."""
    spun: bool
    spins_unguarded: bool
    """Whether the same commands spin the car on an empty floor, without the stop."""


class PlantDrive(Drive):
    """A `Drive` whose car is a plant."""

    slips = True

    def __init__(self, plant, vehicle, course, lidar, start=Pose(), **options):
        super().__init__(vehicle, course, lidar, start, **options)
        self._plant, self.poses = plant(vehicle, start), []
        self.top_speed, self.spun = 0.0, False

    def move(self, *_):
        pose, twist, self.steering = self._plant.step(*self.decision.actuators, self._car.tick)
        (self.x, self.y, self.yaw), self.speed = pose, twist.forward
        self.now += self._car.tick
        self._track.append((self.now, *pose))
        self.poses.append(pose)
        self.top_speed = max(self.top_speed, self.speed)
        self.spun |= math.atan2(abs(twist.left), max(twist.forward, 1.0)) > SPIN
        self.judge()


def real_lidar(dice, vehicle):
    """A Hokuyo UST-10LX or an RPLIDAR S2 on a model car, and a roof lidar on a large one."""
    mount = Mount(vehicle.geometry.wheelbase, z=vehicle.lidar.z)
    if vehicle.geometry.wheelbase > 1:
        kind = {"rays": 1800, "period": 0.1, "sweep": 0.1, "range_max": 150, "noise": 0.03}
    elif dice.random() < 0.5:
        kind = {"rays": 1080, "view": math.radians(270), "period": 0.025, "sweep": 0.019}
        kind |= {"driver": "urg_node", "range_max": 10, "noise": 0.015}
    else:
        kind = {"rays": 1080, "period": 0.1, "sweep": 0.1, "driver": "sllidar", "noise": 0.015}
    return Lidar(mount, latency=dice.uniform(0.01, 0.06), strays=0.001, dropouts=0.02, **kind)


def commands(dice, vehicle, manoeuvre):
    """One for each tick, and the first tick at which the obstacle may stand."""
    speed = vehicle.limits.max_speed * dice.uniform(0.3, 1)
    lateral = vehicle.max_lateral_accel * dice.uniform(0.3, 1) * dice.choice([1, -1])
    steering = vehicle.geometry.steering_for(lateral / speed**2)
    stop_time = speed / vehicle.braking(speed, steering)

    def hold(seconds, speed, steering):
        return [Command(speed, steering=steering)] * round(seconds / vehicle.tick)

    before = hold(speed / vehicle.acceleration(speed, 0, 1) + 0.5, speed, 0.0)
    if manoeuvre != "turn-in":
        before += hold(
            dice.uniform(0.6, 1.2), speed, -steering if manoeuvre == "swerve" else steering
        )
    if manoeuvre == "braking in a turn":
        return before + hold(0.8 * stop_time, 0.0, steering), len(before)
    return before + hold(0.4 + stop_time, speed, steering), len(before)


def obstacle_at(dice, footprint, pose):
    """The course, and its frame. A corner of a car at `pose` is in the obstacle, on either side."""
    side, length = dice.choice([1, -1]), footprint.length
    aside = side * footprint.half_width * dice.uniform(0.3, 0.95)
    ahead = dice.choice([footprint.tail, footprint.nose])
    frame = pose.advanced(ahead, aside, 0.0)
    if dice.random() < 0.5:
        radius = length * dice.uniform(0.08, 0.25)
        return Course(posts=[(0, side * radius, radius)]), frame
    # It closes in on the car's way at this angle, as the wall of a bend does.
    frame = frame.advanced(0.0, 0.0, -side * math.radians(dice.uniform(5, 60)))
    return Course([(-3 * length, length, *sorted((0, side * length / 4)))]), frame


def run(seed, plant, vehicle, stop=True):
    """The way is first driven on an empty floor. The second drive ends at the first touch."""
    dice, manoeuvre = random.Random(seed), MANOEUVRES[seed % len(MANOEUVRES)]
    lidar, (asked, first) = real_lidar(dice, vehicle), commands(dice, vehicle, manoeuvre)
    options = {"seed": seed, "encoders": dice.random() < 0.5}
    unguarded = vehicle.changed({"obstacles.stop": False})
    trial = PlantDrive(plant, unguarded, Course(), lidar, **options)
    trial.scanning = False
    for command in asked:
        trial.tick(command)

    while True:
        course, frame = obstacle_at(dice, vehicle.footprint, dice.choice(trial.poses[first:]))
        start = Pose().seen_from(frame)
        if course.clearance(vehicle.footprint, *start) > vehicle.footprint.length:
            break
    drive = PlantDrive(plant, vehicle if stop else unguarded, course, lidar, start, **options)
    drive.scanning = stop
    # A car that has been slowed comes later, so the last command goes on.
    for tick, command in enumerate(asked + asked[-1:] * 2 * (len(asked) - first)):
        drive.tick(command)
        if drive.least_clearance <= 0 or (tick > first and abs(drive.speed) < RESTING):
            break
    return Outcome(
        manoeuvre,
        drive.least_clearance / drive.supervisor.car.margin,
        drive.top_speed / vehicle.limits.max_speed,
        drive.spun,
        trial.spun,
    )
