"""Odometry's drift, and whether its covariance is true, on other people's vehicle models.

`peer_plants.py` says where their code must be. F1TENTH_RACETRACKS is a checkout of
f1tenth/f1tenth_racetracks.
"""

import math
from dataclasses import replace

import numpy as np
from peer_plants import PLANTS, outside
from sensed_drive import PERIOD, Sample, Sensors, stretches
from tyres_calibration import calibrated

from ackermann_kinematics.pose import Pose, Twist

TRACKS, SEEDS = ("Budapest", "Sepang", "Zandvoort"), range(2000, 2009)
PACE = 0.8  # of the race line's speeds
REST = 2.0  # s before the start
NO_SLIP = {"tyres.cornering_stiffness_front": 200, "tyres.cornering_stiffness_rear": 200}


def lap(name, track):
    """The plant's motion over one lap from rest, by pure pursuit on its true pose."""
    plant = PLANTS[name]
    car = calibrated(plant).changed({"commands.rate": 1 / PERIOD})
    table = np.loadtxt(outside("F1TENTH_RACETRACKS", track, f"{track}_raceline.csv"), delimiter=";")
    line = (table[:-1, 1] + 1j * table[:-1, 2]) * plant.scale
    speeds = table[:, 5] * PACE * math.sqrt(plant.scale)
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
    """For each row: the vehicle, changes to the sensors, and how the drive is fed."""
    known, unknown = calibrated(plant), plant.vehicle()
    return {
        "Calibrated, gyro": (known, {}, {}),
        "Calibrated, gyro, no rest before the start": (known, {}, {"rest": False}),
        "Calibrated, gyro with the wrong sign": (known, {"gyro_scale": -1}, {}),
        "Calibrated, no gyro": (known, {}, {"imu": False}),
        "Uncalibrated, gyro": (unknown, {}, {}),
        "Uncalibrated, no gyro": (unknown, {}, {"imu": False}),
        "Broken: tyres taken not to slip, gyro": (known.changed(NO_SLIP), {}, {}),
    }


def replayed(car, laps, faults, rest=True, imu=True):
    """Each seed is another car of this kind, with its own sensors, on one of the tracks."""
    result = []
    for seed in SEEDS:
        samples = laps[seed % len(laps)][0 if rest else round(REST / PERIOD) + 1 :]
        sensors = replace(Sensors.drawn(car.odometry, seed), **faults)
        result += stretches(car, samples, sensors, imu, redraw=True)
    return np.array(result)


def row(case, name, results):
    drift, sigma, inside, slipping = 100 * results.T
    return (
        f"| {case} | {name} | {math.sqrt(np.mean(drift**2)):.2f}% | {np.percentile(drift, 95):.2f}%"
        f" | {math.sqrt(np.mean(sigma**2)):.2f}% | {inside.mean():.1f}% | {slipping.mean():.1f}% |"
    )


def measure():
    rows, hardest = {}, []
    for name, plant in PLANTS.items():
        laps = [lap(name, track) for track in TRACKS]
        peak = np.percentile([abs(it.twist[0] * it.twist[2]) for each in laps for it in each], 99)
        hardest.append(f"{peak:.1f} m/s² on {name}")
        for case, (car, faults, options) in cases(plant).items():
            results = replayed(car, laps, faults, **options)
            rows.setdefault(case, []).append(row(case, name, results))
    return "\n".join(
        [
            f"Each plant laps the race lines of {', '.join(TRACKS)} at {PACE:.0%} of their speeds,"
            f" after {REST:g} s at rest. Its hardest 1% of cornering begins at"
            f" {', '.join(hardest)}. Each row has {len(SEEDS)} laps, each with other sensors."
            " Odometry is put on the true pose every 30 wheelbases, and its error is then a share"
            " of that distance. Scales and the steering's offset are drawn again for each."
            " The gyro has a bias of 0.02 rad/s, a scale error of 1%, noise of"
            " 0.003 rad/s at 100 Hz, and stamps that are 5 ms off (standard deviations). The wheels"
            " and the steering sensor have the errors that the file states. A calibrated file is"
            " what `calibrate` wrote after a minute on Spielberg, with its radius error."
            " The wheels do not spin or"
            " lock, and the floor is flat.\n",
            "| File and sensors | Plant | Drift, RMS | 95th percentile | Stated σ, RMS"
            " | Inside the 95% bound | Time reported as slip |\n|---|---|---|---|---|---|---|",
            *(each for case in rows.values() for each in case),
        ]
    )


if __name__ == "__main__":
    print(measure())
