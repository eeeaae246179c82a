"""The embedded simulator. docs/python.md describes its public names."""

from ackermann_tools.drivers.driver import Observation
from ackermann_tools.simulation.embedded import Simulation
from ackermann_tools.simulation.others import OtherCar, Walker
from ackermann_tools.simulation.plant import Plant
from ackermann_tools.simulation.single_track import SingleTrack
from ackermann_tools.simulation.true_car import TrueCar

__all__ = ["Observation", "OtherCar", "Plant", "Simulation", "SingleTrack", "TrueCar", "Walker"]
