"""What the limits start from when the joints, the controller or the supervisor have been silent."""

import math

import pytest
from cars import changed
from rig import CAR

from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.drive_monitor import DriveMonitor
from ackermann_kinematics.supervisor.inhibits import Cause
from ackermann_kinematics.supervisor.overruns import OverrunDetector

WHEELS = CAR.wheel_joints[2:]
UNWATCHED = changed(CAR, feedback={"monitor": False})
INACTIVE, FINISHING = Cause.CONTROLLER_INACTIVE(), Cause.FINISHING_A_STOP()


class Drive(DriveMonitor):
    def __init__(self, controller=False, car=CAR):
        self.car, self.time = car, OverrunDetector(car.commands)
        super().__init__(car, self.time, controller)
        self.time.follow(0)

    def wait(self, seconds):
        self.time.follow(self.time.now + seconds)

    def stall(self, seconds=1):
        self.time.on_awake()
        self.wait(seconds)
        self.on_stall(self.time.new_stall())

    def tick(self, sent=2, rim=None, heard=True, after=0.02, names=WHEELS):
        """Returns the speed that the limits start from."""
        self.wait(after)
        if heard:
            self.on_controller_state()
        if rim is not None:
            self.feedback.read(
                self.time.now, 0, [(name, math.nan, 8 * rim) for name in names], sent
            )
        speed, steering = self.update(self.car, Motion(sent, 0.25))
        assert steering == 0.25
        return pytest.approx(speed)


def running(controller=False, car=CAR, sent=2, rim=2):
    drive = Drive(controller, car)
    assert (drive.faults, drive.not_ready, drive.followable(2, 0)) == ([], None, 2)
    assert drive.tick(sent, rim) == sent
    assert (drive.faults, drive.not_ready) == ([], None)
    return drive


class TestJoints:
    def test_usually_the_limits_go_by_what_was_sent_and_the_obstacle_stop_by_the_wheels(self):
        drive = running()
        assert drive.tick(2, rim=1.5, heard=False) == 2
        assert (drive.trusted_speed(CAR, 0), drive.trusted_speed(UNWATCHED, 0)) == (1.5, None)
        assert (drive.not_ready, drive.followable(2, 0)) == (None, 2)

    def test_silent_joints_are_named_and_not_trusted(self):
        drive = running()
        drive.tick(after=0.59)
        assert drive.faults == []
        drive.tick()
        assert (drive.faults, drive.trusted_speed(CAR, 0)) == (
            [Cause.JOINTS_SILENT(", ".join(WHEELS))],
            None,
        )

    def test_a_misspelt_joint_is_named(self):
        drive = Drive()
        drive.tick(rim=2, names=["whel"])
        assert [each.cause for each in drive.faults] == [Cause.JOINTS_MISNAMED]

    def test_without_the_monitor_there_are_no_faults_not_even_old_ones(self):
        drive = running(sent=0)
        drive.tick(0, rim=2, after=0.4)
        assert [each.cause for each in drive.faults] == [Cause.RUNAWAY] * 2
        drive.car = UNWATCHED
        drive.tick(rim=2, names=["whel"], after=1)
        assert drive.faults == []

    @pytest.mark.parametrize("pause", [Drive.stall, lambda drive: drive.tick(0, after=1)])
    def test_a_mismatch_is_not_timed_through_a_stall_or_a_silence(self, pause):
        drive = running(sent=0)
        pause(drive)
        drive.tick(0, rim=2, after=0.1)
        assert drive.faults == []


class TestAMotorBoard:
    @pytest.mark.parametrize(
        ("sent", "rim", "start"),
        [(2, 0.4, 0.4), (-2, -0.4, -0.4), (2, 3, 2), (2, -1, 0), (2, None, 0)],
    )
    def test_after_a_stall_the_limits_start_from_the_wheels_once(self, sent, rim, start):
        drive = running(sent=sent, rim=sent)
        drive.stall()
        assert drive.tick(sent, rim, after=0.04) == start
        assert (drive.tick(sent, rim), drive.not_ready) == (sent, None)

    def test_readings_from_the_queue_are_waited_out(self):
        drive = running()
        drive.stall()
        for waits in (True, False):
            drive.wait(0.02)
            drive.feedback.read(drive.time.now, 0, [(name, 0, 0) for name in WHEELS], 0)
            assert drive.awaits_speed == waits

    def test_wheels_that_are_not_watched_are_not_used(self):
        drive = running(car=UNWATCHED)
        drive.stall()
        assert drive.tick(2, rim=1, after=0.04) == 0


class TestAController:
    def test_it_is_inactive_until_it_is_first_heard(self):
        drive = Drive(controller=True)
        assert (drive.tick(heard=False), drive.not_ready) == (0, INACTIVE)
        assert (drive.tick(after=1), drive.not_ready, drive.followable(2, 0)) == (2, None, 2)

    def test_after_a_missed_tick_the_speed_may_not_grow(self):
        drive = running(True)
        drive.tick(heard=False)
        assert [drive.followable(speed, -1) for speed in (-2, 0.5, 2)] == [-1, 0.5, 1]
        drive.tick()
        assert drive.followable(2, 1) == 2

    @pytest.mark.parametrize("heard", [True, False])
    @pytest.mark.parametrize(
        ("silence", "rim", "start", "not_ready"),
        [
            (0.049, 1, 2, None),
            (0.051, 1, 1, None),
            (0.2, None, 2, None),
            (0.21, None, 0, INACTIVE),
            (0.21, 1, 1, INACTIVE),
        ],
    )
    def test_a_silence_counts_even_if_it_has_just_ended(
        self, heard, silence, rim, start, not_ready
    ):
        drive = running(True, rim=rim)
        assert (drive.tick(2, rim, heard, after=silence), drive.not_ready) == (start, not_ready)

    def test_a_stall_of_our_own_is_not_its_silence(self):
        drive = running(True, sent=0, rim=None)
        drive.wait(1)
        drive.stall()
        drive.tick(0, heard=False)
        assert drive.not_ready == INACTIVE  # Only the stall is excused.
        drive.tick(0)
        drive.stall()
        for _ in range(2):
            drive.tick(0, heard=False)
            assert drive.not_ready is None

    def test_the_wheels_are_not_blamed_while_it_is_inactive(self):
        drive = running(True, rim=0)
        drive.tick(2, rim=0, heard=False, after=0.5)
        assert drive.faults == []

    @pytest.mark.parametrize("way", [1, -1])
    def test_the_stop_that_a_stall_began_is_finished(self, way):
        drive = running(True, sent=2 * way, rim=2 * way)
        drive.stall()
        assert not drive.awaits_speed
        assert (drive.tick(2 * way, heard=False), drive.not_ready) == (0, FINISHING)
        drive.stall()
        for rim, not_ready in (None, FINISHING), (0.15, FINISHING), (0.14, None):
            drive.tick(0, rim and rim * way, after=0.04)
            assert drive.not_ready == not_ready

    @pytest.mark.parametrize("changes", [{"sent": 0, "rim": 0}, {"rim": None}, {"car": UNWATCHED}])
    def test_unless_the_car_stood_or_nothing_can_tell_when_it_does(self, changes):
        drive = running(True, **changes)
        drive.stall()
        assert (drive.tick(changes.get("sent", 2)), drive.not_ready) == (0, None)

    def test_a_fault_ends_that_wait(self):
        drive = running(True)
        drive.stall()
        drive.tick(rim=2, names=["whel"], after=0.04)
        assert drive.not_ready is None
