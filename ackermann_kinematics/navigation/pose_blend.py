"""A smooth pose on the map, from smooth odometry and a localiser that jumps."""

import math

from ackermann_kinematics.pose import Pose, wrapped

# In turning radii.
_BLENDING_DISTANCE = 0.6
_JUMP = 0.1  # or rad


class PoseBlend:
    """A complementary filter: odometry moves the pose, and the localiser gradually corrects it.

    The correction grows with distance and not with time. At rest, the pose therefore stays the
    same, and the localiser's noise does not move the steering.
    """

    def __init__(self, radius: float, odometry: Pose, located: Pose) -> None:
        self.pose = located
        self.jumped = False
        """Whether the last correction was too large to blend in, and was applied at once."""
        self._radius, self._odometry = radius, odometry

    def reset(self, located: Pose) -> None:
        """Apply the rest of the localiser's correction at once. This is safe for a car at rest."""
        self.pose = located

    def update(self, odometry: Pose, located: Pose) -> Pose:
        """The blended pose, from the car's poses by odometry and on the map at the same instant."""
        ahead, left, turn = odometry.seen_from(self._odometry)
        self._odometry = odometry
        x, y, yaw = self.pose.advanced(ahead, left, 0.0)
        yaw += wrapped(turn)
        dx, dy, dyaw = located.x - x, located.y - y, wrapped(located.yaw - yaw)
        self.jumped = max(math.hypot(dx, dy) / self._radius, abs(dyaw)) > _JUMP
        travel = math.hypot(ahead, left) / (_BLENDING_DISTANCE * self._radius)
        gain = 1.0 if self.jumped else min(1.0, travel)
        self.pose = Pose(x + gain * dx, y + gain * dy, yaw + gain * dyaw)
        return self.pose
