"""A driver gives a run its commands. The same driver runs on both simulators."""

import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, NamedTuple, NoReturn, Protocol

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.gps.localiser import PoseEstimate
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.scan import Scan

_ROUNDING = 1e-9  # s


class Observation(NamedTuple):
    """What a driver knows at a tick. Only a simulator knows `pose`, `clearance` and `progress`."""

    time: float
    """The time since the run began, in s."""
    pose: Pose
    """The true pose, with `TrueCar.pose_noise` if there is any."""
    sent: Motion
    """The supervisor's last output."""
    speed: float = 0.0
    """The speed in m/s: the true one in a simulator, and odometry's on a car."""
    odometry: Pose = Pose()
    """The pose by dead reckoning from the start; NaN in a simulation without odometry."""
    scan: Scan | None = None
    """The latest scan; None without a map or a lidar."""
    clearance: float = math.inf
    """The distance from the car's footprint to the nearest wall, car or walker, in m."""
    stopping: str = ""
    """Why the supervisor is stopping the car, or holds it at rest; empty while it drives."""
    gps: PoseEstimate | None = None
    """The GPS localiser's estimate; None without a GPS, and before its first fix."""
    yaw_rate: float = 0.0
    """The measured yaw rate, in rad/s."""
    steering: float = 0.0
    """The steering angle that the steering joints report, in rad."""
    progress: float | None = None
    """The distance along the track since the start, in m; None without a track."""

    @property
    def touched(self) -> bool:
        """Whether the car has touched something, which ends the run."""
        return self.clearance == 0


def _absent(name: str) -> Any:
    def refuse(_: object) -> NoReturn:
        raise AttributeError(f"only the embedded simulator knows observation.{name}")

    return property(refuse)


class CarObservation(Observation):
    """The observation that a controller receives under ROS."""

    pose, clearance = _absent("pose"), _absent("clearance")
    touched, progress = _absent("touched"), _absent("progress")


Controller = Callable[[Observation], tuple[float, float]]
"""A controller returns a speed in m/s and a steering angle in rad, with or without ROS."""


def command_from(controller: Controller, observation: Observation) -> Command:
    answer = controller(observation)
    try:
        speed, steering = answer
    except (TypeError, ValueError):
        raise AckermannError(
            f"a controller must return (speed, steering), not {answer!r}"
        ) from None
    return Command(finite_number("speed", speed), steering=finite_number("steering", steering))


def finite_number(name: str, value: object) -> float:
    # `float` comes first because the test for `Real` is slow.
    if not isinstance(value, (float, Real)) or not math.isfinite(value):
        raise AckermannError(f"{name} must be one finite number, not {value!r}")
    return float(value)


class Driver(Protocol):
    @property
    def finished(self) -> bool:
        """Whether it has sent its last command. The run then goes on until the car rests."""

    def command(self, observation: Observation) -> Command | None:
        """The message to send at this tick, or None for silence."""


class Replay:
    """Sends each (time, command) once, at the first tick that is not before its time."""

    def __init__(self, messages: Sequence[tuple[float, Command]]) -> None:
        self._messages = messages
        self._sent = 0

    @classmethod
    def of_segments(
        cls, segments: Sequence[tuple[float, Command | None]], period: float
    ) -> "Replay":
        """Repeats each command every `period` for its duration. None is a silence."""
        messages, start = [], 0
        for duration, command in segments:
            end = start + round(duration / period)
            messages += [(index * period, command) for index in range(start, end) if command]
            start = end
        return cls(messages)

    @property
    def duration(self) -> float:
        """The time of its last message, in s."""
        return self._messages[-1][0] if self._messages else 0.0

    @property
    def finished(self) -> bool:
        return self._sent == len(self._messages)

    def command(self, observation: Observation) -> Command | None:
        latest = None
        while not self.finished:
            time, command = self._messages[self._sent]
            if time > observation.time + _ROUNDING:
                break
            latest, self._sent = command, self._sent + 1
        return latest
