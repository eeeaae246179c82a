"""The life of a node's process: a signal asks it to end, and leaves it time to stop the car."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ackermann_kinematics.errors import AckermannError

_POLL = 0.1  # s

interrupted = threading.Event()


@contextmanager
def ros_process() -> Iterator[None]:
    """Start ROS. Bad input ends the process with its message and status 2."""
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda *_: interrupted.set())
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield
    except (AckermannError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        rclpy.shutdown()


def spin_until(node: Node, done: Callable[[], object], timeout: float = float("inf")) -> bool:
    """Serve the node until `done`, or for `timeout` seconds. Say whether it was done."""
    executor, deadline = rclpy.get_global_executor(), time.monotonic() + timeout
    executor.add_node(node)
    while not done():
        if time.monotonic() > deadline:
            return False
        executor.spin_once(_POLL)
    return True


def call(node: Node, kind: Any, service: str, timeout: float, **request: Any) -> Any:
    """A service's response, or None if it gives none in time."""
    client = node.create_client(kind, service)
    response = None
    if spin_until(node, client.service_is_ready, timeout):
        future = client.call_async(kind.Request(**request))
        spin_until(node, future.done, timeout)
        response = future.result()
    node.destroy_client(client)
    return response
