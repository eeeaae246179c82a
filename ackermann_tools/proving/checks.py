"""What a correct car does in a stretch of a manoeuvre, and how closely it must do so.

Shapes are worked out here from the vehicle file, and not by the code that steers the car.
"""

import math

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.motion import clamp
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.logs.run_measures import distance
from ackermann_tools.proving import measures
from ackermann_tools.proving.manoeuvre import Check, Stretch

ANGLE_TOLERANCE = math.radians(0.2)
LATE_TICKS = 3  # Two for messages on their way, and one for a command that waits for its tick.
_STOPPING_SHARE = 0.03
_BRAKING_STEPS = 50
_RADIUS_NOISE = 0.005  # as a share, between two turns of one car
_AXLE_SHARE = 0.05  # of a slip angle, by which four wheels differ from the model's two
_PHYSICS_STEP = 0.004  # s; a simulator's rear axle seems to slip by what it turns in half of one


def turn_radius(car: Vehicle, steering: float) -> float:
    """R = L / tan δ."""
    return car.geometry.wheelbase / math.tan(steering)


def widening(car: Vehicle, speed: float) -> float:
    """1 + K v²: how many times wider than at a crawl the car turns. In reverse, K changes sign."""
    front, rear = car.tyres.compliances
    return 1 + (front - rear) * speed * abs(speed) / (GRAVITY * car.geometry.wheelbase)


def lock_widening(car: Vehicle, speed: float, steering: float) -> float:
    """The share of a radius that 1 + K v² leaves out, since it is for small angles.

    It is 3/2 · tan δ times the front slip angle.
    """
    lateral = speed * abs(speed) / (GRAVITY * abs(turn_radius(car, steering)))
    return 1.5 * abs(math.tan(steering)) * car.tyres.compliances[0] * lateral


def wheel_angle(car: Vehicle, speed: float, steering: float) -> float:
    """Of the equivalent bicycle: the steering and the understeer, as far as full lock."""
    return clamp(math.atan(math.tan(steering) * widening(car, speed)), car.steering.max_angle)


def front_wheels(car: Vehicle, speed: float, steering: float) -> list[float]:
    """The left and the right wheel, whose ideal angles are atan(L / (R ∓ front_track / 2))."""
    angle, size = wheel_angle(car, speed, steering), car.geometry
    steered = angle * (1 + car.calibration.slip_gain * abs(angle))
    to_centre = (turn_radius(car, steered) - side * size.front_track / 2 for side in (1, -1))
    share = car.steering.ackermann_percent / 100
    return [steered + share * (math.atan(size.wheelbase / each) - steered) for each in to_centre]


def odometry_check(stretch: Stretch) -> Check:
    return Check("odometry drift", "", 0.0, 0.02, stretch, measures.odometry_drift)


def arc_checks(car: Vehicle, speed: float, steering: float, stretch: Stretch) -> list[Check]:
    """The radius, and each front wheel."""
    radius = turn_radius(car, wheel_angle(car, speed, steering)) * widening(car, speed)
    left, right = front_wheels(car, speed, steering)
    share = 0.01 + abs(lock_widening(car, speed, steering))
    return [
        Check.near("radius", "m", radius, share, stretch, measures.radius),
        Check("left wheel", "rad", left, ANGLE_TOLERANCE, stretch, measures.left_wheel),
        Check("right wheel", "rad", right, ANGLE_TOLERANCE, stretch, measures.right_wheel),
    ]


def tyre_checks(
    car: Vehicle, speeds: tuple[float, float], slow: Stretch, fast: Stretch
) -> list[Check]:
    """The slip angles for each g of cornering, from one turn at two speeds."""
    front, rear = car.tyres.compliances
    both, for_each_g = Stretch(slow.start, fast.end), GRAVITY / (speeds[1] ** 2 - speeds[0] ** 2)
    noise = _RADIUS_NOISE * car.geometry.wheelbase * for_each_g
    stepping = _PHYSICS_STEP * (speeds[1] - speeds[0]) * for_each_g

    def understeer(log: RunLog) -> float:
        return measures.understeer(car, log.between(*slow), log.between(*fast))

    def rear_slip(log: RunLog) -> float:
        return measures.rear_slip(log.between(*slow), log.between(*fast))

    return [
        Check("understeer", "rad/g", front - rear, noise + _AXLE_SHARE * front, both, understeer),
        Check("rear slip", "rad/g", rear, noise + stepping + _AXLE_SHARE * rear, both, rear_slip),
    ]


def held_steering_check(car: Vehicle, speed: float, steering: float, silence: Stretch) -> Check:
    """While the car stops, its wheels give back only the understeer."""
    rolling, resting = (front_wheels(car, each, steering) for each in (speed, 0.0))
    change = max(abs(before - after) for before, after in zip(rolling, resting, strict=True))
    return Check(
        "steering change", "rad", change, ANGLE_TOLERANCE, silence, measures.steering_change
    )


def stopping_check(car: Vehicle, speed: float, steering: float, silence: Stretch) -> Check:
    """The distance v · timeout + ∫ v / a dv, where the braking a grows as the turn eases."""
    timeout = car.sources["drive"].timeout or car.commands.timeout
    step = speed / _BRAKING_STEPS
    speeds = [(index + 0.5) * step for index in range(_BRAKING_STEPS)]
    expected = speed * timeout + sum(each * step / car.braking(each, steering) for each in speeds)
    slack = (LATE_TICKS + 1) * car.tick * speed + _STOPPING_SHARE * expected
    return Check("stopping distance", "m", expected, slack, silence, distance)
