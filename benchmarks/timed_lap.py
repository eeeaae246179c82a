"""One lap of a centre line, timed by CPU. As a script, it runs f1tenth_gym in that one's Python."""

import cmath
import math
import sys
import time

import numpy as np

SPEED = 3.0  # m/s
_WHEELBASE = 0.33  # m, of both cars
_LOOK_AHEAD = 1.0  # m
_GAP = 8  # points of the line from one car to the next


def centre_line(track):
    """Its points as x + y·j, and the pose at its start."""
    x, y = np.loadtxt(f"{track}_centerline.csv", delimiter=",", usecols=(0, 1)).T
    return (x + 1j * y).tolist(), (x[0], y[0], math.atan2(y[1] - y[0], x[1] - x[0]))


class Pursuit:
    """Steers the car with this number round the line."""

    def __init__(self, track, number=0):
        self.line, self.target = centre_line(track)[0], number * _GAP
        here, ahead = self.line[self.target : self.target + 2]
        self.start = here.real, here.imag, cmath.phase(ahead - here)

    def command(self, x, y, yaw):
        while (
            abs(to_target := self.line[self.target % len(self.line)] - complex(x, y)) < _LOOK_AHEAD
        ):
            self.target += 1
        left = (to_target * cmath.rect(1, -yaw)).imag
        return SPEED, math.atan(2 * _WHEELBASE * left / abs(to_target) ** 2)


def simulated_per_cpu_second(track, prepare, step):
    """Only `step(prepare(speed, steering))` is timed. It returns the time and the car's pose."""
    driver, spent = Pursuit(track), 0.0
    began, pose = now, _ = step(prepare(0.0, 0.0))  # Numba compiles in the first call.
    while driver.target < len(driver.line):
        action = prepare(*driver.command(*pose))
        spent -= time.process_time()
        now, pose = step(action)
        spent += time.process_time()
        assert now < len(driver.line), "the car is stuck"
    return (now - began) / spent


def f1tenth_gym(track, period, cars):
    from f110_gym.envs import F110Env

    gym = F110Env(map=f"{track}_map", map_ext=".png", num_agents=cars, timestep=period)
    drivers = [Pursuit(track, number) for number in range(cars)]
    poses = [each.start for each in drivers]
    gym.reset(np.array(poses))

    def prepare(speed, steering):
        others = [
            each.command(*pose)[::-1] for each, pose in zip(drivers[1:], poses[1:], strict=True)
        ]
        return np.array([[steering, speed], *others])

    def step(action):
        seen, *_ = gym.step(action)
        assert not any(seen["collisions"])
        poses[:] = zip(seen["poses_x"], seen["poses_y"], seen["poses_theta"], strict=True)
        return gym.current_time, poses[0]

    return simulated_per_cpu_second(track, prepare, step)


if __name__ == "__main__":
    print(f1tenth_gym(sys.argv[1], float(sys.argv[2]), int(sys.argv[3])))
