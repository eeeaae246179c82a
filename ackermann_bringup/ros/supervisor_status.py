"""Reports the supervisor's state and its reasons, on `diagnostics` and in the log."""

import time

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node

from ackermann_bringup.ros.messages import diagnostics_message
from ackermann_kinematics.car import Car
from ackermann_kinematics.supervisor.inhibits import Cause
from ackermann_kinematics.supervisor.obstacles.stop import ObstacleStop
from ackermann_kinematics.supervisor.supervisor import Decision

_START_UP = 10.0  # s after the start in which a missing part causes no warning


class SupervisorStatus:
    """Gathers what happened in the ticks between two reports."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "diagnostics", 10)
        self._began = time.monotonic()
        self._decision: Decision | None = None
        self._binding: set[str] = set()
        self._logged: set[str] = set()
        self._undercuts: set[str] = set()
        self._alarm = ""

    def on_decision(self, decision: Decision) -> bool:
        """Record a tick's decision. Return whether it must be reported at once."""
        if not self._decision:
            self._node.get_logger().info("The car is listening for commands.")
        before, self._alarm = (
            self._alarm,
            decision.stopping if decision.emergency else decision.fault,
        )
        self._decision = decision
        self._binding.update(decision.binding)
        return self._alarm != before

    def warn_of_limits(self, car: Car) -> None:
        """Warn once about each stated limit that the car's grip does not allow."""
        for undercut in car.undercut_limits():
            if undercut not in self._undercuts:
                self._undercuts.add(undercut)
                self._node.get_logger().warning(undercut)

    def report(self, stamp: Time, mistakes: list[str], waiting: str, stop: ObstacleStop) -> None:
        """Publish the diagnostics. `waiting` is the reason to give before the first tick."""
        decision = self._decision
        starting = time.monotonic() < self._began + _START_UP
        blind = [it for it in stop.blindness if not (starting and it.cause is Cause.NO_SCAN_YET)]
        mistakes = [*mistakes, *map(str, blind)] if decision else mistakes
        stopping = decision.stopping if decision else waiting
        slowed = str(decision.reason) if decision and decision.reason and not stopping else ""
        source, fault = (decision.source, decision.fault) if decision else ("", "")
        if decision or not starting:
            self._log({self._alarm, *mistakes} if decision else {waiting, *mistakes})

        level = DiagnosticStatus.WARN if mistakes or not decision else DiagnosticStatus.OK
        values = {
            "source": source or "none",
            "binding": ", ".join(sorted(self._binding)) or "none",
            "standing": stopping or "no",
            "fault": fault or "none",
            "obstacles": stop.status,
            "mistakes": "; ".join(mistakes) or "none",
        }
        parts = dict.fromkeys([stopping or f"driven by {source}", slowed, fault, *mistakes])
        summary = "; ".join(filter(None, parts))
        level = DiagnosticStatus.ERROR if self._alarm else level
        self._publisher.publish(diagnostics_message(self._node, stamp, level, summary, values))
        self._binding.clear()

    def _log(self, problems: set[str]) -> None:
        """Log each problem once, when it begins."""
        for problem in problems - self._logged - {""}:
            self._node.get_logger().warning(problem)
        self._logged = problems
