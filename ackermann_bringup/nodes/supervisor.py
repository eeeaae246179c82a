"""The `supervisor` node: connects the supervisor to the commands, the sensors and the wheels."""

import signal
import time
from collections.abc import Iterable
from functools import partial
from typing import Any

from builtin_interfaces.msg import Time
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from ackermann_bringup.ros.bypass import check_base_topic, find_bypasses
from ackermann_bringup.ros.clocks import Lockstep, Ticker, TimerTicker, steady_timer
from ackermann_bringup.ros.e_stop import EStopInput, LatchFile
from ackermann_bringup.ros.halting import HaltPublisher
from ackermann_bringup.ros.lean_node import LeanNode
from ackermann_bringup.ros.markers import Markers
from ackermann_bringup.ros.messages import COMMAND_TYPES, LATEST, joints_of, seconds
from ackermann_bringup.ros.outputs import BaseOutput, BoardOutput, ControllerOutput, PlotOutput
from ackermann_bringup.ros.parameters import declare_vehicle
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_bringup.ros.scans import ScanInput
from ackermann_bringup.ros.subscriptions import PolledSubscription
from ackermann_bringup.ros.supervisor_status import SupervisorStatus
from ackermann_bringup.ros.wiring import wiring_mistakes
from ackermann_description.model.controllers import simulated_joints
from ackermann_description.model.running_gear import Target
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.supervisor.inhibits import Cause
from ackermann_kinematics.supervisor.supervisor import Decision, Supervisor

_REPORT_PERIOD = 0.5  # s
_TICK_TIMEOUT = 0.5  # s of the steady clock without a tick
_ZEROS_AT_EXIT = 3  # ticks, in case one is lost
_BYPASSED_REPORTS = 3  # before the launch ends, so that Nav2's goals are cancelled first


