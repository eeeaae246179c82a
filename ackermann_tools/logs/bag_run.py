"""Reads a bag as the log of a run, with one row for each control tick."""

from collections.abc import Mapping
from pathlib import Path

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.logs.bag import Bag
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.logs.run_table import numbers_by_role, run_table
from ackermann_tools.logs.topics import COMMANDS, POSES, Topics


def bag_run(path: Path, named: Mapping[str, str], car: Vehicle) -> tuple[RunLog, dict[str, str]]:
    """The log, with NaN for all that the bag lacks, and the topic that each role came from."""
    numbers = numbers_by_role(car)
    with Bag(path) as bag:
        chosen = _choose(Topics(bag, named, "--topic"), car)
        if not chosen:
            raise AckermannError(
                f"{path}: has no pose, odometry, joint states or commands of a car;"
                f" it has {', '.join(sorted(bag.types)) or 'no messages'}"
            )
        read = bag.read({role: (topic, numbers[role]) for role, topic in chosen.items()})

    return run_table(read, car), chosen


def _choose(topics: Topics, car: Car) -> dict[str, str]:
    ours = {
        role: topics.of_type(COMMANDS, name)
        for role, name in (("sent", "supervisor/sent"), ("actuators", "actuators/drive"))
    }
    inputs = [
        topic
        for topic in topics.of_type(COMMANDS)
        if topic not in ours["sent"] + ours["actuators"] and not topic.endswith("/reference")
    ]
    asked = topics.of_type(COMMANDS, "supervisor/asked")
    odom = [topic for topic in topics.odometries() if topic in topics.of_type(POSES, "odom")]
    truth = topics.of_type(POSES, "ground_truth")
    chosen = {
        "truth": topics.choose("truth", POSES, truth, topics.references()),
        "odom": topics.choose("odom", POSES, odom, topics.odometries()),
        "joints": topics.choose("joints", ["JointState"], topics.joint_states(car)),
        **{role: topics.choose(role, COMMANDS, found) for role, found in ours.items()},
        "asked": topics.choose("asked", COMMANDS, asked, inputs),
    }
    if not chosen["truth"]:
        chosen["imu"] = topics.choose("imu", ["Imu"], topics.of_type(["Imu"]))
    return {role: topic for role, topic in chosen.items() if topic}
