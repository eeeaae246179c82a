"""The navigator drives a simulated car to one goal after another, by the same rules as Nav2."""

import math
from pathlib import Path

import numpy as np

from ackermann_description.navigation.controllers import trip_settings
from ackermann_description.navigation.masks import KEEPOUT, SPEED, read_mask, speed_zones_of
from ackermann_description.navigation.sizing import COSTMAP_RATE, Sizing, needs_no_planner
from ackermann_description.world.map_file import read_map
from ackermann_description.world.occupancy_map import OccupancyMap
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command
from ackermann_kinematics.navigation import replanning
from ackermann_kinematics.navigation.obstacle_map import Grid
from ackermann_kinematics.navigation.replanning import FailureCause
from ackermann_kinematics.navigation.trip import Trip
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.polyline import Array, format_point
from ackermann_tools.logs.map_log import MapLog
from ackermann_tools.navigation.clearance import needed_clearance
from ackermann_tools.navigation.costmap import Costmap
from ackermann_tools.navigation.leg import Leg, measure_leg
from ackermann_tools.navigation.obstruction import Diagnosis, Obstruction
from ackermann_tools.navigation.planner import Planner
from ackermann_tools.navigation.report import site_blocks
from ackermann_tools.report.blocks import Block
from ackermann_tools.simulation.car_setup import checked_pose
from ackermann_tools.simulation.embedded import LONGEST_RUN, RESTING_SPEED, Simulation

_LONGEST_STOP = 10.0  # s; a car may slide for ever on a slope
_SAME_PATH_AGAIN = 2  # refusals in a row


class _RunEndedError(AckermannError):
    """The car cannot continue to any goal."""


