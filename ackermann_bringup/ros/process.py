"""Starts and ends a node's process. A signal only asks it to end, so it can first stop the car."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ackermann_kinematics.errors import AckermannError

_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_POLL = 0.1  # s
_ASK_AGAIN = 3.0  # s

REFUSED = 2
"""The exit status of a node that has said why it cannot go on."""


class _Flag:
    """A `threading.Event` without its lock, on which a signal within a signal would deadlock."""

    _is_set = False

    def set(self) -> None:
        self._is_set = True

    def is_set(self) -> bool:
        return self._is_set


interrupted = _Flag()


@contextmanager
def ros_process() -> Iterator[None]:
    """Start ROS. Bad input ends the process with its message."""
    for ending in _ENDINGS:
        signal.signal(ending, lambda *_: interrupted.set())
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield
    except (AckermannError, OSError) as error:
        if not interrupted.is_set():
            print(f"Error: {error}", file=sys.stderr)
            sys.exit(REFUSED)
    finally:
        # Python drops its handlers as it exits, and launch may repeat a Ctrl-C just then.
        for ending in _ENDINGS:
            signal.signal(ending, signal.SIG_IGN)
        rclpy.shutdown()


def spin_until(node: Node, done: Callable[[], object], timeout: float = float("inf")) -> bool:
    """Spin the node until `done`, or for `timeout` seconds. Return whether it was done."""
    executor, deadline = rclpy.get_global_executor(), time.monotonic() + timeout
    executor.add_node(node)
    while not done():
        if time.monotonic() > deadline:
            return False
        executor.spin_once(_POLL)
    return True


def call(node: Node, kind: Any, service: str, timeout: float, **request: Any) -> Any:
    """Call a service. Return None if it does not answer in time, or if a signal comes."""
    client, deadline = node.create_client(kind, service), time.monotonic() + timeout
    was_interrupted, response = interrupted.is_set(), None
    while not response and time.monotonic() < deadline and interrupted.is_set() == was_interrupted:
        if spin_until(node, client.service_is_ready, _POLL):
            # DDS may lose a request or its answer while the two nodes are still discovering each
            # other.
            future = client.call_async(kind.Request(**request))
            spin_until(node, future.done, _ASK_AGAIN)
            response = future.result()
    node.destroy_client(client)
    return response
