"""A run on the embedded simulator: our car and all else that moves, tick by tick."""

import copy
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.map_file import read_map
from ackermann_description.world.occupancy_map import OccupancyMap
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.gps.localiser import GpsLocaliser
from ackermann_kinematics.motion import Command
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.supervisor import Decision
from ackermann_tools.drivers.driver import Driver, Observation, finite_number
from ackermann_tools.logs.gps_log import GpsLog
from ackermann_tools.logs.map_log import MapLog
from ackermann_tools.logs.output import write_files
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.report.blocks import Block
from ackermann_tools.report.origin import Origin
from ackermann_tools.report.page import render_page
from ackermann_tools.report.run import run_blocks
from ackermann_tools.simulation.car_setup import CarSetup, Shared
from ackermann_tools.simulation.centre_line import CentreLine
from ackermann_tools.simulation.incidents import Incidents
from ackermann_tools.simulation.others import OtherCar, Walker
from ackermann_tools.simulation.plant import Plant
from ackermann_tools.simulation.single_track import SingleTrack
from ackermann_tools.simulation.traffic import Traffic
from ackermann_tools.simulation.true_car import TrueCar

if TYPE_CHECKING:
    from ackermann_tools.simulation.bodies import Shape

LONGEST_RUN = 7200.0  # s of commands
_LONGEST_STOP = 300.0  # s more, for the car to come to rest
_LONGEST_SLIDE = 60.0  # s for which a car is watched after its command to stop
RESTING_SPEED = 1e-3  # m/s


