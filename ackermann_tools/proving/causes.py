"""Assigns the likely causes to the checks that failed."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ackermann_description.model.joint_limits import joint_limits
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.tyres import Tyres
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.logs.run_measures import wheel_angles
from ackermann_tools.proving import faults
from ackermann_tools.proving.checks import wheel_quantity
from ackermann_tools.proving.faults import SLIDING, LikelyCause

_NEAR_STOP = 0.005  # rad

NO_DATA = LikelyCause("no_data", "The run was cut short, or its log lacks what this check reads.")

_TIMING = LikelyCause(
    "steering_lag",
    "The steering is slower than its file says. Raise steering.lag or"
    " calibration.steering_delay, or lower steering.max_rate.",
)
_LIMITS = LikelyCause(
    "supervisor",
    "The car does not keep to its file's limits or timeout. Check that the supervisor has the"
    " same file, that nothing else commands the car, and that the tyres grip.",
)
_STOPPED = LikelyCause(
    "stopped",
    "The supervisor stopped the car, for an emergency stop, an obstacle or its feedback monitor."
    " Its diagnostics say which.",
)
_GRIP = LikelyCause(
    "grip",
    "The car slides when it brakes from top speed in a curve. It has less grip than its file says:"
    " lower tyres.friction, or raise body.centre_of_mass_height.",
)
_PIVOT = LikelyCause(
    "turn_in_place",
    "The car does not turn in place as its file says. The manoeuvres `straight` and `circle-left`"
    " show whether the wheel radius or the wheelbase is wrong.",
)
_ODOMETRY = LikelyCause(
    "odometry", "The car drives correctly, but odometry is wrong. Check the odometry section."
)


def likely_causes(
    vehicle: Vehicle,
    steady: Sequence[RunLog],
    weaving: Sequence[RunLog],
    failed: Collection[str],
    tyres: Tyres | None,
) -> dict[str, list[LikelyCause]]:
    """Map each failed quantity to the faults found that can affect it, or else to its usual cause.

    `tyres` are the measured tyres, or None if they were not measured.
    """
    intervals = [*steady, *weaving]
    moving = _along_paths(vehicle, [log for log in intervals if not was_stopped(log)])
    broken = [*faults.broken_steering(vehicle, intervals)]
    if broken := broken or [*faults.broken_drive(vehicle, moving)]:
        return dict.fromkeys(failed, broken)  # Nothing finer can be measured on such a car.

    steady, weaving = _clear_of_stops(vehicle, steady), _clear_of_stops(vehicle, weaving)
    steering = [*faults.steering_faults(vehicle, steady, weaving)]
    if any(map(was_stopped, intervals)):
        return dict.fromkeys(failed, steering or [_STOPPED])
    rolling = [*faults.rolling_faults(vehicle, moving)]
    slipping = []
    if tyres and tyres != vehicle.tyres and ("understeer" in failed or "rear slip" in failed):
        slipping, vehicle = [faults.stiffness_cause(vehicle, tyres)], replace(vehicle, tyres=tyres)
    turning = [
        *slipping,
        *faults.turning_faults(vehicle, _along_paths(vehicle, [*steady, *weaving])),
    ]
    any_fault = steering + rolling + turning + ([_TIMING] if "response time" in failed else [])
    sliding = steering + turning or [_GRIP]
    wheels = [wheel_quantity(vehicle, wheel) for wheel in vehicle.geometry.steered_wheels]
    causes = {
        **{quantity: steering or [_linkage(vehicle)] for quantity in (*wheels, "centre miss")},
        "yaw rate": steering + rolling + turning or [_PIVOT],
        "wheel speed": steering + rolling + turning
        or [_PIVOT if "yaw rate" in failed else _LIMITS],
        "wheel acceleration": rolling + turning or [_PIVOT if "yaw rate" in failed else _LIMITS],
        "speed": rolling or [_LIMITS],
        "veer": steering or [SLIDING],
        "radius": steering + turning or [SLIDING],
        "understeer": slipping or turning or [SLIDING],
        "rear slip": slipping or turning or [SLIDING],
        "response time": [_TIMING],
        "steering rate": steering or [_LIMITS],
        "heading swing": any_fault or [SLIDING],
        "closing gap": any_fault or [SLIDING],
        "stopping distance": rolling or (sliding if "stopping radius" in failed else [_LIMITS]),
        "stopping radius": sliding,
        "steering change": [_LIMITS],
        "odometry drift": rolling + turning or steering or [_ODOMETRY],
    }
    return {quantity: causes[quantity] for quantity in failed}


def was_stopped(interval: RunLog) -> bool:
    """Whether the supervisor kept the car at rest in an interval that commands it to drive."""
    return not interval["speed"].all()


def _linkage(vehicle: Vehicle) -> LikelyCause:
    axles = vehicle.geometry.steered_axles
    settings = [f"geometry.{axle.name}_track" for axle in axles if axle.track]
    if not settings:
        return LikelyCause(
            "steering", "The wheel is not at its commanded angle. Check its actuator."
        )
    settings += ["steering.rear_ratio"] if axles[1:] else []
    return LikelyCause(
        "linkage",
        f"The {' and '.join(axle.name for axle in axles)} wheels do not split the steering as"
        f" {', '.join(['steering.ackermann_percent', *settings[:-1]])} and {settings[-1]} say.",
    )


def _along_paths(vehicle: Vehicle, intervals: Sequence[RunLog]) -> list[RunLog]:
    """Leave out turns in place, where the base frame moves too little to measure the car."""
    return [log for log in intervals if abs(log["steering"]).max() < vehicle.path_lock + _NEAR_STOP]


def _clear_of_stops(vehicle: Vehicle, intervals: Sequence[RunLog]) -> Sequence[RunLog]:
    """Return the intervals in which no wheel touches its joint's stop, or all if there are none."""
    stop = joint_limits(vehicle).steering_stop - _NEAR_STOP
    return [
        log for log in intervals if np.abs([*wheel_angles(vehicle, log).values()]).max() < stop
    ] or intervals
