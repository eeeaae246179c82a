"""What a run's summary must mention: a touch, a fault, and what slowed the car."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.inhibits import AS_ASKED, Braking
from ackermann_kinematics.supervisor.supervisor import Decision
from ackermann_tools.report.blocks import Block, Note


@dataclass
class Incidents:
    """Each text is empty unless that has happened."""

    touch: str = ""
    touched: str = ""
    """What the car touched, such as `a wall`."""
    fault: str = ""
    held_back: float = 0.0
    """For how long the obstacle stop has held the car back, in s."""
    first_held_back: float | None = None
    slowed: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    """For how long each reason has kept the car slower than it was asked to be, in s."""
    first_slowed: float | None = None
    touch_time: float | None = None
    fault_time: float | None = None

    @property
    def failure(self) -> str:
        """Why the run has failed; empty if it has not."""
        return self.touch or self.fault

    def add_decision(self, decision: Decision, now: float, duration: float) -> None:
        if decision.fault and not self.fault:
            self.fault = f"the feedback monitor stopped the car at {now:.2f} s: {decision.fault}"
            self.fault_time = now
        reason = decision.reason
        if not reason or reason.cause in AS_ASKED:
            return
        self.slowed[str(reason)] += duration
        if self.first_slowed is None:
            self.first_slowed = now
        if reason.rule.braking is Braking.AS_NEEDED:
            self.held_back += duration
            if self.first_held_back is None:
                self.first_held_back = now

    def add_touch(self, now: float, pose: Pose, speed: float, what: str) -> None:
        self.touch_time, self.touched = now, what
        self.touch = (
            f"the car touched {what} at {now:.2f} s, at ({pose.x:.2f}, {pose.y:.2f}),"
            f" doing {abs(speed):.2f} m/s"
        )

    def results(self) -> dict[str, Any]:
        return {
            "touched": bool(self.touch),
            "fault": self.fault or None,
            "held_back": self.held_back,
            "slowed": dict(self.slowed),
        }

    def notes(self) -> list[Block]:
        notes: list[Block] = []
        if self.touch:
            notes.append(Note("Collision", self.touch, "bad", self.touch_time))
        if self.fault:
            remedy = "To drive on regardless: --set feedback.monitor=false"
            notes.append(Note("Fault", f"{self.fault}. {remedy}", "bad", self.fault_time))
        if self.slowed:
            text = "; ".join(f"{why} ({time:.2f} s)" for why, time in self.slowed.items())
            notes.append(Note("Slowed or held", text, time=self.first_slowed))
        if self.held_back:
            text = (
                f"it held the car back for {self.held_back:.2f} s in all, first at"
                f" {self.first_held_back:.2f} s. To drive without it: --set obstacles.stop=false"
            )
            notes.append(Note("Obstacle stop", text, time=self.first_held_back))
        return notes
