"""The manoeuvres, scaled to the vehicle. Speeds are ruling speeds: see `Geometry.ruling_x`."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.pose import Pose
from ackermann_tools.drivers.calibration_drive import calibration_drive
from ackermann_tools.drivers.driver import Observation
from ackermann_tools.drivers.manoeuvre_sizing import (
    FIGURE_OF_EIGHT,
    Weave,
    easy_speed,
    servo_latency,
    settling_time,
    steered,
)
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.proving import measures
from ackermann_tools.proving.checks import (
    ANGLE_TOLERANCE,
    LATE_TICKS,
    arc_checks,
    held_steering_check,
    odometry_check,
    stopping_check,
    turn_radius,
    tyre_checks,
)
from ackermann_tools.proving.manoeuvre import Check, Interval, Manoeuvre

_TURN, _GENTLE_TURN, _BEYOND_LOCK = 0.8, 0.5, 1.25  # of full lock
_FAST_TURN, _LINEAR_TURN = 0.8, 0.6  # of the lateral limit
_WIDE_TURN = 0.1  # rad; small enough for the single-track formulas
_MIN_SPEED_UP = 1.2  # the fast turn's speed, over the slow one's
_BEYOND_LIMITS = 2  # times the yaw rate that they allow
_STRAIGHT = 4  # wheelbases; the car turns by this many times the error of its steering
_SHORTEST_HOLD, _PAUSE = 1.0, 0.5  # s
_LAGS_TO_SETTLE = 5
_GAZEBO_LAG = 0.04  # s, whatever the vehicle file says


def manoeuvres(vehicle: Vehicle, names: Sequence[str] = ()) -> list[Manoeuvre]:
    """Return the named manoeuvres.

    The default is all that this car can do, except `calibration`.
    """
    if not names:
        usual = {
            "calibration": False,
            "circle-reverse": _may_reverse(vehicle),
            "understeer": _wide_turn(vehicle) is not None,
            "turn-in-place": vehicle.turns_in_place,
        }
        names = [name for name in MANOEUVRES if usual.get(name, True)]
    chosen = []
    for name in dict.fromkeys(names):
        if name not in MANOEUVRES:
            if name.endswith((".yaml", ".yml")):
                raise AckermannError(f"{name}: no such manoeuvre; a vehicle file needs --vehicle")
            raise AckermannError(f"{name}: no such manoeuvre; choose from {', '.join(MANOEUVRES)}")
        chosen.append(Manoeuvre(name, vehicle))
        MANOEUVRES[name](chosen[-1])
    return chosen


def _straight(run: Manoeuvre) -> None:
    speed, length = _speed(run, 0.0), _STRAIGHT * run.vehicle.geometry.wheelbase
    interval = _hold(run, speed, 0.0, length / speed, twist=True)
    run.checks += [
        Check.near("speed", "m/s", speed, 0.01, interval, measures.speed),
        Check("veer", "rad", 0.0, _STRAIGHT * ANGLE_TOLERANCE, interval, measures.veer),
        odometry_check(run.vehicle, interval),
    ]


def _circle(run: Manoeuvre, side: int, direction: int, laps: float) -> None:
    car, steering = run.vehicle, side * _TURN * run.vehicle.path_lock
    speed = direction * _speed(run, steering, direction)
    interval = _hold(run, speed, steering, laps * _lap_time(car, speed, steering), twist=True)
    run.checks += [*arc_checks(car, speed, steering, interval), odometry_check(car, interval)]


def _full_lock(run: Manoeuvre, side: int) -> None:
    """Command more than full lock."""
    lock = side * run.vehicle.steering.max_angle
    speed = _speed(run, lock)
    interval = _hold(run, speed, _BEYOND_LOCK * lock, _lap_time(run.vehicle, speed, lock) / 4)
    run.checks += arc_checks(run.vehicle, speed, lock, interval)


def _turn_in_place(run: Manoeuvre) -> None:
    """Turn with a yaw rate alone. Then command more than the limits allow, and stop sending."""
    car, lock = run.vehicle, run.vehicle.steering.max_angle
    if not car.turns_in_place:
        raise AckermannError(
            f"{run.name}: that takes steering.single_wheel, and a steering.max_angle of 90°"
        )
    speed, lever = _speed(run, lock), math.hypot(car.geometry.ruling_x, turn_radius(car, lock))
    _settle(run, Command(0.0, steering=lock), 0.0, lock)  # From the right, the wheel would reverse.
    turning = Command(0.0, speed / lever)
    run.send(car.commands.timeout + settling_time(car, 0.0, speed), turning)
    slowly = run.send(max(_lap_time(car, speed, lock) / 2, _SHORTEST_HOLD), turning)
    run.steady.append(slowly)
    run.send(speed / car.braking(speed, lock) + _PAUSE, Command(0.0))

    top = min(car.limits.max_speed, math.sqrt(car.max_lateral_accel * lever))
    spinning, accel = Command(0.0, _BEYOND_LIMITS * top / lever), car.acceleration(0.0, lock, 1)
    run_up = run.send(top / accel, spinning)
    run.send(settling_time(car, 0.0, top), spinning)
    fast = run.send(_SHORTEST_HOLD, spinning)
    wheel_speed = partial(measures.ruling_speed, car)
    speeding_up = partial(measures.ruling_acceleration, car)
    run.checks += [
        Check.near("yaw rate", "rad/s", turning.yaw_rate, 0.01, slowly, measures.yaw_rate),
        *arc_checks(car, speed, lock, slowly),
        odometry_check(car, slowly),
        Check("wheel acceleration", "m/s²", accel, 0.05 * accel, run_up, speeding_up, True),
        Check.near("wheel speed", "m/s", top, 0.01, fast, wheel_speed),
        stopping_check(car, top, lock, run.silence(), "cmd_vel"),
    ]


def _steering_step(run: Manoeuvre) -> None:
    """Steer from right to left, at rest."""
    car = run.vehicle
    lock, rate = car.steering.max_angle, car.steering.max_rate
    swing = 2 * _TURN * lock
    run.send(settling_time(car, 2 * lock, 0.0) + _PAUSE, Command(0.0, steering=-swing / 2))
    interval = run.send(settling_time(car, swing, 0.0) + _PAUSE, Command(0.0, steering=swing / 2))
    interval = interval._replace(start=interval.start - car.tick / 2)
    response = swing / rate / 2 + servo_latency(car)
    tolerance = LATE_TICKS * car.tick + max(
        _GAZEBO_LAG - car.steering.lag, 0.1 * servo_latency(car)
    )

    response_time = partial(measures.response_time, car)

    def steering_rate(log: RunLog) -> float:
        return swing * measures.step_rate(car, log)

    run.checks += [
        Check("response time", "s", response, tolerance, interval, response_time, True),
        Check("steering rate", "rad/s", rate, 0.15 * rate, interval, steering_rate, True),
    ]


def _slalom(run: Manoeuvre) -> None:
    _weave(run, _GENTLE_TURN, sway=0.4, periods=2)


def _figure_of_eight(run: Manoeuvre) -> None:
    interval, length = _weave(run, _TURN, FIGURE_OF_EIGHT, periods=1)
    run.checks.append(Check("closing gap", "m", 0.0, 0.02 * length, interval, measures.gap))


def _watchdog_stop(run: Manoeuvre) -> None:
    """Stop sending commands in a slow turn."""
    steering = _GENTLE_TURN * run.vehicle.steering.max_angle
    speed = _speed(run, steering)
    _hold(run, speed, steering)
    silence = run.silence()
    run.checks += [
        stopping_check(run.vehicle, speed, steering, silence),
        held_steering_check(run.vehicle, speed, steering, silence),
    ]


def _understeer(run: Manoeuvre) -> None:
    """Drive one wide turn, first slowly and then fast."""
    if not (turn := _wide_turn(run.vehicle)):
        raise AckermannError(
            f"{run.name}: this car cannot drive a turn at two speeds;"
            " raise limits.max_speed, or name other manoeuvres"
        )
    steering, slow, fast = turn
    slowly, command = _hold(run, slow, steering), steered(run.vehicle, fast, steering)
    # The yaw settles in a few of the tyres' time constants.
    swaying = _LAGS_TO_SETTLE * max(run.vehicle.vehicle_model.lags(fast))
    run.send(settling_time(run.vehicle, 0.0, fast - slow) + swaying, command)
    run.checks += tyre_checks(run.vehicle, (slow, fast), slowly, run.send(_SHORTEST_HOLD, command))


def _wide_turn(car: Vehicle) -> tuple[float, float, float] | None:
    """Return that turn's steering angle and two speeds, or None if the car has only one speed."""
    steering = min(_WIDE_TURN, _GENTLE_TURN * car.steering.max_angle)
    fast = min(car.limits.max_speed, math.sqrt(_LINEAR_TURN) * car.cornering_speed(steering))
    slow = car.drivetrain.at_least_min_speed(max(fast / 2, car.commands.deadband))
    return (steering, slow, fast) if fast > _MIN_SPEED_UP * slow else None


