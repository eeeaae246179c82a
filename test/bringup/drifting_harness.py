"""robot.launch.py on the drifting car, which a localiser finds on the map by its true pose."""

import sys
from pathlib import Path

from car_harness import Car, with_truth

_BASE = (
    "base.command_topic=base/drive base.command_type=AckermannDriveStamped"
    " base.odometry_topic=base/odom base.frame=base_link base.frame_x=0.1 base.publishes_tf=true"
)
ODOMETRIES = ("wheels", "ekf", "base")


def drifting_car(bench, odometry="wheels"):
    """`odometry` is what publishes the transform. The car also has its `localiser`."""
    stand_in = Path(__file__).with_name("drifting_car.py")
    bench.start(sys.executable, stand_in, *["--base"] * (odometry == "base"))
    settings = f"set:=lidar.enabled=false {_BASE if odometry == 'base' else ''}"
    bench.launch("robot.launch.py", "controller:=false", f"ekf:={odometry == 'ekf'}", settings)
    car = with_truth(Car(bench))
    car.localiser = bench.run("true_localizer")
    return car
