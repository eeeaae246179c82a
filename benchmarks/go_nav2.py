"""Nav2's side of go.py, in the Python of ROS. It prints the records of one trial as JSON."""

import contextlib
import itertools
import json
import sys
import tempfile
from pathlib import Path

import go_scenes as scenes
from nav2_harness import NavigatingCar, pose_message
from navigation_scenes import walls_of
from ros_harness import PLATFORM, Bench

# isort: split
from action_msgs.msg import GoalStatus
from nav2_msgs.action import ComputePathToPose
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionClient

from ackermann_bringup.ros.messages import LATCHED
from ackermann_description.navigation.files import SETTINGS_FILE, nav2_files
from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.map_file import write_map

_STARTUP = 600  # s; Smac first fills a large table
_LOST_AFTER = 40  # s; four times Smac's time limit
_LETHAL = 100  # the cost of a wall


def smac(preset, name):
    """Whether the planner server, with our settings and the bare map, plans each leg."""
    vehicle, poses = load_vehicle(preset, {"lidar.enabled": False}), scenes.poses(preset, name)
    with tempfile.TemporaryDirectory() as folder, Bench() as bench:
        files = nav2_files(
            vehicle, Path(folder), "predictive", map_file=scenes.map_file(name), platform=PLATFORM
        )
        settings = Path(folder, SETTINGS_FILE)
        settings.write_text(files[SETTINGS_FILE], "utf-8")
        frames = "--frame-id", "map", "--child-frame-id", "base_footprint"
        x, y, _ = poses[0]
        bench.start(
            "ros2", "run", "tf2_ros", "static_transform_publisher", "--x", x, "--y", y, *frames
        )
        own = "--ros-args", "--params-file", settings
        bench.start("ros2", "run", "nav2_map_server", "map_server", *own)
        planner = bench.start("ros2", "run", "nav2_planner", "planner_server", *own)
        manager = bench.start(
            *("ros2", "run", "nav2_lifecycle_manager", "lifecycle_manager", "--ros-args"),
            *("-p", "autostart:=true", "-p", "bond_timeout:=0.0"),
            *("-p", "node_names:=[map_server, planner_server]"),
        )
        bench.until(lambda: "Managed nodes are active" in manager.output, "Smac", _STARTUP)
        client = ActionClient(bench.node, ComputePathToPose, "compute_path_to_pose")
        bench.until(client.server_is_ready, "the planner")
        # The server also answers before its costmap has the map, with a path through the walls.
        costmaps = bench.record("global_costmap/costmap", OccupancyGrid, qos=LATCHED)
        bench.until(lambda: costmaps and _LETHAL in costmaps[-1].data, "the costmap", _STARTUP)
        server = planner.child("planner_server")
        for start, goal in itertools.pairwise(poses):
            ends = {"start": pose_message(*start), "goal": pose_message(*goal)}
            before = sum(server.cpu_times()[:2])
            planned = _plans(bench, client, ComputePathToPose.Goal(use_start=True, **ends))
            yield {"planned": planned, "cpu": sum(server.cpu_times()[:2]) - before}


def _plans(bench, client, goal):
    """Humble's server may never start a goal that comes just after the last one, so ask twice."""
    for _ in range(2):
        sending = client.send_goal_async(goal)
        bench.until(sending.done, "the goal to be taken")
        result = sending.result().get_result_async()
        with contextlib.suppress(AssertionError):
            bench.until(result.done, "a plan", _LOST_AFTER)
            return result.result().status == GoalStatus.STATUS_SUCCEEDED
    raise AssertionError("the planner does not answer")


def fortress(preset):
    """The first goals in the depot, one after another.

    The clearance from the depot's many walls is not measured. That would take seconds, in which
    the simulation runs on, and they would count towards the next goal's time.
    """
    start, *goals = scenes.poses(preset, "depot")[: scenes.ON_FORTRESS[preset] + 1]
    with _car_in(preset, scenes.map_file("depot"), start) as car:
        for goal in goals:
            trip = car.go(goal)
            if not trip.succeeded:
                car.place(goal)  # The next leg must start where it does for `go`.
            yield {
                "reached": trip.succeeded,
                "time": trip.duration,
                "reversals": int(trip.reversals),
            }


def doorway(preset, cells):
    """Through the door, and back again."""
    grid, start, goal = scenes.doorway(preset, int(cells))
    with tempfile.TemporaryDirectory() as folder:
        # This trial is about the door, so a busy machine must not reach Smac's time limit.
        patient = Path(folder, "patient.yaml")
        patient.write_text(
            "planner_server: {ros__parameters: {GridBased: {max_planning_time: 90.0}}}"
        )
        file = write_map(grid, Path(folder, "door.yaml"))
        with _car_in(preset, file, start, f"params_file:={patient}") as car:
            car.walls = walls_of(grid)
            for trip in map(car.go, (goal, start)):
                yield {"reached": trip.succeeded, "clearance": float(trip.clearance)}


@contextlib.contextmanager
def _car_in(preset, file, start, *arguments):
    place = [f"{name}:={value}" for name, value in start._asdict().items()]
    with Bench() as bench:
        bench.give_display()
        yield NavigatingCar(
            bench, f"world:={file}", "localization:=truth", *place, *arguments, vehicle=preset
        )


if __name__ == "__main__":
    trial, *arguments = sys.argv[1:]
    with contextlib.redirect_stdout(sys.stderr):
        records = list(globals()[trial](*arguments))
    print(json.dumps(records))
