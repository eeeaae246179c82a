"""robot.launch.py on the drifting car, which a localiser finds on the map by its true pose."""

import sys
from pathlib import Path

from car_harness import Car, with_truth
from drifting_car import GPS

_BASE = (
    "base.command_topic=base/drive base.command_type=AckermannDriveStamped"
    " base.odometry_topic=base/odom base.frame=base_link base.frame_x=0.1 base.publishes_tf=true"
)
ODOMETRIES = ("ekf", "base", "wheels")


def drifting_car(bench, odometry="wheels", lidar=False, gps=False, settings="", arguments=()):
    """`odometry` is what publishes the transform. Without a sensor, the car has a `localiser`."""
    flags = {"--base": odometry == "base", "--lidar": lidar, "--gps": gps}
    stand_in = Path(__file__).with_name("drifting_car.py")
    bench.start(sys.executable, stand_in, *filter(flags.get, flags))
    settings += f" lidar.enabled={lidar} {_BASE if odometry == 'base' else ''}"
    if gps:
        settings += f" gps.enabled=true gps.x={GPS.x} gps.y={GPS.y}"
    own = f"ekf:={odometry == 'ekf'}", f"localization:={'gps' if gps else 'none'}"
    launch = bench.launch(
        "robot.launch.py", "controller:=false", f"set:={settings}", *own, *arguments
    )
    car = with_truth(Car(bench))
    car.launch, car.localiser = launch, None if lidar or gps else bench.run("true_localizer")
    return car
