"""The supervisor says why: on `diagnostics`, and in its log."""

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node

from ackermann_bringup.ros.messages import diagnostics_message
from ackermann_kinematics.supervisor.supervisor import Decision


class SupervisorStatus:
    """Gathers what happened in the ticks between two reports."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "diagnostics", 10)
        self._decision: Decision | None = None
        self._binding: set[str] = set()
        self._logged: set[str] = set()

    def note(self, decision: Decision) -> None:
        self._decision = decision
        self._binding.update(decision.binding)

    def report(self, stamp: Time, mistakes: list[str]) -> None:
        decision = self._decision
        stopping = decision.stopping if decision else "waiting for the steering in joint_states"
        source = decision.source if decision else ""
        emergency = [stopping] if decision and decision.emergency else []
        # A mistake is logged when it begins, not for as long as it lasts.
        for mistake in {*emergency, *mistakes} - self._logged:
            self._node.get_logger().warning(mistake)
        self._logged = {*emergency, *mistakes}

        level = DiagnosticStatus.WARN if mistakes or not decision else DiagnosticStatus.OK
        values = {
            "source": source or "none",
            "binding": ", ".join(sorted(self._binding)) or "none",
            "standing": stopping or "no",
            "mistakes": "; ".join(mistakes) or "none",
        }
        summary = "; ".join([stopping or f"driven by {source}", *mistakes])
        level = DiagnosticStatus.ERROR if emergency else level
        self._publisher.publish(diagnostics_message(self._node, stamp, level, summary, values))
        self._binding.clear()
