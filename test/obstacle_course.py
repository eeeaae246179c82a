"""A kinematic car among walls and posts, with lidars and a referee, all by exact geometry.

None of it shares code with the obstacle stop.
"""

import math
from collections import deque

import numpy as np
from layouts import base_share, lever, wheel_spins
from lidars import Lidar

from ackermann_kinematics.motion import Command
from ackermann_kinematics.supervisor.supervisor import Supervisor


class Course:
    """Walls are boxes (west, east, south, north), and posts are discs (x, y, radius)."""

    def __init__(self, walls=(), posts=(), wall_height=math.inf, post_height=math.inf):
        self.heights = wall_height, post_height
        self.walls = np.array(walls, float).reshape(-1, 4)
        self.posts = np.array(posts, float).reshape(-1, 3)

    def scaled(self, factor):
        return Course(self.walls * factor, self.posts * factor)

    def ranges(self, x, y, bearings):
        """Along each bearing, to the nearest wall and to the nearest post."""
        cos, sin = np.cos(bearings + 1e-12), np.sin(bearings + 1e-12)
        west, east, south, north = self.walls.T[:, :, None]
        x0, x1, y0, y1 = (west - x) / cos, (east - x) / cos, (south - y) / sin, (north - y) / sin
        enters = np.maximum(np.minimum(x0, x1), np.minimum(y0, y1))
        leaves = np.minimum(np.maximum(x0, x1), np.maximum(y0, y1))
        walls = np.where((enters <= leaves) & (enters > 0), enters, np.inf)
        post_x, post_y, radius = self.posts.T[:, :, None]
        along = (post_x - x) * cos + (post_y - y) * sin
        square = along**2 + (radius**2 - (post_x - x) ** 2 - (post_y - y) ** 2)
        posts = np.where((square >= 0) & (along > 0), along - np.sqrt(np.abs(square)), np.inf)
        return walls.min(axis=0, initial=np.inf), posts.min(axis=0, initial=np.inf)

    def clearance(self, outline, x, y, yaw):
        """From the car's rectangle to the nearest surface; zero or less if they touch."""
        tail, nose, half = outline
        cos, sin = math.cos(yaw), math.sin(yaw)

        def from_car(px, py):
            ahead, left = (px - x) * cos + (py - y) * sin, (py - y) * cos - (px - x) * sin
            return math.hypot(max(tail - ahead, ahead - nose, 0), max(abs(left) - half, 0))

        corners = [
            (x + ahead * cos - left * sin, y + ahead * sin + left * cos)
            for ahead in (tail, nose)
            for left in (-half, half)
        ]
        xs, ys = zip(*corners, strict=True)
        low_x, high_x, low_y, high_y = min(xs), max(xs), min(ys), max(ys)
        least = min((from_car(px, py) - r for px, py, r in self.posts.tolist()), default=math.inf)
        for west, east, south, north in self.walls.tolist():
            apart = max(west - high_x, low_x - east, south - high_y, low_y - north)
            if apart >= least:
                continue
            tips = [(px, py) for px in (west, east) for py in (south, north)]
            ahead = [(px - x) * cos + (py - y) * sin for px, py in tips]
            left = [(py - y) * cos - (px - x) * sin for px, py in tips]
            axes = min(ahead) - nose, tail - max(ahead), min(left) - half, -half - max(left)
            if max(apart, *axes) <= 0:  # No axis separates the two rectangles.
                return 0.0
            least = min(least, *(from_car(*tip) for tip in tips))
            for px, py in corners:
                gap = math.hypot(max(west - px, px - east, 0), max(south - py, py - north, 0))
                least = min(least, gap)
        return least


