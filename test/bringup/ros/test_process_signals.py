"""How a node's process takes the signals that ask it to end."""

import sys

# A profile function runs at each call within the handler, and so can signal at each of them.
SIGNALLED_WITHIN_THE_HANDLER = """
import signal, sys
from ackermann_bringup.ros.process import interrupted, ros_process

with ros_process():
    handler = signal.getsignal(signal.SIGINT)
    sys.setprofile(lambda *_: signal.raise_signal(signal.SIGINT))
    handler(signal.SIGINT, None)
    sys.setprofile(None)
    print("interrupted:", interrupted.is_set())
"""


def test_a_second_signal_during_the_first_does_not_hang_the_node(bench):
    """The terminal and the launch both pass a Ctrl-C on, so two signals can be very close."""
    node = bench.start(sys.executable, "-c", SIGNALLED_WITHIN_THE_HANDLER)
    assert node.wait() == 0
    assert "interrupted: True" in node.output
