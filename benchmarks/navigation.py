"""Nav2 in Gazebo: how near to its goals does a car stop, and how long does it take?"""

from statistics import mean

import navigation_scenes as scenes
from navigation_trials import LONGEST_TRIP, Contender, by_amcl, by_true_pose, pallets
from publishing import table
from ros_harness import PLATFORM

from ackermann_description.vehicle_file import load_vehicle

OPEN_GOALS, PARKING_TRIES, AMCL_GOALS, PALLETS = 6, 2, 3, 3
PRESETS = ("default", "racer", "cart", "tugger", "rover")
_OUTCOME = "Succeeded|Worst error of those|Nearest wall|Mean time"


def contenders():
    ours = Contender("Nav2 with our controller", "predictive")
    padding = {
        "global_costmap": {"footprint_padding": ours.padding},
        "local_costmap": {"footprint_padding": 0.0},
    }
    # A wider radius and a shorter look-ahead let pure pursuit reach a small tolerance more often.
    exact = {
        "planner_server": {"GridBased.minimum_turning_radius": 1.9 * load_vehicle().turning_radius},
        "controller_server": {
            "goal_checker.xy_goal_tolerance": ours.tolerances[0],
            "goal_checker.yaw_goal_tolerance": ours.tolerances[1],
            "FollowPath.min_lookahead_dist": 0.15,
            "FollowPath.max_lookahead_dist": 0.3,
        },
    }
    return [
        ours,
        Contender("`rpp`", "rpp", padding),
        Contender("`rpp` with our tolerances", "rpp", padding | exact),
    ]


def measure():
    method = (
        f"Everything runs in Gazebo {PLATFORM.gazebo}, and is judged by the true pose. A time is"
        " that of the simulation, from sending the goal until the car is at rest. A distance to a"
        " wall is measured from the footprint. The tyres have no slip angle and each map is exact,"
        " so a real car has larger errors."
    )
    return "\n\n".join([method, *beside_pure_pursuit(contenders()), *with_amcl()])


def beside_pure_pursuit(contenders):
    room, trips = scenes.car_park(load_vehicle(), OPEN_GOALS, PARKING_TRIES)
    settings, rows = [], []
    for each in contenders:
        metres, radians = each.tolerances
        tolerances = f"{100 * metres:g} cm, {radians:.3f} rad"
        lengths = (f"{100 * it:g} cm" for it in (each.padding, round(each.planning_radius, 2)))
        settings.append([each.name, tolerances, *lengths, f"{each.speed:.2f} m/s"])
        for task, driven in by_true_pose(each, room, trips).items():
            within = sum(
                it.succeeded and it.distance_off <= metres and it.angle_off <= radians
                for it in driven
            )
            rows.append([task, each.name, *outcome(driven), within])
    rows.sort(key=lambda row: list(trips).index(row[0]))
    return [
        "**Our controller beside regulated pure pursuit (`rpp`).** The default car has its lidar,"
        " and drives by its true pose. Both controllers use the same planner, Smac Hybrid-A*. `rpp`"
        " has [our settings for it](navigation.md#what-is-derived): a look-ahead that shrinks with"
        " the speed, a lower speed in turns and near the goal, and a wider planning radius. Here it"
        " has the same padding as our controller, so that it fits into the same places. For our"
        " tolerances, it also gets a shorter look-ahead and a still wider radius.",
        table("Controller|Tolerances|Padding|Planning radius|Maximum speed", settings),
        "Each controller gets the same starts and goals. Every goal is on the centre of a map cell"
        " and at one of the planner's headings, so the planner's rounding adds no error. Each third"
        " goal in the open is within one car length of its start. The car reverses into a bay that"
        f" is {scenes.BAY_WIDTH:g} times its width, and parks beside a wall in a gap that is"
        f" {scenes.GAP_LENGTH:g} times its length. A trip is cancelled after {LONGEST_TRIP:g} s.",
        table(f"Task|Controller|{_OUTCOME}|Within its own tolerances", rows),
    ]


def with_amcl():
    driven = {f"`{preset}`, in its room": by_amcl(preset, AMCL_GOALS) for preset in PRESETS}
    driven["`forklift`, into pallet places"] = pallets(PALLETS)
    rows = [
        [name, *outcome(trips), worst(trips, "localiser_off", "localiser_turned")]
        for name, trips in driven.items()
    ]
    return [
        "**Nav2 with our controller, localised by AMCL.** These are the defaults of"
        " `navigation.launch.py`. Each trip starts where the one before it ended. In a room, the"
        " goals are random. The forklift has no load, and drives forks first into places on both"
        f" sides of an aisle that is twice its length wide. A place is {scenes.PLACE_WIDTH:g} m"
        f" wide and {scenes.PLACE_DEPTH:g} m deep, and the forks must end {scenes.BEHIND_FORKS:g} m"
        " from its back.",
        table(f"Vehicle|{_OUTCOME}|AMCL's worst error", rows),
    ]


def outcome(trips):
    succeeded = [each for each in trips if each.succeeded]
    return [
        f"{len(succeeded)} of {len(trips)}",
        worst(succeeded, "distance_off", "angle_off") if succeeded else "",
        f"{min(each.clearance for each in trips):.2f} m",
        f"{mean(each.duration for each in succeeded):.1f} s" if succeeded else "",
    ]


def worst(trips, distance, angle):
    metres, radians = (max(getattr(each, name) for each in trips) for name in (distance, angle))
    return f"{100 * metres:.1f} cm, {radians:.3f} rad"
