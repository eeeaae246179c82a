"""A person teaches a route on the drifting car, and the follower repeats it."""

import math
import signal

import numpy as np
import pytest
from drifting_harness import drifting_car
from ros_harness import Bench, drive, pose_of

# isort: split
from drifting_car import odometry
from nav_msgs.msg import Odometry
from sensor_msgs.msg import NavSatFix
from std_msgs.msg import Float32, Header
from std_srvs.srv import Trigger

from ackermann_bringup.ros.messages import LATCHED
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.polyline import distances_to

pytestmark = pytest.mark.long
# At 60° north, a degree is 55,800 m to the east and 111,412.3 m to the north.
ORIGIN, DEGREE = np.array([60.0, 9.0]), np.array([111_412.3, 55_800.0])


class GpsLocaliser:
    """It has the localiser's topics, and the true pose once the car has moved 0.4 m."""

    def __init__(self, car):
        self.car, self.noise = car, 0.01
        self.poses = car.bench.publisher("gps/pose", Odometry, heard=False)
        self.datums = car.bench.publisher("gps/datum", NavSatFix, LATCHED, heard=False)
        self.restart(0.0, 0.0)
        car.bench.node.create_timer(0.05, self.publish)

    def restart(self, east, north):
        """With a datum so far from the origin of the true pose."""
        self.datum, self.start = Pose(east, north), place(self.car)
        latitude, longitude = ORIGIN + np.array([north, east]) / DEGREE
        header = Header(frame_id="map")
        self.datums.publish(NavSatFix(header=header, latitude=latitude, longitude=longitude))

    def publish(self):
        truth = self.car.truth[-1]
        pose = Pose(*pose_of(truth)).seen_from(self.datum)
        if self.start and math.dist(place(self.car), self.start) > 0.4:
            self.start = None
        pose = pose._replace(yaw=0.0) if self.start else pose
        message = odometry(truth.header.stamp, "map", "base_footprint", pose, 0.0)
        message.pose.covariance[[0, 7, 35]] = self.noise**2, self.noise**2, 4 if self.start else 0
        self.poses.publish(message)


def place(car):
    return pose_of(car.truth[-1])[:2]


def trace(car, since):
    return np.array([pose_of(each)[:2] for each in car.truth[since:]])


def person_drives(car, *moves):
    """Each move is a length and a steering angle. Returns the true route."""
    since = len(car.truth)
    for length, steering in moves:
        start = place(car)
        with car.commanded(drive(math.copysign(0.7, length), steering), "teleop/drive"):
            car.bench.until(lambda s=start, n=length: math.dist(place(car), s) > abs(n), "the move")
        with car.commanded(drive(0, steering), "teleop/drive"):
            car.rests()
            car.let_pass(0.3)
    return trace(car, since)


def started(car, node, words, *parameters):
    process = car.bench.run(node, *parameters)
    car.bench.until(lambda: words in process.output or process.popen.poll(), repr(words), 30)
    assert words in process.output
    return process


def status_at_end(car, process):
    car.bench.until(lambda: process.popen.poll() is not None, "the node to end")
    return process.wait()


def hands_over(car):
    car.let_pass(1.0)
    car.bench.call("supervisor/release", Trigger)


