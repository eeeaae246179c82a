"""How Gazebo's server and its window are each started."""

import os
from pathlib import Path

from ament_index_python.packages import get_packages_with_prefixes
from launch import Action
from launch.actions import ExecuteProcess

from ackermann_bringup.launching.processes import OnExit
from ackermann_description.platforms import sourced_platform
from ackermann_description.world.sdf_world import search_paths


def gazebo_process(name: str, flags: list[str], on_exit: OnExit, **environment: str) -> Action:
    """Run Gazebo without a shell, because a shell would not pass SIGINT on."""
    platform = sourced_platform()
    shares = [Path(prefix, "share", each) for each, prefix in get_packages_with_prefixes().items()]
    return ExecuteProcess(
        cmd=[*platform.gazebo_command, *flags],
        name=name,
        prefix="setpriv --pdeathsig KILL",  # Gazebo may hang on a gentler signal.
        output="screen",
        additional_env=search_paths(shares, os.environ, platform) | environment,
        sigterm_timeout="4",
        sigkill_timeout="2",
        on_exit=on_exit,
    )
