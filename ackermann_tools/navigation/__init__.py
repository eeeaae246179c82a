"""This package plans and drives to goals on the embedded simulator. See docs/sites.md."""

from ackermann_tools.navigation.leg import Leg
from ackermann_tools.navigation.navigator import Navigator

__all__ = ["Leg", "Navigator"]
