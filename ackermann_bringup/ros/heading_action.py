"""The step of our behaviour trees that gives a car with GPS its heading, before any plan."""

from collections.abc import Callable
from typing import Any

from nav2_msgs.action import Wait
from rclpy.action import ActionServer, CancelResponse
from rclpy.node import Node
from rclpy.task import Future

from ackermann_bringup.ros.costmaps import Costmaps
from ackermann_bringup.ros.nav2_results import RESULT_TIMEOUT
from ackermann_bringup.ros.pose_source import Located
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.navigation.heading_finder import HeadingFinder

_SAY_EVERY = 5.0  # s


class HeadingAction:
    """Serves `~/find_heading`. It is a `Wait`, because every tree can call one of those."""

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

    def command(self, now: float, located: Located, sent: Motion) -> Command | None:
        """Call it at every tick. None while no heading is sought."""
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
