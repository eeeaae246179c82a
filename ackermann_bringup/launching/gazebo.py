"""Gazebo: its server, its worlds, and the arguments of the nodes that talk to it."""

import shlex
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from launch import Action, LaunchContext
from launch.actions import LogInfo
from launch.events.process import ProcessExited

from ackermann_bringup.launching.arguments import (
    PACKAGE,
    SimArguments,
    SimulatedCarArguments,
    WorldArguments,
)
from ackermann_bringup.launching.car import WALL_TIME, CarNodes, LaunchedCar
from ackermann_bringup.launching.gazebo_process import gazebo_process
from ackermann_bringup.launching.gazebo_window import expect_cars, window_actions
from ackermann_bringup.launching.preflight import require, require_controllers
from ackermann_bringup.launching.processes import (
    OnExit,
    essential,
    scratch_folder,
)
from ackermann_bringup.launching.rendering import renderer, server_flags
from ackermann_bringup.ros.process import REFUSED
from ackermann_description.model.gazebo_sensors import model_name
from ackermann_description.platforms import sourced_platform
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.hillside import HILLSIDE, on_hillside
from ackermann_description.world.worlds import world_to_run
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose

_PLATFORM = sourced_platform()
CLOCK_TOPIC = f"/clock@rosgraph_msgs/msg/Clock[{_PLATFORM.message('Clock')}"
_CLEAR_OF_FLOOR = 0.001  # m
_Start = TypeVar("_Start", bound=SimulatedCarArguments)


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
    """The SDF file for `world:=`, and the actions to run before it, which mostly log notes."""
    require_gazebo()
    starts = [(vehicle, Pose(start.x, start.y, start.yaw)) for vehicle, start in cars]
    renders = renderer(arguments.render_engine).works
    world, notes = world_to_run(arguments.world, starts, scratch_folder(), renders, _PLATFORM)
    return world, [expect_cars(len(cars)), *(LogInfo(msg=note) for note in notes)]


def server_and_window(world: Path, arguments: SimArguments, car: LaunchedCar) -> list[Action]:
    # The window is prepared first, because that may choose the render engine.
    window = window_actions(world, arguments, car) if arguments.gui else []
    engine = renderer(arguments.render_engine).flags
    flags = [*server_flags(), *engine, *shlex.split(arguments.gz_args), str(world)]
    return [gazebo_process("gazebo", flags, essential("gazebo")), *window]


def on_the_ground(start: _Start, world: str) -> _Start:
    """The start pose. On our hillside, it gets the height and the tilt of the ground there."""
    if world != HILLSIDE:
        return start
    ground = on_hillside(Pose(start.x, start.y, start.yaw))
    return replace(start, z=ground.z, roll=ground.roll, pitch=ground.pitch)


def create_arguments(start: SimulatedCarArguments, namespace: str) -> list[str]:
    """The arguments of `ros_gz_sim create`: the model's topic, its name and its start pose."""
    place = {"-x": start.x, "-y": start.y, "-z": start.z + _CLEAR_OF_FLOOR}
    place |= {"-R": start.roll, "-P": start.pitch, "-Y": start.yaw}
    flags = [f"{flag}={value}" for flag, value in place.items()]
    return ["-topic", "robot_description", "-name", model_name(namespace), *flags]


def world_frame_arguments(start: SimulatedCarArguments) -> list[str]:
    """The static transform from `odom` to `world`, which is the frame of the true pose.

    `world` is the child, so that a localiser can still publish the parent of `odom`.
    """
    x, y, yaw = Pose().seen_from(Pose(start.x, start.y, start.yaw))
    return f"--x {x} --y {y} --yaw {yaw} --frame-id odom --child-frame-id world".split()


def end_after_standstill(car: CarNodes) -> OnExit:
    """The supervisor's `on_exit`. After a crash, the launch ends only when the car has stopped."""

    def on_exit(event: ProcessExited, context: LaunchContext) -> Sequence[Action]:
        end = essential("supervisor")(event, context)
        if not end or event.returncode == REFUSED:
            return end
        return [
            LogInfo(msg="The supervisor has ended. The controller's timeout stops the car."),
            car.node(PACKAGE, "await_standstill", WALL_TIME, on_exit=list(end)),
        ]

    return on_exit
