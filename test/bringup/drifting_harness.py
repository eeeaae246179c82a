"""robot.launch.py on the drifting car, which a localiser finds on the map by its true pose."""

import sys
from pathlib import Path

from car_harness import Car, with_truth

_BASE = (
    "base.command_topic=base/drive base.command_type=AckermannDriveStamped"
    " base.odometry_topic=base/odom base.frame=base_link base.frame_x=0.1 base.publishes_tf=true"
)
ODOMETRIES = ("ekf", "base", "wheels")


def drifting_car(bench, odometry="wheels", lidar=False):
    """`odometry` is what publishes the transform. Without a lidar, the car has a `localiser`."""
    flags = {"--base": odometry == "base", "--lidar": lidar}
    stand_in = Path(__file__).with_name("drifting_car.py")
    bench.start(sys.executable, stand_in, *filter(flags.get, flags))
    settings = f"set:=lidar.enabled={lidar} {_BASE if odometry == 'base' else ''}"
    bench.launch("robot.launch.py", "controller:=false", f"ekf:={odometry == 'ekf'}", settings)
    car = with_truth(Car(bench))
    car.localiser = None if lidar else bench.run("true_localizer")
    return car
