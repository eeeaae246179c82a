"""Sends goals to the shipped Nav2 launch, and judges each trip by the true pose."""

import itertools
import math
import re
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from car_harness import Car
from ros_harness import NO_RENDERING, after, needs, pose_of

# isort: split
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient

from ackermann_bringup.ros import messages
from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.map_file import write_map
from ackermann_description.world.room import Room
from ackermann_kinematics.pose import wrapped

needs("nav2_bt_navigator", "nav2_smac_planner", "nav2_regulated_pure_pursuit_controller")

from nav2_msgs.action import NavigateThroughPoses, NavigateToPose  # noqa: E402
from nav2_msgs.srv import ClearEntireCostmap  # noqa: E402

BY_TRUE_POSE = ("localization:=truth", NO_RENDERING)
READY = "Nav2 is ready"
_TIMEOUT = 900.0  # s


class Trip(NamedTuple):
    """From a goal being sent until the car rests."""

    succeeded: bool
    distance_off: float
    angle_off: float
    localiser_off: float
    """How far Nav2's last idea of the pose is from the truth."""
    localiser_turned: float
    clearance: float
    length: float
    duration: float
    reversals: int
    poses: np.ndarray

    def within(self, tolerance):
        """In m and in rad."""
        return self.succeeded and max(self.distance_off, self.angle_off) <= tolerance

    def __str__(self):
        return (
            f"{'succeeded' if self.succeeded else 'FAILED'} {self.distance_off:.3f} m and"
            f" {self.angle_off:.3f} rad off, {self.clearance:.2f} m from a wall;"
            f" {self.length:.1f} m in {self.duration:.1f} s with {self.reversals} reversals"
        )


def clearance(vehicle, poses, walls):
    """The least distance from the car's footprint, taken every centimetre or so, to any wall."""
    tail, nose, side = vehicle.footprint
    corners = [tail - side * 1j, nose - side * 1j, nose + side * 1j, tail + side * 1j]
    edges = itertools.pairwise([*corners, corners[0]])
    outline = np.concatenate([np.linspace(start, end, 70) for start, end in edges])
    x, y, yaw = np.asarray(poses, float).T[:, :, None]
    points = x + y * 1j + outline * np.exp(yaw * 1j)
    return min(
        np.hypot(
            points.real - points.real.clip(west, east), points.imag - points.imag.clip(south, north)
        ).min()
        for west, east, south, north in walls
    )


def own_map(folder):
    """The launch argument for a map of the default car's room, in a new folder."""
    folder.mkdir()
    grid = Room.around(load_vehicle()).grid()
    return f"map:={write_map(grid, folder / 'room.yaml')}"


def pose_message(x, y, yaw):
    message = PoseStamped()
    message.header.frame_id = "map"
    position, orientation = message.pose.position, message.pose.orientation
    position.x, position.y = float(x), float(y)
    orientation.z, orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return message


