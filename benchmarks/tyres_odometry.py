"""Odometry's drift, and whether its covariance is true, on other people's vehicle models.

`peer_plants.py` says where their code must be. F1TENTH_RACETRACKS is a checkout of
f1tenth/f1tenth_racetracks.
"""

import math

import numpy as np
from peer_plants import PLANTS, outside
from publishing import seeds, table
from sensed_drive import PERIOD, Sample, Sensors, stretches
from tyres_calibration import calibrated

from ackermann_kinematics.pose import Pose, Twist

TRACKS, LAPS = ("Budapest", "Sepang", "Zandvoort"), 6
PACE = 0.8  # of the race line's speeds
REST = 2.0  # s before the start
NO_SLIP = {"tyres.cornering_stiffness_front": 200, "tyres.cornering_stiffness_rear": 200}
HEADING = (
    "File and sensors|Plant|Drift, RMS|95th percentile|Stated σ, RMS|Inside the 95% bound"
    "|Time reported as slip"
)

METHOD = f"""\
Each plant drives the race lines of {", ".join(TRACKS)} at {PACE:.0%} of their speeds, after
{REST:g} s at rest. Each row has {LAPS} laps, each with different sensors. Every 30 wheelbases,
odometry's error is measured as a fraction of that distance. Odometry is then reset to the true
pose, and the scale errors and the steering offset are drawn again.

The gyro has a bias of 0.02 rad/s, a scale error of 1%, noise of 0.003 rad/s at 100 Hz, and an error
of 5 ms in its stamps (standard deviations). A calibrated file is what `calibrate` wrote after one
minute on Spielberg, including its radius error. These conditions are favourable: the wheels and the
steering sensor have exactly the errors that the file states, the wheels do not spin or lock, and
the floor is flat."""


def lap(name, track):
    """The plant's motion over one lap from rest, by pure pursuit on its true pose."""
    plant = PLANTS[name]
    car = calibrated(plant).changed({"commands.rate": 1 / PERIOD})
    rows = np.loadtxt(outside("F1TENTH_RACETRACKS", track, f"{track}_raceline.csv"), delimiter=";")
    line = (rows[:-1, 1] + 1j * rows[:-1, 2]) * plant.scale
    speeds = rows[:, 5] * PACE * math.sqrt(plant.scale)
    spacing = abs(line[1] - line[0])
    start = Pose(line[0].real, line[0].imag, float(np.angle(line[1] - line[0])))
    physics, speed, index = plant(car, start), 0.0, 0
    samples = [Sample(start, Twist(), 0.0)] * round(REST / PERIOD)
    while index < len(line) - 10:
        pose, twist, _ = samples[-1]
        here = complex(pose.x, pose.y)
        index += int(np.argmin(abs(line[index : index + 10] - here)))
        if abs(line[index] - here) > plant.scale:
            raise RuntimeError(f"{name} has left {track}")
        ahead = 0.4 * plant.scale + 0.15 * math.sqrt(plant.scale) * twist.forward
        whole, part = divmod(ahead / spacing, 1)
        near, far = line.take([index + int(whole), index + int(whole) + 1], mode="wrap")
        goal = (near + part * (far - near) - here) * np.exp(-1j * pose.yaw)
        steering = car.geometry.steering_for(2 * goal.imag / abs(goal) ** 2)
        speed = min(float(speeds[index]), speed + car.limits.max_accel / 2 * PERIOD)
        angle = car.vehicle_model.angle_for(twist.forward, steering)
        pose, twist, angle = physics.step(speed, angle, PERIOD)
        yaw = samples[-1].pose.yaw + math.remainder(pose.yaw - samples[-1].pose.yaw, math.tau)
        samples.append(Sample(pose._replace(yaw=yaw), twist, angle))
    return samples


def cases(plant):
    """For each row: the vehicle, and the options of `replayed`."""
    known, unknown = calibrated(plant), plant.vehicle()
    return {
        "Calibrated, gyro": (known, {}),
        "Calibrated, gyro, no rest before the start": (known, {"rest": False}),
        "Calibrated, no gyro": (known, {"imu": False}),
        "Uncalibrated, gyro": (unknown, {}),
        "Uncalibrated, no gyro": (unknown, {"imu": False}),
        "Broken: tyres assumed not to slip, gyro": (known.changed(NO_SLIP), {}),
    }


def replayed(car, laps, rest=True, imu=True):
    """Each seed is another car of this kind, with its own sensors, on one of the tracks."""
    result = []
    for seed in seeds(LAPS):
        samples = laps[seed % len(laps)][0 if rest else round(REST / PERIOD) + 1 :]
        sensors = Sensors.drawn(car.odometry, seed)
        result += stretches(car, samples, sensors, imu, redraw=True)
    return np.array(result)


def row(case, name, results):
    drift, sigma, inside, slipping = 100 * results.T
    lengths = math.sqrt(np.mean(drift**2)), np.percentile(drift, 95), math.sqrt(np.mean(sigma**2))
    times = inside.mean(), slipping.mean()
    return [case, name, *(f"{it:.2f}%" for it in lengths), *(f"{it:.1f}%" for it in times)]


def measure():
    rows, hardest = {}, []
    for name, plant in PLANTS.items():
        laps = [lap(name, track) for track in TRACKS]
        peak = np.percentile([abs(it.twist[0] * it.twist[2]) for each in laps for it in each], 99)
        hardest.append(f"{peak:.1f} m/s² on {name}")
        for case, (car, options) in cases(plant).items():
            results = replayed(car, laps, **options)
            rows.setdefault(case, []).append(row(case, name, results))
    cornering = f"The 99th percentile of the lateral acceleration is {', '.join(hardest)}."
    by_case = [each for case in rows.values() for each in case]
    return "\n\n".join([METHOD, cornering, table(HEADING, by_case)])
