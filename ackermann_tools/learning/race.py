"""`Race-v0`: laps of a track, by the lidar, behind the supervisor."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.map_file import read_map
from ackermann_description.world.occupancy_map import OccupancyMap
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_tools.drivers.policy import SECTORS, Encoding, Features
from ackermann_tools.learning.picture import picture
from ackermann_tools.learning.randomising import random_car
from ackermann_tools.racing import find_track
from ackermann_tools.simulation import Observation, OtherCar, Plant, Simulation, SingleTrack, Walker
from ackermann_tools.simulation.centre_line import CentreLine
from ackermann_tools.simulation.true_car import TrueCar, as_simulated

Reward = Callable[[Observation, Observation], float]
"""Gives the reward of one step, from the observations before it and after it."""

_TOUCH_COST = 10.0  # m of progress
_WIDEST_SPREAD = 3.0
_TRIES = 20  # to find a random start that is clear
_SEEDS = 2**31


def progress_reward(before: Observation, after: Observation) -> float:
    """The metres gained along the track, or without one those driven. A touch costs ten."""
    if before.progress is None or after.progress is None:
        gained = after.speed * (after.time - before.time)
    else:
        gained = after.progress - before.progress
    return gained - _TOUCH_COST * after.touched


class RaceEnv(gymnasium.Env[Features, Features]):
    """One step lasts until the lidar's next scan."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        map: str | Path | OccupancyMap,
        vehicle: str | Path | Vehicle = "racer",
        *,
        start: tuple[float, float, float] | None = None,
        track: ArrayLike | None = None,
        random_start: bool = True,
        laps: int = 1,
        time_limit: float = 300.0,
        reward: Reward = progress_reward,
        randomise: float = 1.0,
        obstacle_stop: bool = False,
        others: Sequence[OtherCar | Walker] = (),
        sectors: int = SECTORS,
        plant: type[Plant] | type[SingleTrack] | None = SingleTrack,
        log: bool = False,
        render_mode: str | None = None,
    ) -> None:
        if not 0 <= randomise <= _WIDEST_SPREAD:
            raise AckermannError(f"randomise must be from 0 to {_WIDEST_SPREAD:g}")
        if not (laps >= 1 and time_limit > 0):
            raise AckermannError("laps must be at least 1, and time_limit over 0")
        self._own_plant = plant not in (None, SingleTrack)
        filed = vehicle if isinstance(vehicle, Vehicle) else load_vehicle(vehicle)
        filed = filed.changed({"obstacles.stop": obstacle_stop, "feedback.monitor": obstacle_stop})
        self._twin, _ = as_simulated(filed, TrueCar(), self._own_plant)
        self._grid = map if isinstance(map, OccupancyMap) else read_map(map)
        self.encoding = Encoding(self._twin, sectors)
        if track is None:
            track = self._find_track(start)
        if start is None:
            start = Pose() if track is None else CentreLine(track).pose_at(0.0)
        self.simulation = Simulation(
            self._twin,
            self._grid,
            start=start,
            plant=plant,
            others=others,
            track=track,
            log=log,
            odometry=False,
        )
        self._random_start, self._laps, self._time_limit = random_start, laps, time_limit
        self._reward, self._spread = reward, randomise
        self._lap_ends = [0.0]
        self.render_mode = render_mode
        fps = min(self._twin.enabled_lidars[self._twin.main_lidar].rate, self._twin.commands.rate)
        self.metadata = self.metadata | {"render_fps": round(fps)}
        least = np.array([0.0] * sectors + [-1.0] * 3, np.float32)
        self.observation_space = gymnasium.spaces.Box(least, np.ones_like(least))
        self.action_space = gymnasium.spaces.Box(-1.0, 1.0, (2,), np.float32)

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Features, dict[str, Any]]:
        """`options` are arguments of `Simulation.reset`, such as `start` and `speed`."""
        super().reset(seed=seed)
        dice, self._lap_ends = self.np_random, [0.0]
        truth = TrueCar(noise=bool(self._spread)) if self._own_plant else None
        drawn = {"truth": truth or random_car(self._twin, self._spread, dice)}
        given = {"seed": int(dice.integers(_SEEDS)), **drawn, **(options or {})}
        seen = self._anywhere(given) or self.simulation.reset(**given)
        return self.encoding.features(seen), self._info(seen)

    def step(self, action: Features) -> tuple[Features, float, bool, bool, dict[str, Any]]:
        simulation, command = self.simulation, self.encoding.command(action)
        before = seen = simulation.observation
        while seen.scan is before.scan:
            seen = simulation.step(*command)
            if seen.touched:
                break
        self._count_lap(before, seen)
        # A finished race is cut short, and not ended: driving on would have earned more.
        truncated = len(self._lap_ends) > self._laps or seen.time >= self._time_limit
        reward = float(self._reward(before, seen))
        return self.encoding.features(seen), reward, seen.touched, truncated, self._info(seen)

    def render(self) -> NDArray[np.uint8] | None:
        return picture(self.simulation, self._grid) if self.render_mode else None

    def _find_track(self, start: tuple[float, float, float] | None) -> ArrayLike | None:
        """The centre line through `start`. Without one, it is the line through the origin."""
        for place in (Pose(), Pose(yaw=math.pi / 2)) if start is None else (start,):
            try:
                return find_track(self._twin, self._grid, place, clearance=0.0).centre
            except AckermannError as error:
                why = str(error)
        warnings.warn(f"There are no laps, and the reward is for distance: {why}", stacklevel=3)
        return None

    def _anywhere(self, given: dict[str, Any]) -> Observation | None:
        """Start at a random place of the track, unless the place is given."""
        track = self.simulation.track
        if not (track and self._random_start) or "start" in given:
            return None
        for _ in range(_TRIES):
            place = track.pose_at(self.np_random.uniform(0, track.length))
            try:
                return self.simulation.reset(start=place, **given)
            except AckermannError:
                continue  # Something is there.
        return None

    def _count_lap(self, before: Observation, after: Observation) -> None:
        track = self.simulation.track
        if track and before.progress is not None and after.progress is not None:
            beyond = after.progress - len(self._lap_ends) * track.length
            if beyond >= 0:
                late = (after.time - before.time) * beyond / (after.progress - before.progress)
                self._lap_ends.append(after.time - late)

    def _info(self, seen: Observation) -> dict[str, Any]:
        ends = self._lap_ends
        lap_time = ends[-1] - ends[-2] if len(ends) > 1 else 0.0
        return {"laps": len(ends) - 1, "lap_time": lap_time, "progress": seen.progress or 0.0}
