"""A motor board on topics, and the real car's launch with it."""

import math
import sys
import time
from pathlib import Path

from car_harness import Car
from plant import STEERING, WHEELS, Plant
from ros_harness import NO_LIDAR, PLATFORM, header, needs

# isort: split
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState, Joy
from support import ROOT

GEOMETRY = "geometry: {wheelbase: 0.5, rear_track: 0.3, wheel_radius: 0.06}\n"
GEOMETRY += "lidar: {enabled: false}\n"
RADIUS = 0.06
F1TENTH = ROOT / "examples" / "f1tenth.yaml"
LB, B, X, Y = 9, 1, 2, 3
# This plugin publishes every write, NaN and all.
TOPIC_PLUGIN = {
    "humble": "topic_based_ros2_control/TopicBasedSystem",
    "jazzy": "joint_state_topic_hardware_interface/JointStateTopicSystem",
}[PLATFORM.name]
ON_TOPICS = f"""
hardware:
  plugin: {TOPIC_PLUGIN}
  parameters:
    joint_commands_topic: /board/commands
    joint_states_topic: /board/states
    trigger_joint_command_threshold: -1
    note: "a colon: and ${{a}} <b> #c"
"""


class Board:
    """Obeys joint targets, and reports its joints. Without a target for `timeout`, it stops."""

    def __init__(self, bench, commands, states, timeout=math.inf, wheel_angles=(0.0, 0.0)):
        self.plant = Plant(RADIUS, period=0)
        self.plant.angles = list(wheel_angles)
        self.written = bench.record(commands, JointState)
        self._states = bench.publisher(states, JointState, heard=False)
        self._timeout, self._stepped_at = timeout, time.time()
        self._count, self._told_at = 0, 0.0
        self.unmeasured = 0.0  # the steering's velocity
        bench.node.create_timer(0.02, self._step)

    def speeds(self, since=0):
        """The car's speed in each write from that one on. A NaN stops the motors."""
        sums = (sum(each.velocity[-2:]) for each in self.written[since:])
        return [0.0 if math.isnan(each) else RADIUS * each / 2 for each in sums]

    @property
    def speed(self):
        return self.speeds(-1)[0] if self.written else 0.0

    def _step(self):
        now, speeds, angles = time.time(), (0.0, 0.0), self.plant.angles
        if len(self.written) > self._count:
            self._count, self._told_at = len(self.written), now
        if self.written and now < self._told_at + self._timeout:
            last = self.written[-1]
            speeds = last.velocity[-2:] if self.speed else speeds
            angles = last.position[:2] if math.isfinite(last.position[0]) else angles
        self.plant.step(now, now - self._stepped_at, speeds, angles)
        self._stepped_at = now
        if report := self.plant.joint_states(now):
            stamp, joints = report
            names, positions, velocities = zip(*joints, strict=True)
            assert names == WHEELS + STEERING
            velocities = [self.unmeasured if math.isnan(v) else float(v) for v in velocities]
            self._states.publish(
                JointState(
                    header=header(stamp), name=names, position=positions, velocity=velocities
                )
            )


def car_on_topics(bench, folder, *arguments, wheel_angles=(0.0, 0.0), **options):
    """Start robot.launch.py with ros2_control. The car also has its `launch` and its `board`."""
    needs(TOPIC_PLUGIN.partition("/")[0])
    (folder / "car.yaml").write_text(GEOMETRY + ON_TOPICS)
    board = Board(bench, "board/commands", "board/states", wheel_angles=wheel_angles)
    if PLATFORM.name == "jazzy":
        board.unmeasured = math.nan  # Its plugin fails at a number for a state that a joint lacks.
    launch = bench.launch("robot.launch.py", f"vehicle:={folder}/car.yaml", *arguments, **options)
    board.plant.fault = "stuck steering"  # The plugin writes zeros until a controller has spoken.
    car = Car(bench).ready()
    car.let_pass(0.1)
    car.launch, car.board, board.plant.fault = launch, board, ""
    return car


def car_on_board(bench, *arguments, timeout=0.3):
    """The same without ros2_control."""
    board = Board(bench, "actuators/joints", "joint_states", timeout)
    launch = bench.launch("robot.launch.py", "controller:=false", NO_LIDAR, *arguments)
    car = Car(bench).ready()
    car.launch, car.board = launch, board
    return car


def car_on_vesc(bench, vehicle, *arguments, imperfect=False):
    """robot.launch.py on the VESC's stand-in. The car also has its `truth`."""
    stand_in = Path(__file__).with_name("vesc_stand_in.py")
    if not imperfect:
        bench.start(sys.executable, stand_in)
    elif not bench.node.count_publishers("/mocap"):
        bench.start(ROOT / ".venv/bin/python", stand_in, "--imperfect")  # It has MuJoCo.
    car = Car(bench)
    car.truth = car.record("mocap", Odometry)
    bench.until(lambda: car.truth, "the stand-in")
    car.sent.clear()
    car.launch = bench.launch("robot.launch.py", f"vehicle:={vehicle}", *arguments)
    return car.ready()


def pad(throttle=0.0, steering=0.0, *buttons):
    """A pad's state, as game_controller_node gives it."""
    axes = [float(steering), float(throttle), 0.0, 0.0, 0.0, 0.0]
    return Joy(axes=axes, buttons=[int(index in buttons) for index in range(21)])
