"""Every reason why the car stops or is slowed. The manual's table is generated from this one."""

from collections.abc import Sequence
from enum import Enum, IntEnum
from typing import NamedTuple


class Who(IntEnum):
    """Who may still drive. The strictest comes first."""

    NOBODY = 0
    CREEPING_PERSON = 1
    PERSON = 2
    ANYONE = 3


class Braking(Enum):
    ORDINARY = "ordinary"
    EMERGENCY = "emergency"
    AS_NEEDED = "as needed"


class Rule(NamedTuple):
    text: str
    """The message. Each {} is filled with a name or a number."""
    cleared_by: str
    who: Who = Who.ANYONE
    braking: Braking = Braking.ORDINARY
    ends_goals: bool = False


_RELEASE = "`supervisor/release`"
_FOLLOWS = f"The joint follows again, or {_RELEASE}"
_GOOD_SCAN = "The next good scan"


def _emergency(text: str, cleared_by: str, who: Who = Who.NOBODY, ends_goals: bool = True) -> Rule:
    return Rule(text, cleared_by, who, Braking.EMERGENCY, ends_goals)


def _fault(text: str, cleared_by: str = _FOLLOWS, ends_goals: bool = True) -> Rule:
    return _emergency(text, cleared_by, Who.PERSON, ends_goals)


def _blind(text: str, cleared_by: str = _GOOD_SCAN) -> Rule:
    return Rule(text, cleared_by, Who.CREEPING_PERSON)


def _in_the_way(text: str, cleared_by: str) -> Rule:
    return Rule(text, cleared_by, braking=Braking.AS_NEEDED)


