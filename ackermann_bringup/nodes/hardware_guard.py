"""`hardware_guard`: runs `ros2_control_node`, and sees that the last speed it writes is zero.

On its own, Ctrl-C would end it at speed, and its controller would write NaN on the way out. So it
runs in a session of its own, and is ended here: after the car has stopped, hardware first.
"""

import signal
import subprocess
import sys
import time

from controller_manager_msgs.srv import SetHardwareComponentState
from lifecycle_msgs.msg import State
from rclpy.node import Node
from ros2run.api import get_executable_path
from std_srvs.srv import Trigger

from ackermann_bringup.ros.process import call, interrupted, ros_process, spin_until
from ackermann_bringup.ros.standstill import await_standstill

_CLOCK_STEP = 0.2  # s
_TIMEOUT = 3.0  # s


def main() -> None:
    with ros_process():
        node = Node("hardware_guard")
        program = get_executable_path(
            package_name="controller_manager", executable_name="ros2_control_node"
        )
        manager = subprocess.Popen(
            ["setpriv", "--pdeathsig", "INT", program, *sys.argv[1:]],
            start_new_session=True,
            restore_signals=False,  # It must outlive a killed launch, and the pipe that it logs to.
        )
        supervisor = node.create_client(Trigger, "supervisor/shut_down")
        clock = _WallClock()
        spin_until(node, lambda: interrupted.is_set() or manager.poll() is not None or clock.fell())
        if manager.poll() is not None:
            sys.exit(f"ros2_control_node ended with status {manager.returncode}")
        if interrupted.is_set():
            supervisor.call_async(Trigger.Request())  # The signal may have come to us alone.
            await_standstill(node)
        _end(node, manager)
        if not interrupted.is_set():
            sys.exit(
                "The wall clock stepped back, which halts ros2_control's loop at its last speed,"
                " so the hardware was switched off. Let the clock slew, or set it beforehand."
            )


class _WallClock:
    def __init__(self) -> None:
        self._ahead = time.time() - time.monotonic()

    def fell(self) -> bool:
        """Whether it has stepped back since the last look."""
        before, self._ahead = self._ahead, time.time() - time.monotonic()
        return self._ahead < before - _CLOCK_STEP


def _end(node: Node, manager: "subprocess.Popen[bytes]") -> None:
    # Hardware that is only inactive is still written to.
    off = State(id=State.PRIMARY_STATE_UNCONFIGURED, label="unconfigured")
    service = "controller_manager/set_hardware_component_state"
    call(node, SetHardwareComponentState, service, _TIMEOUT, name="car", target_state=off)
    manager.send_signal(signal.SIGINT)
    if not spin_until(node, lambda: manager.poll() is not None, _TIMEOUT):
        manager.kill()
