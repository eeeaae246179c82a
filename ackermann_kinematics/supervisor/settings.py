"""The sections of a vehicle file that set up the supervisor."""

import re
from dataclasses import dataclass

from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.settings import Section, setting


@dataclass(frozen=True)
class Commands(Section):
    """How the supervisor treats the commands that it receives."""

    rate: int = setting(50, "Ticks (control cycles) a second", "Hz", 10, 250)
    timeout: float = setting(
        0.5, "Time without a command after which the car brakes", "s", 0.05, 5, live=True
    )
    deadband: float = setting(0.03, "Speeds below this mean stop", "m/s", 0, 0.5, live=True)
    smoothing: float = setting(
        0.05, "Time constant for commands that come slower than `rate`", "s", 0, 1, live=True
    )
    hold_off: float = setting(
        3.0, "How long programs may not drive after a person drove", "s", 0, 60, live=True
    )
    hold_until_released: bool = setting(
        False, "Whether programs wait for `supervisor/release` instead", live=True
    )
    resume_after_take_over: bool = setting(
        False, "Whether goals and commands go on by themselves after a person drove", live=True
    )
    observers: str = setting(
        "", "Nodes that listen on a command topic and move nothing, as 'NAME NAME'"
    )

    @property
    def actuator_timeout(self) -> float:
        """How long the controller drives on after the supervisor's last command, in s."""
        return max(0.2, 3 / self.rate)


@dataclass(frozen=True)
class FeedbackChecks(Section):
    """How `joint_states` is compared with what was sent."""

    monitor: bool = setting(True, "Whether a car that does not obey is stopped", live=True)
    timeout: float = setting(
        0.6,
        "Time without a joint's reading after which only a person may drive",
        "s",
        0.1,
        10,
        live=True,
    )
    delay: float = setting(
        0.3, "How late the joints and their readings may follow a command", "s", 0.05, 5, live=True
    )


@dataclass(frozen=True)
class Obstacles(Section):
    """The obstacle stop."""

    stop: bool = setting(True, "Whether the car brakes for what the lidar sees", live=True)
    margin: float = setting(
        0.05,
        "Distance to an obstacle at which the car stops; at least three times the lidar's noise",
        "m",
        0.005,
        2,
        live=True,
        scales_with="wheelbase",
    )
    reaction_time: float = setting(
        0.1, "How late the drive may start to brake", "s", 0, 2, live=True
    )
    timeout: float = setting(
        0.5, "Age of the newest scan at which only a person may drive", "s", 0.05, 5, live=True
    )
    creep_speed: float = setting(
        0.3,
        "Maximum speed into space that no lidar sees, and in an override",
        "m/s",
        0,
        2,
        live=True,
    )
    override_time: float = setting(
        10.0, "How long `supervisor/override` lets a person creep on", "s", 0, 60, live=True
    )


@dataclass(frozen=True)
class Source(Section):
    """A topic that may drive the car."""

    topic: str = setting("", "Where its commands arrive")
    type: str = setting(
        "Twist", "Its message type", choices=("Twist", "TwistStamped", "AckermannDriveStamped")
    )
    priority: int = setting(
        10, "Of the sources with a fresh command, the highest is in control", "", 0, 1000
    )
    timeout: float = setting(
        0.0, "How long a command is fresh; 0 for `commands.timeout`", "s", 0, 5
    )
    manual: bool = setting(False, "Whether a person drives it, which starts the hold-off")
    yield_when_idle: bool = setting(False, "Whether it gives way while it sends only zeros")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_topic("topic", self.topic)


@dataclass(frozen=True)
class EStop(Section):
    """An emergency stop."""

    topic: str = setting("", "Where its one publisher sends a `Bool`: true stops the car")
    heartbeat: float = setting(
        0.0, "Time without a message that counts as a stop; 0 for never", "s", 0, 10
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_topic("topic", self.topic)


def check_topic(key: str, topic: str) -> None:
    if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", topic, re.ASCII):
        raise SettingError(key, f"{topic!r} is not a topic name, such as joy/cmd_vel")


DEFAULT_SOURCES = {
    "cmd_vel": Source("cmd_vel", "Twist"),
    "cmd_vel_stamped": Source("cmd_vel_stamped", "TwistStamped"),
    "drive": Source("drive", "AckermannDriveStamped"),
    "teleop": Source("teleop/cmd_vel", "Twist", priority=100, manual=True),
    "keyboard": Source("teleop/drive", "AckermannDriveStamped", priority=100, manual=True),
}
DEFAULT_E_STOPS = {"e_stop": EStop("e_stop"), "gamepad": EStop("gamepad/e_stop")}
