"""A trip to one goal. It drives the planner's paths, waits at obstacles, and parks the car."""

import math
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.navigation import route
from ackermann_kinematics.navigation.fit import FittedPlan, fit_plan
from ackermann_kinematics.navigation.obstacle_map import Grid, obstacles_near
from ackermann_kinematics.navigation.outage import LONGEST_GAP, OutageTimer
from ackermann_kinematics.navigation.path_monitor import PathMonitor
from ackermann_kinematics.navigation.pose_blend import PoseBlend
from ackermann_kinematics.navigation.progress import ProgressChecker
from ackermann_kinematics.navigation.replanning import FailureCause
from ackermann_kinematics.navigation.settings import Navigation
from ackermann_kinematics.navigation.speed_zones import SpeedZones
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.caution import UncertaintyLimit
from ackermann_kinematics.tracking.follower import Follower
from ackermann_kinematics.tracking.polyline import Array, format_point, stations
from ackermann_kinematics.tracking.settings import Tracking
from ackermann_kinematics.tracking.speeds import braking_speed
from ackermann_kinematics.uncertainty import Uncertainty

_MAX_SHUNTS = 3
_SETTLING = 0.2  # s at rest before the goal is judged, so that the pose has caught up
_HELD = 0.5  # s for which the supervisor has refused to move the car
_STRAYED = 0.1  # turning radii from the path, beyond which the way back must be checked too
_STAND_OFF = 1.2  # turning radii before an obstacle, so that a new path has room to go round it
_KEEP_RIGHT = 2.5  # car widths beside the plan, at which to pass an oncoming obstacle
_ABRUPT = 0.6  # of the car's speed; it stops before it takes a path that starts slower


class Phase(Enum):
    STOPPING = auto()
    """The car brakes, so that its route can be fitted from rest."""
    FITTING = auto()
    """The optimiser runs, and the car has no plan to drive meanwhile."""
    REFITTING = auto()
    """The optimiser runs, and the car drives its old plan meanwhile."""
    DRIVING = auto()
    WAITING = auto()
    """Something blocks the plan. The car stops before it."""
    PARKING = auto()
    """The plan has ended. Once at rest, the car has either arrived or must shunt."""
    ARRIVED = auto()
    FAILED = auto()


_ON_PLAN = (Phase.REFITTING, Phase.DRIVING, Phase.WAITING, Phase.PARKING)


class _State(NamedTuple):
    """The inputs of one tick."""

    now: float
    located: Pose
    blend: PoseBlend
    sent: Motion
    age: float
    costmap: Grid


class _Job(NamedTuple):
    """A run of the optimiser."""

    result: Future[FittedPlan]
    from_rest: bool
    optional: bool


class _Driven(NamedTuple):
    """The plan that the car drives."""

    follower: Follower
    monitor: PathMonitor


def run_now(task: Callable[[], FittedPlan]) -> Future[FittedPlan]:
    """Replaces an executor's `submit` in a simulation, whose clock waits for the optimiser."""
    result: Future[FittedPlan] = Future()
    try:
        result.set_result(task())
    except AckermannError as problem:
        result.set_exception(problem)
    return result


