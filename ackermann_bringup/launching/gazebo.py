"""Gazebo Fortress, and cars in it."""

import functools
import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from launch import Action
from launch.actions import ExecuteProcess, LogInfo, Shutdown
from launch_ros.actions import Node

import ackermann_description
from ackermann_bringup.launching.arguments import SimulatedCarArguments, WorldArguments
from ackermann_bringup.launching.processes import essential, require
from ackermann_bringup.launching.stack import Stack
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.actuators import Calibration
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose

_WORLDS = Path(ackermann_description.__file__).parent / "world"
_RENDER_PROBE = _WORLDS / "_render_probe.sdf"
_PROBE_TIMEOUT = 40  # s
_GAZEBO = ["ign", "gazebo", "--force-version", "6"]


class SimulatedCar(Stack):
    def __init__(self, arguments: SimulatedCarArguments) -> None:
        super().__init__(arguments, "gazebo")
        self._start = arguments

    @property
    def renders(self) -> bool:
        return self.vehicle.lidar.enabled or self.vehicle.camera.enabled

    def spawn(self, can_render: bool, then: Sequence[Action]) -> list[Action]:
        """Create the car, activate its controllers, start its nodes, and go on with `then`."""
        start, vehicle = self._start, self.vehicle
        notes = []
        if self.renders and not can_render:
            vehicle = vehicle.changed({"lidar.enabled": False, "camera.enabled": False})
            notes.append(
                "Gazebo cannot render on this machine, so the car has no lidar and no camera."
                " They need OpenGL 3.3: a GPU driver, or Mesa under `xvfb-run`."
            )
        if vehicle.calibration != Calibration():
            notes.append("The calibration is applied, but Gazebo's car is exactly as drawn.")
        place = {"-x": start.x, "-y": start.y, "-z": start.z + 0.001, "-Y": start.yaw}
        create = self.node(
            "ros_gz_sim",
            "create",
            arguments=[
                *("-topic", "robot_description"),
                *("-name", start.namespace.replace("/", "_") or "car"),
                *(f"{flag}={value}" for flag, value in place.items()),
            ],
            on_exit=essential(
                "creating the car", [self.controllers([*self.command_path(), *then])]
            ),
        )
        return [
            *(LogInfo(msg=note) for note in notes),
            self.description(vehicle),
            self._bridge(vehicle),
            self._world_frame(),
            create,
        ]

    def _bridge(self, vehicle: Vehicle) -> Action:
        topics = [
            (True, "ground_truth", "nav_msgs/msg/Odometry", "Odometry"),
            (vehicle.imu.enabled, "imu", "sensor_msgs/msg/Imu", "IMU"),
            (vehicle.lidar.enabled, "scan", "sensor_msgs/msg/LaserScan", "LaserScan"),
            (vehicle.camera.enabled, "camera/image_raw", "sensor_msgs/msg/Image", "Image"),
            (
                vehicle.camera.enabled,
                "camera/camera_info",
                "sensor_msgs/msg/CameraInfo",
                "CameraInfo",
            ),
        ]
        prefix = f"/{self._start.namespace}".rstrip("/")
        arguments = [
            f"{prefix}/{topic}@{ros}[ignition.msgs.{gz}" for on, topic, ros, gz in topics if on
        ]
        return self.node(
            "ros_gz_bridge",
            "parameter_bridge",
            {"use_sim_time": False},
            name="sensor_bridge",
            arguments=arguments,
        )

    def _world_frame(self) -> Action:
        """`world`, the frame of the truth, hangs under `odom`, whose parent is a localiser's."""
        start = self._start
        x, y, yaw = Pose().seen_from(Pose(start.x, start.y, start.yaw))
        place = {
            "--x": x,
            "--y": y,
            "--yaw": yaw,
            "--frame-id": "odom",
            "--child-frame-id": "world",
        }
        return self.node(
            "tf2_ros",
            "static_transform_publisher",
            {"use_sim_time": False},
            name="world_frame",
            arguments=[str(word) for pair in place.items() for word in pair],
        )


def simulation(
    arguments: WorldArguments, cars: Sequence[SimulatedCar], then: Sequence[Action] = ()
) -> list[Action]:
    """Gazebo with these cars. `then` follows when all of them run."""
    require_gazebo()
    world = _find_world(arguments.world)
    window = arguments.gui and has_display()
    can_render = (window or any(car.renders for car in cars)) and gazebo_renders()

    # Each car's plugin overwrites the process's ROS arguments, so one must run before the next.
    for car in reversed(cars):
        then = car.spawn(can_render, then)
    clock = Node(
        package="ros_gz_bridge",
        executable="parameter_bridge",
        name="clock_bridge",
        arguments=["/clock@rosgraph_msgs/msg/Clock[ignition.msgs.Clock"],
        on_exit=essential("clock_bridge"),
    )
    server = _gazebo([*_server(), *shlex.split(arguments.gz_args), str(world)], "gazebo")
    actions = [server, clock, *then]
    if window and can_render:
        actions.append(_gazebo(["-g"], "gazebo_window", [Shutdown(reason="the window was closed")]))
    elif arguments.gui:
        actions.append(LogInfo(msg="There is no display with OpenGL, so Gazebo has no window."))
    return actions


def require_gazebo() -> None:
    require("ros_gz_sim", "ros_gz_bridge", "gz_ros2_control", "ackermann_steering_controller")
    if not shutil.which(_GAZEBO[0]):
        raise AckermannError("this needs Gazebo Fortress: sudo apt install ros-humble-ros-gz")


def _gazebo(arguments: list[str], name: str, then: Sequence[Action] | None = None) -> Action:
    """Server and window are each started directly: a shell between would swallow the SIGINT."""
    paths = (os.environ.get(each) for each in ("IGN_GAZEBO_SYSTEM_PLUGIN_PATH", "LD_LIBRARY_PATH"))
    return ExecuteProcess(
        cmd=[*_GAZEBO, *arguments],
        name=name,
        output="screen",
        additional_env={"IGN_GAZEBO_SYSTEM_PLUGIN_PATH": os.pathsep.join(filter(None, paths))},
        sigterm_timeout="4",
        sigkill_timeout="2",
        on_exit=essential(name, then),
    )


def _server() -> list[str]:
    return ["-s", "-r"] if has_display() else ["-s", "-r", "--headless-rendering"]


def has_display() -> bool:
    return bool(os.environ.get("DISPLAY"))


@functools.cache
def gazebo_renders() -> bool:
    """Try it in a Gazebo of its own, because one that cannot render dies of it."""
    try:
        probe = subprocess.run(
            [*_GAZEBO, *_server(), "--iterations", "50", str(_RENDER_PROBE)],
            env={**os.environ, "IGN_PARTITION": f"render_probe_{os.getpid()}"},
            capture_output=True,
            timeout=_PROBE_TIMEOUT,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return False
    return probe.returncode == 0


def _find_world(name: str) -> Path:
    ours = {path.stem: path for path in _WORLDS.glob("[!_]*.sdf")}
    path = ours.get(name) or Path(name).expanduser()
    if not path.is_file():
        raise AckermannError(f"{name}: no such world file; ours are {', '.join(sorted(ours))}")
    return path.resolve()
