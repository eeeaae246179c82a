"""Starts processes in order, names the one that fails, and ends them all with the launch."""

import atexit
import ctypes
import os
import shutil
import signal
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from launch import Action, LaunchContext
from launch.actions import (
    LogInfo,
    OpaqueFunction,
    PopLaunchConfigurations,
    PushLaunchConfigurations,
    RegisterEventHandler,
)
from launch.event_handlers import OnProcessExit, OnProcessStart, OnShutdown
from launch.events.process import ProcessExited, ProcessStarted

from ackermann_kinematics.errors import AckermannError

OnExit = Callable[[ProcessExited, LaunchContext], Sequence[Action]]

ENDS_WITH_LAUNCH = "setpriv --pdeathsig TERM"
"""A prefix for a command. The kernel then signals the process if the launch is killed."""
TIME_TO_STOP = "3600"
"""The `sigterm_timeout` in s of a process that brakes the car, and must have time to finish."""
_SIGNAL_AGAIN = 1.0  # s


def failure(message: str) -> Action:
    """End the launch with this message. Only an exception gives it a failing status."""

    def fail(_: LaunchContext) -> None:
        raise AckermannError(message)

    return OpaqueFunction(function=fail)


def essential(name: str, may_finish: bool = False) -> OnExit:
    """An `on_exit` for a part that the car needs. It ends the launch, and names the part."""

    def on_exit(event: ProcessExited, context: LaunchContext) -> Sequence[Action]:
        if context.is_shutdown or (may_finish and event.returncode == 0):
            return []
        if event.returncode == 0:
            return [failure(f"{name} has ended, so the launch ends too")]
        return [failure(f"{name} failed with status {event.returncode}; its output is above")]

    return on_exit


def optional(name: str) -> OnExit:
    """An `on_exit` for a part that the car does not need."""

    def on_exit(event: ProcessExited, context: LaunchContext) -> Sequence[Action]:
        failed = event.returncode and not context.is_shutdown
        return [LogInfo(msg=f"{name} has failed, and the launch continues.")] if failed else []

    return on_exit


def in_order(*steps: Action, then: Sequence[Action] = ()) -> Action:
    """Run each step when the one before it has succeeded. After the last step, run `then`."""
    first, *rest = steps

    def start(context: LaunchContext) -> list[Action]:
        # When a later step starts, the group of an including file has closed, and its remappings
        # are gone. So they are saved here.
        scope = dict(context.launch_configurations)

        def go_on(event: ProcessExited, context: LaunchContext) -> list[Action]:
            if event.returncode or context.is_shutdown:
                return []
            return [
                PushLaunchConfigurations(),
                OpaqueFunction(function=lambda later: later.launch_configurations.update(scope)),
                *([in_order(*rest, then=then)] if rest else then),
                PopLaunchConfigurations(),
            ]

        return [RegisterEventHandler(OnProcessExit(target_action=first, on_exit=go_on)), first]

    return OpaqueFunction(function=start)


def brake_on_any_ending(*braking: Action) -> Action:
    """Treat SIGTERM, SIGHUP and SIGQUIT as Ctrl-C, and pass it at once to the braking processes.

    By default, `launch` dies of those three signals. In a terminal it also passes no SIGINT on,
    because it assumes a Ctrl-C, which the terminal sends to every process.
    """

    def on_start(started: ProcessStarted, context: LaunchContext) -> Action:
        def interrupt(*_: object) -> None:
            if started.action.return_code is None:
                os.kill(started.pid, signal.SIGINT)
                # Some libraries swallow a signal that arrives while they are being imported.
                context.asyncio_loop.call_later(_SIGNAL_AGAIN, interrupt)

        return RegisterEventHandler(OnShutdown(on_shutdown=interrupt))

    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    for ending in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        if signal.getsignal(ending) != signal.SIG_IGN:
            # A handler in Python would wake launch's own, which abandons the processes.
            ctypes.CDLL(None).signal(ending, ctypes.pythonapi.PyErr_SetInterrupt)
    ours = OnProcessStart(target_action=lambda process: process in braking, on_start=on_start)
    return RegisterEventHandler(ours)


def scratch_folder() -> Path:
    """A folder for generated files, which lasts as long as the launch's process."""
    folder = Path(tempfile.mkdtemp(prefix="ackermann-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
