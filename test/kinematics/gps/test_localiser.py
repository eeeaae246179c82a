"""The localiser on an exact car, whose odometry and fixes have errors of known sizes."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.gps.fix import Fix, FixNoise, Status
from ackermann_kinematics.gps.localiser import GpsLocaliser
from ackermann_kinematics.gps.simulated import Reception, SimulatedReceiver
from ackermann_kinematics.pose import Pose, wrapped

TICK, WHEELBASE = 0.05, 0.5


class Rig:
    def __init__(self, settings=(), yaw=2.5, **reception):
        antenna = {"gps.noise": 0.02, "gps.x": 0.4, "gps.y": -0.1, "gps.z": 0.5}
        self.car = car = load_vehicle("default", antenna | dict(settings))
        self.localiser = GpsLocaliser(car, car.gps)
        self.receiver = SimulatedReceiver(car.gps, Reception(**reception), seed=1)
        self.true, self.odometry, self.ticks = Pose(30, -20, yaw), Pose(5, 6, -1), 0
        self.wheel_scale, self.steering_offset, self.gyro_bias = 1.0, 0.0, 0.0
        self.gyro_weight, self.slope, self.knows_tilt = None, 0.0, False
        self.driver = lambda fix: fix
        self.heading = None

    @property
    def error(self):
        return math.dist(self.localiser.estimate.pose[:2], self.true[:2])

    @property
    def heading_error(self):
        return abs(wrapped(self.localiser.estimate.pose.yaw - self.true.yaw))

    @property
    def uncertainty(self):
        return self.localiser.estimate.uncertainty

    def drive(self, duration, speed=1.0, curvature=0.0):
        for _ in range(round(duration / TICK)):
            self._tick(speed * TICK, curvature)
        return self

    def slalom(self, turns=4):
        for index in range(turns):
            self.drive(2, 0.5).drive(3, 1.5, 0.4 * (-1) ** index)
        return self

    def _tick(self, distance, curvature):
        """The ground rises towards the east, and `true.yaw` is measured within its plane."""
        self.ticks += 1
        now, gps, step = self.ticks * TICK, self.car.gps, (distance, 0.0, distance * curvature)
        x, y, yaw = self.true.advanced(*step)
        self.true = Pose(self.true.x + (x - self.true.x) * math.cos(self.slope), y, yaw)
        read = distance / self.wheel_scale
        turn = read * (curvature - self.steering_offset / WHEELBASE)
        if self.gyro_weight:
            turn = step[2] + self.gyro_bias * TICK * bool(distance)
        self.odometry = self.odometry.advanced(read, 0.0, turn)
        attitude = Rotation.from_euler("zy", (yaw, -self.slope))
        if self.knows_tilt:
            self.localiser.on_tilt(*attitude.as_euler("xyz")[:2])
        self.localiser.on_odometry(
            now, self.odometry._replace(yaw=wrapped(self.odometry.yaw)), self.gyro_weight
        )
        if self.ticks % 4 == 0:
            self.receiver.measure(now, *(self.true[:2] + attitude.apply((gps.x, gps.y, gps.z))[:2]))
        for fix in self.receiver.arrived(now):
            self.localiser.on_fix(self.driver(fix), now)
            if self.heading:
                self.localiser.on_heading(now, self.heading(yaw), 1e-4, now)


@pytest.mark.parametrize("yaw", [0.0, 2.0, -math.pi])
@pytest.mark.parametrize("speed", [0.3, -0.3])
def test_a_short_creep_gives_the_heading_in_either_direction(yaw, speed):
    rig = Rig(yaw=yaw).drive(3, 0.0)
    assert not rig.uncertainty.heading_known
    rig.drive(2.5, speed)
    assert rig.uncertainty.heading_known
    assert rig.heading_error < 0.1
    assert rig.error < 0.08


def test_a_plain_receiver_gives_a_slow_car_its_heading():
    rig = Rig({"gps.noise": 1.0}).drive(30, 0.5)
    assert rig.uncertainty.heading_known
    assert rig.heading_error < 0.4


def test_map_to_odom_takes_odometry_to_the_estimate():
    rig = Rig().drive(3, 1.0, 0.3)
    frame = rig.localiser.estimate.map_to_odom
    x, y, _ = frame.advanced(rig.odometry.x, rig.odometry.y, 0.0)
    assert math.dist((x, y), rig.true[:2]) < 0.08
    assert abs(wrapped(frame.yaw + rig.odometry.yaw - rig.true.yaw)) < 0.05


def test_it_learns_the_wheels_and_the_steering():
    rig = Rig()
    rig.wheel_scale, rig.steering_offset, rig.gyro_weight = 1.03, 0.02, 0.0
    learnt = rig.slalom(6).localiser.learnt
    assert learnt.wheel_scale == pytest.approx(0.03, abs=0.004)
    assert learnt.steering_offset == pytest.approx(0.02, abs=0.003)


def test_it_learns_the_gyro():
    rig = Rig()
    rig.gyro_bias, rig.gyro_weight = 0.004, 1.0
    assert rig.slalom(8).localiser.learnt.gyro_bias == pytest.approx(0.004, abs=0.001)


@pytest.mark.parametrize(
    ("stamp", "clock", "delay"), [("measurement", 0, 0), ("arrival", 0, 0.2), ("arrival", 4e3, 0.2)]
)
def test_late_fixes_with_any_stamp(stamp, clock, delay):
    rig = Rig({"gps.latency": 0.2}, gps_stamp=stamp)
    rig.driver = lambda fix: fix._replace(stamp=fix.stamp + clock)
    assert rig.drive(2, 0.3).slalom().error < 0.06
    assert rig.localiser.learnt.delay == pytest.approx(delay, abs=0.02)


def test_the_antennas_lean_is_taken_out_by_the_imus_tilt():
    rig = Rig({"gps.z": 1.5})
    rig.slope, rig.knows_tilt = 0.17, True
    errors = [rig.drive(2, 1.0, 0.4).error for _ in range(8)]
    assert max(errors) < 0.07  # The antenna leans out by 0.25 m.


def test_uncertainty_grows_without_fixes_and_holds_the_error():
    rig = Rig(gps_outage="10:20")
    rig.wheel_scale, rig.steering_offset = 0.98, -0.02
    before = rig.slalom(2).uncertainty.position
    rig.drive(9.9)
    assert rig.error < rig.uncertainty.position > 3 * before
    assert rig.localiser.problem == "the GPS has lost its fix"
    assert rig.drive(1).uncertainty.position < 1.2 * before


@pytest.mark.parametrize(
    "driver",
    [
        pytest.param(lambda fix: fix._replace(variance=0.014**2), id="only the status falls"),
        pytest.param(lambda fix: fix._replace(status=2), id="only the covariance rises"),
        pytest.param(lambda fix: fix._replace(variance=0.0), id="no covariance"),
    ],
)
def test_a_float_jump_does_not_drag_the_pose(driver):
    rig = Rig(gps_float="20:23")
    rig.driver = driver
    assert rig.slalom().drive(2.9).error < 0.1
    assert rig.drive(1).error < 0.06
    assert not rig.localiser.refused


def test_one_outlier_changes_nothing():
    rig = Rig(gps_multipath="10:10.1", gps_jump=30).slalom(2).drive(0.2, 1.5)
    assert rig.localiser.refused == 1
    assert rig.error < rig.uncertainty.position < 0.1


def test_fixes_that_insist_are_first_doubted_and_then_believed():
    rig = Rig().drive(5)
    rig.odometry = rig.odometry.advanced(0.4, 0.0, 0.0)  # The wheels spin.
    rig.drive(1, 0.0)
    assert 0.3 < rig.error < rig.uncertainty.position
    assert rig.drive(20, 0.0).error < rig.uncertainty.position < 0.15


def test_a_car_that_was_carried_finds_its_heading_again():
    rig = Rig().drive(5)
    rig.true = Pose(40, -25, -1)
    assert not rig.drive(6, 0.0).uncertainty.heading_known
    assert rig.drive(3, 0.3).heading_error < 0.1


def test_a_reset_of_odometry_does_not_move_the_car():
    rig = Rig().drive(5).drive(1, 0.0)
    rig.odometry = Pose()
    assert rig.drive(TICK, 0.0).error < 0.06
    assert rig.drive(2).error < 0.06


def test_a_second_antenna_gives_the_heading_at_rest():
    rig = Rig({"gps.yaw": math.pi / 2})
    rig.heading = lambda yaw: yaw + math.pi / 2
    assert rig.drive(1, 0.0).uncertainty.heading_known
    assert rig.heading_error < 0.01
    assert rig.error < 0.06


def test_a_second_antenna_that_counts_clockwise_from_north_is_given_up():
    rig = Rig()
    rig.heading = lambda yaw: math.pi / 2 - yaw
    assert rig.drive(1, 0.0).drive(1, 0.3).uncertainty.position > 0.15
    assert rig.drive(6, 0.0).drive(3, 0.3).heading_error < 0.1
    assert "gps.yaw" in rig.localiser.problem


@pytest.mark.parametrize(
    "fix",
    [
        Fix(5, math.nan, math.nan, 0.0, Status.FIX),
        Fix(5, 0.0, 0.0, 1e-4, Status.NO_FIX),
        Fix(5, 0.0, 0.0, math.inf, Status.FIX),
        Fix(1, 0.0, 0.0, 1e-4, Status.GBAS_FIX),
    ],
)
def test_what_is_no_fresh_fix_is_ignored(fix):
    rig = Rig().drive(5)
    before = rig.localiser.estimate
    assert not rig.localiser.on_fix(fix, 5)
    assert rig.localiser.estimate.pose == before.pose
    assert not rig.localiser.refused


@pytest.mark.parametrize("variance", [0.0, -1.0, math.nan])
def test_an_unknown_covariance_is_the_files(variance):
    assert FixNoise(0.7).of(Fix(0, 0, 0, variance), 0) == 0.7


def test_a_driver_that_never_gives_an_rtk_status_is_believed_by_its_covariance():
    assert FixNoise(0.7).of(Fix(0, 0, 0, 0.02**2, Status.FIX), 0) == pytest.approx(0.02)


def test_the_simulated_noise_wanders_alike_in_all_directions():
    receiver = SimulatedReceiver(load_vehicle().gps, Reception(gps_wander_time=2))
    for index in range(10_000):
        receiver.measure(index / 5, 0.0, 0.0)
    assert [fix.stamp for fix in receiver.arrived(0.29)] == [0.0]
    errors = np.array([(fix.x, fix.y) for fix in receiver.arrived(math.inf)])
    assert np.cov(errors.T) == pytest.approx(0.25 * np.eye(2), abs=0.035)
    assert np.mean(errors[10:] * errors[:-10]) / 0.25 == pytest.approx(0.91 / math.e, abs=0.08)
