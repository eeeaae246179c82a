"""A launched car, watched and driven through its topics and services."""

from ros_harness import seconds

# isort: split
from ackermann_msgs.msg import AckermannDriveStamped
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage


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
