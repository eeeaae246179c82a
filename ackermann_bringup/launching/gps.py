"""What the launch files need to know of a GPS, real or simulated."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from ackermann_description.model.bridge import EXACT_FIXES
from ackermann_description.model.gazebo_sensors import Output
from ackermann_description.vehicle.vehicle import Vehicle, parse_assignments, section_from
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.gps.fix import RTK_NOISE
from ackermann_kinematics.gps.simulated import Reception
from ackermann_kinematics.settings import setting


@dataclass(frozen=True, kw_only=True)
class _SeededReception(Reception):
    seed: int = setting(0, "The random seed of the noise", "", 0, 2**31)


def with_receiver(stated: dict[str, object]) -> dict[str, object]:
    """The settings of a simulated car, with an RTK receiver if it has no GPS."""
    if Vehicle.from_settings(stated).gps.enabled:
        return stated
    return {"gps.noise": RTK_NOISE, **stated, "gps.enabled": True}


def require_receiver(vehicle: Vehicle) -> None:
    """Refuse a real or running car without a GPS, since its antenna's place cannot be guessed."""
    if not vehicle.gps.enabled:
        raise SettingError(
            "gps.enabled",
            "localization:=gps needs it true in the vehicle file, with the antenna's x, y and z,"
            " and the topic of the receiver's fixes",
        )


def receiver_parameters(reception: str) -> Mapping[str, object]:
    """The parameters of the `gps_receiver` node, from the text of `reception:=`."""
    return asdict(section_from(_SeededReception, parse_assignments(shlex.split(reception))))


def through_receiver(outputs: Sequence[Output], vehicle: Vehicle) -> list[Output]:
    """Gazebo's outputs, with the GPS fixes redirected to the `gps_receiver` node."""
    fixes = ("gps", vehicle.gps.topic) if vehicle.gps.enabled else None
    return [
        each._replace(ros_topic=EXACT_FIXES) if (each.kind, each.ros_topic) == fixes else each
        for each in outputs
    ]