class Cause(Enum):
    """Calling one, with what its text needs, gives an `Inhibit`."""

    value: Rule

    SHUTTING_DOWN = _emergency("the supervisor is shutting down", "A new launch")
    EMERGENCY_STOP = _emergency("emergency stop on {}", f"`false` on that topic, then {_RELEASE}")
    HEARTBEAT_LOST = _emergency(
        "emergency stop: the heartbeat was lost on {}", f"The heartbeat, then {_RELEASE}"
    )
    STILL_LATCHED = _emergency("emergency stop, from before the restart", _RELEASE)
    DRIVER_BYPASSES = _emergency(
        "{} seems to be a base's driver, and listens on {}, where the emergency stop has no effect",
        "A new launch, with the driver's topic remapped, or the node in `commands.observers`",
    )
    RIVAL_COMMANDS = _emergency(
        "{} commands {} past the supervisor; stop it", "That publisher ends"
    )
    SHARED_HEARTBEAT = _emergency(
        "{} has more than one publisher, so its heartbeat does not count",
        "One entry under `e_stops` for each publisher",
        ends_goals=False,
    )
    NO_HEARTBEAT = _emergency(
        "waiting for the heartbeat on {}", "`false` on that topic", ends_goals=False
    )
    LISTENING = _emergency(
        "listening for an emergency stop from before the start", "One second", ends_goals=False
    )
    STEERING_UNKNOWN = _emergency(
        "waiting for the steering in joint_states", "The first steering angle", ends_goals=False
    )
    CONTROLLER_INACTIVE = _emergency(
        "the steering controller is not active", "The controller runs", ends_goals=False
    )
    FINISHING_A_STOP = _emergency(
        "finishing the stop that a stall of the supervisor began",
        "The car is at rest",
        ends_goals=False,
    )

    RUNAWAY = _fault("{} turns at {} m/s while told to slow or stop", _RELEASE)
    WHEEL_BLOCKED = _fault("{} does not turn: the motor is blocked, or the encoder is dead")
    WHEEL_REVERSED = _fault("{} turns the wrong way: its motor or its encoder is reversed")
    WHEEL_FROZEN = _fault(
        "joint_states is frozen: {} has a speed, but its position does not change"
    )
    STEERING_STUCK = _fault("the steering is stuck: the {} wheel is at {} rad, but should be at {}")
    JOINTS_SILENT = _fault("joint_states has stopped for {}", "The next reading", ends_goals=False)
    JOINTS_MISNAMED = _fault(
        "joint_states has {} but not {}",
        "The right names under `joints`, or `feedback.monitor: false`",
        ends_goals=False,
    )

    NO_SCAN_YET = _blind(
        "no scan has arrived on {}; if the car has no such lidar, set {}.enabled: false"
    )
    SCANS_STOPPED = _blind("scans have stopped on {}")
    SCANS_AFTER_STALL = _blind("waiting for a scan on {} after a stall of the supervisor")
    SCANS_TOO_OLD = _blind("the stamps on {} are older than its timeout, or from another clock")
    SCANS_MALFORMED = _blind("the scans on {} have no ranges, or no angles")
    SCANS_EMPTY = _blind("the lidar on {} sees nothing: it is covered, or it has failed")
    SCANS_FROZEN = _blind("the scans on {} are frozen: they stay the same while the car moves")
    FRAME_UNKNOWN = _blind(
        "{} comes in the frame {}, which TF does not have; set {}.frame to that name",
        "That setting, or a transform that agrees with the vehicle file",
    )
    MOUNTS_DIFFER = _blind(
        "TF puts the frame {} at {}, and the vehicle file puts {} at {}",
        "Correct the file, or remove the driver's own transform",
    )

    TAKEN_OVER = Rule("a person has taken over", "The person lets go", Who.PERSON, ends_goals=True)
    HELD_OFF = Rule(
        "autonomy is held off, because a person has driven",
        f"`commands.hold_off`, or {_RELEASE}",
        Who.PERSON,
    )
    INTERRUPTED = Rule("{} must first send a stop, or fall silent", "A stop, or silence, from it")
    NO_COMMAND = Rule("no fresh command", "A command")
    ASKED_TO_STOP = Rule("asked to stop", "A speed")
    DEADBAND = Rule("the speed is within the dead-band", "A speed above `commands.deadband`")
    TURN_IN_PLACE = Rule("a car cannot turn in place; give a speed with the yaw rate", "A speed")
    DIRECTION_FORBIDDEN = Rule("the speed limit in that direction is zero", "A higher limit")
    WAITING_FOR_STEERING = Rule("waiting for the steering", "The wheels come near their target")
    UNDER_MIN_SPEED = Rule(
        "the limits allow less than drivetrain.min_speed", "Higher limits, or a wider turn"
    )
    LIMITED = Rule("slowed by {}", "A slower command, or a change of that setting")

    OBSTACLE = _in_the_way(
        "an obstacle is {}", "The way is seen to be clear, another arc, or `supervisor/override`"
    )
    SHORT_SIGHT = _in_the_way(
        "the lidar sees no farther", "A speed from which the car can stop in what it sees"
    )
    UNSEEN_SPACE = _in_the_way(
        "creeping, because no lidar sees the way {}", "A direction that a lidar covers"
    )
    OVERRIDDEN = Rule(
        "creeping, because a person has overridden the obstacle stop",
        "`obstacles.override_time`",
    )

    def __call__(self, *details: str) -> "Inhibit":
        return Inhibit(self, details)


AS_ASKED = (Cause.NO_COMMAND, Cause.ASKED_TO_STOP)
"""The car is at rest because nobody asks it to move. A summary does not list these."""


class Inhibit(NamedTuple):
    """One reason, as a monitor has found it."""

    cause: Cause
    details: tuple[str, ...] = ()

    @property
    def rule(self) -> Rule:
        return self.cause.value

    def __str__(self) -> str:
        return self.rule.text.format(*self.details)


def strictest(inhibits: Sequence[Inhibit]) -> Inhibit | None:
    """The one that lets the fewest drive. Among equals, the first."""
    return min(inhibits, key=lambda each: each.rule.who) if inhibits else None
