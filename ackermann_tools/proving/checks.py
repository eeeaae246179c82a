"""What a correct car does in a stretch of a manoeuvre, and how closely it must do so.

Shapes are worked out here from the vehicle file, and not by the code that steers the car.
"""

import math

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.logs.run_measures import distance
from ackermann_tools.proving import measures
from ackermann_tools.proving.manoeuvre import Check, Stretch

ANGLE_TOLERANCE = math.radians(0.2)
LATE_TICKS = 3  # Two for messages on their way, and one for a command that waits for its tick.
_STOPPING_SHARE = 0.03
_BRAKING_STEPS = 50


def turn_radius(car: Vehicle, steering: float) -> float:
    """R = L / tan δ."""
    return car.geometry.wheelbase / math.tan(steering)


def odometry_check(stretch: Stretch) -> Check:
    return Check("odometry drift", "", 0.0, 0.02, stretch, measures.odometry_drift)


def arc_checks(car: Vehicle, steering: float, stretch: Stretch) -> list[Check]:
    """The radius, and each front wheel, whose ideal angle is atan(L / (R ∓ front_track / 2))."""
    checks = [Check.near("radius", "m", turn_radius(car, steering), 0.01, stretch, measures.radius)]
    steered = steering * (1 + car.calibration.slip_gain * abs(steering))
    for side, quantity, measure in (
        (1, "left wheel", measures.left_wheel),
        (-1, "right wheel", measures.right_wheel),
    ):
        to_centre = turn_radius(car, steered) - side * car.geometry.front_track / 2
        ideal = math.atan(car.geometry.wheelbase / to_centre)
        angle = steered + car.steering.ackermann_percent / 100 * (ideal - steered)
        checks.append(Check(quantity, "rad", angle, ANGLE_TOLERANCE, stretch, measure))
    return checks


def stopping_check(car: Vehicle, speed: float, steering: float, silence: Stretch) -> Check:
    """The distance v · timeout + ∫ v / a dv, where the braking a grows as the turn eases."""
    timeout = car.sources["drive"].timeout or car.commands.timeout
    step = speed / _BRAKING_STEPS
    speeds = [(index + 0.5) * step for index in range(_BRAKING_STEPS)]
    expected = speed * timeout + sum(each * step / car.braking(each, steering) for each in speeds)
    slack = (LATE_TICKS + 1) * car.tick * speed + _STOPPING_SHARE * expected
    return Check("stopping distance", "m", expected, slack, silence, distance)