class Simulation:
    """One car, at rest at `start`. Each `step` is one tick of its supervisor.

    `map` is a Nav2 map, or the path of its YAML file. Without one, the floor is empty.
    `plant` is a class with the car's physics. Without one, they are MuJoCo's.
    `track` is a closed line of (x, y), along which the car's progress is measured.
    """

    def __init__(
        self,
        vehicle: Vehicle,
        map: str | Path | OccupancyMap | None = None,
        *,
        start: tuple[float, float, float] = Pose(),
        truth: TrueCar = TrueCar(),
        view: bool = False,
        plant: type[Plant] | type[SingleTrack] | None = None,
        others: Sequence[OtherCar | Walker] = (),
        track: ArrayLike | None = None,
        log: bool = True,
        odometry: bool = True,
    ) -> None:
        if plant and view:
            raise AckermannError("only MuJoCo has a viewer; for a plant, report.html has a replay")
        grid = map if map is None or isinstance(map, OccupancyMap) else read_map(map)
        walls = None
        if grid or others:
            from ackermann_tools.simulation.walls import Walls  # It needs Numba.

            walls = Walls(grid or OccupancyMap(np.zeros((1, 1), np.int8), 1.0))
        self.track = None if track is None else CentreLine(track)
        shared = Shared(walls, self.track, plant)
        self._setup, self._traffic = CarSetup(vehicle, shared, view), Traffic(shared)
        self._start, self._truth, self._others = start, truth, others
        self._keeps, self._window = (log, odometry), ExitStack()
        self._show: Callable[[], None] | None = None
        self.reset()
        if view and (physics := self._setup.mujoco):
            from ackermann_tools.simulation.viewer import open_window

            self._show = open_window(physics, self.vehicle, grid, self._window)

    def reset(
        self,
        *,
        seed: int | None = None,
        start: tuple[float, float, float] | None = None,
        speed: float = 0.0,
        truth: TrueCar | None = None,
        others: Sequence[OtherCar | Walker] | None = None,
    ) -> Observation:
        """Begin a new run, with the car rolling straight at `speed`.

        What is not given is as it was given to the constructor. `seed` is that of all noise.
        """
        if self._show and truth not in (None, self._truth):
            raise AckermannError("the viewer shows one true car; make a new Simulation for another")
        truth, start = truth or self._truth, self._start if start is None else start
        seed = truth.seed if seed is None else seed
        self._car = self._setup.start(start, speed, truth, seed, *self._keeps)
        self._true_car = truth, seed
        self._traffic.start(self._others if others is None else others, self._car, seed)
        if self.incidents.touch and self._traffic.bodies:
            raise AckermannError(f"the car would start in touch with {self.incidents.touched}")
        return self.observation

    @property
    def vehicle(self) -> Vehicle:
        """The vehicle as it is simulated, which may be without the file's calibration."""
        return self._car.vehicle

    @property
    def observation(self) -> Observation:
        """What the last step returned; at first, the car at its start."""
        return self._car.observation

    @property
    def other_cars(self) -> list[Observation]:
        """The latest observation of each `OtherCar`."""
        return [car.observation for car, _ in self._traffic.cars]

    @property
    def bodies(self) -> Sequence["Shape"]:
        """The shapes of the other cars and the walkers, where they are now."""
        return self._traffic.bodies

    @property
    def incidents(self) -> Incidents:
        return self._car.incidents

    def __getstate__(self) -> dict[str, Any]:
        """A copy has no viewer."""
        return vars(self) | {"_window": ExitStack(), "_show": None}

    def __copy__(self) -> "Simulation":
        """A deep copy, because two that shared their state would spoil each other."""
        return copy.deepcopy(self)

    def step(
        self, speed: float, steering: float | None = None, *, yaw_rate: float | None = None
    ) -> Observation:
        """Ask for a speed in m/s, with a steering angle in rad or a yaw rate in rad/s."""
        if steering is not None and yaw_rate is not None:
            raise AckermannError("step takes steering or yaw_rate, not both")
        if yaw_rate is None:
            angle = 0.0 if steering is None else finite_number("steering", steering)
            self._tick(Command(finite_number("speed", speed), 0.0, angle))
        else:
            self._tick(Command(finite_number("speed", speed), finite_number("yaw_rate", yaw_rate)))
        return self._car.observation

    def run(self, driver: Driver, reached: Callable[[float], None] = lambda _: None) -> RunLog:
        """Step until the driver has finished and the car rests, or until it touches something.

        `reached` is called with the time at each tick.
        """
        with self._window:
            deadline = LONGEST_RUN + _LONGEST_STOP
            while (now := self.observation.time) < deadline:
                reached(now)
                resting = abs(self.observation.speed) < RESTING_SPEED
                decision = self._tick(driver.command(self.observation))
                idle = resting and not decision.source and not decision.sent.speed
                if self.incidents.touch or (idle and driver.finished):
                    break
                if driver.finished and not decision.sent.speed:
                    deadline = min(deadline, now + _LONGEST_SLIDE)
        return self.log

    @property
    def log(self) -> RunLog:
        """The columns of `run.csv`, so far."""
        if (log := self._car.log) is None:
            raise AckermannError("this simulation keeps no log; make it with log=True")
        return log

    @property
    def map_log(self) -> MapLog | None:
        """What a report shows of the map, if there is one."""
        return self._car.in_map.map_log if self._car.in_map else None

    @property
    def gps_log(self) -> GpsLog | None:
        """The columns of `gps.csv` so far, if the car has a GPS."""
        return self._car.gps.log if self._car.gps else None

    @property
    def localiser(self) -> GpsLocaliser | None:
        """The GPS localiser, with what it has learnt, if the car has a GPS."""
        return self._car.gps.localiser if self._car.gps else None

    def save(self, folder: str | Path, more: Sequence[Block] = ()) -> None:
        """Write `run.csv` and `report.html`. A file that we did not write is never replaced."""
        if not self._car.ticks:
            raise AckermannError("there is nothing to save before the first step")
        folder, log = Path(folder).expanduser(), self.log
        files, notes = {"run.csv": log.csv()}, [*self.incidents.notes(), *more]
        if self.gps_log:
            files["gps.csv"] = self.gps_log.csv()
        blocks = run_blocks(self.vehicle, log, None, self.map_log, notes, self.gps_log)
        truth, seed = self._true_car
        origin = Origin(self.vehicle, true_car=replace(truth, seed=seed).differences)
        page = render_page(folder.resolve().name, origin, blocks)
        write_files(folder, files | {"report.html": page})

    def _tick(self, command: Command | None) -> Decision:
        if self._car.incidents.touch:
            raise AckermannError(
                f"the run has ended: {self.incidents.touch}; stop once observation.touched is true"
            )
        decision = self._car.drive(command)
        self._traffic.move(self._car)
        if self._show:
            self._show()
        return decision


def simulate(
    vehicle: Vehicle,
    driver: Driver,
    truth: TrueCar = TrueCar(),
    start: Pose = Pose(),
    plant: type[Plant] | None = None,
) -> RunLog:
    """The log of one whole run on an empty floor."""
    return Simulation(vehicle, start=start, truth=truth, plant=plant).run(driver)


def check_duration(seconds: float, what: str) -> None:
    """Refuse a run that is known to be too long, before it starts."""
    if not seconds <= LONGEST_RUN:
        raise AckermannError(f"{what} would take {seconds:.0f} s; the limit is {LONGEST_RUN:.0f} s")
