"""Forward-mode differentiation, so that a constraint can be written as its formula."""

from dataclasses import dataclass

from ackermann_kinematics.tracking.interior_point import NEXT, OVERLAP, Terms
from ackermann_kinematics.tracking.polyline import Array


@dataclass(frozen=True)
class Expression:
    """A value at each point of a closed curve, with its slopes as `Terms` has them."""

    values: Array
    slopes: dict[int, Array | float]

    @staticmethod
    def of(unknowns: Array, unknown: int, ahead: int = 0) -> "Expression":
        """One unknown of each point, or of the point that is `ahead` points later."""
        count = len(unknowns) - OVERLAP
        return Expression(unknowns[ahead : ahead + count, unknown], {ahead * NEXT + unknown: 1.0})

    def weighted(self, weight: Array | float) -> Terms:
        return Terms(weight, self.values, self.slopes)

    def __add__(self, other: "Expression | Array | float") -> "Expression":
        if not isinstance(other, Expression):
            return Expression(self.values + other, self.slopes)
        summed = {key: self.slopes.get(key, 0.0) + slope for key, slope in other.slopes.items()}
        return Expression(self.values + other.values, self.slopes | summed)

    def __sub__(self, other: "Expression | Array | float") -> "Expression":
        return self + other * -1.0

    def __rsub__(self, other: float) -> "Expression":
        return self * -1.0 + other

    def __mul__(self, other: "Expression | Array | float") -> "Expression":
        if not isinstance(other, Expression):
            return Expression(self.values * other, self._slopes_times(other))
        return self * other.values + Expression(0 * self.values, other._slopes_times(self.values))

    def __truediv__(self, other: "Expression | float") -> "Expression":
        return self * other**-1.0

    def __pow__(self, power: float) -> "Expression":
        values = self.values**power
        return Expression(values, self._slopes_times(power * values / self.values))

    def _slopes_times(self, factor: Array | float) -> dict[int, Array | float]:
        return {key: slope * factor for key, slope in self.slopes.items()}
