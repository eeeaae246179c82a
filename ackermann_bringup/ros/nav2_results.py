"""Ends a goal of one of Nav2's actions, with the reason where the platform has a field for it."""

from typing import Any

from ackermann_description.platforms import sourced_platform

RESULT_TIMEOUT = 60
"""Seconds for which rclpy keeps an ended goal with its path. Its default is 15 minutes."""


def end_goal(handle: Any, result: Any, problem: str = "", code: str | int = "UNKNOWN") -> Any:
    """End the goal, with success if there is no problem. `code` is an error code or its name."""
    if handle.is_cancel_requested:
        handle.canceled()
    elif not problem:
        handle.succeed()
    else:
        if sourced_platform().nav2_has_error_codes:
            result.error_code = getattr(result, code) if isinstance(code, str) else code
            result.error_msg = problem
        handle.abort()
    return result
