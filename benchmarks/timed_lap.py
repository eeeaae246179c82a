"""One lap of a centre line, timed by CPU. As a script, it runs f1tenth_gym in that one's Python."""

import math
import sys
import time

import numpy as np

SPEED = 3.0  # m/s
_WHEELBASE = 0.33  # m, of both cars
_LOOK_AHEAD = 1.0  # m


def centre_line(track):
    """Its points as x + y·j, and the pose at its start."""
    x, y = np.loadtxt(f"{track}_centerline.csv", delimiter=",", usecols=(0, 1)).T
    return (x + 1j * y).tolist(), (x[0], y[0], math.atan2(y[1] - y[0], x[1] - x[0]))


def simulated_per_cpu_second(track, step, period):
    """Steers by pure pursuit. `step(speed, steering)` returns the pose, and only it is timed."""
    line, _ = centre_line(track)
    x, y, yaw = step(0.0, 0.0)  # Numba compiles in the first call.
    spent = simulated = 0.0
    for target in line:
        while abs(to_target := target - complex(x, y)) > _LOOK_AHEAD:
            left = (to_target * complex(math.cos(yaw), -math.sin(yaw))).imag
            steering = math.atan(2 * _WHEELBASE * left / abs(to_target) ** 2)
            began = time.process_time()
            x, y, yaw = step(SPEED, steering)
            spent += time.process_time() - began
            simulated += period
            assert simulated < len(line), "the car is stuck"
    return simulated / spent


def f1tenth_gym(track, period):
    from f110_gym.envs import F110Env

    gym = F110Env(map=f"{track}_map", map_ext=".png", num_agents=1, timestep=period)
    gym.reset(np.array([centre_line(track)[1]]))

    def step(speed, steering):
        seen, *_ = gym.step(np.array([[steering, speed]]))
        assert not seen["collisions"][0]
        return seen["poses_x"][0], seen["poses_y"][0], seen["poses_theta"][0]

    return simulated_per_cpu_second(track, step, period)


if __name__ == "__main__":
    print(f1tenth_gym(sys.argv[1], float(sys.argv[2])))
