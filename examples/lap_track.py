"""Laps a track by the lidar alone, steering for the deepest gap: python lap_track.py [MAP.yaml]"""

import math
import sys
from pathlib import Path

import numpy as np
from scipy.ndimage import minimum_filter1d

from ackermann_description.vehicle_file import load_vehicle
from ackermann_tools.simulation import Simulation

track = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_name("track.yaml")
simulation = Simulation(load_vehicle("racer"), map=track)
observation, set_off = simulation.observation, False

while not observation.touched and observation.time < 300:
    scan = observation.scan
    ahead = abs(scan.angles) < math.pi / 2
    # A direction counts only as far as the 30 rays about it are all clear.
    depths = minimum_filter1d(scan.ranges.clip(max=scan.range_max), 30)[ahead]
    direction = np.average(scan.angles[ahead], weights=depths**4)
    observation = simulation.step(speed=min(depths.max(), 3.0), steering=0.5 * direction)

    from_start = math.hypot(observation.pose.x, observation.pose.y)
    set_off = set_off or from_start > 3
    if set_off and from_start < 1.1:
        print(f"Lap time: {observation.time:.1f} s")
        break

simulation.save("runs/lap")
