"""The trials of the Nav2 benchmark. Each yields a record for each of the trips that it is given."""

import contextlib
import math
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import navigation_scenes as scenes
import numpy as np
from car_harness import simulated_car
from nav2_harness import BY_TRUE_POSE, NavigatingCar, clearance, pose_message
from ros_harness import NO_RENDERING, Bench, after, pose_of

# isort: split
from nav_msgs.msg import Path as Plan
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from ackermann_description.navigation.sizing import scale_of
from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.map_file import read_map, write_map
from ackermann_description.world.room import Wall
from ackermann_kinematics.pose import Pose

RENEWAL_SPEED = 2.0  # m/s
_PLACED = 0.001  # m and rad
_PERSON = 0.4  # m wide
_OUTSIDE = Pose(-20.0, -20.0, 0.0)
_BOX = """<sdf version="1.8"><model name="{name}"><link name="box">
<inertial><mass>50</mass></inertial>
<collision name="box"><geometry><box><size>{wide} {wide} 1</size></box></geometry></collision>
<visual name="box"><geometry><box><size>{wide} {wide} 1</size></box></geometry></visual>
</link></model></sdf>"""


def by_truth(vehicle, numbers, controller="predictive"):
    with _car(vehicle, *BY_TRUE_POSE, f"controller:={controller}") as car:
        yield from _trips(car, scenes.room_goals(car.vehicle), numbers)


def by_truth_with_rpp(vehicle, numbers):
    return by_truth(vehicle, numbers, "rpp")


def by_amcl(vehicle, numbers, controller="predictive"):
    """All in a row, so that nobody tells AMCL where the car is after the start."""
    goals = [Pose(), *(goal for _, goal in scenes.room_goals(load_vehicle(vehicle)))]
    with _car(vehicle, *_starting_at(goals[numbers[0]]), f"controller:={controller}") as car:
        for number in numbers:
            yield _record(car.go(goals[number + 1]))


def by_amcl_with_rpp(vehicle, numbers):
    return by_amcl(vehicle, numbers, "rpp")


def parking(vehicle, numbers, controller="predictive"):
    """The bay and the gap by turns."""
    room, places = scenes.car_park(load_vehicle(vehicle))
    trips = [trip for pair in zip(*places.values(), strict=True) for trip in pair]
    with tempfile.TemporaryDirectory() as folder:
        # The walls stand where they should to a few millimetres, and the map has its usual cells.
        world = write_map(replace(room, cell=room.cell / 10).grid(), Path(folder, "world.yaml"))
        files = (f"world:={world}", f"map:={write_map(room.grid(), Path(folder, 'map.yaml'))}")
        with _car(vehicle, *files, "localization:=truth", f"controller:={controller}") as car:
            car.walls = room.walls
            yield from _trips(car, trips, numbers)


def parking_with_rpp(vehicle, numbers):
    return parking(vehicle, numbers, "rpp")


def pallets(vehicle):
    """By AMCL, from each place to the next."""
    room, goals = scenes.aisle(load_vehicle(vehicle))
    with tempfile.TemporaryDirectory() as folder:
        world = write_map(room.grid(), Path(folder, "aisle.yaml"))
        with _car(vehicle, f"world:={world}") as car:
            car.walls = room.walls
            for goal in goals:
                yield _record(car.go(goal))


