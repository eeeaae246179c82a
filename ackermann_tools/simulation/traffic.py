"""Moves the other cars and the walkers, and shows each car all that is around it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ackermann_kinematics.errors import AckermannError
from ackermann_tools.drivers.driver import Controller, command_from
from ackermann_tools.simulation.car_setup import CarSetup, Shared
from ackermann_tools.simulation.others import OtherCar, Walker
from ackermann_tools.simulation.supervised_car import SupervisedCar

if TYPE_CHECKING:
    from ackermann_tools.simulation.bodies import Shape

_SEEDS = 2**31


class Traffic:
    def __init__(self, shared: Shared) -> None:
        self.cars: list[tuple[SupervisedCar, Controller]] = []
        self.bodies: list[Shape] = []
        """The shapes of those cars, and then of the walkers."""
        self._shared = shared
        self._walkers: list[Walker] = []
        self._setups: list[tuple[OtherCar, CarSetup]] = []

    def start(self, others: Sequence[OtherCar | Walker], ours: SupervisedCar, seed: int) -> None:
        if others and not self._shared.walls:
            raise AckermannError("to have others after a reset, give the Simulation a map")
        cars = [each for each in others if isinstance(each, OtherCar)]
        self._walkers = [each for each in others if isinstance(each, Walker)]
        if len(cars) + len(self._walkers) < len(others):
            raise AckermannError("each of others must be an OtherCar or a Walker")
        if [each.vehicle for each in cars] != [each.vehicle for each, _ in self._setups]:
            self._setups = [(each, CarSetup(each.vehicle, self._shared)) for each in cars]
        self.cars = []
        for number, (other, (_, setup)) in enumerate(zip(cars, self._setups, strict=True), 1):
            if other.vehicle.tick != ours.vehicle.tick:
                raise AckermannError("all cars of a simulation need the same commands.rate")
            own_seed = (seed + other.truth.seed + number) % _SEEDS
            car = setup.start(
                other.start, other.speed, other.truth, own_seed, False, ours.has_odometry
            )
            self.cars.append((car, other.controller))
        self._observe(ours)

    def move(self, ours: SupervisedCar) -> None:
        """Move all others by one tick, after our car has driven."""
        for car, controller in self.cars:
            if not car.incidents.touch:
                car.drive(command_from(controller, car.observation))
        self._observe(ours)

    def _observe(self, ours: SupervisedCar) -> None:
        if not (self.cars or self._walkers):
            self.bodies = []
            ours.observe(())
            return
        from ackermann_tools.simulation import bodies  # It needs Numba.

        cars, now = [ours, *(car for car, _ in self.cars)], ours.ticks * ours.vehicle.tick
        shapes = [bodies.Shape.of_car(car.vehicle.footprint, car.physics.pose) for car in cars]
        shapes += [bodies.Shape(each.pose_at(now), radius=each.radius) for each in self._walkers]
        self.bodies = shapes[1:]
        for index, car in enumerate(cars):
            if not car.incidents.touch:
                car.observe(shapes[:index] + shapes[index + 1 :])
