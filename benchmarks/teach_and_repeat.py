"""Teach a seeded route by RTK, repeat it with other noise, and compare the two true tracks.

The cars and receivers are those of gps_routes.py. The person ends with a three-point turn.
"""

import math
from dataclasses import replace

import numpy as np
from gps_routes import PRESETS, drawn
from publishing import seeds, table

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command
from ackermann_kinematics.tracking.plan import prepare
from ackermann_kinematics.tracking.polyline import distances_to
from ackermann_kinematics.tracking.teaching import RouteRecorder, Sample, route_of
from ackermann_tools.drivers.following import PathDriver
from ackermann_tools.simulation import Simulation

RUNS = 12
LOCKS = 0.8, 1.0  # of full lock, in the three-point turn


def teach(car, true_car, plan, lock):
    """The recorded poses, and the true track."""
    simulation = Simulation(car, start=plan.start, truth=true_car)
    recorder, track = RouteRecorder(car.turning_radius), []

    def step(command):
        seen = simulation.step(command.speed, steering=command.steering)
        track.append(seen.pose[:2])
        sample = Sample(seen.odometry)
        if seen.gps and seen.gps.uncertainty.heading_known:
            located = seen.gps.map_to_odom.advanced(*seen.odometry[:2], 0.0)
            located = located._replace(yaw=located.yaw + seen.odometry.yaw)
            sample = Sample(seen.odometry, located, seen.gps.uncertainty.position)
        recorder.add(seen.time, sample)

    def hold(speed, steering, duration):
        for _ in range(round(duration / car.tick)):
            step(Command(speed, steering=steering))

    hold(0.0, 0.0, 2.0)
    person = PathDriver(car, plan)
    while command := person.command(simulation.observation):
        step(command)
    way, angle = plan.segments[-1].direction, lock * car.steering.max_angle
    for speed in (0.7 * way, -0.7 * way, 0.7 * way):
        steering = math.copysign(angle, speed)
        hold(0.0, steering, 3.0)
        hold(speed, steering, math.pi / 3 * car.turning_radius / lock / abs(speed))
    hold(0.7 * way, 0.0, 8.0)
    hold(0.0, 0.0, 2.0)
    return route_of(recorder.samples), np.array(track)


def trial(seed, lock):
    """The RMS and the worst distance from the taught track; or why it was not repeated."""
    car, true_car, original = drawn(seed)
    route, track = teach(car, true_car, original, lock)
    try:
        most = car.tracking.max_error
        plan = prepare(route[:, :2], car, 1.0, route[:, 2], max_error=most, driven=True)
    except AckermannError as refusal:
        return str(refusal)
    if len(plan.segments) != len(original.segments) + 2:
        return f"it has {len(plan.segments) - 1} reversals"
    driver = PathDriver(car, plan, pose="gps")
    log = Simulation(car, start=original.start, truth=replace(true_car, seed=seed + 1)).run(driver)
    errors = distances_to(track, np.column_stack([log["x"], log["y"]]))
    return driver.lost or (np.sqrt(np.mean(errors**2)), errors.max())


def rows(lock, runs):
    results = {seed: trial(seed, lock) for seed in seeds(runs)}
    for number, preset in enumerate(PRESETS):
        own = [each for seed, each in results.items() if seed % len(PRESETS) == number]
        errors = 100 * np.array([each for each in own if not isinstance(each, str)])
        figures = [*np.median(errors, axis=0), errors[:, 1].max()] if errors.size else []
        cells = [f"{each:.1f} cm" for each in figures] or [""] * 3
        yield [f"`{preset}`", f"{lock:.0%}", f"{len(errors)} of {len(own)}", *cells]


def measure(runs=RUNS):
    return "\n\n".join(
        [
            "The cars and receivers of [Driving by GPS](#driving-by-gps) drive on flat ground in"
            " MuJoCo. A route that ends with a three-point turn is taught by RTK. It is then"
            " repeated from its first point, with other noise. The errors are the distances between"
            " the two true tracks.",
            table(
                "Car|Fraction of full lock in the turn|Repeated|Median RMS|Median worst|Worst",
                [row for lock in LOCKS for row in rows(lock, runs)],
            ),
        ]
    )
