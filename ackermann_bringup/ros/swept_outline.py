"""What the obstacle stop keeps clear, drawn for RViz."""

from geometry_msgs.msg import Point, Vector3
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from ackermann_bringup.ros.messages import BASE_FRAME
from ackermann_kinematics.supervisor.supervisor import Decision, Supervisor

_PERIOD = 0.1  # s
_LINE_WIDTH = 0.02  # wheelbases
_HEIGHT = 0.01  # m; just above the map
_FREE = ColorRGBA(r=0.2, g=0.9, b=0.9, a=0.8)
_HELD_BACK = ColorRGBA(r=1.0, g=0.2, b=0.2, a=0.8)


class SweptOutline:
    """The car with its margin, all along the stop that it has in hand. Red while held back."""

    def __init__(self, node: Node, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        self._publisher = node.create_publisher(Marker, "~/swept_outline", 1)
        self._drawn_at = -_PERIOD

    def publish(self, now: float, decision: Decision) -> None:
        if abs(now - self._drawn_at) < _PERIOD:
            return
        self._drawn_at = now
        if not self._publisher.get_subscription_count():
            return
        ends = []
        for outline in self._supervisor.obstacle_stop.swept_outlines():
            corners = [Point(x=each.real, y=each.imag, z=_HEIGHT) for each in outline.tolist()]
            for index, corner in enumerate(corners):
                ends += [corners[index - 1], corner]
        marker = Marker(
            header=Header(frame_id=BASE_FRAME),
            type=Marker.LINE_LIST,
            action=Marker.ADD if ends else Marker.DELETE,
            scale=Vector3(x=_LINE_WIDTH * self._supervisor.car.geometry.wheelbase),
            color=_FREE if decision.obstacle is None else _HELD_BACK,
            frame_locked=True,
            points=ends,
        )
        self._publisher.publish(marker)