class Trip:
    """Drives to the last pose of a path. Call `command` at the control rate until `ended` is true.

    The trip has then `arrived`, or it has a `failure`. `submit` runs the optimiser. With a real
    clock, pass the `submit` of a thread pool.
    """

    def __init__(
        self,
        car: Car,
        tracking: Tracking,
        settings: Navigation,
        path: Array,
        submit: Callable[[Callable[[], FittedPlan]], Future[FittedPlan]] = run_now,
    ) -> None:
        self.phase = Phase.STOPPING
        self.failure, self.shunts = "", 0
        self.cause: FailureCause | None = None
        self.goal = Pose(math.nan)
        self.detour: Pose | None = None
        """After a failure, a pose that the next path should pass through if it can."""
        self.costmap: Grid | None = None
        self.speed_zones: SpeedZones | None = None
        self.speed_limit = math.inf
        self.uncertainty = Uncertainty()
        """The uncertainty of the pose on the map."""
        self._car, self._settings, self._submit = car, settings, submit
        # The blended pose is smooth, and a second filter would only lag as the car brakes.
        self._tracking = replace(tracking, pose_smoothing=0.0)
        self._progress = ProgressChecker(car, settings)
        self._caution = UncertaintyLimit(tracking)
        self._blend: PoseBlend | None = None
        self._driven: _Driven | None = None
        self._job: _Job | None = None
        self._stop: Command | None = None
        self._outage, self._waiting_since = OutageTimer(), math.nan
        self._new_path: Array | None = None
        self._route = path
        self.set_path(path)

    @property
    def arrived(self) -> bool:
        return self.phase is Phase.ARRIVED

    @property
    def ended(self) -> bool:
        return self.phase in (Phase.ARRIVED, Phase.FAILED)

    @property
    def waiting(self) -> str:
        """Why the car waits for a more certain position. It is empty if the car does not wait."""
        return self._caution.reason

    @property
    def remaining(self) -> float:
        """The distance to the goal along the path, in m."""
        return self._driven.follower.remaining if self._driven else 0.0

    def set_path(self, path: Array) -> None:
        """Drive these rows of x, y and yaw from now on. The last is the goal."""
        if not len(path) or not np.isfinite(path).all():
            raise AckermannError("the path is empty, or has a pose that is not finite")
        self._new_path = route.with_headings(path, self._car.turning_radius)
        if (goal := Pose(*self._new_path[-1])) != self.goal:
            self.goal, self.shunts = goal, 0
            self._progress.on_new_goal()

    def command(
        self, now: float, odometry: Pose, located: Pose, sent: Motion, age: float = 0.0
    ) -> Command:
        """The next command, from the car's pose by odometry and on the map (`located`).

        Both poses are `age` s old, and `age` is infinite if there is none. `sent` is the
        supervisor's last output.
        """
        state = None if self.ended else self._state(now, odometry, located, sent, age)
        command = self._step(state) if state else None
        if command:
            self._stop = None
            return command
        # The angle is latched, since echoing a `sent` that comes late would rock the wheels.
        self._stop = self._stop or Command(0.0, steering=sent.steering)
        return self._stop

    def _state(
        self, now: float, odometry: Pose, located: Pose, sent: Motion, age: float
    ) -> _State | None:
        """The inputs, or None while the car must wait. If one stays missing, the trip fails."""
        has_pose = age <= self._settings.pose_timeout and math.isfinite(sum(odometry + located))
        self._outage.update(now, has_pose and self.costmap is not None)
        if self._outage.expired and self.costmap is None:
            self._fail(FailureCause.NO_COSTMAP, f"there has been no costmap for {LONGEST_GAP:g} s")
        elif self._outage.expired:
            self._fail(FailureCause.NO_POSE, f"there has been no pose for {LONGEST_GAP:g} s")
        elif has_pose and not self.uncertainty.heading_known:
            self._fail(FailureCause.NO_HEADING, "the localiser does not know the car's heading")
        if self.failure or not has_pose or self.costmap is None:
            return None
        self._caution.update(self.uncertainty)
        if self.waiting:
            return None
        self._blend = self._blend or PoseBlend(self._car.turning_radius, odometry, located)
        self._blend.update(odometry, located)
        return _State(now, located, self._blend, sent, age, self.costmap)

    def _step(self, state: _State) -> Command | None:
        """The command for the present phase, or None to stop the car."""
        self._fit_if_needed(state)
        if self._job and self._job.result.done():
            self._on_fit(self._job, state)
        command = None
        if self.phase is Phase.STOPPING:
            self._stopping(state)
        elif self._driven and self.phase in _ON_PLAN:
            command = self._follow(self._driven, state)
            if self.phase is Phase.DRIVING:
                self._driving(self._driven, state)
            elif self.phase is Phase.WAITING:
                self._waiting(self._driven, state)
            elif self.phase is Phase.PARKING:
                self._parking(self._driven, state)
        if self.phase is not Phase.FITTING:
            self._progress.on_command(state.now, command or Command(0.0), state.sent)
        if self._progress.problem and not self.ended:
            self._fail(FailureCause.NO_PROGRESS, self._progress.problem)
        return None if self.failure else command

    def _stopping(self, state: _State) -> None:
        if not state.sent.speed:
            self._start_fit(state, Phase.FITTING)

    def _driving(self, driven: _Driven, state: _State) -> None:
        if driven.follower.finished:
            self.phase, self._waiting_since = Phase.PARKING, state.now
        elif driven.monitor.blockage:
            self.phase, self._waiting_since = Phase.WAITING, state.now
        elif (
            self._progress.held_for > _HELD and driven.follower.to_next_stop < self._settings.margin
        ):
            self._park(driven.follower, state)  # The obstacle stop has ended this move early.
        elif driven.monitor.cramped and self._new_path is None:
            # A planner knows only the near face of a new obstacle, and cuts close behind that.
            driven.monitor.accept_room()
            self._route = self._rest_of(driven.follower)
            self._start_fit(state, Phase.REFITTING, optional=True)

    def _waiting(self, driven: _Driven, state: _State) -> None:
        blockage = driven.monitor.blockage
        if not blockage:
            self.phase = Phase.DRIVING
        elif state.now - self._waiting_since > self._settings.block_timeout:
            self._fail(
                FailureCause.BLOCKED, f"the path is blocked at {format_point(*blockage.pose[:2])}"
            )
            if blockage.oncoming:
                # Two cars that each take the shortest way round may take the same side.
                right = _KEEP_RIGHT * 2 * self._car.footprint.half_width
                self.detour = blockage.pose.advanced(0.0, -driven.follower.direction * right, 0.0)

    def _parking(self, driven: _Driven, state: _State) -> None:
        if state.sent.speed:
            self._waiting_since = state.now
        elif state.now - self._waiting_since >= _SETTLING:
            self._park(driven.follower, state)

    def _follow(self, driven: _Driven, state: _State) -> Command:
        follower, monitor = driven
        monitor.check(state.costmap, follower)
        follower.speed_limit = self.speed_limit
        if monitor.blockage and monitor.blockage.oncoming:
            follower.speed_limit = 0.0  # The oncoming obstacle needs room to stop too.
        elif monitor.blockage:
            stand_off = _STAND_OFF * self._car.turning_radius
            room = follower.remaining - monitor.blockage.before_goal - stand_off
            follower.speed_limit = min(self.speed_limit, braking_speed(self._car, room))
        pose = state.blend.pose
        command = follower.command(state.now, pose, state.sent, state.age, self.uncertainty)
        if follower.lost:
            self._fail(FailureCause.NO_PROGRESS, follower.lost)
        return command

    def _park(self, follower: Follower, state: _State) -> None:
        """A move has ended. Finish if the car is on the goal, and otherwise plan a shunt."""
        if self._is_on_goal(state):
            self.phase = Phase.ARRIVED
        elif self.shunts == _MAX_SHUNTS:
            self._fail(
                FailureCause.GOAL_MISSED,
                f"{_MAX_SHUNTS} more shunts have not brought the car within xy_goal_tolerance and"
                " yaw_goal_tolerance; calibrate the car, or widen them",
            )
        else:
            self.shunts += 1
            self.phase = Phase.STOPPING
            self._route = self._rest_of(follower, skipping=follower.to_next_stop)

    def _fit_if_needed(self, state: _State) -> None:
        """Start a fit if there is a new path, or if the car is not where its plan expects it."""
        follower = self._driven.follower if self._driven and self.phase in _ON_PLAN else None
        strayed = follower and abs(follower.offset) > _STRAYED * self._car.turning_radius
        off_path = strayed or (state.blend.jumped and self.phase is not Phase.STOPPING)
        if off_path:
            self._progress.on_refit(state.now, self.remaining)
        # A new path does not cancel a running fit. With frequent paths, no fit would ever finish.
        if self._new_path is not None and (off_path or not self._job):
            self._route, self._new_path = self._new_path, None
            self._start_fit(state, Phase.REFITTING if follower and not off_path else Phase.FITTING)
        elif off_path:
            if follower and not self._job:
                self._route = self._rest_of(follower)
            self._start_fit(state, Phase.FITTING)

    def _start_fit(self, state: _State, phase: Phase, optional: bool = False) -> None:
        """Fit the route from the car's pose, speed and steering."""
        car, speed, zones = self._car, state.sent.speed, self.speed_zones
        if self._job:
            self._job.result.cancel()
        if not speed:
            state.blend.reset(state.located)
        curvature = car.geometry.curvature(state.sent.steering)
        start = state.blend.pose.moved(car.vehicle_model.twist(*state.sent), state.age)
        self._route = poses = route.still_ahead(self._route, start, car.turning_radius)
        if not speed and len(poses) == 1 and self._is_on_goal(state):
            self.phase, self._job = Phase.ARRIVED, None
            return

        def task() -> FittedPlan:
            obstacles = obstacles_near(car, state.costmap, np.vstack([start, poses]))
            return fit_plan(car, self._settings, obstacles, poses, start, speed, curvature, zones)

        self.phase, self._job = phase, _Job(self._submit(task), not speed, optional)

    def _on_fit(self, job: _Job, state: _State) -> None:
        """Switch to the new plan without a stop if possible. Otherwise stop, and fit again."""
        self._job, speed = None, state.sent.speed
        self.phase = Phase.DRIVING if job.optional else Phase.STOPPING
        try:
            fitted = job.result.result()
        except AckermannError as problem:
            if job.from_rest and not (job.optional or speed) and self._new_path is None:
                self._on_no_fit(state, str(problem))
            return
        first = fitted.plan.segments[0]
        if first.direction * speed < 0 or first.speed_at(0.0) < _ABRUPT * abs(speed):
            return
        if self._driven:
            follower = self._driven.follower  # It keeps what it has learnt about the steering.
            follower.follow(fitted.plan, relocated=True)
        else:
            follower = Follower(self._car, self._tracking, fitted.plan, caution=self._caution)
        self._driven = _Driven(follower, PathMonitor(self._car, self._settings.margin, fitted))
        self.phase = Phase.DRIVING

    def _on_no_fit(self, state: _State, problem: str) -> None:
        # On a lap, the car starts on its goal.
        near_end = stations(self._route[:, :2])[-1] < self._car.turning_radius
        if near_end and self._is_on_goal(state):
            self.phase = Phase.ARRIVED
        else:
            self._fail(FailureCause.INVALID_PATH, problem)

    def _is_on_goal(self, state: _State) -> bool:
        """This uses the localiser's pose, because the blended one lags behind a correction."""
        return self._settings.relative_error(state.located, self.goal) <= 1

    def _rest_of(self, follower: Follower, skipping: float = 0.0) -> Array:
        return np.vstack([follower.poses_ahead(skipping)[:-1], self.goal])

    def _fail(self, cause: FailureCause, reason: str) -> None:
        self.phase, self.cause, self.failure = Phase.FAILED, cause, reason