class SupervisorNode(LeanNode):
    def __init__(self) -> None:
        super().__init__("supervisor")
        controller = self.fixed("controller", True, "Whether ros2_control drives the car")
        gazebo = self.fixed("gazebo", False, "Command Gazebo's joints, and tick on joint_states")
        lidars = self.fixed(
            "require_lidars", True, "False lets a car drive whose lidars have never sent a scan"
        )
        vehicle = declare_vehicle(self, self.load_vehicle("default"), self._adopt)
        self._supervisor = Supervisor(vehicle, controller, lidars)
        self._started = self._wheels_placed = False
        self._ticked_at = time.monotonic()
        self._ticks_at_rest = self._bypassed_reports = 0
        self._vehicle, self._gazebo, self._refusal = vehicle, gazebo, ""

        target: Target = "gazebo" if gazebo else "hardware"
        self._controller = ControllerOutput(self, vehicle, target) if controller else None
        has_base = vehicle.base.command_topic and not controller
        if has_base:
            check_base_topic(self, vehicle)
        self._base = BaseOutput(self, vehicle) if has_base else None
        self._board, self._plots = BoardOutput(self, vehicle), PlotOutput(self)
        self._status, self._halting = SupervisorStatus(self), HaltPublisher(self)
        self._status.warn_of_limits(vehicle)

        self._scans = ScanInput(self, self._supervisor)
        self._markers = Markers(self, self._supervisor)
        self._simulated = gazebo or self.get_parameter("use_sim_time").value
        self._latch_file = None if self._simulated else LatchFile(self)
        if self._latch_file and self._latch_file.pressed is not None:
            self._supervisor.e_stops.restore(self._latch_file.pressed)
        if not self._simulated:
            # Ctrl-Z would suspend this process while the motor runs, so it ends the node instead.
            signal.signal(signal.SIGTSTP, lambda *_: interrupted.set())

        self._ticker: Ticker
        if gazebo:
            self._ticker = Lockstep(
                self, simulated_joints(vehicle), lambda each: self._tick([each])
            )
        else:
            joints = PolledSubscription(self, JointState, "joint_states")
            self._ticker = TimerTicker(self, vehicle.tick, lambda: self._tick(joints.collect()))
        self._e_stop = EStopInput(self, self._supervisor, self._ticker.now)
        for name, source in vehicle.sources.items():
            kind = COMMAND_TYPES[source.type][0]
            self.create_subscription(kind, source.topic, partial(self._on_command, name), LATEST)
        self.create_service(Trigger, "~/release", self._on_release)
        self.create_service(Trigger, "~/override", self._on_override)
        self.create_service(Trigger, "~/shut_down", self._on_shut_down)
        self._reports = steady_timer(self, _REPORT_PERIOD, self._report)

    def run(self) -> None:
        """Run until asked to end. Then brake as in an emergency, until zero has been sent."""

        def ended() -> bool:
            if isinstance(self._ticker, Lockstep):
                self._ticker.watch_for_reset()
            return interrupted.is_set() or bool(self._refusal)

        spin_until(self, ended)
        self._reports.cancel()
        self._ticks_at_rest, self._ticked_at = 0, time.monotonic()
        self._supervisor.shut_down()

        def at_rest() -> bool:
            time_has_ended = self._simulated and self._ticks_have_stopped()
            return self._ticks_at_rest >= _ZEROS_AT_EXIT or not self._started or time_has_ended

        spin_until(self, at_rest)
        if self._refusal:
            raise AckermannError(self._refusal)

    def _tick(self, joint_states: Iterable[JointState]) -> None:
        # The stamp is read first. If the process pauses between the two, an old stamp is safe.
        stamp, now, supervisor = self._ticker.stamp(), self._ticker.now(), self._supervisor
        self._e_stop.count_publishers(now)
        for message in joint_states:
            supervisor.on_joint_states(now, seconds(message.header.stamp), joints_of(message))
            if not self._wheels_placed:
                self._place_wheels(message)
        self._scans.collect(now, seconds(stamp))
        controller_active = bool(self._controller and self._controller.is_active())
        self._started = self._started or self._may_start(controller_active)
        if controller_active and self._started:
            supervisor.on_controller_state(now)
        if not (supervisor.ready(now) and self._started):
            return
        decision = supervisor.tick(now)
        if self._ticker.now() - now < supervisor.car.commands.actuator_timeout:
            self._publish(stamp, decision)
        self._markers.publish(now, decision)
        self._ticked_at = time.monotonic()
        self._ticks_at_rest = 0 if decision.sent.speed else self._ticks_at_rest + 1
        if not interrupted.is_set():
            self._publish_halt()
            if self._status.on_decision(decision):
                self._report()

    def _publish(self, stamp: Time, decision: Decision) -> None:
        # A servo without a sensor is not moved until the first command arrives.
        self._wheels_placed |= bool(decision.source)
        if self._controller:
            self._controller.publish(stamp, decision)
        # A base gets commands from the start, because some report nothing before their first one.
        # This process may be killed between two messages. So the base gets a zero before the
        # watchdog does, and any other speed after it.
        if self._base and not decision.actuators.speed:
            self._base.publish(stamp, decision.actuators)
        if self._wheels_placed:
            self._board.publish(
                stamp, decision.actuators, decision.wheel_angles, decision.wheel_speeds
            )
        if self._base and decision.actuators.speed:
            self._base.publish(stamp, decision.actuators)
        self._plots.publish(stamp, decision)

    def _may_start(self, controller_active: bool) -> bool:
        if not self._e_stop.discovery_finished:
            return False
        if self._plots.has_rival():
            raise AckermannError(f"a supervisor already runs in {self.get_namespace()}")
        if not self._controller:
            return True
        return self._wheels_placed and controller_active and not self._controller.not_listening()

    def _place_wheels(self, message: JointState) -> None:
        positions = {name: position for name, position, _ in joints_of(message)}
        steering = self._supervisor.car.steering_shown_by(positions)
        if steering is not None:
            self._supervisor.start_from(steering)
            self._wheels_placed = True

    def _publish_halt(self) -> None:
        self._halting.update(self._supervisor.halted)
        if self._latch_file:
            stops = self._supervisor.e_stops
            self._latch_file.save(stops.pressed if stops.latched else None)

    def _on_command(self, source: str, message: Any) -> None:
        command = COMMAND_TYPES[self._supervisor.car.sources[source].type][1](message)
        stamp = seconds(message.header.stamp) if hasattr(message, "header") else 0.0
        age = seconds(self._ticker.stamp()) - stamp if stamp else 0.0
        self._supervisor.on_command(source, command, self._ticker.now(), age)

    def _on_release(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._e_stop.count_publishers(self._ticker.now())
        try:
            if not self._e_stop.discovery_finished:
                raise AckermannError(f"still {Cause.LISTENING()}; try again in a second")
            self._supervisor.release(self._ticker.now())
            self._publish_halt()
            response.success, response.message = True, "released"
        except AckermannError as refusal:
            response.success, response.message = False, str(refusal)
        return response

    def _on_override(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._supervisor.override_obstacles(self._ticker.now())
        duration = self._supervisor.car.obstacles.override_time
        response.success, response.message = (
            True,
            f"a person may creep unguarded for {duration:g} s",
        )
        return response

    def _on_shut_down(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        interrupted.set()
        response.success, response.message = True, "braking, and then ending"
        return response

    def _adopt(self, vehicle: Vehicle) -> None:
        self._supervisor.car = vehicle
        self._status.warn_of_limits(vehicle)

    def _ticks_have_stopped(self) -> bool:
        return time.monotonic() - self._ticked_at > _TICK_TIMEOUT

    def _check_bypasses(self) -> list[str]:
        """Stop the car for each certain bypass. Return warnings about the possible ones."""
        found = find_bypasses(self, self._vehicle, self._base.topic if self._base else "")
        self._supervisor.on_bypasses(found.drivers + found.rivals)
        # The supervisor cannot stop such a driver, so the launch must not continue as if it could.
        self._bypassed_reports = self._bypassed_reports + 1 if found.drivers else 0
        if self._bypassed_reports >= _BYPASSED_REPORTS:
            self._refusal = (
                f"{found.drivers[0]}. Start it with that topic remapped, as by `--ros-args -r"
                f" {found.drivers[0].details[1]}:=/base/cmd_vel`, and give the new name as"
                " base.command_topic. If it moves nothing, name it in commands.observers"
            )
        return found.doubts

    def _report(self) -> None:
        mistakes = self._supervisor.warnings()
        mistakes += wiring_mistakes(self, self._supervisor.car)
        if not self._gazebo and self._e_stop.discovery_finished:
            mistakes += self._check_bypasses()
        if self._controller:
            unread = self._controller.not_listening()
            mistakes += [f"no controller is listening on {topic}" for topic in unread]
        if self._latch_file and self._latch_file.problem:
            mistakes.append(self._latch_file.problem)
        if self._started and self._ticks_have_stopped():
            mistakes.append(self._ticker.why_silent())
        if self._controller and not self._wheels_placed:
            waiting = Cause.STEERING_UNKNOWN
        elif self._controller and self._e_stop.discovery_finished:
            waiting = Cause.CONTROLLER_INACTIVE
        else:
            waiting = Cause.LISTENING
        self._status.report(
            self._ticker.stamp(), mistakes, str(waiting()), self._supervisor.obstacle_stop
        )


def main() -> None:
    with ros_process():
        SupervisorNode().run()
