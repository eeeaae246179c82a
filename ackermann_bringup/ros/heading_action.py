"""The behaviour trees' step that finds the heading of a car with GPS, before Nav2 plans."""

from collections.abc import Callable
from typing import Any

from nav2_msgs.action import Wait
from rclpy.action import ActionServer, CancelResponse
from rclpy.node import Node
from rclpy.task import Future

from ackermann_bringup.ros.costmaps import Costmaps
from ackermann_bringup.ros.nav2_results import RESULT_TIMEOUT
from ackermann_bringup.ros.pose_source import PoseReading
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.navigation.heading_finder import HeadingFinder

_SAY_EVERY = 5.0  # s


class HeadingAction:
    """Serves `~/find_heading`. Its type is `Wait`, because every behaviour tree can call that."""

    def __init__(self, node: Node, costmaps: Costmaps, finder: Callable[[], HeadingFinder]) -> None:
        self._log, self._costmaps, self._new_finder = node.get_logger(), costmaps, finder
        self._finder: HeadingFinder | None = None
        self._outcome = Future()
        self._was_lost = True
        ActionServer(
            node,
            Wait,
            "~/find_heading",
            self._find,
            cancel_callback=self._cancel,
            result_timeout=RESULT_TIMEOUT,
        )

    def command(self, now: float, located: PoseReading, sent: Motion) -> Command | None:
        """The command for this tick, or None if the car is not searching for its heading."""
        self._was_lost |= not located.uncertainty.heading_known
        if not (finder := self._finder) or located.problem:
            return None
        command = finder.command(now, located.uncertainty, sent)
        if finder.found or finder.failure:
            self.end(finder.failure)
        elif not located.uncertainty.heading_known:
            self._log.info(f"Before the plan: {finder.reason}.", throttle_duration_sec=_SAY_EVERY)
        return command

    def end(self, failure: str) -> None:
        if self._finder:
            self._finder = None
            self._outcome.set_result(failure)

    async def _find(self, handle: Any) -> Wait.Result:
        self.end("a new goal has replaced this one")
        failure = ""
        if self._was_lost and not handle.is_cancel_requested:
            self._finder, self._outcome = self._new_finder(), Future()
            if not (failure := await self._outcome):
                # Without a heading, the scans were drawn into the costmap in the wrong direction.
                self._was_lost = False
                await self._costmaps.clear()
        if handle.is_cancel_requested:
            handle.canceled()
        elif failure:
            self._log.error(f"Stopped: {failure}")
            handle.abort()
        else:
            handle.succeed()
        return Wait.Result()

    def _cancel(self, _: Any) -> CancelResponse:
        self.end("the goal was cancelled")
        return CancelResponse.ACCEPT
