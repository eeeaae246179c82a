"""Drives a plan: joins it, tracks each segment, stops at each end, and detects a lost path."""

import math

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Command, Motion, clamp
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.caution import HeadingSearch, UncertaintyLimit, settling_speed
from ackermann_kinematics.tracking.observer import Observer
from ackermann_kinematics.tracking.plan import Plan
from ackermann_kinematics.tracking.polyline import Array, format_point
from ackermann_kinematics.tracking.predictive import predictive
from ackermann_kinematics.tracking.segment import Place, Segment
from ackermann_kinematics.tracking.settings import Tracking
from ackermann_kinematics.tracking.situation import Situation
from ackermann_kinematics.tracking.speeds import braking_speed, creeping_speed
from ackermann_kinematics.tracking.trackers import Tracker
from ackermann_kinematics.uncertainty import Uncertainty

_STEERED = 0.02  # rad from its target, at which the steering is ready for the car to move off
_SPEED_PREVIEW = 2.0  # ticks
_SPARE_CORNERING = 0.9  # The plan leaves room for this much of an error in the understeer.
_WIDEST_JOIN = math.radians(60)
_LEAST_PROGRESS = 0.25  # of what the wheels drive


class Follower:
    """Call `command` at about the control rate, and pass what it returns to the supervisor.

    It goes by the car's place and never by a timetable, so the car may be held for any time.
    `caution` is for a caller that must judge the uncertainty before there is a plan.
    """

    def __init__(
        self,
        car: Car,
        tracking: Tracking,
        plan: Plan,
        tracker: Tracker | type = predictive,
        caution: UncertaintyLimit | None = None,
    ) -> None:
        self.speed_limit = math.inf
        self._car, self._tracking = car, tracking
        self._tracker: Tracker = tracker() if isinstance(tracker, type) else tracker
        self._creep = creeping_speed(car)
        self._observer: Observer | None = None
        self._caution = caution or UncertaintyLimit(tracking)
        self._search: HeadingSearch | None = None
        self._since_search = math.inf  # m
        self._stop: Command | None = None
        self._segment_number, self._station, self._shortfall = 0, 0.0, 0.0
        self._moving_off = self._arrived = False
        self.follow(plan)

    def follow(self, plan: Plan, relocated: bool = False) -> None:
        """Take up another plan at the car's present speed. `relocated` forgets earlier poses."""
        self.lost = ""
        """Why it gave up, if it did."""
        self.offset = 0.0
        """How far the car is to the left of the path."""
        self._segments, self._start = plan.segments, plan.start
        self._joined = False
        self._begin_segment(0, 0.0)
        if relocated and self._observer:
            self._observer.forget_pose()

    @property
    def finished(self) -> bool:
        """Whether it asks only for a stop from now on: at the path's end, or lost."""
        return bool(self.lost) or (
            self._arrived and self._segment_number + 1 == len(self._segments)
        )

    @property
    def waiting(self) -> str:
        """Why an uncertain pose keeps it from following the plan for now; empty if it does not."""
        return self._caution.reason or (self._search.reason if self._search else "")

    @property
    def progress(self) -> float:
        """How far along the whole plan the car is, in m."""
        return (
            sum(segment.length for segment in self._segments[: self._segment_number])
            + self._station
        )

    @property
    def remaining(self) -> float:
        """How far it is to the plan's end, in m."""
        return max(0.0, sum(segment.length for segment in self._segments) - self.progress)

    @property
    def direction(self) -> float:
        """1 while the plan leads forward, and -1 in reverse."""
        return self._segments[self._segment_number].direction

    @property
    def to_next_stop(self) -> float:
        """How far it is to the next cusp, or the end, in m."""
        return self._segments[self._segment_number].length - self._station

    def poses_ahead(self, skipping: float = 0.0) -> Array:
        """The car's x, y and yaw at each point to come, from `skipping` farther on its segment."""
        present, *later = self._segments[self._segment_number :]
        first = present.poses_from(self._station + skipping)
        poses = [first, *(each.poses_from(0.0)[1:] for each in later)]
        return np.concatenate(poses)

    def command(
        self,
        now: float,
        pose: Pose,
        sent: Motion,
        age: float = 0.0,
        uncertainty: Uncertainty = Uncertainty(),
    ) -> Command:
        """What to ask for, given a pose that is `age` old and the supervisor's last output.

        It slows or waits while the position is uncertain, and creeps to find an unknown heading.
        """
        if not self.finished and (driving := self._step(now, pose, sent, age, uncertainty)):
            self._stop = None
            return driving
        # The angle is latched, since echoing a `sent` that comes late would rock the wheels. And it
        # is an angle, since a twist comes from another source, which waits for this one's timeout.
        self._stop = self._stop or Command(0.0, steering=sent.steering)
        return self._stop

    def _step(
        self, now: float, pose: Pose, sent: Motion, age: float, uncertainty: Uncertainty
    ) -> Command | None:
        if not math.isfinite(sum(pose)):
            self.lost = "the pose is not finite; check the localiser"
            return None
        self._caution.update(uncertainty)
        if not uncertainty.heading_known:
            return self._find_heading(now, pose, sent, uncertainty)
        self._search = None
        if not (self._joined or self._caution.share):
            return None
        if self._observer:
            self._observer.update(now, pose, sent, age)
        else:
            self._observer = Observer(
                self._car, self._tracking.pose_smoothing, now, pose, sent, age
            )
        if not self._joined:
            self.lost, self._joined = self._join(pose), True
        return None if self.lost else self._drive(now, self._observer)

    def _find_heading(
        self, now: float, pose: Pose, sent: Motion, uncertainty: Uncertainty
    ) -> Command | None:
        """Creep the way that the plan is driven here. The pose may be the antenna's."""
        self._observer, self._since_search = None, 0.0
        if not self._search:
            self._search = HeadingSearch(self._car, self._tracking)
        if not (self._joined or sent.speed) and self._caution.share:
            reach = self._tracking.max_error + self._car.footprint.nose
            gaps = [np.hypot(*(each.points - pose[:2]).T) for each in self._segments]
            nearest = min(range(len(gaps)), key=lambda number: gaps[number].min())
            self._segment_number = 0 if gaps[0][0] <= reach else nearest
            if gaps[nearest].min() > reach:
                self.lost = (
                    f"the car, at {format_point(pose.x, pose.y)}, is {gaps[nearest].min():.1f} m"
                    f" from the path, which starts at {format_point(*self._start[:2])}"
                )
                return None
        command = self._search.command(now, uncertainty, sent, self.direction, self.speed_limit)
        self.lost = self._search.failure
        return command

    def _drive(self, now: float, seen: Observer) -> Command | None:
        car, segment = self._car, self._segments[self._segment_number]
        pose, speed = segment.leading(seen.pose), max(0.0, segment.direction * seen.speed)
        place = segment.locate(pose, self._station)
        if trouble := self._trouble(segment, place, segment.direction * seen.travel):
            self.lost = f"the car lost its path at {format_point(pose.x, pose.y)}: {trouble}"
            return None
        self._station, self.offset = place.station, place.offset
        self._since_search += abs(seen.travel)

        # A motor that cannot creep comes in at its least speed, and must brake from that.
        overrun = min(speed, car.drivetrain.min_speed) ** 2 / (2 * car.max_decel)
        self._arrived |= place.station + speed * car.tick + overrun >= segment.length
        if self._arrived:
            if not seen.speed and self._segment_number + 1 < len(self._segments):
                self._begin_segment(self._segment_number + 1, 0.0)
            return None

        way = segment.direction
        arc = seen.curvature(way), way * seen.motion.state.curvature_bias
        situation = Situation(
            now, segment, place, pose, speed, *arc, seen.latency, seen.forecast(way)
        )
        steering = way * self._tracker(car, self._tracking, situation)
        if math.isnan(steering):
            self.lost = "the tracker's steering angle is not a number"
            return None
        steering = clamp(steering, car.path_lock)
        self._moving_off |= speed > 0 or abs(steering - seen.angle) < _STEERED
        wanted = self._speed(segment, place.station, seen) if self._moving_off else 0.0
        return Command(segment.direction * wanted, steering=steering)

    def _speed(self, segment: Segment, station: float, seen: Observer) -> float:
        ahead = station + max(0.0, segment.direction * seen.speed) * _SPEED_PREVIEW * self._car.tick
        wanted = min(segment.speed_at(ahead), braking_speed(self._car, segment.length - station))
        # The supervisor takes understeer that the file does not state for harder cornering.
        stated = self._car.vehicle_model.widening(seen.speed)
        if (unstated := _SPARE_CORNERING * seen.motion.model.widening(seen.speed) / stated) > 1:
            wanted = min(wanted, segment.cornering_speed_at(ahead) / math.sqrt(unstated))
        if not (self.speed_limit and self._caution.share):
            return 0.0
        wanted = min(wanted, self.speed_limit, settling_speed(self._since_search))
        return max(self._creep, wanted * self._caution.share)

    def _join(self, pose: Pose) -> str:
        """Take the path up at its start, or else at the nearest point that the car faces along."""
        nearest = (math.inf, 0, 0.0)
        for number, segment in enumerate(self._segments):
            distances = np.hypot(*(segment.points - pose[:2]).T)
            alignment = np.cos(segment.headings - segment.leading(pose).yaw)
            distances[alignment < math.cos(_WIDEST_JOIN)] = np.inf
            if number == 0 and distances[0] <= self._tracking.max_error:
                distances[0] = 0.0  # On a lap, the end may be nearer still.
            # Of several laps, the first.
            index = int((distances <= distances.min() + segment.step).argmax())
            nearest = min(nearest, (distances.min(), number, index * segment.step))
        distance, number, station = nearest
        if distance > self._tracking.max_error:
            x, y, yaw = self._start
            return (
                f"the car, at {format_point(pose.x, pose.y)}, is not facing along the path within"
                f" tracking.max_error ({self._tracking.max_error:g} m) of it;"
                f" the path starts at {format_point(x, y)} with a yaw of {yaw:.2f} rad"
            )
        segment = self._segments[number]
        self._begin_segment(number, segment.locate(segment.leading(pose), station).station)
        return ""

    def _trouble(self, segment: Segment, place: Place, travel: float) -> str:
        if travel > 0:
            gained = place.station - self._station
            self._shortfall = max(0.0, self._shortfall + _LEAST_PROGRESS * travel - gained)
        beyond_ends = max(-place.station, place.station - segment.length)
        if max(abs(place.offset), beyond_ends) > self._tracking.max_error:
            return f"it is over tracking.max_error ({self._tracking.max_error:g} m) from it"
        if abs(place.heading_error) > math.pi / 2:
            return "it faces away from it"
        if self._shortfall > self._tracking.max_error:
            return "its wheels turn, but it gets no farther"
        return ""

    def _begin_segment(self, number: int, station: float) -> None:
        self._segment_number, self._station, self._shortfall = number, station, 0.0
        self._moving_off = self._arrived = False
