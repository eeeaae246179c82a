"""Gazebo's window: when it opens, what its camera follows, and what closing it does."""

import itertools
from pathlib import Path
from typing import Any

from launch import Action, LaunchContext
from launch.actions import ExecuteProcess, LogInfo, OpaqueFunction, RegisterEventHandler, Shutdown
from launch.event_handlers import OnProcessStart
from launch.events.process import ProcessExited, ProcessStarted
from launch_ros.actions import Node

from ackermann_bringup.launching.arguments import SimArguments
from ackermann_bringup.launching.car import LaunchedCar
from ackermann_bringup.launching.gazebo_process import gazebo_process
from ackermann_bringup.launching.processes import ENDS_WITH_LAUNCH, in_order
from ackermann_bringup.launching.rendering import has_display, renderer
from ackermann_description.model.gazebo_sensors import model_name
from ackermann_description.platforms import Platform
from ackermann_description.windows.gazebo import window_layout
from ackermann_description.world.sdf_world import has_window_layout
from ackermann_kinematics.pose import Pose

_FOLLOW = "track_mode: FOLLOW"
_CAMERA_GAIN = "track_pgain: 0.1"  # for each frame; Gazebo's own 0.01 loses the car
_ONE_SOFTWARE_THREAD = {"LP_NUM_THREADS": "0"}
"""With `ogre`, the window would not wait for Mesa's threads, and would show unfinished frames."""
_CAR_COUNT = "ackermann_car_count"


def expect_cars(count: int) -> Action:
    """Record how many cars will start. Only the first call counts, which in a fleet is its own."""

    def expect(context: LaunchContext) -> None:
        context.extend_globals({_CAR_COUNT: getattr(context.locals, _CAR_COUNT, count)})

    return OpaqueFunction(function=expect)


def window_actions(world: Path, arguments: SimArguments, car: LaunchedCar) -> list[Action]:
    """Gazebo's window. Its camera follows the car, unless the world has a layout of its own."""
    rendering, platform = renderer(arguments.render_engine), car.platform
    if not (has_display() and rendering.works()):
        return [LogInfo(msg="There is no display with OpenGL, so Gazebo has no window.")]
    flags, camera = ["-g", *rendering.flags], []
    if not has_window_layout(world):
        model, start = model_name(car.namespace), Pose(arguments.x, arguments.y, arguments.yaw)
        layout = window_layout(car.vehicle, model, start, arguments.z, rendering.engine, platform)
        flags += ["--gui-config", str(car.write("window.config", layout))]
        camera = [] if platform.window_follows_by_itself else [_follow(platform)]
    environment = _ONE_SOFTWARE_THREAD if rendering.engine == "ogre" else {}
    window = [gazebo_process("gazebo_window", flags, _closed, **environment), *camera]
    return [_when_all_cars_run(window)] if platform.window_loses_new_models else window


def _when_all_cars_run(actions: list[Action]) -> Action:
    """Run the actions when every supervisor has started.

    The end of `create` would be too early, because Gazebo has then only queued the model.
    """
    started = itertools.count(1)

    def is_supervisor(action: Action) -> bool:
        return isinstance(action, Node) and action.node_executable == "supervisor"

    def on_start(_: ProcessStarted, context: LaunchContext) -> list[Action]:
        return actions if next(started) == getattr(context.locals, _CAR_COUNT) else []

    return RegisterEventHandler(OnProcessStart(target_action=is_supervisor, on_start=on_start))


def _follow(platform: Platform) -> Action:
    """Ask the camera to follow the car until its status confirms it, since a message may be lost.

    The layout names the model, but it cannot set the mode or the gain.
    """

    def topic(*words: str, **more: Any) -> Action:
        command = [platform.gazebo_command[0], "topic", "--topic", *words]
        return ExecuteProcess(cmd=command, name="gazebo_camera", prefix=ENDS_WITH_LAUNCH, **more)

    def on_status(event: ProcessExited, context: LaunchContext) -> list[Action]:
        if event.returncode or context.is_shutdown or _FOLLOW in event.action.get_stdout():
            return []
        kind = platform.message("CameraTrack")
        ask = topic("/gui/track", "--msgtype", kind, "--pub", f"{_FOLLOW}, {_CAMERA_GAIN}")
        return [in_order(ask, then=[_follow(platform)])]

    status = "/gui/currently_tracked", "--echo", "--num", "1"
    return topic(*status, cached_output=True, on_exit=on_status)


def _closed(event: ProcessExited, context: LaunchContext) -> list[Action]:
    """End the launch without an error, because the window often crashes as it closes."""
    if context.is_shutdown:
        return []
    hint = " If you did not close it, try render_engine:=ogre, or gui:=false rviz:=true."
    said = "Gazebo's window has closed, so the launch ends." + (hint if event.returncode else "")
    return [LogInfo(msg=said), Shutdown(reason="the window was closed")]