class NavigatingCar(Car):
    """Starts navigation.launch.py, and waits until it takes goals."""

    longest_trip = 120.0  # s of the simulation

    def __init__(self, bench, *arguments, vehicle="default", namespace=""):
        super().__init__(bench, namespace)
        self.vehicle = load_vehicle(vehicle)
        self.walls = Room.around(self.vehicle).walls
        self.truth = self.record("ground_truth", Odometry)
        self._believed = (math.nan,) * 3
        self._clients = {
            kind: ActionClient(bench.node, kind, self.prefix + name)
            for kind, name in [
                (NavigateToPose, "navigate_to_pose"),
                (NavigateThroughPoses, "navigate_through_poses"),
            ]
        }
        own = [f"vehicle:={vehicle}", "rviz:=false", *[f"namespace:={namespace}"] * bool(namespace)]
        launch = self.launch = bench.launch("navigation.launch.py", *own, *arguments)
        bench.until(lambda: READY in launch.output or launch.popen.poll(), "Nav2", _TIMEOUT)
        assert launch.popen.poll() is None
        self.ready()

    @property
    def pose(self):
        return pose_of(self.truth[-1])

    def send(self, *route):
        """One pose, or several to drive through. Returns the goal's handle."""
        poses = [pose_message(*pose) for pose in route]
        if len(poses) == 1:
            client, goal = self._clients[NavigateToPose], NavigateToPose.Goal(pose=poses[0])
        else:
            client = self._clients[NavigateThroughPoses]
            goal = NavigateThroughPoses.Goal(poses=poses)
        self.bench.until(client.server_is_ready, "the navigator")
        sending = client.send_goal_async(goal, self._on_feedback)
        self.bench.until(sending.done, "the goal to be taken")
        assert sending.result().accepted
        return sending.result()

    def _on_feedback(self, message):
        self._believed = messages.pose_of(message.feedback.current_pose.pose)

    def ask_gazebo(self, service, kind, request):
        commands = " ".join(" ".join(each.cmdline()) for each in self.launch.living())
        world = ElementTree.parse(re.search(r"/\S+\.sdf", commands)[0]).find("world").get("name")
        asking = self.bench.ask_gazebo(f"/world/{world}/{service}", kind, request)
        self.bench.until(lambda: asking.popen.poll() is not None, f"Gazebo to {service}")
        assert "true" in asking.output

    def place(self, pose, model="car", height=0.001):
        """Move a model. A car that is localised by the truth also forgets what it has seen."""
        x, y, yaw = pose
        turn = f"orientation {{z: {math.sin(yaw / 2)} w: {math.cos(yaw / 2)}}}"
        self.ask_gazebo(
            "set_pose", "Pose", f'name: "{model}" position {{x: {x} y: {y} z: {height}}} {turn}'
        )
        if model == "car":
            self.bench.until(lambda: math.dist(self.pose[:2], (x, y)) < 0.01, "the move")
            self.let_pass(1.2)  # for the localiser and the scans to follow
            for costmap in (
                {"global", "local"} if "controller_server" in self.launch.output else {"global"}
            ):
                self.bench.call(
                    f"{costmap}_costmap/clear_entirely_{costmap}_costmap", ClearEntireCostmap
                )
            self.let_pass(0.6)

    def cancel(self, handle):
        handle.cancel_goal_async()
        result = handle.get_result_async()
        self.bench.until(result.done, "the goal to be cancelled")
        assert result.result().status == GoalStatus.STATUS_CANCELED

    def go(self, *route):
        start = self.now
        return self.trip(self.send(*route), route[-1], start)

    def trip(self, handle, goal, start):
        result = handle.get_result_async()
        self.bench.until(
            lambda: result.done() or self.now > start + self.longest_trip,
            "the trip's end",
            _TIMEOUT,
        )
        if not result.done():
            handle.cancel_goal_async()
            self.bench.until(result.done, "the goal to end")
        self.rests()
        duration = self.now - start
        self.let_pass(0.3)
        poses = np.array([pose_of(each) for each in after(self.truth, start)])
        speeds = [each.drive.speed for each in after(self.sent, start)]
        ways = [speed > 0 for speed in speeds if abs(speed) >= self.vehicle.commands.deadband]
        trip = Trip(
            result.result().status == GoalStatus.STATUS_SUCCEEDED,
            math.dist(poses[-1, :2], goal[:2]),
            abs(wrapped(poses[-1, 2] - goal[2])),
            math.dist(poses[-1, :2], self._believed[:2]),
            abs(wrapped(poses[-1, 2] - self._believed[2])),
            clearance(self.vehicle, poses, self.walls),
            np.hypot(*np.diff(poses[:, :2], axis=0).T).sum(),
            duration,
            sum(one != other for one, other in itertools.pairwise(ways)),
            poses,
        )
        print(f"{np.round(goal, 2)}: {trip}")
        return trip


def joined(bench, folder, *arguments):
    """Nav2 in the default room, for a car that runs and has a localiser."""
    joining = "join:=real", "localization:=external", own_map(folder / "map")
    return NavigatingCar(bench, *joining, *arguments)
