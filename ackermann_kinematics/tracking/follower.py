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

_STEERED = 0.02  # rad; the car starts when the steering is this close to its target
_SPEED_PREVIEW = 2.0  # ticks
_SPARE_CORNERING = 0.9  # The plan's own margin covers the rest of an error in the understeer.
_WIDEST_JOIN = math.radians(60)
_LEAST_PROGRESS = 0.25  # of the distance that the wheels drive


class Follower:
    """Call `command` at about the control rate, and pass what it returns to the supervisor.

    The follower uses the car's position and not a timetable, so the car may be stopped for any
    time. Pass `caution` if you must check the uncertainty before there is a plan.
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
        """Switch to another plan without stopping. With `relocated`, earlier poses are dropped."""
        self.lost = ""
        """Why the follower gave up. It is empty otherwise."""
        self.offset = 0.0
        """How far the car is to the left of the path, in m."""
        self._segments, self._start = plan.segments, plan.start
        self._joined = False
        self._begin_segment(0, 0.0)
        if relocated and self._observer:
            self._observer.forget_pose()

    @property
    def finished(self) -> bool:
        """Whether the car has arrived or lost its path. All further commands are stops."""
        return bool(self.lost) or (
            self._arrived and self._segment_number + 1 == len(self._segments)
        )

    @property
    def waiting(self) -> str:
        """Why the follower waits for a more certain pose. It is empty if it does not wait."""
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
        """The planned x, y and yaw at each point ahead, without the first `skipping` metres."""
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
        """The next command, from a pose that is `age` s old and the supervisor's last output.

        The car slows or waits while its position is uncertain. It creeps to find its heading.
        """
        if not self.finished and (driving := self._step(now, pose, sent, age, uncertainty)):
            self._stop = None
            return driving
        # The angle is latched, because echoing a late `sent` would rock the wheels. A twist would
        # count as another command source, which must wait for this one's timeout.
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
        if not (self._joined or self._caution.speed_factor):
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
        """Creep in the plan's direction of travel. The pose may still be the GPS antenna's."""
        self._observer, self._since_search = None, 0.0
        if not self._search:
            self._search = HeadingSearch(self._car, self._tracking)
        if not (self._joined or sent.speed) and self._caution.speed_factor:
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

    def _drive(self, now: float, observer: Observer) -> Command | None:
        car, segment = self._car, self._segments[self._segment_number]
        pose, speed = segment.leading(observer.pose), max(0.0, segment.direction * observer.speed)
        place = segment.locate(pose, self._station)
        if trouble := self._trouble(segment, place, segment.direction * observer.travel):
            self.lost = f"the car lost its path at {format_point(pose.x, pose.y)}: {trouble}"
            return None
        self._station, self.offset = place.station, place.offset
        self._since_search += abs(observer.travel)

        # A motor that cannot creep arrives at its minimum speed, and must brake from that.
        overrun = min(speed, car.drivetrain.min_speed) ** 2 / (2 * car.max_decel)
        self._arrived |= place.station + speed * car.tick + overrun >= segment.length
        if self._arrived:
            if not observer.speed and self._segment_number + 1 < len(self._segments):
                self._begin_segment(self._segment_number + 1, 0.0)
            return None

        direction = segment.direction
        arc = observer.curvature(direction), direction * observer.motion.state.curvature_bias
        situation = Situation(
            now, segment, place, pose, speed, *arc, observer.latency, observer.forecast(direction)
        )
        steering = direction * self._tracker(car, self._tracking, situation)
        if math.isnan(steering):
            self.lost = "the tracker's steering angle is not a number"
            return None
        steering = clamp(steering, car.path_lock)
        self._moving_off |= speed > 0 or abs(steering - observer.angle) < _STEERED
        wanted = self._speed(segment, place.station, observer) if self._moving_off else 0.0
        return Command(segment.direction * wanted, steering=steering)

    def _speed(self, segment: Segment, station: float, observer: Observer) -> float:
        speed = observer.speed
        ahead = station + max(0.0, segment.direction * speed) * _SPEED_PREVIEW * self._car.tick
        wanted = min(segment.speed_at(ahead), braking_speed(self._car, segment.length - station))
        # If the car understeers more than its file says, the supervisor overestimates cornering.
        stated = self._car.vehicle_model.widening(speed)
        if (unstated := _SPARE_CORNERING * observer.motion.model.widening(speed) / stated) > 1:
            wanted = min(wanted, segment.cornering_speed_at(ahead) / math.sqrt(unstated))
        if not (self.speed_limit and self._caution.speed_factor):
            return 0.0
        wanted = min(wanted, self.speed_limit, settling_speed(self._since_search))
        return max(self._creep, wanted * self._caution.speed_factor)

    def _join(self, pose: Pose) -> str:
        """Join at the start, or at the nearest point that the car faces along; or say why not."""
        nearest = (math.inf, 0, 0.0)
        for number, segment in enumerate(self._segments):
            distances = np.hypot(*(segment.points - pose[:2]).T)
            alignment = np.cos(segment.headings - segment.leading(pose).yaw)
            distances[alignment < math.cos(_WIDEST_JOIN)] = np.inf
            if number == 0 and distances[0] <= self._tracking.max_error:
                distances[0] = 0.0  # On a lap, the end may be nearer still.
            # If there are several laps, this is on the first.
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
