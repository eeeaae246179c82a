"""Chooses the stock controller of each driven axle. Each stops its wheels when commands stop."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.axles import Axle


class Drive(NamedTuple):
    """A controller that takes a twist, and turns the wheels of one axle."""

    name: str
    plugin: str
    steers: bool
    """Whether it also sets steering joints. It then has other topics and parameters."""

    @property
    def package(self) -> str:
        return self.plugin.partition("/")[0]

    @property
    def command_topic(self) -> str:
        return f"{self.name}/{'reference' if self.steers else 'cmd_vel'}"

    @property
    def state_topic(self) -> str:
        """The topic on which the controller publishes after each update."""
        return f"{self.name}/{'controller_state' if self.steers else 'odom'}"


_DIFF_DRIVE = "diff_drive_controller/DiffDriveController"
ACKERMANN = Drive(
    "ackermann_steering_controller",
    "ackermann_steering_controller/AckermannSteeringController",
    steers=True,
)
SINGLE_WHEEL = Drive(
    "centre_wheel_controller", "bicycle_steering_controller/BicycleSteeringController", steers=True
)
"""This controller is sent only straight twists, so the joint that it steers stays at zero."""
PAIRS = {
    axle: Drive(f"{axle}_wheels_controller", _DIFF_DRIVE, steers=False)
    for axle in ("front", "rear")
}
DRIVES = (ACKERMANN, SINGLE_WHEEL, *PAIRS.values())


def drives(vehicle: Vehicle) -> dict[Drive, Axle]:
    """Return the controller of each driven axle, in the order of `vehicle.driven.axles`."""
    axles = vehicle.driven.axles
    chosen = [PAIRS[axle.name] if axle.track else SINGLE_WHEEL for axle in axles]
    if vehicle.steering.layout.like_a_car:
        chosen[0] = ACKERMANN  # This controller supports no other layout.
    return dict(zip(chosen, axles, strict=True))


def drive_twists(vehicle: Vehicle, spins: Sequence[float]) -> Iterator[tuple[float, float]]:
    """Yield each controller's speed and yaw rate for the wheel speeds `spins`, in rad/s."""
    rim_speeds = (vehicle.geometry.wheel_radius * spin for spin in spins)
    for axle in vehicle.driven.axles:
        if axle.track:
            left, right = next(rim_speeds), next(rim_speeds)
            yield (left + right) / 2, (right - left) / axle.track
        else:
            yield next(rim_speeds), 0.0