class Navigator:
    """Plans paths in `map` and drives them. By default, `map` is the simulation's own map.

    `keepout` and `speed_zones` are the YAML files of Nav2's masks.
    """

    def __init__(
        self,
        simulation: Simulation,
        map: str | Path | OccupancyMap | None = None,
        *,
        keepout: str | Path | None = None,
        speed_zones: str | Path | None = None,
    ) -> None:
        self._simulation, self._map_log = simulation, _map_log_of(simulation)
        self._legs: list[Leg] = []
        world = self._map_log.grid.upright()
        self._walls = Grid(world.occupied, world.origin[:2], world.resolution)
        site = read_map(map) if isinstance(map, str | Path) else map or world
        self._sizing = sizing = Sizing(simulation.vehicle, site.resolution, "predictive")
        self._settings = trip_settings(sizing)
        self._masks = {
            kind: read_mask(kind, Path(file).expanduser())
            for kind, file in ((KEEPOUT, keepout), (SPEED, speed_zones))
            if file
        }
        self._costmap = Costmap(sizing, site, self._masks.get(KEEPOUT))
        self._scanned, self._next_update = simulation.observation, 0.0
        self._no_path: tuple[Grid, Pose] | None = None
        self._new_paths, self._refusal = 0, ""

    @property
    def legs(self) -> list[Leg]:
        """The legs of the present run. `Simulation.reset` begins a new run."""
        self._forget_earlier_run()
        return self._legs

    def go(self, goal: tuple[float, float, float], name: str = "") -> Leg:
        """Drive until the car is at rest on the goal, or until Nav2 would give up."""
        self._forget_earlier_run()
        simulation, goal = self._simulation, checked_pose("goal", goal)
        if failure := simulation.incidents.failure:
            raise AckermannError(f"the run has ended: {failure}")
        began, first_row = simulation.observation.time, len(self._map_log.clearances)
        self._no_path, self._new_paths, self._refusal = None, 0, ""
        try:
            self._rest()
            obstruction = self._navigate(goal)
            self._rest()
        except _RunEndedError as error:
            obstruction = Obstruction(str(error), *simulation.observation.pose[:2])
        leg = measure_leg(
            self._sizing,
            self._costmap,
            self._walls,
            simulation.log.between(began, math.inf),
            np.array(self._map_log.clearances[first_row:]),
            name or f"goal {len(self.legs) + 1}",
            goal,
            obstruction,
        )
        self.legs.append(leg._replace(new_paths=self._new_paths, refusal=self._refusal))
        return self.legs[-1]

    def blocks(self) -> list[Block]:
        """The parts that the legs add to the run's report."""
        if not self.legs:
            return []
        log = self._simulation.log
        return site_blocks(self._sizing, self._map_log, log, self._masks, self.legs)

    def save(self, folder: str | Path) -> None:
        """Write the files of `Simulation.save`, with the legs and the swept area in the report."""
        self._simulation.save(folder, self.blocks())

    def _forget_earlier_run(self) -> None:
        if (map_log := _map_log_of(self._simulation)) is not self._map_log:
            self._map_log, self._legs = map_log, []
            self._scanned, self._next_update = self._simulation.observation, 0.0
            self._costmap.clear()

    def _navigate(self, goal: Pose) -> Obstruction | None:
        """Plan and drive. The result is None if the car has arrived."""
        path = self._plan(goal)
        for _ in range(replanning.FIRST_RETRIES):
            if path is None:
                self._clear()
                path = self._plan(goal)
        failure, refusals = "the planner has found no path", 0
        while path is not None:
            trip, failure = self._drive(path)
            if not trip.cause:
                return None
            if not trip.cause.may_retry:
                return Obstruction(failure, *self._simulation.observation.pose[:2])
            if self._new_paths == replanning.NEW_PATHS:
                break
            self._new_paths += 1
            path = self._plan_again(goal)
            refusals = refusals + 1 if trip.cause is FailureCause.INVALID_PATH else 0
            if refusals == _SAME_PATH_AGAIN and (roomy := self._plan_roomy(goal)) is not None:
                path, self._refusal = roomy, failure
        pose = self._simulation.observation.pose
        found = Diagnosis(self._sizing, self._costmap, pose, goal).obstruction()
        return found or Obstruction(failure, pose.x, pose.y)

    def _plan_again(self, goal: Pose) -> Array | None:
        for retry in range(replanning.RETRIES + 1):
            if retry:
                self._wait(replanning.CLEAR_DELAY)
                self._clear()
            self._wait(replanning.PLAN_DELAY)
            if (path := self._plan(goal)) is not None:
                return path
        return None

    def _plan_roomy(self, goal: Pose) -> Array | None:
        """A path with more padding. Nav2 would only repeat the path that is too tight."""
        planner = Planner(self._sizing, self._costmap.grid, self._costmap.unknown)
        pose = self._simulation.observation.pose
        return planner.roomy_path(pose, goal, needed_clearance(self._sizing))

    def _plan(self, goal: Pose) -> Array | None:
        pose, grid = self._simulation.observation.pose, self._costmap.grid
        if needs_no_planner(self._settings, pose, goal, grid.cell):
            return np.array([goal])
        if self._no_path:  # A search that fails is slow, so the same one is not run again.
            old_grid, old_pose = self._no_path
            unmoved = self._settings.relative_error(pose, old_pose) < 1
            if unmoved and np.array_equal(old_grid.occupied, grid.occupied):
                return None
        path = Planner(self._sizing, grid, self._costmap.unknown).path(pose, goal)
        self._no_path = (grid, pose) if path is None else None
        return path

    def _drive(self, path: Array) -> tuple[Trip, str]:
        """Drive the path. The result is the ended trip, and why it has failed if it has."""
        vehicle = self._simulation.vehicle
        trip = Trip(vehicle, vehicle.tracking, self._settings, path)
        if SPEED in self._masks:
            trip.speed_zones = speed_zones_of(self._masks[SPEED], self._settings.speed)
        while not trip.ended:
            seen, trip.costmap = self._simulation.observation, self._costmap.grid
            self._step(trip.command(seen.time, seen.odometry, seen.pose, seen.sent))
        if trip.cause is FailureCause.NO_PROGRESS and seen.stopping:
            place = format_point(*seen.pose[:2])
            return trip, f"the supervisor holds the car at {place}: {seen.stopping}"
        return trip, trip.failure

    def _wait(self, duration: float) -> None:
        seen = self._simulation.observation
        for _ in range(math.ceil(duration / self._simulation.vehicle.tick)):
            self._step(Command(0.0, steering=seen.sent.steering))

    def _rest(self) -> None:
        """Stop the car. This takes at least one tick, so that each leg has a row in the log."""
        tick = self._simulation.vehicle.tick
        for _ in range(math.ceil(_LONGEST_STOP / tick)):
            self._wait(tick)
            seen = self._simulation.observation
            if not seen.sent.speed and abs(seen.speed) < RESTING_SPEED:
                return

    def _step(self, command: Command) -> None:
        seen = self._simulation.step(command.speed, command.steering)
        if failure := self._simulation.incidents.failure:
            raise _RunEndedError(failure)
        if seen.time > LONGEST_RUN:
            raise _RunEndedError(f"the run has reached its limit of {LONGEST_RUN:.0f} s")
        if seen.scan and seen.scan.time == seen.time:
            self._scanned = seen
        if seen.time >= self._next_update:
            self._next_update = seen.time + 1 / COSTMAP_RATE
            self._add_scan()

    def _clear(self) -> None:
        self._costmap.clear()
        self._add_scan()

    def _add_scan(self) -> None:
        if self._scanned.scan:
            self._costmap.on_scan(self._scanned.scan, self._scanned.pose)


def _map_log_of(simulation: Simulation) -> MapLog:
    if not simulation.map_log:
        raise AckermannError("a Navigator needs walls; give the Simulation a map, and keep its log")
    return simulation.map_log
