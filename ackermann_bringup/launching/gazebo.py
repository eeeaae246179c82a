"""Gazebo: its processes, its worlds, and the arguments of the nodes that talk to it."""

import itertools
import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from ament_index_python.packages import get_packages_with_prefixes
from launch import Action, LaunchContext
from launch.actions import ExecuteProcess, LogInfo, OpaqueFunction, RegisterEventHandler, Shutdown
from launch.event_handlers import OnProcessStart
from launch.events.process import ProcessExited, ProcessStarted
from launch_ros.actions import Node

from ackermann_bringup.launching.arguments import (
    PACKAGE,
    SimArguments,
    SimulatedCarArguments,
    WorldArguments,
)
from ackermann_bringup.launching.car import WALL_TIME, CarNodes, LaunchedCar
from ackermann_bringup.launching.preflight import require, require_controllers
from ackermann_bringup.launching.processes import (
    ENDS_WITH_LAUNCH,
    OnExit,
    essential,
    in_order,
    scratch_folder,
)
from ackermann_bringup.launching.rendering import has_display, renderer, server_flags
from ackermann_bringup.ros.process import REFUSED
from ackermann_description.model.gazebo_sensors import model_name
from ackermann_description.platforms import sourced_platform
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.windows.gazebo import window_layout
from ackermann_description.world.sdf_world import has_window_layout, search_paths
from ackermann_description.world.worlds import world_to_run
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose

_PLATFORM = sourced_platform()
CLOCK_TOPIC = f"/clock@rosgraph_msgs/msg/Clock[{_PLATFORM.message('Clock')}"
_WINDOW_TIMEOUT = "300000"  # ms
_CAMERA_GAIN = "track_mode: USE_LAST, track_pgain: 0.1"
_CAR_COUNT = "ackermann_car_count"
_CLEAR_OF_FLOOR = 0.001  # m


def require_gazebo() -> None:
    require("ros_gz_sim", "ros_gz_bridge", "gz_ros2_control")
    require_controllers()
    if not shutil.which(_PLATFORM.gazebo_command[0]):
        raise AckermannError(
            f"this needs Gazebo {_PLATFORM.gazebo}: {_PLATFORM.install_hint('ros_gz')}"
        )


def prepare_world(
    arguments: WorldArguments, cars: Sequence[tuple[Vehicle, SimulatedCarArguments]]
) -> tuple[Path, list[Action]]:
    """The SDF file to run for `world:=`, and actions to run first: mostly notes on it."""
    require_gazebo()
    starts = [(vehicle, Pose(start.x, start.y, start.yaw)) for vehicle, start in cars]
    renders = renderer(arguments.render_engine).works
    world, notes = world_to_run(arguments.world, starts, scratch_folder(), renders, _PLATFORM)
    return world, [_expect_cars(len(cars)), *(LogInfo(msg=note) for note in notes)]


def server_and_window(world: Path, arguments: SimArguments, car: LaunchedCar) -> list[Action]:
    # The window comes first, as it may be what makes the choice of an engine.
    window = _window(world, arguments, car) if arguments.gui else []
    if window and _PLATFORM.window_loses_new_models:
        window = [_when_all_cars_run(window)]
    engine = renderer(arguments.render_engine).flags
    flags = [*server_flags(), *engine, *shlex.split(arguments.gz_args), str(world)]
    return [_process("gazebo", flags, essential("gazebo")), *window]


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


def _expect_cars(count: int) -> Action:
    """The first count holds: a fleet gives its own before its first car says one."""

    def expect(context: LaunchContext) -> None:
        context.extend_globals({_CAR_COUNT: getattr(context.locals, _CAR_COUNT, count)})

    return OpaqueFunction(function=expect)


def _when_all_cars_run(actions: list[Action]) -> Action:
    """The end of `create` would be too early: Gazebo has then only queued the model."""
    started = itertools.count(1)

    def is_supervisor(action: Action) -> bool:
        return isinstance(action, Node) and action.node_executable == "supervisor"

    def on_start(_: ProcessStarted, context: LaunchContext) -> list[Action]:
        return actions if next(started) == getattr(context.locals, _CAR_COUNT) else []

    return RegisterEventHandler(OnProcessStart(target_action=is_supervisor, on_start=on_start))


def _window(world: Path, arguments: SimArguments, car: LaunchedCar) -> list[Action]:
    """It follows the car, unless the world brings a layout of its own."""
    rendering = renderer(arguments.render_engine)
    if not (has_display() and rendering.works()):
        return [LogInfo(msg="There is no display with OpenGL, so Gazebo has no window.")]
    flags = ["-g", *rendering.flags]
    if has_window_layout(world):
        return [_process("gazebo_window", flags, _window_closed)]
    model, start = model_name(car.namespace), Pose(arguments.x, arguments.y, arguments.yaw)
    layout = window_layout(car.vehicle, model, start, arguments.z, rendering.engine, _PLATFORM)
    flags += ["--gui-config", str(car.write("window.config", layout))]
    window = _process("gazebo_window", flags, _window_closed)
    return [window] if _PLATFORM.window_follows_by_itself else [window, _follow(model)]


def _follow(model: str) -> Action:
    """The request waits for the window, and the window for the model that its layout names."""
    types = ["--reqtype", _PLATFORM.message("StringMsg"), "--reptype", _PLATFORM.message("Boolean")]
    request = ["--service", "/gui/follow", *types, "--req", f'data: "{model}"']
    # The camera moves by this gain in each frame. It is 0.01 at first, and no layout can set it.
    gain = ["--msgtype", _PLATFORM.message("CameraTrack"), "--pub", _CAMERA_GAIN]

    def tool(*words: str) -> Action:
        command = [_PLATFORM.gazebo_command[0], *words]
        return ExecuteProcess(cmd=command, name="gazebo_camera", prefix=ENDS_WITH_LAUNCH)

    return in_order(
        tool("service", *request, "--timeout", _WINDOW_TIMEOUT),
        tool("topic", "--topic", "/gui/track", *gain),
    )


def _window_closed(event: ProcessExited, context: LaunchContext) -> list[Action]:
    """That ends the launch, and is no failure: the window often crashes as it closes."""
    if context.is_shutdown:
        return []
    hint = " If you did not close it, try render_engine:=ogre, or gui:=false rviz:=true."
    said = "Gazebo's window has closed, so the launch ends." + (hint if event.returncode else "")
    return [LogInfo(msg=said), Shutdown(reason="the window was closed")]


def _process(name: str, flags: list[str], on_exit: OnExit) -> Action:
    """Server and window are each started directly: a shell between would swallow the SIGINT."""
    shares = [Path(prefix, "share", each) for each, prefix in get_packages_with_prefixes().items()]
    return ExecuteProcess(
        cmd=[*_PLATFORM.gazebo_command, *flags],
        name=name,
        prefix="setpriv --pdeathsig KILL",  # It may hang on a signal, with nobody left to insist.
        output="screen",
        additional_env=search_paths(shares, os.environ, _PLATFORM),
        sigterm_timeout="4",
        sigkill_timeout="2",
        on_exit=on_exit,
    )
