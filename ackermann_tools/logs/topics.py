"""Chooses which of a bag's topics has which role."""

import re
from collections.abc import Collection, Mapping, Sequence

from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.logs.bag import Bag
from ackermann_tools.logs.wheel_signals import speed_joints

COMMANDS = ("AckermannDriveStamped", "AckermannDrive", "Twist", "TwistStamped")
POSES = ("Odometry", "PoseStamped", "PoseWithCovarianceStamped", "TransformStamped")
POSITIONS = ("PointStamped", "NavSatFix")

_TRUTH = re.compile(r"truth|mocap|vicon|optitrack|qualisys|vrpn|slam|amcl|/pf/|reference", re.I)
_NOT_THE_CAR = re.compile(r"goal|initial|target|look_?ahead|clicked", re.I)
_PEEK = 20  # messages, in case several publishers share a topic


class Topics:
    """Chooses topics. `named` is what the user gave with `option`; an empty name means none."""

    def __init__(self, bag: Bag, named: Mapping[str, str], option: str) -> None:
        self._bag, self._option = bag, option
        in_full = {topic.lstrip("/"): topic for topic in bag.types}
        self._named = {role: in_full.get(name.lstrip("/"), name) for role, name in named.items()}

    def choose(self, role: str, types: Collection[str], *choices: Sequence[str]) -> str:
        """The topic that the user named, or else that of the first non-empty list, or ""."""
        if role in self._named:
            topic = self._named[role]
            if topic and self._bag.types.get(topic) not in types:
                raise self.refusal(f"{topic} cannot give {role}", role, self.of_type(types))
            return topic
        found = next(filter(None, choices), [])
        # If the user named a topic of one car, prefer that car's namespace.
        cars = {_namespace(topic) for topic in self._named.values()}
        found = [topic for topic in found if _namespace(topic) in cars] or found
        if len(found) > 1:
            raise self.refusal(f"several topics could give {role}", role, found)
        return found[0] if found else ""

    def refusal(self, problem: str, role: str, choices: Sequence[str]) -> AckermannError:
        remedy = f"choose with {self._option} {role}=TOPIC from {', '.join(choices)}"
        if not choices:
            remedy = f"record one; it has {', '.join(sorted(self._bag.types)) or 'no messages'}"
        return AckermannError(f"{self._bag.path}: {problem}; {remedy}")

    def of_type(self, types: Collection[str], *endings: str) -> list[str]:
        """The topics of these types. With `endings`, only those names, in any namespace."""
        return sorted(
            topic
            for topic, kind in self._bag.types.items()
            if kind in types and (not endings or is_named(topic, *endings))
        )

    def references(self) -> list[str]:
        """The pose topics that do not come from the wheels. `Odometry` needs a telling name."""
        return [
            topic
            for topic in self.of_type(POSES)
            if not _NOT_THE_CAR.search(topic)
            and (self._bag.types[topic] != "Odometry" or _TRUTH.search(topic))
        ]

    def positions(self) -> list[str]:
        return [topic for topic in self.of_type(POSITIONS) if not _NOT_THE_CAR.search(topic)]

    def odometries(self) -> list[str]:
        return [topic for topic in self.of_type(["Odometry"]) if not _TRUTH.search(topic)]

    def joint_states(self, car: Car) -> list[str]:
        """The topics with measured states of the car's wheels or motor."""
        wanted = set(speed_joints(car))
        return [
            topic
            for topic in self.of_type(["JointState"])
            if not is_named(topic, "actuators/joints")
            and any(wanted & set(each.name) for each in self._bag.first(topic, _PEEK))
        ]


def is_named(topic: str, *names: str) -> bool:
    return f"/{topic}".endswith(tuple(f"/{name}" for name in names))


def _namespace(topic: str) -> str:
    return topic.lstrip("/").rpartition("/")[0].partition("/")[0]
