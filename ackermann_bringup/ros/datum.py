"""How the GPS localiser tells other nodes where on Earth its frame is.

It latches one `NavSatFix` on `gps/datum`: the origin of the frame that the header names. It also
publishes its pose with covariance on `gps/pose`, as an `Odometry` in that frame, even while the
heading is unknown. The follower and `teach` take the pose's uncertainty from there.
"""

from rclpy.node import Node
from sensor_msgs.msg import NavSatFix

from ackermann_bringup.ros.messages import LATCHED
from ackermann_kinematics.geodesy import Datum

DATUM_TOPIC, POSE_TOPIC = "gps/datum", "gps/pose"


class DatumListener:
    def __init__(self, node: Node) -> None:
        self.datum: Datum | None = None
        """None until a localiser has published one."""
        self.frame = ""
        node.create_subscription(NavSatFix, DATUM_TOPIC, self._on_datum, LATCHED)

    def _on_datum(self, message: NavSatFix) -> None:
        self.datum, self.frame = Datum(message.latitude, message.longitude), message.header.frame_id
