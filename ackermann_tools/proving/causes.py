"""Why a check failed."""

from collections.abc import Collection, Sequence

from ackermann_description.model.joint_limits import joint_limits
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.proving import faults
from ackermann_tools.proving.faults import SLIDING, Cause

NO_DATA = Cause("no_data", "The run was cut short, or its log lacks what this check reads.")

_TIMING = Cause(
    "steering_lag",
    "The steering is slower than its file says. Raise steering.lag or"
    " calibration.steering_delay, or lower steering.max_rate.",
)
_LIMITS = Cause(
    "supervisor",
    "The car does not keep to its file's limits or timeout. See that the supervisor runs with the"
    " same file, that nothing else commands the car, and that the tyres grip.",
)
_LINKAGE = Cause(
    "linkage",
    "The front wheels do not split the steering as steering.ackermann_percent and"
    " geometry.front_track say.",
)
_ODOMETRY = Cause(
    "odometry", "Odometry strays from a car that drives as it should. Check the odometry section."
)


def likely_causes(
    vehicle: Vehicle, steady: Sequence[RunLog], weaving: Sequence[RunLog], failed: Collection[str]
) -> dict[str, list[Cause]]:
    """For each quantity that failed: the faults found that can spoil it, or what it points to."""
    moving = [*steady, *weaving]
    if broken := [*faults.broken_steering(moving)] or [*faults.broken_drive(vehicle, moving)]:
        return dict.fromkeys(failed, broken)  # Nothing finer can be measured on such a car.

    steady, weaving = _clear_of_stops(vehicle, steady), _clear_of_stops(vehicle, weaving)
    steering = [*faults.steering_faults(vehicle, steady, weaving)]
    rolling = [*faults.rolling_faults(vehicle, moving)]
    turning = [*faults.turning_faults(vehicle, [*steady, *weaving])]
    any_fault = steering + rolling + turning + ([_TIMING] if "response time" in failed else [])
    causes = {
        "speed": rolling or [_LIMITS],
        "veer": steering or [SLIDING],
        "radius": steering + turning or [SLIDING],
        "left wheel": steering or [_LINKAGE],
        "right wheel": steering or [_LINKAGE],
        "response time": [_TIMING],
        "steering rate": steering or [_LIMITS],
        "heading swing": any_fault or [SLIDING],
        "closing gap": any_fault or [SLIDING],
        "stopping distance": rolling or [_LIMITS],
        "steering change": [_LIMITS],
        "odometry drift": rolling + turning or steering or [_ODOMETRY],
    }
    return {quantity: causes[quantity] for quantity in failed}


def _clear_of_stops(vehicle: Vehicle, stretches: Sequence[RunLog]) -> Sequence[RunLog]:
    """A wheel at its stop tells little of its command. Such stretches are the last resort."""
    stop = joint_limits(vehicle).steering_stop - 0.005
    return [
        log
        for log in stretches
        if max(abs(log["left_steering"]).max(), abs(log["right_steering"]).max()) < stop
    ] or stretches
