"""Nav2 on Gazebo Fortress, for the presets that do not steer like a car."""

import navigation_trials as trials
from navigation_scenes import BEHIND_FORKS, PLACE_DEPTH, PLACE_WIDTH
from navigation_tables import BY_AMCL, OUTCOME, mean_time, outcome, table, worst

from ackermann_description.vehicle_file import load_vehicle

PRESETS = ("forklift", "tugger", "rover")
GOALS = 12


def measure():
    in_room = {preset: list(trials.by_amcl(preset, range(GOALS))) for preset in PRESETS}
    return section(in_room, list(trials.pallets("forklift")))


def section(in_room, in_aisle):
    forklift = load_vehicle("forklift").footprint
    return "\n\n".join(
        [
            "With `navigation.launch.py` and its defaults, **driving by AMCL**, and judged by the"
            " true pose. The target is 6 cm and 0.05 rad. The tyres have no slip angle, the"
            " forklift has no load, and each map is exact, so a real vehicle does worse.",
            "In the room: the six set goals and then six random ones, each from the one before.",
            _table(in_room),
            f"The forklift, {forklift.length:.2f} m long and {2 * forklift.half_width:.2f} m wide,"
            " drives forks first into empty pallet places on both sides of an aisle that is two of"
            f" its lengths wide. A place is {PLACE_WIDTH:g} m wide and {PLACE_DEPTH:g} m deep, and"
            f" the forks must end {BEHIND_FORKS:g} m from its back. Each trip after the first backs"
            " out of the place before. The map has cells of 5 cm.",
            _table({"forklift": in_aisle}),
        ]
    )


def _table(results):
    rows = [
        [
            f"`{preset}`",
            *outcome(trips, preset, BY_AMCL),
            mean_time(trips),
            worst(trips, "localiser_off", "localiser_turned"),
        ]
        for preset, trips in results.items()
    ]
    return table(f"Preset|{OUTCOME}|Mean time|Localiser's worst", rows)


if __name__ == "__main__":
    print(measure())
