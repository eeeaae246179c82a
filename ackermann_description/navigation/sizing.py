"""The distances, speeds and times by which a vehicle navigates, in SI units."""

import math
from dataclasses import dataclass
from functools import cached_property

from ackermann_description.platforms import HUMBLE, Platform
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.navigation.settings import Navigation
from ackermann_kinematics.pose import Pose, wrapped

GOAL_ERROR = 0.15
"""The maximum error of pure pursuit at a goal, in m and in rad, if the car's pose is exact."""
HEADINGS = 144
"""The number of headings that the planner distinguishes."""
# What a step costs the planner, as a factor on its length. Smac's documentation explains them.
REVERSE_PENALTY, CHANGE_PENALTY, COST_PENALTY = 1.5, 0.3, 3.0
COSTMAP_RATE = 2.0  # Hz
# A step of Smac turns by the fewest whole headings that cross a cell's diagonal. So it is shorter
# than two diagonals.
_LONGEST_STEP = 2.9  # cells; just over 2√2
_WINDOW_CELLS = 800
_PURSUIT_ERROR = 0.05  # m; how far pure pursuit lets the default car leave its path


def scale_of(vehicle: Vehicle) -> float:
    """The space that this vehicle needs to manoeuvre, as a multiple of the default car's."""

    def size(car: Vehicle) -> float:
        return max(car.turning_radius, car.footprint.size)

    return size(vehicle) / size(Vehicle())


def needs_no_planner(settings: Navigation, pose: Pose, goal: Pose, cell: float) -> bool:
    """Whether the car is at the goal, or so near that Smac may round both to one pose and fail."""
    near = max(abs(pose.x - goal.x), abs(pose.y - goal.y)) <= cell
    aligned = abs(wrapped(pose.yaw - goal.yaw)) <= 2 * math.tau / HEADINGS
    return (near and aligned) or settings.relative_error(pose, goal) <= 1


@dataclass(frozen=True)
class Sizing:
    """The sizes for one vehicle. Most lengths are the default car's, multiplied by `scale`."""

    vehicle: Vehicle
    map_cell: float | None = None
    """The resolution of the user's map in m, or None for a map that we generate."""
    controller: str = "rpp"
    platform: Platform = HUMBLE
    by_gps: bool = False

    @property
    def window(self) -> int:
        """The width in m of the costmap that moves with the car, or 0 if there is a map."""
        side = max(_WINDOW_CELLS * self.cell, 10 * self.planning_radius)
        return math.ceil(side) if self.by_gps and not self.map_cell else 0

    @property
    def planning_reach(self) -> float:
        """The longest plan in that costmap, in m. The rest of the costmap is space for turning."""
        return min(0.4 * self.window, self.window / 2 - 2.5 * self.planning_radius)

    @property
    def predictive(self) -> bool:
        """Whether our controller drives. It stays closer to a path, so it needs less space."""
        return self.controller == "predictive"

    @cached_property
    def scale(self) -> float:
        return scale_of(self.vehicle)

    @property
    def reverses(self) -> bool:
        return self.vehicle.limits.top_speed(-1) > 0

    @property
    def cell(self) -> float:
        """The map's resolution in m. Paths end on a cell's centre, so it is at fastest 0.1 m."""
        return self.map_cell or round(min(0.05 * self.scale, 0.1), 3)

    @property
    def planning_radius(self) -> float:
        """The planner's turning radius in m. It leaves some steering for corrections."""
        return (1.15 if self.predictive else 1.5) * self.vehicle.turning_radius

    @property
    def longest_curve(self) -> float:
        """The maximum length in m of Smac's analytic expansion, which is the end of a path.

        That part ignores the costs, so it passes close to corners. This length is enough for a
        U-turn. With less, the search can take very long.
        """
        return (3.2 if self.reverses else 8) * self.planning_radius

    @property
    def path_step(self) -> float:
        """An upper bound in m for the distance between two poses of a planned path."""
        return max(_LONGEST_STEP * self.cell, 1.2 * self.planning_radius * math.tau / HEADINGS)

    @property
    def clearance(self) -> float:
        """The planner's padding in m: the minimum distance from the footprint to an obstacle."""
        # Our controller moves a path away from obstacles itself, and lidar noise thickens walls by
        # a cell. So it needs less.
        margin = self.vehicle.obstacles.margin
        return margin / 2 if self.predictive else margin + _PURSUIT_ERROR * self.scale

    @property
    def inflation(self) -> float:
        """The inflation radius in m. Smac needs it to cover the padded footprint."""
        tail, nose, half_width = self.vehicle.footprint
        corner = math.hypot(max(nose, -tail) + self.clearance, half_width + self.clearance)
        return corner + 0.5 * self.scale

    @property
    def cost_decay(self) -> float:
        """The rate at which an obstacle's cost falls with the distance, in 1/m."""
        return 2.5 / self.scale

    @property
    def sight(self) -> float:
        """The range in m up to which the lidar's obstacles are put into the costmap."""
        return min(0.9 * self.vehicle.scanner.range, 5 * self.scale)

    @property
    def lookahead(self) -> float:
        """Pure pursuit's look-ahead distance at cruising speed, in m."""
        return 0.5 * self.scale

    @property
    def speed(self) -> float:
        """The cruising speed in m/s: the highest at which the car stays on a path."""
        car = self.vehicle
        braking = car.braking(0.0, 0.0)
        if self.predictive:
            # It slows for turns and cusps itself. From this speed it stops in 0.25 m × `scale`.
            fastest = min(car.limits.max_speed, math.sqrt(2 * braking * self.scale / 4))
            return max(fastest, self.least_speed)
        steering = car.geometry.steering_for(1 / self.planning_radius)
        steers_in_time = self.lookahead / (steering / car.steering.max_rate + car.steering.lag)
        # Pure pursuit does not slow down for a cusp, so it overshoots by its braking distance.
        stops_in_time = math.sqrt(2 * braking * 0.1 * self.scale)
        fastest = min(car.top_speed(1, steering), steers_in_time)
        return max(min(fastest, stops_in_time), self.least_speed)

    @property
    def creep(self) -> float:
        """Pure pursuit's speed at the end of a path, in m/s."""
        return max(0.2 * self.speed, self.least_speed)

    @property
    def goal_distance(self) -> float:
        """The controller's position tolerance at the goal, in m."""
        if self.predictive:
            return max(self.cell, Sizing(self.vehicle).cell) / 2
        # The other half is for the planner, which moves the goal to a cell's centre.
        return GOAL_ERROR / 2 * min(1.0, self.scale)

    @property
    def goal_angle(self) -> float:
        """Pure pursuit's heading tolerance in rad, less an allowance for rounding and braking."""
        return GOAL_ERROR - math.pi / HEADINGS - 0.01

    @property
    def stuck_after(self) -> float:
        """The time in s that the car may stand still, as it does to steer, before it is stuck."""
        steering = self.vehicle.steering
        return 3 + 2 * self.vehicle.path_lock / steering.max_rate + 0.1 * self.scale / self.creep

    @property
    def retreat(self) -> float:
        """How far a stuck car drives before it plans again, in m. Less is hard to follow."""
        return self.planning_radius

    @property
    def least_speed(self) -> float:
        """The minimum speed in m/s. It is above the dead-bands of the supervisor and motor."""
        return max(1.5 * self.vehicle.commands.deadband, 0.02, self.vehicle.drivetrain.min_speed)