def test_a_route_by_gps_is_repeated_from_its_middle_with_another_datum(tmp_path):
    file = tmp_path / "route.csv"
    with Bench() as bench:
        car = drifting_car(bench)
        car.localiser.close()
        gps = GpsLocaliser(car)
        teach = started(car, "teach", "Recording", f"path:={file}")
        row = person_drives(car, (4, 0))
        turn = person_drives(car, (1, 0.35), (-1, -0.35), (1.5, 0.2))
        teach.ctrl_c()
        assert status_at_end(car, teach) == 0
        assert "The car changes direction 2 times" in teach.output
        taught = np.concatenate([row, turn])
        stored = ((np.loadtxt(file, delimiter=",", skiprows=2)[:, :2] - ORIGIN) * DEGREE)[:, ::-1]
        assert distances_to(taught, stored).max() < 0.02
        assert stored[[0, -1]] == pytest.approx(taught[[0, -1]], abs=0.03)

        # The person drives back along the route, to the middle of the row.
        person_drives(car, (-1.5, 0.2), (1, -0.35), (-1, 0.35), (-2.5, 0))
        hands_over(car)
        gps.restart(30.0, -20.0)
        progress = car.record("follower/progress", Float32)
        follower = started(car, "follower", "creeps straight", f"path:={file}", "speed:=0.5")
        bench.until(lambda: progress and progress[-1].data > 0.35, "the route to be joined")

        assert bench.call("follower/pause", Trigger).success
        car.rests()
        car.let_pass(0.2)
        paused_at = place(car)
        car.let_pass(1.0)
        gps.noise = 0.3
        car.let_pass(0.5)
        assert place(car) == paused_at
        assert bench.call("follower/resume", Trigger).success
        bench.until(lambda: "waits for a better fix" in follower.output, "the reason")
        assert place(car) == paused_at
        gps.noise = 0.01

        bench.until(lambda: car.speed < 0, "the reversal")
        since = len(car.truth)
        assert status_at_end(car, follower) == 0
        assert distances_to(taught, trace(car, since)).max() < 0.05
        assert math.dist(place(car), taught[-1]) < 0.05
        assert progress[-1].data > 0.99


def test_a_route_holds_after_the_real_localiser_has_started_again(tmp_path):
    def fix():
        latitude, longitude = ORIGIN + np.flip(place(car)) / DEGREE
        message = NavSatFix(header=car.truth[-1].header, latitude=latitude, longitude=longitude)
        message.status.status, message.position_covariance_type = 2, 2
        message.position_covariance[[0, 4, 8]] = 0.02**2
        return message

    file = tmp_path / "route.csv"
    with Bench() as bench:
        car = drifting_car(bench)
        car.localiser.close()
        person_drives(car, (1.5, 0.5))  # It then does not face east.
        localiser = bench.run("gps_localizer")
        with bench.repeating("gps/fix", fix, 0.2):
            teach = started(car, "teach", "Recording", f"path:={file}")
            taught = person_drives(car, (4, 0), (2, 0.25))
            teach.ctrl_c()
            assert status_at_end(car, teach) == 0
            assert "by GPS, with 0.0 m of it in reverse" in teach.output
            localiser.close()
            person_drives(car, (-2, 0.25), (-3, 0))
            hands_over(car)
            bench.run("gps_localizer")
            follower = started(car, "follower", "creeps straight", f"path:={file}")
            assert status_at_end(car, follower) == 0
        assert math.dist(place(car), taught[-1]) < 0.1


@pytest.mark.parametrize(("frame", "words"), [("map", "in the frame map"), ("odom", "by odometry")])
def test_a_route_outlives_a_crash_and_is_never_overwritten(tmp_path, frame, words):
    file = tmp_path / "route.csv"
    with Bench() as bench:
        car = drifting_car(bench)
        person_drives(car, (2, 0.2))  # Odometry has then drifted from the map.
        if frame == "odom":
            car.localiser.close()
        teach = started(car, "teach", f"Recording {words}", f"path:={file}")
        taught = person_drives(car, (2.5, 0.1))
        teach.child("teach").send_signal(signal.SIGKILL)
        text = file.read_text()
        assert f"in the frame {frame}" in text

        again = started(car, "teach", "already exists", f"path:={file}")
        assert (status_at_end(car, again), file.read_text()) == (2, text)

        person_drives(car, (-2, 0.1))
        hands_over(car)
        assert status_at_end(car, bench.run("follower", f"path:={file}")) == 0
        # At most the last two points are lost, which are a tenth of the turning radius apart.
        assert math.dist(place(car), taught[-1]) < 0.2
        assert distances_to(taught, np.array([place(car)])) < 0.03


def test_a_route_in_degrees_is_refused_without_a_gps_localiser(tmp_path):
    (tmp_path / "route.csv").write_text("lat,lon\n60,9\n60,9.0001\n")
    with Bench() as bench:
        follower = bench.run("follower", f"path:={tmp_path}/route.csv", "vehicle:=default")
        assert follower.wait() == 2
        assert "the GPS localiser does not run" in follower.output
