"""The `odometry` section of a vehicle file."""

from dataclasses import dataclass

from ackermann_kinematics.settings import Section, setting


@dataclass(frozen=True)
class OdometryModel(Section):
    """The sources that odometry uses, and the standard deviations of their errors."""

    steering_source: str = setting(
        "sensor",
        "Source of the heading: a measured steering angle, the steering command, steering joints"
        " that may be either, or the difference of the rear wheels."
        " Unless it is stated, `robot.launch.py` assumes no sensor",
        choices=("sensor", "command", "unknown", "rear_wheels"),
    )
    direction_source: str = setting(
        "sensor",
        "Source of the driving direction; `command` for wheel sensors that count up both ways",
        choices=("sensor", "command"),
    )
    radius_mismatch: float = setting(
        0.0, "Right rear radius minus the left, as a fraction of their mean", "", -0.2, 0.2
    )
    effective_track: float = setting(
        0.3,
        "Rear track that converts the difference of the wheels into a turn",
        "m",
        0.03,
        4,
        scales_with="rear_track",
    )
    radius_error: float = setting(
        0.01, "Systematic error of the wheel radius, as a fraction", "", 0, 0.2
    )
    steering_error: float = setting(0.003, "Systematic error of the steering angle", "rad", 0, 0.2)
    wheel_noise: float = setting(0.005, "Random error of distance, over one metre", "m", 0, 0.5)
    steering_noise: float = setting(
        0.002, "Random error of the steering angle, averaged over one metre", "rad", 0, 0.5
    )
    stiffness_error: float = setting(
        0.1, "Systematic error of a stated cornering stiffness, as a fraction", "", 0, 1
    )
    use_gyro: bool = setting(True, "Whether the IMU's gyro, if there is one, corrects the heading")
    gyro_scale_error: float = setting(
        0.01, "Systematic error of the gyro's scale, as a fraction", "", 0, 0.2
    )
    gyro_drift: float = setting(
        1e-4, "Random change of the gyro's bias, over one second", "rad/s", 0, 0.1
    )
    slip_speed: float = setting(
        0.1, "Disagreement with the IMU in speed that counts as slip", "m/s", 0.01, 100
    )
    slip_yaw_rate: float = setting(
        0.08, "Disagreement with the IMU in yaw rate that counts as slip", "rad/s", 0.01, 20
    )

    @property
    def steers_by_command(self) -> bool:
        """Whether odometry uses the calibrated steering command, which needs no sensor."""
        return self.steering_source in ("command", "unknown")

    @property
    def may_measure_steering(self) -> bool:
        """Whether the steering joints could show that the steering is stuck."""
        return self.steering_source in ("sensor", "unknown")
