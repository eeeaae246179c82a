"""Starts the shipped launch files and nodes, and talks to them from outside.

Everything keeps to localhost, in a domain and a Gazebo partition of its own, so that a test can
never drive a real robot.
"""

import contextlib
import itertools
import math
import os
import re
import shutil
import tempfile
import time

import pytest
from process import TIMEOUT, Process

try:
    import rclpy
    from ament_index_python.packages import get_packages_with_prefixes
except ImportError:
    pytest.skip("needs ROS 2 Humble or Jazzy", allow_module_level=True)

from ackermann_msgs.msg import AckermannDrive, AckermannDriveStamped
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Header

from ackermann_description.platforms import sourced_platform

PLATFORM = sourced_platform()
PACKAGE = "ackermann_bringup"
NO_LIDAR = NO_RENDERING = "set:=lidar.enabled=false"
BEST_EFFORT = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)

_USERS_DOMAIN = os.environ.get("ROS_DOMAIN_ID", "0")
_DOMAINS = itertools.cycle(
    domain
    for domain in (60 + (os.getpid() + step) % 40 for step in range(40))
    if str(domain) != _USERS_DOMAIN
)
os.environ.update(PLATFORM.localhost_only, PYTHONUNBUFFERED="1")
os.environ[PLATFORM.variable("IP")] = "127.0.0.1"
# On localhost, Cyclone stops at 32 processes by default. Two cars with Nav2 have more.
os.environ["CYCLONEDDS_URI"] = (
    "<Discovery><MaxAutoParticipantIndex>99</MaxAutoParticipantIndex></Discovery>"
)
os.environ.pop("ROS_DISCOVERY_SERVER", None)


def needs(*packages, programs=()):
    missing = sorted({PACKAGE, *packages} - set(get_packages_with_prefixes()))
    missing += [program for program in programs if not shutil.which(program)]
    if missing:
        hint = f"needs {', '.join(missing)}: rosdep install, colcon build, and source it"
        pytest.skip(hint, allow_module_level=True)


def seconds(message):
    return message.header.stamp.sec + message.header.stamp.nanosec * 1e-9


def twist(speed, yaw_rate=0.0, sideways=0.0):
    return Twist(
        linear=Vector3(x=float(speed), y=float(sideways)), angular=Vector3(z=float(yaw_rate))
    )


def header(at):
    stamped = Header()
    stamped.stamp.sec, stamped.stamp.nanosec = divmod(round(at * 1e9), 10**9)
    return stamped


def twist_stamped(speed, yaw_rate, at):
    return TwistStamped(header=header(at), twist=twist(speed, yaw_rate))


def drive(speed, steering):
    return AckermannDriveStamped(
        drive=AckermannDrive(speed=float(speed), steering_angle=float(steering))
    )


def pose_of(odometry):
    pose = odometry.pose.pose
    return pose.position.x, pose.position.y, 2 * math.atan2(pose.orientation.z, pose.orientation.w)


