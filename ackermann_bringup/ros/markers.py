"""The supervisor's markers for RViz: the area that it keeps clear, and why it holds the car."""

import textwrap

from geometry_msgs.msg import Point, Vector3
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from ackermann_bringup.ros.messages import BASE_FRAME
from ackermann_kinematics.supervisor.inhibits import AS_ASKED
from ackermann_kinematics.supervisor.supervisor import Decision, Supervisor

_PERIOD = 0.1  # s
_LINE_WIDTH, _LETTER_HEIGHT, _TEXT_ABOVE = 0.02, 0.3, 1.5  # wheelbases
_LETTERS_IN_A_LINE = 36
_HEIGHT = 0.01  # m; just above the map
_FREE = ColorRGBA(r=0.2, g=0.9, b=0.9, a=0.8)
_HELD_BACK = ColorRGBA(r=1.0, g=0.2, b=0.2, a=0.8)
_TEXT = ColorRGBA(r=1.0, g=0.45, b=0.0, a=1.0)


class Markers:
    def __init__(self, node: Node, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        self._outline = node.create_publisher(Marker, "~/swept_outline", 1)
        self._reason = node.create_publisher(Marker, "~/reason", 1)
        self._drawn_at = -_PERIOD

    def publish(self, now: float, decision: Decision) -> None:
        if abs(now - self._drawn_at) < _PERIOD:
            return
        self._drawn_at = now
        for publisher, draw in (self._outline, self._swept_outline), (self._reason, self._text):
            if publisher.get_subscription_count():
                marker = draw(decision, self._supervisor.car.geometry.wheelbase)
                marker.header, marker.frame_locked = Header(frame_id=BASE_FRAME), True
                marker.action = Marker.ADD if marker.points or marker.text else Marker.DELETE
                publisher.publish(marker)

    def _swept_outline(self, decision: Decision, size: float) -> Marker:
        """The area that the car would cover if it braked now. An obstacle turns it red."""
        ends = []
        for outline in self._supervisor.obstacle_stop.swept_footprints():
            corners = [Point(x=each.real, y=each.imag, z=_HEIGHT) for each in outline.tolist()]
            for index, corner in enumerate(corners):
                ends += [corners[index - 1], corner]
        return Marker(
            type=Marker.LINE_LIST,
            scale=Vector3(x=_LINE_WIDTH * size),
            color=_HELD_BACK if "obstacles.stop" in decision.binding else _FREE,
            points=ends,
        )

    def _text(self, decision: Decision, size: float) -> Marker:
        """The reason as text, unless the car only waits for a command or was asked to stop."""
        marker = Marker(type=Marker.TEXT_VIEW_FACING, color=_TEXT)
        marker.pose.position = Point(x=size / 2, z=_TEXT_ABOVE * size)
        # RViz uses x as the width of a space, which would otherwise be about a metre.
        marker.scale = Vector3(x=_LETTER_HEIGHT * size / 2, z=_LETTER_HEIGHT * size)
        if (why := decision.reason) and why.cause not in AS_ASKED:
            marker.text = textwrap.fill(str(why), _LETTERS_IN_A_LINE)
        return marker
