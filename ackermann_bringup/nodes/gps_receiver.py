"""The `gps_receiver` node: gives Gazebo's exact fixes the errors of a real receiver."""

import random
from dataclasses import asdict

from nav_msgs.msg import Odometry
from sensor_msgs.msg import NavSatFix

from ackermann_bringup.ros.fixes import fix_message
from ackermann_bringup.ros.lean_node import LeanNode
from ackermann_bringup.ros.messages import LATEST, seconds
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_bringup.ros.subscriptions import PolledSubscription
from ackermann_description.model.bridge import EXACT_FIXES
from ackermann_kinematics.geodesy import Datum
from ackermann_kinematics.gps.simulated import Reception, SimulatedReceiver


class GpsReceiverNode(LeanNode):
    def __init__(self) -> None:
        super().__init__("gps_receiver")
        self._gps = self.load_vehicle().gps
        declared = Reception.declared()
        given = {
            name: self.fixed(name, default, declared[name].help)
            for name, default in asdict(Reception()).items()
        }
        seed = round(self.fixed("seed", 0.0, "The random seed of the noise"))
        self._receiver = SimulatedReceiver(self._gps, Reception(**given), seed)
        self._random = random.Random(seed)
        self._datum: Datum | None = None
        self._altitude = 0.0
        self._exact = PolledSubscription(self, NavSatFix, EXACT_FIXES)
        self._publisher = self.create_publisher(NavSatFix, self._gps.topic, 10)
        # The time comes from the true pose, because /clock comes at every physics step.
        self.create_subscription(Odometry, "ground_truth", self._on_time, LATEST)

    def _on_time(self, truth: Odometry) -> None:
        for exact in self._exact.collect():
            self._datum = self._datum or Datum(exact.latitude, exact.longitude)
            position = self._datum.to_local(exact.latitude, exact.longitude)
            self._receiver.measure(seconds(exact.header.stamp), *position)
            self._altitude = exact.altitude
        if self._datum:
            for fix in self._receiver.arrived(seconds(truth.header.stamp)):
                altitude = self._random.gauss(self._altitude, self._gps.noise)
                self._publisher.publish(fix_message(fix, self._datum, altitude, self._gps.frame))


def main() -> None:
    with ros_process():
        spin_until(GpsReceiverNode(), interrupted.is_set)
