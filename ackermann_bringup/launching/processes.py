"""Start order by events, and failures by name."""

import atexit
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from ament_index_python.packages import get_packages_with_prefixes
from launch import Action, LaunchContext
from launch.actions import OpaqueFunction
from launch.events.process import ProcessExited

from ackermann_kinematics.errors import AckermannError

OnExit = Callable[[ProcessExited, LaunchContext], Sequence[Action]]


def failure(message: str) -> Action:
    """Ends the launch with this message. Only an exception gives it a status other than zero."""

    def fail(_: LaunchContext) -> None:
        raise AckermannError(message)

    return OpaqueFunction(function=fail)


def essential(name: str, then: Sequence[Action] | None = None) -> OnExit:
    """An `on_exit` that ends the launch, naming the part.

    With `then`, the part may finish: those actions follow if it ends well.
    """

    def on_exit(event: ProcessExited, context: LaunchContext) -> Sequence[Action]:
        if context.is_shutdown:
            return []
        if then is not None and event.returncode == 0:
            return then
        return [failure(f"{name} failed with status {event.returncode}; its own words are above")]

    return on_exit


def require(*packages: str) -> None:
    """Say what to install, before anything starts."""
    if missing := sorted(set(packages) - get_packages_with_prefixes().keys()):
        names = " ".join(f"ros-humble-{package.replace('_', '-')}" for package in missing)
        raise AckermannError(f"this needs {', '.join(missing)}: sudo apt install {names}")


def scratch_folder() -> Path:
    """A folder for generated files, which lasts as long as the launch's process."""
    folder = Path(tempfile.mkdtemp(prefix="ackermann-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
