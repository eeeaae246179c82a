"""Gazebo Fortress: its processes, its worlds, and the arguments of the nodes that talk to it."""

import functools
import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ament_index_python.packages import get_packages_with_prefixes
from launch import Action, LaunchContext
from launch.actions import ExecuteProcess, LogInfo, Shutdown
from launch.events.process import ProcessExited

from ackermann_bringup.launching.arguments import PACKAGE, SimulatedCarArguments
from ackermann_bringup.launching.car import WALL_TIME, CarNodes
from ackermann_bringup.launching.preflight import require, require_controllers
from ackermann_bringup.launching.processes import OnExit, essential, scratch_folder
from ackermann_bringup.ros.process import REFUSED
from ackermann_description.model.gazebo_sensors import model_name
from ackermann_description.platforms import sourced_platform
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.map_world import EMPTY_WORLD
from ackermann_description.world.sdf_world import search_paths
from ackermann_description.world.worlds import world_to_run
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose

CLOCK_TOPIC = "/clock@rosgraph_msgs/msg/Clock[ignition.msgs.Clock"

_RENDER_PROBE = EMPTY_WORLD.with_name("_render_probe.sdf")
_PROBE_TIMEOUT = 40  # s
_GAZEBO = ["ign", "gazebo", "--force-version", "6"]
_CLEAR_OF_FLOOR = 0.001  # m


def require_gazebo() -> None:
    require("ros_gz_sim", "ros_gz_bridge", "gz_ros2_control")
    require_controllers()
    if not shutil.which(_GAZEBO[0]):
        raise AckermannError("this needs Gazebo Fortress: sudo apt install ros-humble-ros-gz")


def prepare_world(
    name: str, cars: Sequence[tuple[Vehicle, SimulatedCarArguments]]
) -> tuple[Path, list[Action]]:
    """The SDF file to run for `world:=name`, and notes on it."""
    require_gazebo()
    starts = [(vehicle, Pose(start.x, start.y, start.yaw)) for vehicle, start in cars]
    world, notes = world_to_run(name, starts, scratch_folder(), renders, sourced_platform())
    return world, [LogInfo(msg=note) for note in notes]


def server(world: Path, gz_args: str) -> Action:
    flags = [*_server_flags(), *shlex.split(gz_args), str(world)]
    return _process("gazebo", flags, essential("gazebo"))


def window() -> Action:
    """Closing it ends the launch."""
    if not (has_display() and renders()):
        return LogInfo(msg="There is no display with OpenGL, so Gazebo has no window.")
    return _process("gazebo_window", ["-g"], lambda *_: [Shutdown(reason="the window was closed")])


def create_arguments(start: SimulatedCarArguments, namespace: str) -> list[str]:
    """For `ros_gz_sim create`: the model from `robot_description`, its name and its place."""
    place = {"-x": start.x, "-y": start.y, "-z": start.z + _CLEAR_OF_FLOOR, "-Y": start.yaw}
    flags = [f"{flag}={value}" for flag, value in place.items()]
    return ["-topic", "robot_description", "-name", model_name(namespace), *flags]


def world_frame_arguments(start: SimulatedCarArguments) -> list[str]:
    """`world`, the frame of the truth, hangs under `odom`, whose parent is a localiser's."""
    x, y, yaw = Pose().seen_from(Pose(start.x, start.y, start.yaw))
    return f"--x {x} --y {y} --yaw {yaw} --frame-id odom --child-frame-id world".split()


def end_after_standstill(car: CarNodes) -> OnExit:
    """The supervisor's `on_exit`. If it died, the launch ends once the controller has stopped."""

    def on_exit(event: ProcessExited, context: LaunchContext) -> Sequence[Action]:
        end = essential("supervisor")(event, context)
        if not end or event.returncode == REFUSED:
            return end
        return [
            LogInfo(msg="The supervisor has ended. The controller's timeout stops the car."),
            car.node(PACKAGE, "await_standstill", WALL_TIME, on_exit=list(end)),
        ]

    return on_exit


def has_display() -> bool:
    return bool(os.environ.get("DISPLAY"))


@functools.cache
def renders() -> bool:
    """Try it in a Gazebo of its own, because one that cannot render dies of it."""
    try:
        probe = subprocess.run(
            [*_GAZEBO, *_server_flags(), "--iterations", "50", str(_RENDER_PROBE)],
            env={**os.environ, "IGN_PARTITION": f"render_probe_{os.getpid()}"},
            capture_output=True,
            timeout=_PROBE_TIMEOUT,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return False
    return probe.returncode == 0


def _process(name: str, flags: list[str], on_exit: OnExit) -> Action:
    """Server and window are each started directly: a shell between would swallow the SIGINT."""
    shares = [Path(prefix, "share", each) for each, prefix in get_packages_with_prefixes().items()]
    return ExecuteProcess(
        cmd=[*_GAZEBO, *flags],
        name=name,
        prefix="setpriv --pdeathsig KILL",  # It may hang on a signal, with nobody left to insist.
        output="screen",
        additional_env=search_paths(shares, os.environ, sourced_platform()),
        sigterm_timeout="4",
        sigkill_timeout="2",
        on_exit=on_exit,
    )


def _server_flags() -> list[str]:
    return ["-s", "-r"] if has_display() else ["-s", "-r", "--headless-rendering"]
