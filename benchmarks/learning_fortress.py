"""A lap of LEARNT_TRACK on Fortress, by the policy.npz in the working folder."""

import os
import shutil
from pathlib import Path

import timed_lap
from car_harness import simulated_car
from figures import ROOT
from ros_harness import Bench, pose_of, seconds

from ackermann_kinematics.pose import Pose
from ackermann_tools.simulation.centre_line import CentreLine

LONGEST_LAP = 150.0  # s


def measure():
    track = os.environ["LEARNT_TRACK"]
    points, start = timed_lap.centre_line(track)
    line = CentreLine([(each.real, each.imag) for each in points])
    shutil.copy(ROOT / "examples" / "learnt_driver.py", Path.cwd())
    with Bench() as bench:
        bench.give_display()
        world = f"world:={track}_map.yaml", f"yaw:={start[2]}"
        car = simulated_car(bench, "vehicle:=racer", "set:=obstacles.stop=false", *world)
        bench.run("run_controller", "controller:=learnt_driver:drive")
        bench.until(lambda: car.speed, "the car to drive", timeout=300)
        began, station, read = car.now, 0.0, len(car.truth)
        while car.now < began + LONGEST_LAP:
            car.let_pass(1)
            for truth in car.truth[read:]:
                station, read = line.station_of(Pose(*pose_of(truth)), station), read + 1
                if station >= line.length:
                    return f"{seconds(truth) - began:.1f} s"
    return f"No lap: it got {station:.0f} m far"
