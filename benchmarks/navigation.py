"""Nav2 on Gazebo Fortress with true-pose localisation: how near its goals does each car stop?"""

import contextlib
import math
import random
import sys
from statistics import mean

from nav2_harness import BY_TRUE_POSE, TOLERANCE, NavigatingCar, clearance
from ros_harness import Bench

from ackermann_description.navigation.sizing import scale_of
from ackermann_description.world.room import Room

CONTROLLERS = {"rpp": "Pure pursuit", "mppi": "MPPI"}
SIX_GOALS = {
    "4 m ahead": (4, 0, 0),
    "Ahead and left, facing left": (3, 2, math.pi / 2),
    "1.5 m behind": (-1.5, 0, 0),
    "The same spot, facing back": (0, 0, math.pi),
    "1 m to the left": (0, 1, 0),
    "Behind a wall": (1.5, -3.8, math.pi),
}
RUNS = 3
RANDOM_GOALS = 20
SEED = 1


def measure() -> str:
    trials = {controller: _trials(controller) for controller in CONTROLLERS}
    summary = [
        _summary_row(trial, name, trials[controller][trial])
        for trial in trials["rpp"]
        for controller, name in CONTROLLERS.items()
    ]
    by_goal = [
        [goal, *(_goal_cell(each["Six goals"][n :: len(SIX_GOALS)]) for each in trials.values())]
        for n, goal in enumerate(SIX_GOALS)
    ]
    return "\n\n".join(
        [
            f"A goal is reached if Nav2 says so and the car rests within {TOLERANCE} m and"
            f" {TOLERANCE} rad of it, whatever the car's size. Distances to walls are from the"
            " car's outline.",
            _table(
                "Trial|Controller|Reached|Worst error|Nearest wall|Mean time|Mean reversals",
                summary,
            ),
            f"The six goals for the default car, each from the origin; worst of {RUNS} runs:",
            _table("|".join(["Goal", *CONTROLLERS.values()]), by_goal),
        ]
    )


def _trials(controller):
    with _car("default", controller) as car:
        trials = {
            "Six goals": [trip for _ in range(RUNS) for trip in _six_goals(car)],
            "Random goals, one after another": _random_goals(car),
        }
    for vehicle in ("racer", "cart"):
        with _car(vehicle, controller) as car:
            trials[f"Six goals × {scale_of(car.vehicle):.2f}, `{vehicle}`"] = _six_goals(car)
    return trials


@contextlib.contextmanager
def _car(vehicle, controller):
    with contextlib.redirect_stdout(sys.stderr), Bench() as bench:
        yield NavigatingCar(bench, *BY_TRUE_POSE, f"controller:={controller}", vehicle=vehicle)


def _six_goals(car):
    scale, trips = scale_of(car.vehicle), []
    for x, y, yaw in SIX_GOALS.values():
        _put_at_the_origin(car)
        trips.append(car.go((scale * x, scale * y, yaw)))
    return trips


def _random_goals(car):
    """Anywhere in the room, facing any way, with half a metre round the car."""
    room, chance = Room.around(car.vehicle).bounds, random.Random(SEED)
    _put_at_the_origin(car)
    trips = []
    while len(trips) < RANDOM_GOALS:
        x, y = chance.uniform(room.west, room.east), chance.uniform(room.south, room.north)
        goal = (x, y, chance.uniform(-math.pi, math.pi))
        if clearance(car.vehicle, [goal], car.walls) > 0.5:
            trips.append(car.go(goal))
    return trips


def _put_at_the_origin(car):
    mover = car.bench.start(
        *("ign", "service", "-s", "/world/room/set_pose", "--timeout", "20000"),
        *("--reqtype", "ignition.msgs.Pose", "--reptype", "ignition.msgs.Boolean"),
        *("--req", 'name: "car" position {z: 0.001} orientation {w: 1}'),
    )
    car.bench.until(
        lambda: mover.popen.poll() is not None and math.hypot(*car.pose[:2]) < 0.01, "the move"
    )
    car.let_pass(1.0)  # for the localiser and the costmaps to follow


def _summary_row(trial, controller, trips):
    return [
        trial,
        controller,
        f"{sum(trip.reached for trip in trips)} of {len(trips)}",
        _worst_error(trips),
        f"{min(trip.clearance for trip in trips):.2f} m",
        f"{mean(trip.duration for trip in trips):.0f} s",
        f"{mean(trip.reversals for trip in trips):.1f}",
    ]


def _goal_cell(trips):
    return f"{_worst_error(trips)}, {max(trip.duration for trip in trips):.0f} s"


def _worst_error(trips):
    distance = max(trip.distance_off for trip in trips)
    return f"{distance:.3f} m, {max(trip.angle_off for trip in trips):.3f} rad"


def _table(heading, rows):
    names = heading.split("|")
    return "\n".join(f"| {' | '.join(row)} |" for row in [names, ["---"] * len(names), *rows])


if __name__ == "__main__":
    print(measure())
