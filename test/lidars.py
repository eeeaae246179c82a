"""Lidars as real ones are mounted, as their drivers write scans, and as they fail."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ackermann_kinematics import lidar as settings
from ackermann_kinematics.cloud import flatten
from ackermann_kinematics.scan import Mount, Scan

FAILURES = ("silent", "covered", "frozen", "NaN", "zeros", "front half lost")


class Driver(NamedTuple):
    """What it writes for each kind of ray, and the `range_min` that it claims, if not the truth."""

    nothing: float
    too_near: float
    no_reading: float
    range_min: float | None = None


DRIVERS = {
    "REP 117": Driver(math.inf, -math.inf, math.nan),
    "sllidar": Driver(math.inf, math.inf, math.nan, 0.05),
    "ydlidar": Driver(0.0, 0.0, 0.0, 0.01),
    "ldlidar": Driver(math.nan, math.nan, math.nan, 0.02),  # and its number of rays varies
    "urg_node": Driver(0.001, 0.004, 0.003, 0.02),
    "sick_scan_xd": Driver(0.0, 0.0, 0.0),  # and its limits are each scan's own
}


@dataclass
class Lidar:
    mount: Mount = Mount(x=0.2, z=0.2)
    driver: str = "REP 117"
    rays: int = 360
    view: float = math.tau
    period: float = 0.1
    latency: float = 0.0
    sweep: float = 0.0
    """The time from the first ray to the last."""
    stamps_the_end: bool = False
    noise: float = 0.01
    strays: float = 0.0
    """The share of rays that return from nothing."""
    dropouts: float = 0.0
    """The share of rays without a reading."""
    lost_scans: float = 0.0
    range_min: float = 0.1
    range_max: float = 30.0
    masked: tuple = ()
    """From and to which angle it sees a false thing. The vehicle file has that mask."""
    cropped: tuple = ()
    """From and to which angle the driver gives no reading. The vehicle file does not know."""
    failure: str = ""
    true_hits: list = field(default_factory=list)
    """For each scan that was given: its time, and where its rays really met an obstacle."""
    last: Scan | None = None

    def settings(self):
        """Of its section in the vehicle file."""
        roll = math.remainder(self.mount.roll, math.tau)
        return self.mount._replace(roll=roll)._asdict() | {
            "enabled": True,
            "min_range": self.range_min,
            "range": self.range_max,
            "noise": self.noise,
            "masks": ":".join(map(str, self.masked)),
        }

    def scan(self, course, now, poses_at, dice):
        """The sweep that ends now. `poses_at` gives the car's x, y and yaw at an array of times."""
        if self.failure == "silent" or (self.lost_scans and dice.random() < self.lost_scans):
            return None
        stamp = now if self.stamps_the_end else now - self.sweep
        if self.failure == "frozen" and self.last:
            return self.last._replace(time=stamp)
        count = self.rays + (dice.integers(-3, 4) if self.driver == "ldlidar" else 0)
        step = self.view / count
        angles = -self.view / 2 + step * np.arange(count)
        rays = self.mount.rotation @ [np.cos(angles), np.sin(angles), 0 * angles]
        times = now - self.sweep * (1 - np.arange(count) / count)
        true, ends = self._cast(course, rays, *poses_at(times))
        ranges = self._measured(true, angles, rays[0] > 0, dice)
        measured = abs(np.minimum(true, 1e6) - ranges) < 5 * self.noise
        measured &= ~_within(self.masked, angles)
        self.true_hits.append((now, ends[np.isfinite(ends) & measured]))

        low, high = DRIVERS[self.driver].range_min or self.range_min, self.range_max
        if self.driver == "sick_scan_xd" and ranges.max() > 0:
            low, high = ranges[ranges > 0].min() - 0.001, ranges.max() + 0.001
        self.last = Scan(stamp, ranges, angles[0], step, low, high, self.mount, self.sweep / count)
        return self.last

    def _cast(self, course, rays, x, y, yaw):
        """Each ray's true range, and its end on an obstacle or NaN. Rays are in the car's frame."""
        mount, heading = self.mount, np.exp(1j * yaw)
        start, level = x + 1j * y + complex(mount.x, mount.y) * heading, np.hypot(*rays[:2])
        bearings = yaw + np.arctan2(rays[1], rays[0])
        ranges = np.full(len(level), np.inf)
        for flat, height in zip(
            course.ranges(start.real, start.imag, bearings), course.heights, strict=True
        ):
            along = np.minimum(flat, 1e6) / level
            met = np.isfinite(flat) & (mount.z + along * rays[2] < height)
            ranges = np.where(met, np.minimum(ranges, along), ranges)
        floor = np.divide(mount.z, -rays[2], out=np.full(len(level), np.inf), where=rays[2] < -1e-9)
        on_obstacle = np.where(ranges < 0.7 * floor, ranges, np.nan)  # Lower is taken for floor.
        return np.minimum(ranges, floor), start + on_obstacle * level * np.exp(1j * bearings)

    def _measured(self, true, angles, ahead, dice):
        driver, luck = DRIVERS[self.driver], dice.random(len(true))
        ranges = true + dice.normal(0, self.noise, len(true))
        stray = luck < self.strays
        ranges[stray] = np.minimum(ranges[stray], self.range_max) * dice.random(stray.sum())
        ranges[_within(self.masked, angles)] = 2 * self.range_min
        far, near = ranges > self.range_max, ranges < self.range_min
        ranges[far] = driver.nothing
        ranges[near | (self.failure == "covered")] = driver.too_near
        lost = (luck > 1 - self.dropouts) | _within(self.cropped, angles)
        ranges[lost | (ahead & (self.failure == "front half lost"))] = driver.no_reading
        if self.failure in ("NaN", "zeros"):
            ranges[:] = math.nan if self.failure == "NaN" else 0.0
        return ranges


@dataclass
class Lidar3d(Lidar):
    """Sixteen layers over ±15°. Its cloud is flattened as the car's own node would."""

    def settings(self):
        return super().settings() | {"min_height": self.mount.z / 6, "headroom": self.mount.z / 3}

    def scan(self, course, now, poses_at, dice):
        if self.failure == "silent":
            return None
        if self.failure == "frozen" and self.last:
            return self.last._replace(time=now)
        angles, layers = np.meshgrid(np.radians(range(-180, 180)), np.radians(range(-15, 16, 2)))
        angles, layers = angles.ravel(), layers.ravel()
        own = np.cos(layers) * np.array([np.cos(angles), np.sin(angles), np.tan(layers)])
        true, ends = self._cast(course, self.mount.rotation @ own, *poses_at(now))
        ranges = self._measured(true, angles, own[0] > 0, dice)
        self.true_hits.append((now, ends[np.isfinite(ends) & (ranges > 0) & (ranges < np.inf)]))
        lidar = settings.Lidar3d(**self.settings())
        with np.errstate(invalid="ignore"):
            self.last = flatten(now, (own * ranges).T, self.mount, lidar, (0, 0, 0))
        return self.last


def _within(sector, angles):
    first, last = sector or (0, 0)
    return (angles - first) % math.tau < last - first
