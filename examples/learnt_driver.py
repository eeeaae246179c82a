"""The policy that learn_to_race.py has saved, as a controller for a simulation or for the car.

ros2 run ackermann_bringup run_controller --ros-args -p controller:=examples.learnt_driver:drive
"""

import numpy as np

from ackermann_description.vehicle_file import load_vehicle
from ackermann_tools.drivers.policy import PolicyController

saved = np.load("policy.npz")
first, first_bias, second, second_bias, last, last_bias = (saved[f"arr_{n}"] for n in range(6))


def policy(features):
    hidden = np.tanh(second @ np.tanh(first @ features + first_bias) + second_bias)
    return last @ hidden + last_bias


drive = PolicyController(policy, load_vehicle(str(saved["vehicle"])))
