"""The Nav2 section of docs/figures.md, from the records of each (trial, car)."""

from statistics import mean

from navigation_scenes import RANDOM_GOALS, TRIES
from navigation_trials import RENEWAL_SPEED

_CONTROLLERS = {"": "`predictive`", "_with_rpp": "`rpp`"}
# In m and rad, and the metres for the cart.
BY_TRUTH, BY_AMCL = (0.02, 0.02, 0.04), (0.06, 0.05, 0.12)


def tables(results, cars, planned):
    """`planned` has the number of trips of each trial."""

    def goals(trial, target):
        rows = [
            [f"`{car}`", name, *outcome(trips, car, target), _time(results, trial, suffix, car)]
            + [worst(trips, "localiser_off", "localiser_turned")] * (target is BY_AMCL)
            for car in cars
            for suffix, name in _CONTROLLERS.items()
            if (trips := results.get(f"{trial}{suffix} {car}"))
        ]
        return table(
            f"Car|Controller|{OUTCOME}|Mean time" + "|Localiser's worst" * (target is BY_AMCL),
            rows,
        )

    def of(trial):
        return [(car, trips) for car in cars if (trips := results.get(f"{trial} {car}"))]

    parking = [
        [f"`{car}`", name, place, *outcome(tries, car, BY_TRUTH), mean_time(tries)]
        for suffix, name in _CONTROLLERS.items()
        for car, trips in of(f"parking{suffix}")
        for place, tries in (("Bay", trips[::2]), ("Gap", trips[1::2]))
        if tries
    ]
    depot = [
        [
            f"`{car}`",
            name,
            *outcome(trips, car, BY_AMCL),
            worst(trips, "localiser_off", "localiser_turned"),
            _stepping_in(trips),
        ]
        for suffix, name in _CONTROLLERS.items()
        for car, trips in of(f"depot{suffix}")
    ]
    renewals = [
        [f"`{car}`", *(f"{each['speed']:.3f} m/s" for each in trips)]
        for car, trips in of("new_paths")
    ]
    stop = [
        [f"`{car}`", str(len(off)), mean_time(trips[::2][: len(off)]), mean_time(off)]
        for car, trips in of("obstacle_stop")
        if (off := trips[1::2])
    ]
    missing = [
        f"`{trial}` ({', '.join(f'`{car}`' for car in left)})"
        for trial in planned
        if (left := [car for car in cars if f"{trial} {car}" not in results])
    ]
    parts = [
        "All on Fortress, with the shipped settings, and judged by the true pose. Times are the"
        " simulation's, from the goal until the car rests. Distances to walls are from the car's"
        " outline. `wide` is `benchmarks/wide.yaml`, 0.73 m wide. The tyres have no slip angle, and"
        " each map is exact, so a real car does worse.",
        f"In the room, a car has six set goals and then {RANDOM_GOALS} random ones, a third of them"
        " within its length; where a row has fewer, they are the first. In brackets is"
        " `predictive`'s time for the same goals.",
        "**Driving by AMCL on the lidar**, which is the default. Each goal starts from the last."
        " The target is 6 cm and 0.05 rad; for `cart`, 12 cm.",
        goals("by_amcl", BY_AMCL),
        "**Driving by the true pose**, without a lidar. The six start from the origin. The target"
        " is 2 cm and 0.02 rad; for `cart`, 4 cm.",
        goals("by_truth", BY_TRUTH),
        "Parking, **driving by the true pose**, with the lidar and the same target: tail first into"
        " a bay 1.8 car widths wide, and alongside a wall in a gap of two car lengths, from up to"
        f" {TRIES} random starts each. The padding that `rpp` needs fits in neither.",
        table(f"Car|Controller|Place|{OUTCOME}|Mean time", parking),
        "Random goals on Nav2's depot map, **driving by AMCL**. One crate is not on the map. On"
        " each long trip a box steps onto the plan 3 m ahead, clear of the goal, and by turns"
        " leaves again or stays.",
        table(f"Car|Controller|{OUTCOME}|Localiser's worst|The box that steps in", depot),
        f"Mean speed of the `follower` node over 25 m at up to {RENEWAL_SPEED:g} m/s, **driving by"
        " the true pose**:",
        table("Car|One path|Five new paths a second", renewals),
        "Mean time for the six goals with `predictive`, **driving by the true pose**, in one run."
        " The trip with the stop on comes first, and starts with the wheels as the goal before left"
        " them. In the other order, the default car's two times change places:",
        table("Car|Goals|`obstacles.stop` on|Off", stop),
    ]
    return "\n\n".join(parts + [f"Not run: {'; '.join(missing)}."] * bool(missing))


OUTCOME = "Succeeded|Within the target|Worst error|Nearest wall"


def outcome(trips, car, target):
    metres, radians = target[2 if car == "cart" else 0], target[1]
    succeeded = [each for each in trips if each["succeeded"]]
    within = sum(
        each["distance_off"] <= metres and each["angle_off"] <= radians for each in succeeded
    )
    return [
        f"{len(succeeded)} of {len(trips)}",
        str(within),
        worst(succeeded, "distance_off", "angle_off") if succeeded else "",
        f"{min(each['clearance'] for each in trips):.2f} m",
    ]


def worst(trips, distance, angle):
    metres, radians = (max(each[key] for each in trips) for key in (distance, angle))
    return f"{100 * metres:.1f} cm, {radians:.3f} rad"


def mean_time(trips):
    return f"{mean(each['duration'] for each in trips):.1f} s"


def _time(results, trial, suffix, car):
    trips, ours = results[f"{trial}{suffix} {car}"], results.get(f"{trial} {car}", [])
    if suffix and len(ours) >= len(trips):
        return f"{mean_time(trips)} ({mean_time(ours[: len(trips)])})"
    return mean_time(trips)


def _stepping_in(trips):
    gaps = [each["stepped_in"] for each in trips if each["stepped_in"] is not None]
    return f"{len(gaps)} of the trips, at least {min(gaps):.2f} m off" if gaps else ""


def table(heading, rows):
    names = heading.split("|")
    return "\n".join(f"| {' | '.join(row)} |" for row in [names, ["---"] * len(names), *rows])