def _top_speed_stop(run: Manoeuvre) -> None:
    """Speed up in a curve, and stop sending at top speed. A car that brakes too hard spins here."""
    car, top = run.vehicle, run.vehicle.limits.max_speed
    _check_moves(run, top)
    curve = car.geometry.steering_for_turn(_FAST_TURN * car.max_lateral_accel / top**2)
    steering = min(curve, _GENTLE_TURN * car.steering.max_angle)
    # A slow start shows whether the car is wrong in any way that has nothing to do with grip.
    _hold(run, _speed(run, steering), steering)
    run_up = top / car.acceleration(top, steering, 1)
    run.send(run_up + _SHORTEST_HOLD, steered(car, top, steering))
    silence, radius = run.silence(), turn_radius(car, steering)
    run.checks += [
        stopping_check(car, top, steering, silence),
        Check.near("stopping radius", "m", radius, 0.1, silence, measures.radius),
    ]


def _calibration(run: Manoeuvre) -> None:
    """Do the drive whose log `ackermann calibrate` reads."""
    drive, tick = calibration_drive(run.vehicle), run.vehicle.tick
    while not drive.finished:
        run.send(tick, drive.command(Observation(run.duration, Pose(), Motion())) or Command(0.0))
    run.checks.append(odometry_check(run.vehicle, Interval(0.0, run.duration)))


