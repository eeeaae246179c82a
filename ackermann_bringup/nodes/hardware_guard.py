"""The `hardware_guard` node: runs `ros2_control_node`, and makes sure its last speed is zero.

Ctrl-C would end that process while the car moves, and its controller would write NaN as it exits.
So it runs in its own session. This node waits until the car has stopped, switches the hardware off,
and only then ends the process.
"""

import signal
import subprocess
import sys
import time
from collections.abc import Callable

from controller_manager_msgs.srv import SetHardwareComponentState
from lifecycle_msgs.msg import State
from rcl_interfaces.msg import Log
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from ros2run.api import get_executable_path
from std_srvs.srv import Trigger

from ackermann_bringup.ros.process import call, interrupted, ros_process, spin_until
from ackermann_bringup.ros.standstill import await_standstill
from ackermann_description.platforms import Platform, sourced_platform

_CLOCK_STEP = 0.2  # s
_TIMEOUT = 3.0  # s
_SET_STATE = "controller_manager/set_hardware_component_state"


def main() -> None:
    with ros_process():
        node, platform = Node("hardware_guard"), sourced_platform()
        program = get_executable_path(
            package_name="controller_manager", executable_name="ros2_control_node"
        )
        manager = subprocess.Popen(
            ["setpriv", "--pdeathsig", "INT", program, *sys.argv[1:]],
            start_new_session=True,
            restore_signals=False,  # It must survive a killed launch, and a closed log pipe.
        )
        supervisor = node.create_client(Trigger, "supervisor/shut_down")

        def ending() -> bool:
            return interrupted.is_set() or manager.poll() is not None

        if _refuses_hardware(node, platform, ending):
            _interrupt(node, manager)
            sys.exit("ros2_control could not start the hardware")
        clock = _WallClock()
        spin_until(
            node, lambda: ending() or (platform.loop_follows_wall_clock and clock.stepped_back())
        )
        if manager.poll() is not None:
            sys.exit(f"ros2_control_node ended with status {manager.returncode}")
        if interrupted.is_set():
            supervisor.call_async(Trigger.Request())  # Perhaps only this process got the signal.
            await_standstill(node)
        _end(node, manager)
        if not interrupted.is_set():
            sys.exit(
                "The wall clock stepped back, which halts ros2_control's loop at its last speed,"
                " so the hardware was switched off. Let the clock slew, or set it beforehand."
            )


def _refuses_hardware(node: Node, platform: Platform, ending: Callable[[], bool]) -> bool:
    """Wait for the controller manager, and return whether it has failed to start the hardware.

    The manager only logs that failure, and keeps running.
    """
    manager = f"{node.get_namespace()}/controller_manager".strip("/").replace("/", ".")
    refusals = []

    def on_log(line: Log) -> None:
        if line.name == manager and platform.hardware_refusal in line.msg:
            refusals.append(line)

    with_history = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    log = node.create_subscription(Log, "/rosout", on_log, with_history)
    service = node.create_client(SetHardwareComponentState, _SET_STATE)
    spin_until(node, lambda: refusals or service.service_is_ready() or ending())
    node.destroy_subscription(log)
    node.destroy_client(service)
    return bool(refusals)


class _WallClock:
    def __init__(self) -> None:
        self._ahead = time.time() - time.monotonic()

    def stepped_back(self) -> bool:
        """Whether the wall clock has stepped back since the last call."""
        before, self._ahead = self._ahead, time.time() - time.monotonic()
        return self._ahead < before - _CLOCK_STEP


def _end(node: Node, manager: "subprocess.Popen[bytes]") -> None:
    # ros2_control still writes to inactive hardware, so it must be unconfigured.
    off = State(id=State.PRIMARY_STATE_UNCONFIGURED, label="unconfigured")
    call(node, SetHardwareComponentState, _SET_STATE, _TIMEOUT, name="car", target_state=off)
    _interrupt(node, manager)


def _interrupt(node: Node, manager: "subprocess.Popen[bytes]") -> None:
    manager.send_signal(signal.SIGINT)
    if not spin_until(node, lambda: manager.poll() is not None, _TIMEOUT):
        manager.kill()
