"""The datum is the place on Earth of the GPS localiser's origin. Other nodes learn it here.

The localiser latches one `NavSatFix` on `gps/datum`, whose header names the frame. It also
publishes its pose with covariance on `gps/pose`, as an `Odometry` in that frame, even while the
heading is unknown. The follower and `teach` take the pose's uncertainty from there.
"""

from rclpy.node import Node
from robot_localization.srv import FromLL, ToLL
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


class DatumServer:
    """Publishes the datum, and converts points with the same services as robot_localization."""

    def __init__(self, node: Node, frame: str) -> None:
        self.datum: Datum | None = None
        self._node, self._frame = node, frame
        self._publisher = node.create_publisher(NavSatFix, DATUM_TOPIC, LATCHED)

    def publish(self, datum: Datum, altitude: float) -> None:
        """Publish the datum, once. The services start only now, as they cannot report failure."""

        def from_degrees(request: FromLL.Request, response: FromLL.Response) -> FromLL.Response:
            given, point = request.ll_point, response.map_point
            point.x, point.y = datum.to_local(given.latitude, given.longitude)
            return response

        def to_degrees(request: ToLL.Request, response: ToLL.Response) -> ToLL.Response:
            given, point = request.map_point, response.ll_point
            point.latitude, point.longitude = datum.to_degrees(given.x, given.y)
            point.altitude = altitude
            return response

        self.datum = datum
        message = NavSatFix(latitude=datum.latitude, longitude=datum.longitude, altitude=altitude)
        message.header.frame_id = self._frame
        self._publisher.publish(message)
        self._node.create_service(FromLL, "fromLL", from_degrees)
        self._node.create_service(ToLL, "toLL", to_degrees)