class Drive:
    """One car on a course. Its servo is `lag_factor` times as slow as its vehicle file says.

    The file is made to describe `lidar`, which may also be a dict of them by their settings' names.
    """

    slips = False

    def __init__(
        self,
        car,
        course,
        lidar=None,
        start=(0.0, 0.0, 0.0),
        *,
        seed=0,
        lag_factor=1.0,
        drive_lag=0.0,
        overspeed=1.0,
        encoders=False,
    ):
        self.lidars = lidar if isinstance(lidar, dict) else {"lidar": lidar or Lidar()}
        self.lidar, settings = next(iter(self.lidars.values())), {"lidar.enabled": False}
        for name, each in self.lidars.items():
            settings |= {f"{name}.{key}": value for key, value in each.settings().items()}
        if not self.slips:
            settings |= {"tyres.cornering_stiffness_front": 0, "tyres.cornering_stiffness_rear": 0}
        car = car.changed(settings)
        self.supervisor, self.course = Supervisor(car), course
        self.x, self.y, self.yaw = start
        self.now = self.speed = self.steering = self.travel = 0.0
        self.clearance = self.least_clearance = course.clearance(car.footprint, *start)
        self.scanning, self.decision = True, None
        self._car, self._dice, self._encoders = car, np.random.default_rng(seed), encoders
        self._lags = drive_lag, car.steering.lag * lag_factor
        self._overspeed, self._unjudged = overspeed, 0.0
        self._scans, self._scan_due = [], dict.fromkeys(self.lidars, 0.0)
        self._track = deque([(-1.0, *start), (0.0, *start)], maxlen=20)
        self._steerings = deque([0.0] * round(car.calibration.steering_delay / car.tick))

    def hold(self, seconds, speed, steering=0.0, source="drive"):
        """Keep asking; a speed of None is silence. Return the decisions."""
        command = None if speed is None else Command(speed, steering=steering)
        return [self.tick(command, source) for _ in range(round(seconds / self._car.tick))]

    def tick(self, command, source="drive"):
        self.sense()
        for due, name, scan in self._scans:
            if due <= self.now + 1e-9:
                self.supervisor.on_scan(scan, self.now, name)
        self._scans = [each for each in self._scans if each[0] > self.now + 1e-9]
        if self._encoders:
            spins = wheel_spins(self._car, *self._twist(self.speed, self.steering))
            joints = [(name, math.nan, spin) for name, spin in spins]
            self.supervisor.on_joint_states(self.now, 0.0, joints)
        if command:
            self.supervisor.on_command(source, command, self.now)
        self.decision = self.supervisor.tick(self.now)
        self.move(*self.decision.sent)
        return self.decision

    def sense(self):
        for name, lidar in self.lidars.items():
            if self.scanning and self.now >= self._scan_due[name] - 1e-9:
                due = max(self._scan_due[name], self.now - self._car.tick)
                self._scan_due[name] = due + lidar.period
                if scan := lidar.scan(self.course, self.now, self._poses_at, self._dice):
                    self._scans.append((self.now + lidar.latency, name, scan))

    def _poses_at(self, times):
        known, *columns = np.array(self._track).T
        return [np.interp(times, known, column) for column in columns]

    @property
    def status(self):
        return self.supervisor.obstacle_stop.status

    def move(self, speed, steering):
        """One tick of the car alone."""
        car, tick = self._car, self._car.tick
        self._steerings.append(steering)
        speed /= base_share(car, steering)
        self.speed, mean_speed = _lagged(self.speed, speed * self._overspeed, self._lags[0], tick)
        self.steering, angle = _lagged(
            self.steering, self._steerings.popleft(), self._lags[1], tick
        )
        step, turn = self._twist(mean_speed * tick, angle)
        self.x += step * math.cos(self.yaw + turn / 2)
        self.y += step * math.sin(self.yaw + turn / 2)
        self.yaw += turn
        self.now += tick
        self.travel += abs(mean_speed) * tick
        self._track.append((self.now, self.x, self.y, self.yaw))
        # No corner has moved farther than this, so the referee can wait while it is far from all.
        self._unjudged += abs(step) + abs(turn) * (
            car.footprint[1] - car.footprint[0] + car.footprint[2]
        )
        if self._unjudged > max(self.clearance - self.least_clearance, 1e-5):
            self.judge()

    def _twist(self, speed, angle):
        forward = speed * base_share(self._car, angle)
        return forward, forward * math.tan(angle) / lever(self._car)

    def judge(self):
        """The clearance now."""
        self.clearance = self.course.clearance(self._car.footprint, self.x, self.y, self.yaw)
        self.least_clearance, self._unjudged = min(self.least_clearance, self.clearance), 0.0
        return self.clearance


def _lagged(value, target, lag, duration):
    """A first-order lag's value after a time, and its mean over that time."""
    left = math.exp(-duration / lag) if lag else 0.0
    error = value - target
    return target + error * left, target + error * (1 - left) * lag / duration


def wall_at(x):
    return Course([(x, x + 1, -99, 99) if x > 0 else (x - 1, x, -99, 99)])


def assert_rests_at_the_margin(drive):
    margin = drive.supervisor.car.margin
    assert drive.decision.sent.speed == 0, drive.status
    assert drive.judge() < 2 * margin, drive.clearance
    assert drive.least_clearance > margin / 2, drive.least_clearance
