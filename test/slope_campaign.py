"""Seeded drives down a 10° slope on MuJoCo, towards a post or a wall on the car's true way."""

import math
import random
from typing import NamedTuple

from obstacle_course import Course, Drive
from turn_campaign import RESTING, obstacle_at, real_lidar

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.motion import Command
from ackermann_kinematics.pose import Pose
from ackermann_tools.simulation.mujoco_car import MujocoCar
from ackermann_tools.simulation.true_car import TrueCar

SLOPE = math.radians(10)
MANOEUVRES = ("straight down", "down in a bend", "down in reverse", "across")


class Outcome(NamedTuple):
    manoeuvre: str
    least_clearance: float
    """In margins."""
    last_clearance: float
    top_speed: float
    """As a share of what was asked."""


class SlopeDrive(Drive):
    """A `Drive` on MuJoCo. The course is measured along the floor, from the pose `frame`."""

    slips = True

    def __init__(self, vehicle, course, lidar, heading, frame=Pose(), seed=0):
        self._plant = MujocoCar(vehicle, TrueCar(slope=SLOPE), Pose(yaw=heading))
        self._frame, self.poses, self.top_speed = frame, [], 0.0
        super().__init__(vehicle, course, lidar, self._plant.floor_pose.seen_from(frame), seed=seed)

    def sense(self):
        super().sense()
        self.supervisor.on_joint_states(self.now, self.now, self._plant.joint_states())

    def move(self, *_):
        self._plant.step(self.decision)
        self.x, self.y, self.yaw = pose = self._plant.floor_pose.seen_from(self._frame)
        self.now, self.speed = self.now + self._car.tick, self._plant.speed
        self._track.append((self.now, *pose))
        self.poses.append(pose)
        self.top_speed = max(self.top_speed, abs(self.speed))
        self.judge()


def run(seed, preset, stated=True):
    """The way is first driven without the obstacle. The floor has just the file's friction."""
    dice, manoeuvre = random.Random(seed), MANOEUVRES[seed % len(MANOEUVRES)]
    settings = {
        "tyres.friction": dice.uniform(0.55, 0.8),
        "drivetrain.driven": dice.choice(["rear", "rear", "front", "all"]),
        "terrain.max_slope": SLOPE * stated,
    }
    vehicle, way = load_vehicle(preset, settings), -1 if "reverse" in manoeuvre else 1
    lidar = real_lidar(dice, vehicle)
    while way < 0 and lidar.view < math.tau:  # It would creep into what it cannot see.
        lidar = real_lidar(dice, vehicle)
    speed = way * vehicle.limits.top_speed(way) * dice.uniform(0.6, 1)
    heading = math.pi * (way > 0) + dice.uniform(-0.3, 0.3)
    heading += dice.choice([1, -1]) * math.pi / 2 * (manoeuvre == "across")
    bend = dice.uniform(-0.4, 0.4) * vehicle.limits.max_lateral_accel * ("bend" in manoeuvre)
    straight = Command(speed, steering=0.0)
    run_up = round((abs(speed) / vehicle.acceleration(speed, 0, way) + 1) / vehicle.tick)
    turning = Command(speed, steering=vehicle.geometry.steering_for(bend / speed**2))

    unguarded = vehicle.changed({"obstacles.stop": False})
    trial = SlopeDrive(unguarded, Course(), lidar, heading)
    trial.scanning = False
    ticks = run_up + round(dice.uniform(2, 3) / vehicle.tick)
    for tick in range(ticks):
        trial.tick(straight if tick < run_up else turning)
    while True:  # A long wall may reach back to the start.
        course, frame = obstacle_at(dice, vehicle.footprint, trial.poses[-1])
        if course.clearance(vehicle.footprint, *trial.poses[0].seen_from(frame)) > 0:
            break
    if manoeuvre == "straight down":
        frame = trial.poses[-1].advanced(vehicle.footprint.nose, 0, 0)
        course = Course([(0, 1, -5, 5)])

    drive = SlopeDrive(vehicle, course, lidar, heading, frame, seed)
    turn_at, travel, stood = trial.poses[run_up], 0.0, 0.0
    turn_after = math.hypot(turn_at.x, turn_at.y)
    for _ in range(4 * ticks):
        drive.tick(straight if travel < turn_after else turning)
        travel += abs(drive.speed) * vehicle.tick
        stood = stood + vehicle.tick if abs(drive.speed) < RESTING and travel > 0.5 else 0.0
        if drive.least_clearance <= 0 or stood > 1:
            break
    margin = drive.supervisor.car.margin
    top_speed = drive.top_speed / abs(speed)
    return Outcome(manoeuvre, drive.least_clearance / margin, drive.clearance / margin, top_speed)
