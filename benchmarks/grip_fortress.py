"""The drives of grip.py on Fortress, for the seeds in GRIP_SEEDS. The result is a row, as JSON."""

import json
import os
import tempfile
from pathlib import Path

import numpy as np
from car_harness import release, simulated_car
from grip import row
from random_cars import outcome_of, random_settings, random_stints, tilt_of, worst_of
from ros_harness import NO_RENDERING, Bench, after, drive, pose_of, seconds
from sensor_msgs.msg import Imu
from std_msgs.msg import Bool

from ackermann_description.vehicle.template import vehicle_text
from ackermann_description.vehicle.vehicle import Vehicle

LEAST_YAW = 1e-3  # rad; a drive that never turned would pass without showing anything


def wheel_angle(message, side):
    positions = dict(zip(message.name, message.position, strict=True))
    return positions[f"front_{side}_steering_joint"] + positions[f"front_{side}_trim_joint"]


def drive_stint(car, vehicle, stint):
    imu, began = car.record("imu", Imu), car.now
    car.bench.publish("e_stop", Bool(data=False))
    for duration, command in stint.segments:
        with car.commanded(drive(command.speed, command.steering)):
            car.let_pass(duration)
    car.bench.publish("e_stop", Bool(data=stint.emergency))
    car.rests()
    car.let_pass(1)

    truth = after(car.truth, began)
    times = [seconds(each) for each in truth]

    def sampled(messages, value):
        return np.interp(times, [*map(seconds, messages)], [*map(value, messages)])

    columns = [
        times,
        *np.transpose([pose_of(each) for each in truth]),
        sampled(imu, lambda each: tilt_of(each.orientation.x, each.orientation.y)),
        sampled(car.joint_states, lambda each: wheel_angle(each, "left")),
        sampled(car.joint_states, lambda each: wheel_angle(each, "right")),
    ]
    values = (
        each for array in car.diagnostics for status in array.status for each in status.values
    )
    alarms = {each.value for each in values if each.key == "fault"} - {"none"}
    car.bench.publish("e_stop", Bool(data=False))
    car.let_pass(0.5)
    car.bench.until(lambda: release(car).success, "the release")
    assert np.ptp([pose_of(each)[2] for each in truth]) > LEAST_YAW, "the car missed its commands"
    return outcome_of(vehicle, np.transpose(columns), "; ".join(alarms))


def drive_random_car(seed):
    settings = random_settings(seed)
    vehicle = Vehicle.from_settings(settings)
    with tempfile.TemporaryDirectory() as folder, Bench() as bench:
        file = Path(folder, "car.yaml")
        file.write_text(vehicle_text(settings), "utf-8")
        car = simulated_car(bench, f"vehicle:={file}", NO_RENDERING)
        outcomes = [drive_stint(car, vehicle, stint) for stint in random_stints(vehicle, seed)]
    print(f"Seed {seed}:", *outcomes, sep="\n  ", flush=True)
    return worst_of(outcomes)


def measure():
    outcomes = [drive_random_car(int(seed)) for seed in os.environ["GRIP_SEEDS"].split()]
    return json.dumps(row("The worst of them, on Fortress", outcomes))
