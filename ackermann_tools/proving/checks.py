"""What a correct car does in an interval of a manoeuvre, and with which tolerance.

The expected values are computed here from the vehicle file, and not by the code that steers the
car.
"""

import math
from functools import partial

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.axles import Wheel
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.motion import clamp
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.logs.run_measures import wheel_label
from ackermann_tools.proving import measures
from ackermann_tools.proving.manoeuvre import Check, Interval

ANGLE_TOLERANCE = math.radians(0.2)
LATE_TICKS = 3  # Two for messages in transit, and one for a command that waits for its tick.
_STOPPING_TOLERANCE = 0.03
_BRAKING_STEPS = 50
_RADIUS_NOISE = 0.005  # as a fraction, between two turns of one car
_AXLE_TOLERANCE = 0.05  # of a slip angle, by which four wheels differ from the model's two
_PHYSICS_STEP = 0.004  # s; a simulator's rear axle seems to slip by what it turns in half of one


def turn_radius(car: Vehicle, steering: float) -> float:
    """Return R = L / tan δ in m. L is the distance from the base frame to the steered axle."""
    return car.geometry.effective_wheelbase / math.tan(steering)


def widening(car: Vehicle, speed: float) -> float:
    """Return 1 + K v², the factor by which understeer widens a turn.

    In reverse, K changes sign.
    """
    front, rear = car.tyres.compliances
    return 1 + (front - rear) * speed * abs(speed) / (GRAVITY * car.geometry.wheelbase)


def lock_widening(car: Vehicle, speed: float, steering: float) -> float:
    """Return the fraction of the radius that the small-angle formula 1 + K v² leaves out.

    A wheel at the angle δ slips 1 / cos δ times as much, and that changes tan δ by 1 / cos² δ times
    as much. This widens the turn at the front axle, and tightens it at the rear.
    """
    curvature = 1 / turn_radius(car, steering)
    front, rear = (
        compliance * (math.hypot(1, axle.x * curvature) ** 3 - 1)
        for axle, compliance in zip(car.geometry.axles, car.tyres.compliances, strict=True)
    )
    return (front - rear) * speed * abs(speed) / (GRAVITY * car.geometry.wheelbase)


def wheel_angle(car: Vehicle, speed: float, steering: float) -> float:
    """Return the steering angle plus the understeer, up to full lock, in rad."""
    return clamp(math.atan(math.tan(steering) * widening(car, speed)), car.steering.max_angle)


def steered_wheels(car: Vehicle, speed: float, steering: float) -> dict[Wheel, float]:
    """Return each steered wheel's angle.

    The ideal angle of a wheel at (x, y) is atan(x / (R - y)).
    """
    angle = wheel_angle(car, speed, steering)
    radius = turn_radius(car, angle * (1 + car.calibration.slip_gain * abs(angle)))
    fraction = car.steering.ackermann_percent / 100
    return {
        it: (1 - fraction) * math.atan(it.x / radius) + fraction * math.atan(it.x / (radius - it.y))
        for it in car.geometry.steered_wheels
    }


def wheel_quantity(car: Vehicle, wheel: Wheel) -> str:
    return f"{wheel_label(car.geometry, wheel)} wheel"


def odometry_check(car: Vehicle, interval: Interval) -> Check:
    return Check("odometry drift", "", 0.0, 0.02, interval, partial(measures.odometry_drift, car))


def arc_checks(car: Vehicle, speed: float, steering: float, interval: Interval) -> list[Check]:
    """Check the radius, the wheel angles and their centre. `speed` is the ruling speed."""
    speed *= car.geometry.advance(steering)
    radius = turn_radius(car, wheel_angle(car, speed, steering)) * widening(car, speed)
    # A fraction of the base frame's own radius would be zero in a turn in place.
    tolerance = 0.01 * math.hypot(radius, car.geometry.ruling_x)
    tolerance += abs(radius * lock_widening(car, speed, steering))
    wheels = steered_wheels(car, speed, steering)
    angles = [
        (wheel_quantity(car, wheel), angle, partial(measures.wheel_angle, car, wheel))
        for wheel, angle in wheels.items()
    ]
    if len(wheels) > 1:  # The axle of one steered wheel cannot miss that of the others.
        angles.append(
            ("centre miss", measures.centre_miss_of(wheels), partial(measures.centre_miss, car))
        )
    return [
        Check("radius", "m", radius, tolerance, interval, measures.radius),
        *(Check(name, "rad", at, ANGLE_TOLERANCE, interval, how) for name, at, how in angles),
    ]


def tyre_checks(
    car: Vehicle, speeds: tuple[float, float], slow: Interval, fast: Interval
) -> list[Check]:
    """Check the slip angles per g of cornering, from one turn at two speeds."""
    front, rear = car.tyres.compliances
    both, per_g = Interval(slow.start, fast.end), GRAVITY / (speeds[1] ** 2 - speeds[0] ** 2)
    noise = _RADIUS_NOISE * car.geometry.wheelbase * per_g
    stepping = _PHYSICS_STEP * (speeds[1] - speeds[0]) * per_g

    def understeer(log: RunLog) -> float:
        return measures.understeer(car, log.between(*slow), log.between(*fast))

    def rear_slip(log: RunLog) -> float:
        return measures.rear_slip(car, log.between(*slow), log.between(*fast))

    return [
        Check(
            "understeer", "rad/g", front - rear, noise + _AXLE_TOLERANCE * front, both, understeer
        ),
        Check(
            "rear slip", "rad/g", rear, noise + stepping + _AXLE_TOLERANCE * rear, both, rear_slip
        ),
    ]


def held_steering_check(car: Vehicle, speed: float, steering: float, silence: Interval) -> Check:
    """Check that the wheels keep their angle while the car stops, apart from the understeer."""
    speed *= car.geometry.advance(steering)
    rolling, resting = (steered_wheels(car, each, steering) for each in (speed, 0.0))
    change = max(abs(rolling[wheel] - resting[wheel]) for wheel in rolling)
    measure = partial(measures.steering_change, car)
    return Check("steering change", "rad", change, ANGLE_TOLERANCE, silence, measure)


def stopping_check(
    car: Vehicle, speed: float, steering: float, silence: Interval, source: str = "drive"
) -> Check:
    """Check the distance v · timeout + ∫ v / a dv. The braking a grows as the car slows down."""
    timeout = car.sources[source].timeout or car.commands.timeout
    step = speed / _BRAKING_STEPS
    speeds = [(index + 0.5) * step for index in range(_BRAKING_STEPS)]
    expected = speed * timeout + sum(each * step / car.braking(each, steering) for each in speeds)
    tolerance = (LATE_TICKS + 1) * car.tick * speed + _STOPPING_TOLERANCE * expected
    measure = partial(measures.ruling_distance, car)
    return Check("stopping distance", "m", expected, tolerance, silence, measure)
