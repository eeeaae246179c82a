"""A synthetic drive as real sensors record it. Like synthetic.py, it uses nothing of the product.

Calibration has no model of coloured noise, jumps, jitter in the stamps, the scale error of a map or
a gyro, or a wheel whose radius changes.
"""

import math

import numpy as np
from scipy.signal import lfilter
from synthetic import G

COLUMNS = {
    "motion capture": ("x", "y", "yaw"),
    "SLAM": ("x", "y", "yaw"),
    "gyro": ("yaw_rate",),
    "GPS": ("x", "y"),
}


def coloured_noise(times, size, correlation_time, dice):
    """A Gauss-Markov process with this standard deviation."""
    kept = math.exp(-(times[1] - times[0]) / correlation_time)
    shocks = dice.normal(0, size, len(times))
    shocks[1:] *= math.sqrt(1 - kept**2)
    return lfilter([1], [1, -kept], shocks)


def encoder_speed(times, true_speed, speed_scale, latency, dice):
    """The speed by a wheel that grows with its speed, slips as it pulls, and is counted late."""
    growth = dice.uniform(0, 0.001) * true_speed**2
    slip = np.gradient(np.abs(true_speed), times) / G / dice.uniform(8, 30)
    speed = true_speed * (1 + slip) / (speed_scale * (1 + growth))
    late = np.interp(times - latency, times, speed)
    count = dice.uniform(0.0002, 0.002) / (times[1] - times[0])
    return np.diff(np.round(np.cumsum(late) / count), prepend=0) * count


def reference_columns(log, sensor, dice):
    """What one of the sensors in `COLUMNS` records. It is NaN between its samples."""
    times = log["time"]
    stamps = times + dice.normal(0, dice.uniform(0, 0.004), len(times))
    x, y, yaw, yaw_rate = (np.interp(stamps, times, log[n]) for n in ("x", "y", "yaw", "yaw_rate"))

    def noise(white, coloured, correlation_time):
        size = dice.uniform(0.3, 1)
        slow = coloured_noise(times, size * coloured, correlation_time, dice)
        return dice.normal(0, size * white, len(times)) + slow

    def jumps(size):
        """About two a minute, as when a loop is closed."""
        return np.cumsum(dice.normal(0, size, len(times)) * jumping)

    if sensor == "gyro":
        error = dice.normal(0, 0.01) + noise(0.02, 0.002, 30)
        return {"yaw_rate": yaw_rate * dice.normal(1, 0.007) + error}
    lever = complex(dice.uniform(0, 0.45), 0 if sensor == "GPS" else dice.uniform(-0.1, 0.1))
    place, yaw, rows = x + 1j * y + lever * np.exp(1j * yaw), yaw + dice.normal(0, 0.03), 1
    if sensor == "motion capture":
        place += noise(0.002, 0.002, 0.5) + 1j * noise(0.002, 0.002, 0.5)
        yaw += noise(0.006, 0.003, 0.5)
    elif sensor == "SLAM":
        memory, rows = dice.uniform(0.5, 4), dice.choice([1, 2, 5])
        jumping = dice.random(len(times)) < (times[1] - times[0]) / 30
        place *= dice.normal(1, 0.002)
        place += noise(0.008, 0.025, memory) + jumps(0.05)
        place += 1j * (noise(0.008, 0.025, memory) + jumps(0.05))
        yaw += noise(0.004, 0.008, memory) + jumps(0.015)
    else:
        place, rows = place + noise(0.008, 0.02, 10) + 1j * noise(0.008, 0.02, 10), 5
    columns, sampled = {"x": place.real, "y": place.imag, "yaw": yaw}, np.arange(len(times)) % rows
    return {name: np.where(sampled == 0, columns[name], np.nan) for name in COLUMNS[sensor]}
