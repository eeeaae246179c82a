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

LAUNCH_OF_A_NODE_THAT_MISSES_CTRL_C = """
import sys
from launch import LaunchDescription
from launch.actions import ExecuteProcess
from ackermann_bringup.launching.processes import TIME_TO_STOP, brake_on_any_ending

NODE = '''
import signal, time
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print("started", flush=True)
signal.sigwait([signal.SIGINT])
deaf_until = time.monotonic() + 0.5
while time.monotonic() < deaf_until:
    signal.sigwait([signal.SIGINT])
'''

def generate_launch_description():
    command = [sys.executable, "-c", NODE]
    node = ExecuteProcess(cmd=command, name="deaf", output="screen", sigterm_timeout=TIME_TO_STOP)
    return LaunchDescription([brake_on_any_ending(node), node])
"""


def test_a_second_signal_during_the_first_does_not_hang_the_node(bench):
    """The terminal and the launch both pass a Ctrl-C on, so two signals can be very close."""
    node = bench.start(sys.executable, "-c", SIGNALLED_WITHIN_THE_HANDLER)
    assert node.wait() == 0
    assert "interrupted: True" in node.output


def test_the_launch_ends_a_node_that_missed_the_first_signal(bench, tmp_path):
    (tmp_path / "deaf.launch.py").write_text(LAUNCH_OF_A_NODE_THAT_MISSES_CTRL_C)
    launch = bench.start("ros2", "launch", tmp_path / "deaf.launch.py")
    bench.until(lambda: "] started" in launch.output, "the node")
    launch.ctrl_c()
    bench.until(lambda: not launch.living(), "the launch to end", timeout=30)
    assert "finished cleanly" in launch.output
