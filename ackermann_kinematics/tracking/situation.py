"""What a tracker is told. It is always as seen in the direction of travel."""

from typing import NamedTuple

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.segment import Place, Segment
from ackermann_kinematics.vehicle_model import VehicleModel


class Forecast(NamedTuple):
    """The car once the commands that are under way have reached its servo."""

    model: VehicleModel
    """With the tyres as they have been learnt on this drive."""
    pose: Pose
    speed: float
    acceleration: float
    curvature: float
    """The yaw rate over the speed."""
    sideslip: float
    """The angle from the heading to the way that the base frame moves."""


class Situation(NamedTuple):
    """A tracker's input. In reverse, the tail leads."""

    time: float
    segment: Segment
    place: Place
    pose: Pose
    speed: float
    curvature: float
    """That of the car's present arc."""
    curvature_bias: float
    """The part of that which does not come from the steering."""
    latency: float
    """How much later than usual commands act, because ticks are missed."""
    forecast: Forecast
