"""The distances, speeds and times by which a vehicle navigates, in SI units."""

import math
from dataclasses import dataclass
from functools import cached_property

from ackermann_description.platforms import HUMBLE, Platform
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.navigation.settings import Navigation
from ackermann_kinematics.pose import Pose, wrapped

GOAL_ERROR = 0.15
"""How far from its goal pure pursuit may leave a car that knows its pose, in m and in rad."""
HEADINGS = 144
"""How many the planner tells apart."""
# What a step costs the planner, as a factor on its length. Smac's documentation explains them.
REVERSE_PENALTY, CHANGE_PENALTY, COST_PENALTY = 1.5, 0.3, 3.0
COSTMAP_RATE = 2.0  # Hz
# Smac's step is the fewest whole headings that span a cell's diagonal, so under two diagonals.
_LONGEST_STEP = 2.9  # cells; just over 2√2
_WINDOW_CELLS = 800


def scale_of(vehicle: Vehicle) -> float:
    """How many times the default car's room this one needs."""

    def size(car: Vehicle) -> float:
        return max(car.turning_radius, car.footprint.size)

    return size(vehicle) / size(Vehicle())


def needs_no_planner(settings: Navigation, pose: Pose, goal: Pose, cell: float) -> bool:
    """On the goal, or so near that Smac may round both to one cell and heading, and fail."""
    near = max(abs(pose.x - goal.x), abs(pose.y - goal.y)) <= cell
    aligned = abs(wrapped(pose.yaw - goal.yaw)) <= 2 * math.tau / HEADINGS
    return (near and aligned) or settings.relative_error(pose, goal) <= 1


@dataclass(frozen=True)
class Sizing:
    """Lengths are those that suit the default car, times `scale`."""

    vehicle: Vehicle
    map_cell: float | None = None
    """The resolution of the map, if it is not one of ours."""
    controller: str = "rpp"
    platform: Platform = HUMBLE
    by_gps: bool = False

    @property
    def window(self) -> int:
        """The side of the costmap that moves with a car that has no map; 0 if it has one."""
        side = max(_WINDOW_CELLS * self.cell, 10 * self.planning_radius)
        return math.ceil(side) if self.by_gps and not self.map_cell else 0

    @property
    def planning_reach(self) -> float:
        """How far a plan may lead in that window. The rest is room to turn in."""
        return min(0.4 * self.window, self.window / 2 - 2.5 * self.planning_radius)

    @property
    def predictive(self) -> bool:
        """Whether our follower drives, which keeps to a path and so needs far less room."""
        return self.controller == "predictive"

    @cached_property
    def scale(self) -> float:
        return scale_of(self.vehicle)

    @property
    def reverses(self) -> bool:
        return self.vehicle.limits.top_speed(-1) > 0

    @property
    def cell(self) -> float:
        """Of a map. A path ends in the middle of a cell, so a large car needs fine ones too."""
        return self.map_cell or round(min(0.05 * self.scale, 0.1), 3)

    @property
    def planning_radius(self) -> float:
        """Above the true one: a path at full lock leaves no steering to correct with."""
        return (1.15 if self.predictive else 1.5) * self.vehicle.turning_radius

    @property
    def longest_curve(self) -> float:
        """Of a path's last stretch, which is drawn without regard to cost, and so grazes corners.

        This much holds a U-turn; with less, the search can take very long.
        """
        return (3.2 if self.reverses else 8) * self.planning_radius

    @property
    def path_step(self) -> float:
        """More than any step of a path. Smac steps out of a cell, by whole headings."""
        return max(_LONGEST_STEP * self.cell, 1.2 * self.planning_radius * math.tau / HEADINGS)

    @property
    def clearance(self) -> float:
        """Between the car's outline and any obstacle, on a planned path."""
        # Our follower moves a path clear by itself, and the lidar's noise thickens walls by a cell.
        return self.vehicle.obstacles.margin / 2 if self.predictive else 0.2 * self.scale

    @property
    def inflation(self) -> float:
        """How far an obstacle's cost reaches. Smac needs it to cover the padded outline."""
        tail, nose, half_width = self.vehicle.footprint
        corner = math.hypot(max(nose, -tail) + self.clearance, half_width + self.clearance)
        return corner + 0.5 * self.scale

    @property
    def cost_decay(self) -> float:
        """The rate at which that cost falls with the distance, in 1/m."""
        return 2.5 / self.scale

    @property
    def sight(self) -> float:
        """How far off the lidar's obstacles are put into the costmap."""
        return min(0.9 * self.vehicle.scanner.range, 5 * self.scale)

    @property
    def lookahead(self) -> float:
        """At cruising speed."""
        return 0.5 * self.scale

    @property
    def speed(self) -> float:
        """For cruising: the most at which the car keeps to a path."""
        car = self.vehicle
        braking = car.braking(0.0, 0.0)
        if self.predictive:
            # It slows for bends and cusps by itself. This much stops within a quarter of `scale`.
            most = min(car.limits.max_speed, math.sqrt(2 * braking * self.scale / 4))
            return max(most, self.least_speed)
        steering = car.geometry.steering_for(1 / self.planning_radius)
        steers_in_time = self.lookahead / (steering / car.steering.max_rate + car.steering.lag)
        # Pure pursuit does not slow down for a cusp, so it overshoots by its braking distance.
        stops_in_time = math.sqrt(2 * braking * 0.1 * self.scale)
        most = min(car.top_speed(1, steering), steers_in_time)
        return max(min(most, stops_in_time), self.least_speed)

    @property
    def creep(self) -> float:
        """The speed for the last of a path."""
        return max(0.2 * self.speed, self.least_speed)

    @property
    def goal_distance(self) -> float:
        """How near the goal the controller must bring the car."""
        if self.predictive:
            return max(self.cell, Sizing(self.vehicle).cell) / 2
        # The planner uses the other half in moving the goal to a cell's middle.
        return GOAL_ERROR / 2 * min(1.0, self.scale)

    @property
    def goal_angle(self) -> float:
        """`GOAL_ERROR`, less the planner's rounding of the heading and a little for braking."""
        return GOAL_ERROR - math.pi / HEADINGS - 0.01

    @property
    def stuck_after(self) -> float:
        """How long the car may stand, as it does while it steers, before it counts as stuck."""
        steering = self.vehicle.steering
        return 3 + 2 * self.vehicle.path_lock / steering.max_rate + 0.1 * self.scale / self.creep

    @property
    def retreat(self) -> float:
        """How far a stuck car drives before it plans again. Short shunts are hard to follow."""
        return self.planning_radius

    @property
    def least_speed(self) -> float:
        """Clear of the dead-bands of supervisor and motor."""
        return max(1.5 * self.vehicle.commands.deadband, 0.02, self.vehicle.drivetrain.min_speed)
