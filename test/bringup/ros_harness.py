"""Starts the shipped launch files and nodes, and watches and drives them from outside.

Everything keeps to localhost, in a domain and a Gazebo partition of its own, so that a test can
never drive a real robot.
"""

import contextlib
import itertools
import math
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

try:
    import rclpy
    from ament_index_python.packages import get_packages_with_prefixes
except ImportError:
    pytest.skip("needs ROS 2 Humble or Jazzy", allow_module_level=True)

import psutil
from ackermann_msgs.msg import AckermannDrive, AckermannDriveStamped
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from ackermann_description.platforms import sourced_platform

PLATFORM = sourced_platform()
PACKAGE = "ackermann_bringup"
TIMEOUT = 90.0
NO_RENDERING = "set:=lidar.enabled=false"
BEST_EFFORT = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)

_USERS_DOMAIN = os.environ.get("ROS_DOMAIN_ID", "0")
_DOMAINS = itertools.cycle(
    domain
    for domain in (60 + (os.getpid() + step) % 40 for step in range(40))
    if str(domain) != _USERS_DOMAIN
)
os.environ.update(PLATFORM.localhost_only, PYTHONUNBUFFERED="1")
os.environ[PLATFORM.variable("IP")] = "127.0.0.1"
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


class Process:
    """A command in a session of its own, with its output kept."""

    def __init__(self, command, environment, **options):
        self._log = Path(tempfile.mkstemp(prefix="ackermann-test-")[1])
        with self._log.open("w") as log:
            self.popen = subprocess.Popen(
                # Under nohup or in the background, these would be ignored.
                ["env", "--default-signal=INT,HUP", *map(str, command)],
                **{"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, **options},
                env=environment,
                start_new_session=True,
            )
        self._family = {psutil.Process(self.popen.pid)}

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def living(self):
        """It and all that it has been seen to start, as far as they still run."""
        alive = []
        for process in list(self._family):
            with contextlib.suppress(psutil.NoSuchProcess):
                self._family.update(process.children(recursive=True))
        for process in self._family:
            with contextlib.suppress(psutil.NoSuchProcess):
                if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    alive.append(process)
        return alive

    def child(self, executable):
        [found] = [
            process
            for process in self.living()
            if any(word.endswith(f"/{executable}") for word in process.cmdline()[:2])
        ]
        return found

    def ctrl_c(self):
        self.living()
        os.killpg(self.popen.pid, signal.SIGINT)

    def warnings(self):
        """The lines in which the launch, or a node of ours, warns or reports an error."""
        ours = r"^\[(?:(?:supervisor|odometry)-\d+\] \[)?(?:WARN|WARNING|ERROR)\].*"
        return re.findall(ours, self.output, re.M)

    def wait(self):
        return self.popen.wait(TIMEOUT)

    def close(self):
        for process in self.living():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self.popen.wait()
        print(self.output)
        self._log.unlink()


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


class Car:
    """A running car, as its topics show it. Its time is that of the supervisor's stamps."""

    def __init__(self, bench, namespace=""):
        self.bench, self.prefix = bench, f"/{namespace}/".replace("//", "/")
        self.sent = self.record("supervisor/sent", AckermannDriveStamped)
        self.joint_states = self.record("joint_states", JointState)
        self.diagnostics = self.record("diagnostics", DiagnosticArray)

    def record(self, topic, kind, **options):
        return self.bench.record(self.prefix + topic, kind, **options)

    def ready(self):
        launch = self.bench.last_launch
        self.bench.until(lambda: self.sent or (launch and launch.popen.poll()), "the first tick")
        assert self.sent, "the launch has failed"
        return self

    @property
    def now(self):
        return seconds(self.sent[-1])

    @property
    def speed(self):
        return self.sent[-1].drive.speed

    @property
    def steering(self):
        return self.sent[-1].drive.steering_angle

    def joint(self, name, field="position"):
        message = self.joint_states[-1]
        return getattr(message, field)[message.name.index(f"{name}_joint")]

    def let_pass(self, duration):
        end = self.now + duration
        self.bench.until(lambda: self.now >= end, f"{duration} s to pass")

    def commanded(self, message, topic=None):
        topics = {Twist: "cmd_vel", AckermannDriveStamped: "drive"}
        return self.bench.repeating(self.prefix + (topic or topics[type(message)]), message)

    def reaches(self, speed):
        self.bench.until(lambda: abs(self.speed - speed) < 1e-4, f"a speed of {speed}")

    def rests(self):
        self.bench.until(lambda: self.speed == 0, "rest")

    def says(self, words, node="supervisor"):
        """The next status of a node that has these words in its message or its values."""
        seen = len(self.diagnostics)

        def found():
            statuses = (status for array in self.diagnostics[seen:] for status in array.status)
            for status in statuses:
                text = " ".join([status.message, *(f"{v.key}={v.value}" for v in status.values)])
                if status.name == node and words in text:
                    return status
            return None

        return self.bench.until(found, f"{node} to say {words!r}", timeout=30)


def frames_parents(car, *awaited):
    """Each frame's parent, once these frames have one. No frame may have two."""
    latched = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    fixed, moving = car.record("tf_static", TFMessage, qos=latched), car.record("tf", TFMessage)

    def links():
        return {(t.child_frame_id, t.header.frame_id) for m in fixed + moving for t in m.transforms}

    car.bench.until(lambda: set(awaited) <= dict(links()).keys(), f"the frames {awaited}", 30)
    assert len(dict(links())) == len(links())
    return dict(links())


def set_parameters(car, **changes):
    """As in `set_parameters(car, limits__max_speed=1)`."""
    parameters = [
        Parameter(name.replace("__", "."), value=value).to_parameter_msg()
        for name, value in changes.items()
    ]
    service = f"{car.prefix}supervisor/set_parameters_atomically"
    return car.bench.call(service, SetParametersAtomically, parameters=parameters).result


def release(car):
    return car.bench.call(f"{car.prefix}supervisor/release", Trigger)


def simulated_car(bench, *arguments, namespace=""):
    """Start sim.launch.py. The car also has its `launch`, and its `truth`."""
    launch = bench.launch("sim.launch.py", *arguments)
    car = with_truth(Car(bench, namespace))
    car.launch = launch
    return car


def with_truth(car):
    car.truth = car.ready().record("ground_truth", Odometry)
    car.bench.until(lambda: car.truth, "the true pose")
    return car


def after(messages, start, end=math.inf):
    return [message for message in messages if start <= seconds(message) <= end]
