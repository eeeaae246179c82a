"""`ackermann report`."""

from pathlib import Path

import click

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.cli import options
from ackermann_tools.cli.run_output import finish_run
from ackermann_tools.logs.roles import role_option
from ackermann_tools.report.blocks import Note

_ROLES = ("truth", "odom", "joints", "imu", "asked", "sent", "actuators")


@click.command()
@click.argument("bag", type=click.Path(exists=True, path_type=Path))
@role_option("--topic", _ROLES, "The topic")
@options.vehicle_options
@options.out_option
@options.json_option
def report(
    bag: Path, named: dict[str, str], vehicle: Vehicle, out: Path | None, as_json: bool
) -> None:
    """Write the report and run.csv of a recorded ROS run.

    BAG is a ROS 2 bag's folder, a .db3 or .mcap file, or a ROS 1 .bag file.
    """
    # rosbags is only in pip, and `ackermann --help` must work without it.
    from ackermann_tools.logs.bag_run import bag_run

    log, sources = bag_run(bag, named, vehicle)
    note = Note("Topics", ", ".join(f"{role} from {topic}" for role, topic in sources.items()))
    finish_run(
        "report", bag.name, vehicle, log, out, as_json, results={"read": sources}, blocks=[note]
    )
