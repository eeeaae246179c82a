"""Pure pursuit and MAP, by the laws of f1tenth_gym's example and of ETH-PBL/MAP-Controller.

They drive a plant directly, with no supervisor, at the speeds of the line.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from ackermann_kinematics.pose import Pose

STOCK_LOOK_AHEAD = 0.8246  # m
LOOK_AHEADS = [(0.3, 0.05), (0.3, 0.1), (0.6, 0.0), (0.6, 0.05), (0.6, 0.1), (0.15, 0.3)]
"""In m and s, for a 1:10 car. The last two are MAP-Controller's own, for pure pursuit and MAP."""
SPIN = 0.5  # rad between the heading and the course
RUN_UP = 2.5  # m/s²


class Line(NamedTuple):
    """A line has close and evenly spaced points as complex numbers, and a speed at each."""

    points: np.ndarray
    speeds: np.ndarray


def pure_pursuit(plant, curvature, speed):
    return math.atan(curvature * _vehicle(plant).geometry.wheelbase)


def model_and_acceleration(plant, curvature, speed):
    """MAP looks up the angle that gives pure pursuit's arc in the plant's own steady turns."""
    speeds, table = _steady_turns(plant)
    angles = [np.interp(abs(curvature), *turns) for turns in table]
    return math.copysign(np.interp(speed, speeds, angles), curvature)


def drive(plant, line, law, look_ahead, ahead):
    """The time, the steered point and the yaw at each tick; None after a spin or a departure.

    The steered point is `ahead` of the rear axle.
    """
    vehicle, (points, speeds) = _vehicle(plant), line
    step = abs(points[1] - points[0])
    pose = Pose(points[0].real, points[0].imag, np.angle(points[1] - points[0]))
    car, index, rows = plant(vehicle, pose.advanced(-ahead, 0, 0)), 0, []
    place, yaw, now = points[0], pose.yaw, 0.0
    while True:
        index += int(np.abs(points[index : index + 40] - place).argmin())
        speed = min(speeds[index], RUN_UP * now)
        reach = look_ahead[0] + look_ahead[1] * speed
        if (goal := index + round(reach / step)) >= len(points):
            return np.array(rows)
        if abs(points[index] - place) > plant.scale or now > 1000:
            return None
        seen = (points[goal] - place) * np.exp(-1j * yaw)
        steering = law(plant, 2 * seen.imag / abs(seen) ** 2, speed)
        pose, twist, _ = car.step(speed, steering, vehicle.tick)
        if twist.forward > 1 and abs(twist.left) > SPIN * twist.forward:
            return None
        x, y, yaw = pose.advanced(ahead, 0, 0)
        place, now = complex(x, y), now + vehicle.tick
        rows.append((now, x, y, yaw))


def tunings(plant, shrink=1.0):
    """Each look-ahead, scaled to the plant, from the rear axle and from the centre of mass."""
    centre = plant(_vehicle(plant), Pose()).ahead
    return [
        ((shrink * base * plant.scale, shrink * time * math.sqrt(plant.scale)), ahead)
        for base, time in LOOK_AHEADS
        for ahead in (0.0, centre)
    ]


def stock_tuning(plant):
    return (STOCK_LOOK_AHEAD * plant.scale, 0.0), plant(_vehicle(plant), Pose()).ahead


@functools.cache
def _vehicle(plant):
    return plant.vehicle()


@functools.cache
def _steady_turns(plant):
    """At each speed, the curvatures and the angles while the steering angle grows slowly."""
    vehicle, table = _vehicle(plant), []
    speeds, size = np.linspace(2, 8, 7) * math.sqrt(plant.scale), vehicle.geometry
    for speed in speeds:
        car = plant(vehicle, Pose())
        for now in np.arange(0, speed / RUN_UP + 2, vehicle.tick):
            car.step(min(speed, RUN_UP * now), 0.0, vehicle.tick)
        widest = min(0.4, size.steering_for(40 / speed**2))
        turns = []
        for steering in np.linspace(0, widest, 3000):
            _, twist, angle = car.step(speed, steering, vehicle.tick)
            if not abs(twist.left) < 0.3 * twist.forward or abs(twist.turn * speed) > 12:
                break
            turns.append((twist.turn / twist.forward, angle))
        curvatures, angles = uniform_filter1d(np.array(turns), 10, axis=0).T
        rising = curvatures >= np.maximum.accumulate(curvatures)
        table.append((np.append(0, curvatures[rising]), np.append(0, angles[rising])))
    return speeds, table
