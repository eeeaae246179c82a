"""Plans and drives to goals on the embedded simulator. docs/sites.md describes its public names."""

from ackermann_tools.navigation.leg import Leg
from ackermann_tools.navigation.navigator import Navigator

__all__ = ["Leg", "Navigator"]
