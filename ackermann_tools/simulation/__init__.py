"""The embedded simulator, on MuJoCo. docs/python.md describes its public names."""

from ackermann_tools.drivers.driver import Observation
from ackermann_tools.simulation.embedded import Simulation
from ackermann_tools.simulation.true_car import TrueCar

__all__ = ["Observation", "Simulation", "TrueCar"]
