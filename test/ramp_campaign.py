"""A car with a 3D lidar drives straight at a bend in the ground, and perhaps at a crate there."""

import math
import random
from typing import NamedTuple

import numpy as np
from obstacle_course import Course, Drive

from ackermann_kinematics.cloud import flatten
from ackermann_kinematics.motion import Command
from ackermann_kinematics.supervisor.obstacles.heights import lowest_obstacle

SLOPE = math.radians(10)
PLACES = ("no crate", "at the foot", "on the ramp", "over a crest")


class Ramp:
    """Level ground that bends by `slope` at x = `foot`. The crate is upright, and may be None."""

    def __init__(self, foot, slope=SLOPE):
        self.foot, self.slope, self.crate = foot, slope, None

    def point(self, travel):
        """The x and z of the ground, after this travel along it."""
        beyond = max(0.0, travel - self.foot)
        return np.array(
            [travel - beyond + beyond * math.cos(self.slope), beyond * math.sin(self.slope)]
        )

    def put_crate(self, travel, size, height):
        x, z = self.point(travel)
        self.crate = np.array([[x, -size / 2, z - size], [x + size, size / 2, z + height]])

    def ranges(self, origin, rays):
        """`rays` has a row for each unit vector."""
        with np.errstate(divide="ignore", invalid="ignore"):
            found = np.full(len(rays), np.inf)
            for slope, side in (0.0, -1), (self.slope, 1):
                normal = np.array([-math.sin(slope), 0, math.cos(slope)])
                along = ([self.foot, 0, 0] - origin) @ normal / (rays @ normal)
                met = (along > 0) & (side * (origin[0] + along * rays[:, 0] - self.foot) >= 0)
                found = np.where(met, np.minimum(found, along), found)
            if self.crate is None:
                return found
            faces = (self.crate[:, None] - origin) / rays
            enters, leaves = faces.min(axis=0).max(axis=1), faces.max(axis=0).min(axis=1)
        return np.where((enters > 0) & (enters <= leaves), np.minimum(found, enters), found)


class RampDrive(Drive):
    """Its x is the travel along the ground. It pitches as its two axles stand."""

    def __init__(self, vehicle, ramp, seed=0):
        self.vehicle, self.ramp = vehicle.changed({"lidar_3d.enabled": True}), ramp
        super().__init__(self.vehicle, Course(), {"lidar_3d": _Lidar(self)}, seed=seed)

    def gap_to(self, travel):
        return travel - self.x - self.vehicle.footprint.nose


class _Lidar:
    period, latency = 0.1, 0.03

    def __init__(self, drive):
        self._drive, self._lidar = drive, drive.vehicle.lidar_3d
        bearings, layers = np.meshgrid(np.radians(np.arange(-180, 180)), self._lidar.elevations)
        rays = np.cos(layers) * [np.cos(bearings), np.sin(bearings), np.tan(layers)]
        self._rays = rays.reshape(3, -1).T

    def settings(self):
        return {"enabled": True}

    def scan(self, _course, now, _poses_at, dice):
        drive, lidar = self._drive, self._lidar
        rear, front = (
            drive.ramp.point(drive.x + each) for each in (0, drive.vehicle.geometry.wheelbase)
        )
        cos, sin = (front - rear) / math.dist(front, rear)
        turn = np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
        origin = np.array([rear[0], 0, rear[1]]) + turn @ [lidar.x, 0, lidar.z]
        ranges = drive.ramp.ranges(origin, self._rays @ turn.T)
        ranges += dice.normal(0, lidar.noise, len(ranges))
        points = (self._rays * np.where(ranges < lidar.range, ranges, 0)[:, None]).astype("f4")
        car = drive.vehicle
        return flatten(now, points, lidar.mount, lidar, car.footprint, car.terrain.grade)


class Outcome(NamedTuple):
    place: str
    gap: float
    """The least to the crate, in margins; infinite without one."""
    passed: bool
    """Whether the whole car came onto the ramp, and past the crate's place."""


def run(seed, vehicle):
    """The crate is 1 to 2 times as high as the launch says that it must be."""
    dice, place, length = random.Random(seed), PLACES[seed % 4], vehicle.footprint.length
    ramp = Ramp(length * dice.uniform(8, 12), SLOPE * dice.choice([1, dice.uniform(0.4, 1)]))
    ramp.slope *= -1 if place == "over a crest" else 1
    drive = RampDrive(vehicle, ramp, seed)
    crate = ramp.foot + length * (dice.uniform(1, 4) if seed % 4 > 1 else dice.uniform(-1, 0.3))
    if place != "no crate":
        height = lowest_obstacle(drive.vehicle, drive.vehicle.lidar_3d) * dice.uniform(1, 2)
        ramp.put_crate(crate, length * dice.uniform(0.3, 0.8), height)
    command = Command(vehicle.limits.max_speed * dice.uniform(0.5, 1), steering=0.0)
    end, stood = max(crate, ramp.foot) + length, 0.0
    while drive.x < end and stood < 2:
        stood = 0.0 if drive.tick(command).sent.speed else stood + vehicle.tick
    gap = math.inf if ramp.crate is None else drive.gap_to(crate) / vehicle.margin
    return Outcome(place, gap, drive.x >= end)
