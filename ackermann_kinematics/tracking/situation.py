"""A tracker's input. Everything in it is as seen in the direction of travel."""

from typing import NamedTuple

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.segment import Place, Segment
from ackermann_kinematics.vehicle_model import VehicleModel


class Forecast(NamedTuple):
    """The car's state after the steering's dead time, when the sent commands have arrived."""

    model: VehicleModel
    """The vehicle model, with the tyres as they have been estimated on this drive."""
    pose: Pose
    speed: float
    acceleration: float
    curvature: float
    """The yaw rate divided by the speed, in 1/m."""
    sideslip: float
    """The angle from the heading to the direction in which the base frame moves, in rad."""


class Situation(NamedTuple):
    """The car's state relative to its path. In reverse, the car's rear counts as its front."""

    time: float
    segment: Segment
    place: Place
    pose: Pose
    speed: float
    curvature: float
    """The curvature that the car drives now, in 1/m."""
    curvature_bias: float
    """The part of that curvature which the steering angle does not explain."""
    latency: float
    """How much later than usual the commands act because ticks are missed, in s."""
    forecast: Forecast