def obstacle_stop(vehicle, numbers):
    """Each of the six goals with the stop on, and then off."""
    with _car(vehicle, "localization:=truth", "controller:=predictive") as car:
        for number in numbers:
            setting = Parameter("obstacles.stop", value=number % 2 == 0).to_parameter_msg()
            answer = car.bench.call(
                "supervisor/set_parameters", SetParameters, parameters=[setting]
            )
            assert answer.results[0].successful
            yield from _trips(car, scenes.six_goals(car.vehicle), [number // 2])


def depot(vehicle, numbers, controller="predictive"):
    """On each trip that is long enough, a box steps onto the plan. On every other one it stays."""
    file = os.environ["DEPOT_MAP"]
    walls = scenes.walls_of(read_map(file))
    trips = scenes.depot_goals(load_vehicle(vehicle), walls)
    start = _starting_at(trips[numbers[0]][0])
    with _car(vehicle, f"world:={file}", *start, f"controller:={controller}") as car:
        crate = scenes.DEPOT_CRATE
        car.walls, plans = [*walls, crate], car.record("plan", Plan)
        middle = Pose((crate.west + crate.east) / 2, (crate.south + crate.north) / 2)
        _add_box(car, "crate", crate.east - crate.west, middle)
        _add_box(car, "person", _PERSON, _OUTSIDE)
        for number in numbers:
            began, goal = car.now, trips[number][1]
            handle = car.send(goal)
            ended = handle.get_result_async().done
            car.bench.until(lambda ended=ended: car.speed or ended(), "the car to drive")
            nearest = None if ended() else _step_in(car, plans[-1], stays=number % 2 == 1)
            trip = car.trip(handle, goal, began)
            yield {**_record(trip), "stepped_in": nearest and nearest()}
            car.place(_OUTSIDE, "person", height=0.5)


def depot_with_rpp(vehicle, numbers):
    return depot(vehicle, numbers, "rpp")


def new_paths(vehicle, numbers):
    """The `follower` node on a wide arc: sent once, and then what is left of it at 5 Hz."""
    radius = 8 * math.sqrt(scale_of(load_vehicle(vehicle)))
    with contextlib.redirect_stdout(sys.stderr), Bench() as bench:
        car = simulated_car(bench, f"vehicle:={vehicle}", NO_RENDERING)
        follower = bench.run("follower", f"speed:={RENEWAL_SPEED}", "pose:=ground_truth")
        for number in numbers:
            start, began = Pose(*pose_of(car.truth[-1])), car.now
            arc = [start.advanced(s, 0, s / radius) for s in np.linspace(0, 25, 126)]
            arrivals, sent_at = follower.output.count("Arrived"), -math.inf
            while follower.output.count("Arrived") == arrivals:
                here = pose_of(car.truth[-1])
                rest = arc[np.hypot(*(np.array(arc)[:, :2] - here[:2]).T).argmin() :]
                if len(rest) > 2 and (number or sent_at < began):
                    sent_at = max(sent_at + 0.2, began)
                    bench.publish("path", Plan(poses=[pose_message(*each) for each in rest]))
                car.let_pass(sent_at + 0.2 - car.now if car.now < sent_at + 0.2 else 0.1)
            moving = sum(bool(each.drive.speed) for each in after(car.sent, began))
            yield {"speed": 25 / (moving * load_vehicle(vehicle).tick)}


@contextlib.contextmanager
def _car(vehicle, *arguments):
    with contextlib.redirect_stdout(sys.stderr), Bench() as bench:
        if NO_RENDERING not in arguments:
            bench.give_display()
        yield NavigatingCar(bench, *arguments, vehicle=vehicle)


def _starting_at(pose):
    return [f"{name}:={value}" for name, value in pose._asdict().items()]


def _trips(car, trips, numbers):
    for number in numbers:
        start, goal = trips[number]
        in_a_row = number > numbers[0] and start == trips[number - 1][1]
        if not in_a_row and math.dist(car.pose, start) > _PLACED:
            car.place(start)
        yield _record(car.go(goal))


def _record(trip):
    return {name: float(value) for name, value in trip._asdict().items() if name != "poses"}


def _add_box(car, name, wide, pose):
    sdf = _BOX.format(name=name, wide=wide).replace("\n", "")
    place = f"pose {{position {{x: {pose.x} y: {pose.y} z: 0.5}}}}"
    car.ask_gazebo("create", "EntityFactory", f"sdf: '{sdf}' {place}")


def _step_in(car, plan, stays):
    """Put the box on the plan, some 3 m ahead. Returns what tells the car's least gap to it."""
    points = np.array([(each.pose.position.x, each.pose.position.y) for each in plan.poses])
    from_car, from_goal = (np.hypot(*(points - end).T) for end in (car.pose[:2], points[-1]))
    clear_of_goal = max(2, car.vehicle.footprint[1] + 1)  # m; the parked car's nose needs room too
    for x, y in points[(from_car > 3) & (from_goal > clear_of_goal)][:1]:
        car.place(Pose(x, y), "person", height=0.5)
        box, came, left = (
            Wall(x - _PERSON / 2, x + _PERSON / 2, y - _PERSON / 2, y + _PERSON / 2),
            car.now,
            math.inf,
        )
        if not stays:
            car.let_pass(1.5)
            left = car.now
            car.place(_OUTSIDE, "person", height=0.5)
        return lambda: float(
            clearance(car.vehicle, [pose_of(each) for each in after(car.truth, came, left)], [box])
        )
    return None
