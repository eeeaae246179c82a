"""How the embedded simulator's car and floor differ from the vehicle file."""

from dataclasses import asdict, dataclass, replace

from ackermann_description.vehicle.uncalibrated import uncalibrated
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.gps.simulated import Reception
from ackermann_kinematics.settings import setting
from ackermann_kinematics.tyres import LEAST_STIFFNESS, MOST_STIFFNESS, Tyres

MEASURABLE = (
    *("wheelbase_scale", "radius_scale", "radius_mismatch"),
    *("steering_gain", "steering_offset", "lag_scale", "steering_delay"),
)
"""The errors that a calibration measures."""
_STIFFNESSES = ("cornering_stiffness_front", "cornering_stiffness_rear")
# The slip gain of MuJoCo's tyres with parallel front wheels, in 1/rad.
_RIGID_SCRUB, _SLIPPING_SCRUB = 0.05, 0.14


@dataclass(frozen=True)
class TrueCar(Reception):
    """By default the car is exactly as drawn, and its sensors are perfect, except a GPS."""

    wheelbase_scale: float = setting(
        1.0, "True wheelbase, as a multiple of the file's", "", 0.7, 1.5
    )
    radius_scale: float = setting(
        1.0, "True wheel radius, as a multiple of the file's", "", 0.8, 1.2
    )
    radius_mismatch: float = setting(
        0.0, "Right radius minus left radius, as a fraction of their mean", "", -0.1, 0.1
    )
    steering_gain: float = setting(1.0, "True angle = gain × command + offset", "", -2, 2)
    steering_offset: float = setting(0.0, "True angle at a command of zero", "rad", -0.3, 0.3)
    lag_scale: float = setting(1.0, "True steering lag, as a multiple of the file's", "", 0, 20)
    steering_delay: float = setting(0.0, "Dead time of the steering", "s", 0, 1)
    keep_calibration: bool = setting(
        False, "Whether the file's calibration applies even to a car with none of these errors"
    )
    cornering_stiffness_front: float = setting(
        0.0, "Stiffness of the true front tyres; 0 for the file's", "1/rad", 0, MOST_STIFFNESS
    )
    cornering_stiffness_rear: float = setting(
        0.0, "Stiffness of the true rear tyres; 0 for the file's", "1/rad", 0, MOST_STIFFNESS
    )
    friction: float = setting(0.0, "Friction of the true tyres; 0 for the file's", "", 0, 3)
    mass_scale: float = setting(
        1.0,
        "True mass, as a multiple of the file's; the tyres slip more by the same factor",
        "",
        0.5,
        2,
    )
    rigid_tyres: bool = setting(
        False, "Whether the tyres have no slip angle, whatever the file says"
    )
    reversed_joint: str = setting(
        "none",
        "A joint whose axis points the wrong way: of the steering, at a wheel that steers",
        choices=("none", "rear_left", "rear_right", "front_left", "front_right", "centre"),
    )
    noise: bool = setting(False, "Whether sensors have the noise that the vehicle file gives")
    gyro_scale: float = setting(1.0, "The gyro reads scale × yaw rate + bias", "", -100, 100)
    gyro_bias: float = setting(0.0, "What the gyro reads at rest", "rad/s", -1, 1)
    pose_noise: float = setting(0.0, "Noise on the position that a tracker sees", "m", 0, 1)
    seed: int = setting(0, "Seed of all noise", "", 0, 2**31)
    slope: float = setting(0.0, "The floor rises along x at this angle", "rad", -0.5, 0.5)
    imu_orientation: bool = setting(True, "Whether the IMU knows its tilt, or only feels gravity")
    patch_friction: float = setting(0.03, "Friction of a slippery patch of floor", "", 0.005, 3)
    patch_x: float = setting(0.0, "The middle of the patch", "m", -1000, 1000)
    patch_y: float = setting(0.0, "The middle of the patch", "m", -1000, 1000)
    patch_size: float = setting(0.0, "The side of the square patch; 0 for none", "m", 0, 2000)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rigid_tyres and any(getattr(self, key) for key in _STIFFNESSES):
            raise SettingError(
                "rigid_tyres", "such tyres have no cornering stiffness; set only one"
            )

    @property
    def differences(self) -> str:
        """The settings that differ from the defaults, as `--true` takes them."""
        changed = {key: new for key, new in asdict(self).items() if new != getattr(TrueCar, key)}
        return ", ".join(f"{key}={str(value).lower()}" for key, value in changed.items())

    def tyres(self, filed: Tyres) -> Tyres:
        """The true car's tyres. `filed` are those of its vehicle file."""
        friction = self.friction or filed.friction
        if self.rigid_tyres:
            return Tyres(friction)
        stiffnesses = (getattr(self, key) or getattr(filed, key) for key in _STIFFNESSES)
        loaded = (each / self.mass_scale for each in stiffnesses)
        return Tyres(
            friction, *(it and min(max(it, LEAST_STIFFNESS), MOST_STIFFNESS) for it in loaded)
        )

    def on_patch(self, x: float, y: float) -> bool:
        return 2 * max(abs(x - self.patch_x), abs(y - self.patch_y)) < self.patch_size


def as_simulated(
    vehicle: Vehicle, truth: TrueCar, is_plant: bool = False
) -> tuple[Vehicle, TrueCar]:
    """A car without errors is driven without corrections, and has the file's steering delay.

    A user's plant has errors of its own, as a real car has.
    """
    if vehicle.odometry.direction_source == "command":
        vehicle = vehicle.changed({"odometry.direction_source": "sensor"})  # It has a sign.
    if (
        is_plant
        or truth.keep_calibration
        or any(getattr(truth, key) != getattr(TrueCar, key) for key in MEASURABLE)
    ):
        return vehicle, truth
    delay = vehicle.calibration.steering_delay
    scrub = _SLIPPING_SCRUB if truth.tyres(vehicle.tyres).stiffness_known else _RIGID_SCRUB
    settings = uncalibrated(vehicle.settings(), scrub) | {"calibration.steering_delay": delay}
    return Vehicle.from_settings(settings), replace(truth, steering_delay=delay)