class Bench:
    """One isolated ROS network, with a node of ours in it. Use it in a `with`."""

    def __init__(self, **environment):
        domain = next(_DOMAINS)
        self._folder = tempfile.TemporaryDirectory(prefix="ackermann-test-")
        self.environment = {
            **os.environ,
            "ROS_DOMAIN_ID": str(domain),
            PLATFORM.variable("PARTITION"): f"test_{os.getpid()}_{domain}",
            "ROS_HOME": self._folder.name,
            "ROS_LOG_DIR": self._folder.name,
            "TMPDIR": self._folder.name,
            **environment,
        }
        self._context = rclpy.Context()
        self._context.init(args=[], domain_id=domain)
        self.node = Node("bench", context=self._context, enable_rosout=False)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self.last_launch = None
        self._processes, self._publishers, self._records = [], {}, {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.close()
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()
        self._folder.cleanup()

    def start(self, *command, **options):
        self._processes.append(Process(command, self.environment, **options))
        return self._processes[-1]

    def ask_gazebo(self, service, kind, request):
        """Start a call of one of its services, such as `/world/empty/control`."""
        types = "--reqtype", PLATFORM.message(kind), "--reptype", PLATFORM.message("Boolean")
        tool = PLATFORM.gazebo_command[0], "service", "--timeout", "20000"
        return self.start(*tool, "-s", service, *types, "--req", request)

    def give_display(self):
        """A virtual one, if there is none, so that Gazebo can render."""
        if not self.environment.get("DISPLAY"):
            needs(programs=["Xvfb"])
            server = self.start("Xvfb", "-displayfd", "1", "-nolisten", "tcp")
            number = self.until(lambda: re.search(r"^(\d+)$", server.output, re.M), "Xvfb")[1]
            self.environment["DISPLAY"] = f":{number}"

    def launch(self, file, *arguments, **options):
        needs("ackermann_steering_controller")
        if file != "robot.launch.py":
            needs("gz_ros2_control", "ros_gz_sim", "ros_gz_bridge")
            arguments = ("gui:=false", *arguments)
        self.last_launch = self.start("ros2", "launch", PACKAGE, file, *arguments, **options)
        return self.last_launch

    def run(self, executable, *parameters, **options):
        needs()
        assignments = [word for each in parameters for word in ("-p", each)]
        return self.start("ros2", "run", PACKAGE, executable, "--ros-args", *assignments, **options)

    def until(self, condition, what, timeout=TIMEOUT):
        deadline = time.monotonic() + timeout
        while True:
            asked = time.monotonic()
            if result := condition():
                return result
            assert asked < deadline, f"waited {timeout} s in vain for {what}"
            # A slow condition must leave the messages as much time, or they would pile up.
            again = 2 * time.monotonic() - asked
            self.spin(0.01)
            while time.monotonic() < again:
                self.spin(again - time.monotonic())

    def let_pass(self, duration):
        """By the steady clock, for when the car's own has stopped."""
        end = time.monotonic() + duration
        self.until(lambda: time.monotonic() > end, f"{duration} s to pass")

    def spin(self, longest):
        self._executor.spin_once(max(0.0, longest))

    def record(self, topic, kind, qos=BEST_EFFORT):
        """A list that grows with the topic's messages."""
        if topic not in self._records:
            self._records[topic] = []
            self.node.create_subscription(kind, topic, self._records[topic].append, qos)
        return self._records[topic]

    def publisher(self, topic, kind, qos=10, heard=True):
        topic = topic.lstrip("/")
        if (topic, kind) not in self._publishers:
            publisher = self._publishers[topic, kind] = self.node.create_publisher(kind, topic, qos)
            self.until(
                lambda: not heard or publisher.get_subscription_count(), f"a reader of {topic}"
            )
        return self._publishers[topic, kind]

    def publish(self, topic, message):
        self.publisher(topic, type(message)).publish(message)

    @contextlib.contextmanager
    def repeating(self, topic, message, period=0.05):
        """Publish a message, or what a function returns, again and again."""
        make = message if callable(message) else lambda: message
        self.publish(topic, make())
        timer = self.node.create_timer(period, lambda: self.publish(topic, make()))
        try:
            yield
        finally:
            self.node.destroy_timer(timer)

    def call(self, service, kind, **request):
        client = self.node.create_client(kind, service)
        self.until(client.service_is_ready, service)
        future = client.call_async(kind.Request(**request))
        self.until(future.done, f"an answer from {service}")
        self.node.destroy_client(client)
        return future.result()


def after(messages, start, end=math.inf):
    return [message for message in messages if start <= seconds(message) <= end]


def long_cases(*cases):
    """Parameters that run only with --long."""
    as_tuples = (case if isinstance(case, tuple) else (case,) for case in cases)
    return [pytest.param(*case, marks=pytest.mark.long) for case in as_tuples]