MANOEUVRES: dict[str, Callable[[Manoeuvre], None]] = {
    "straight": _straight,
    "circle-left": partial(_circle, side=1, direction=1, laps=1),
    "circle-right": partial(_circle, side=-1, direction=1, laps=1),
    "circle-reverse": partial(_circle, side=1, direction=-1, laps=0.5),
    "full-lock-left": partial(_full_lock, side=1),
    "full-lock-right": partial(_full_lock, side=-1),
    "turn-in-place": _turn_in_place,
    "steering-step": _steering_step,
    "slalom": _slalom,
    "figure-of-eight": _figure_of_eight,
    "watchdog-stop": _watchdog_stop,
    "understeer": _understeer,
    "top-speed-stop": _top_speed_stop,
    "calibration": _calibration,
}


def _hold(
    run: Manoeuvre, speed: float, steering: float, duration: float = 0.0, twist: bool = False
) -> Interval:
    """Reach a motion from rest and any steering angle, and then keep it for `duration`."""
    command = steered(run.vehicle, speed, steering)
    if twist:
        _check_moves(run, abs(command.speed))
        command = Command(command.speed, command.speed * run.vehicle.geometry.curvature(steering))
    _settle(run, command, speed, steering)
    run.steady.append(run.send(max(duration, _SHORTEST_HOLD), command))
    return run.steady[-1]


def _settle(run: Manoeuvre, command: Command, speed: float, steering: float) -> None:
    car, lock = run.vehicle, run.vehicle.steering.max_angle
    # The last manoeuvre's source stays in control until its command is stale.
    wait = settling_time(car, lock + min(abs(steering), lock), speed)
    run.send(car.commands.timeout + wait, command)


def _lap_time(car: Vehicle, speed: float, steering: float) -> float:
    return math.tau / abs(speed * car.geometry.turn(steering))


def _weave(
    run: Manoeuvre, fraction_of_lock: float, sway: float, periods: int
) -> tuple[Interval, float]:
    steering = fraction_of_lock * run.vehicle.path_lock
    weave = Weave.sized(run.vehicle, steering, sway, _speed(run, steering))
    _check_moves(run, weave.speed)
    _settle(run, weave.command(0.0), weave.speed, 0.0)
    interval = run.send(periods * weave.length / weave.speed, weave.command)
    run.weaving.append(interval)
    run.checks += [
        Check.near("heading swing", "rad", 2 * sway, 0.02, interval, measures.heading_swing),
        odometry_check(run.vehicle, interval),
    ]
    return interval, weave.length


def _may_reverse(vehicle: Vehicle) -> bool:
    return vehicle.limits.top_speed(-1) >= max(vehicle.commands.deadband, 1e-3)


def _speed(run: Manoeuvre, steering: float, direction: int = 1) -> float:
    speed = easy_speed(run.vehicle, steering, direction)
    _check_moves(run, speed)
    return speed


def _check_moves(run: Manoeuvre, speed: float) -> None:
    if not speed or speed < run.vehicle.commands.deadband:
        raise AckermannError(
            f"{run.name}: the car's limits allow {speed:.3g} m/s here, which means stop;"
            " raise them, lower commands.deadband, or name other manoeuvres"
        )
