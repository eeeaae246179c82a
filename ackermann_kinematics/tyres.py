"""What the tyres can hold, and how far they slip sideways before that."""

from dataclasses import dataclass

from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.settings import Section, setting

SMOOTH_FLOOR, _GOOD_FLOOR, _LEAST_FRICTION = 0.6, 1.2, 0.05  # coefficients of friction
LEAST_STIFFNESS, MOST_STIFFNESS = 1.0, 200.0  # 1/rad
_STIFFNESS = "Lateral force over load, for each radian of slip angle; 0 if unknown"


@dataclass(frozen=True)
class Tyres(Section):
    """The friction caps every acceleration. The cornering stiffnesses decide the understeer."""

    friction: float = setting(
        0.0,
        f"Coefficient of friction on the worst floor; 0 if unknown, for {SMOOTH_FLOOR}",
        "",
        0,
        3,
    )
    cornering_stiffness_front: float = setting(0.0, _STIFFNESS, "1/rad", 0, MOST_STIFFNESS)
    cornering_stiffness_rear: float = setting(0.0, _STIFFNESS, "1/rad", 0, MOST_STIFFNESS)

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.friction < _LEAST_FRICTION:
            raise SettingError("friction", f"must be at least {_LEAST_FRICTION}, or 0 if unknown")
        if self.cornering_stiffness_front or self.cornering_stiffness_rear:
            for key in ("cornering_stiffness_front", "cornering_stiffness_rear"):
                if getattr(self, key) < LEAST_STIFFNESS:
                    raise SettingError(
                        key,
                        f"must be at least {LEAST_STIFFNESS:g} for each radian;"
                        " state the stiffness of both axles, or of neither",
                    )

    @property
    def assumed_friction(self) -> float:
        """The friction that the supervisor assumes."""
        return self.friction or SMOOTH_FLOOR

    @property
    def simulated_friction(self) -> float:
        return self.friction or _GOOD_FLOOR

    @property
    def stiffness_known(self) -> bool:
        return bool(self.cornering_stiffness_front)

    @property
    def compliances(self) -> tuple[float, float]:
        """The front and the rear slip angle for each g of cornering, in rad; 0 if unknown."""
        if not self.stiffness_known:
            return 0.0, 0.0
        return 1 / self.cornering_stiffness_front, 1 / self.cornering_stiffness_rear
