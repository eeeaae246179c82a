"""The `supervisor` node: the wiring of `ackermann_kinematics.supervisor.supervisor`."""

import time
from functools import partial
from typing import Any

from sensor_msgs.msg import JointState
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from ackermann_bringup.ros.clocks import Lockstep, OwnClock, Pace, steady_timer
from ackermann_bringup.ros.messages import COMMAND_TYPES, LATEST, joints_of, seconds
from ackermann_bringup.ros.outputs import BoardOutput, ControllerOutput, PlotOutput
from ackermann_bringup.ros.parameters import ConfiguredNode, declare_vehicle
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_bringup.ros.subscriptions import subscribe_reliably
from ackermann_bringup.ros.supervisor_status import SupervisorStatus
from ackermann_bringup.ros.wiring import wiring_mistakes
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.supervisor.supervisor import Supervisor

_REPORT_PERIOD = 0.5  # s
_STALLED = 0.5  # s of the steady clock without a tick


class SupervisorNode(ConfiguredNode):
    def __init__(self) -> None:
        super().__init__("supervisor")
        controller = self.fixed("controller", True, "Whether ros2_control drives the car")
        gazebo = self.fixed("gazebo", False, "Command the trim joints, and tick on joint_states")
        vehicle = declare_vehicle(self, self.vehicle_from_file(), self._adopt)
        self._supervisor = Supervisor(vehicle)
        self._wheels_placed = False
        self._ticked_at = time.monotonic()
        self._ticks_at_rest = 0

        self._controller = ControllerOutput(self, vehicle, trims=gazebo) if controller else None
        self._board, self._plots = BoardOutput(self), PlotOutput(self)
        self._status = SupervisorStatus(self)
        self._pace: Pace = (
            Lockstep(self, self._tick) if gazebo else OwnClock(self, vehicle.tick, self._tick)
        )
        self._joint_states = self.create_subscription(
            JointState, "joint_states", self._place_wheels, LATEST
        )
        for name, source in vehicle.sources.items():
            kind = COMMAND_TYPES[source.type][0]
            self.create_subscription(kind, source.topic, partial(self._on_command, name), LATEST)
        subscribe_reliably(self, Bool, "e_stop", self._on_e_stop)
        self.create_service(Trigger, "~/release", self._on_release)
        steady_timer(self, _REPORT_PERIOD, self._report)

    def bring_to_rest(self) -> None:
        """Brake as in an emergency, and return once a speed of zero has been sent."""
        self._ticks_at_rest = 0

        def at_rest() -> bool:
            self._supervisor.emergency_stop(True, self._pace.now())
            return self._ticks_at_rest > 2 or self._stalled()

        spin_until(self, at_rest)

    def _tick(self) -> None:
        if self._controller and not self._wheels_placed:
            return
        decision = self._supervisor.tick(self._pace.now())
        self._ticked_at = time.monotonic()
        self._ticks_at_rest = 0 if decision.sent.speed else self._ticks_at_rest + 1
        self._status.note(decision)
        # A servo without a sensor is left where it is until there is something to tell it.
        self._wheels_placed |= bool(decision.source)
        stamp = self._pace.stamp()
        if self._controller:
            self._controller.publish(stamp, decision)
        if self._wheels_placed:
            self._board.publish(stamp, decision)
        self._plots.publish(stamp, decision)

    def _place_wheels(self, message: JointState) -> None:
        positions = {name: position for name, position, _ in joints_of(message)}
        steering = self._supervisor.car.steering_shown_by(positions)
        if steering is not None and not self._wheels_placed:
            self._supervisor.start_from(steering)
            self._wheels_placed = True
        if self._wheels_placed:
            self.destroy_subscription(self._joint_states)

    def _on_command(self, source: str, message: Any) -> None:
        command = COMMAND_TYPES[self._supervisor.car.sources[source].type][1](message)
        stamp = seconds(message.header.stamp) if hasattr(message, "header") else 0.0
        age = seconds(self._pace.stamp()) - stamp if stamp else 0.0
        self._supervisor.offer(source, command, self._pace.now(), age)

    def _on_e_stop(self, message: Bool) -> None:
        self._supervisor.emergency_stop(message.data, self._pace.now())

    def _on_release(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        try:
            self._supervisor.release(self._pace.now())
            response.success, response.message = True, "released"
        except AckermannError as refusal:
            response.success, response.message = False, str(refusal)
        return response

    def _adopt(self, vehicle: Vehicle) -> None:
        self._supervisor.car = vehicle

    def _stalled(self) -> bool:
        return time.monotonic() - self._ticked_at > _STALLED

    def _report(self) -> None:
        mistakes = self._supervisor.complaints()
        mistakes += wiring_mistakes(self, self._supervisor.car.sources)
        if self._controller:
            deaf = self._controller.not_listening()
            mistakes += [f"no controller is listening on {topic}" for topic in deaf]
        if self._wheels_placed and self._stalled():
            mistakes.append("time stands still; is the simulation paused?")
        self._status.report(self._pace.stamp(), mistakes)


def main() -> None:
    with ros_process():
        node = SupervisorNode()
        spin_until(node, interrupted.is_set)
        node.bring_to_rest()
