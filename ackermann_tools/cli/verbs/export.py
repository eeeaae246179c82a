"""`ackermann export`."""

from pathlib import Path

import click

from ackermann_description.model.bridge import bridges
from ackermann_description.model.controllers import controller_settings
from ackermann_description.model.running_gear import Target
from ackermann_description.model.urdf import car_model
from ackermann_description.navigation.controllers import CONTROLLERS
from ackermann_description.navigation.files import nav2_files
from ackermann_description.platforms import Platform
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.yaml_text import yaml_text
from ackermann_tools.cli import options
from ackermann_tools.cli.platform_option import platform_option
from ackermann_tools.logs.output import output_folder, write_files


@click.command()
@click.option(
    "--target",
    type=click.Choice(["gazebo", "hardware"]),
    default="gazebo",
    help="What the model is for. The default is gazebo.",
)
@click.option(
    "--controller",
    type=click.Choice(list(CONTROLLERS)),
    default="predictive",
    help="Nav2's controller. The default is ours, as in the launch. rpp needs only stock Nav2.",
)
@click.option("--map", "map_file", type=options.INPUT_FILE, help="The YAML file of Nav2's map.")
@click.option("--gps", "by_gps", is_flag=True, help="Set Nav2 up as localization:=gps does.")
@click.option("--keepout", type=options.INPUT_FILE, help="The YAML file of a keep-out mask.")
@click.option("--speed-zones", type=options.INPUT_FILE, help="The YAML file of a speed mask.")
@click.option(
    "--params-file", type=options.INPUT_FILE, help="Your Nav2 parameters, which override ours."
)
@platform_option
@options.vehicle_options
@options.out_option
@options.json_option
def export(
    target: Target,
    controller: str,
    map_file: Path | None,
    by_gps: bool,
    keepout: Path | None,
    speed_zones: Path | None,
    params_file: Path | None,
    platform: Platform,
    vehicle: Vehicle,
    out: Path | None,
    as_json: bool,
) -> None:
    """Write the model and the settings that the launch files generate."""
    folder = output_folder(out, "export")
    controllers = folder.resolve() / "controllers.yaml"
    model = car_model(vehicle, target, controllers_file=controllers, platform=platform)
    files = {
        "robot.urdf": model.urdf,
        controllers.name: yaml_text(controller_settings(vehicle, target, platform)),
        **nav2_files(
            vehicle,
            folder.resolve(),
            controller,
            params_file,
            map_file=map_file,
            platform=platform,
            keepout=keepout,
            speed_zones=speed_zones,
            by_gps=by_gps,
        ),
    }
    if target == "gazebo":
        files |= {each.file_name: each.config for each in bridges(model.outputs, "", platform)}
    for note in model.notes:
        click.echo(note, err=True)
    write_files(folder, files)
    paths = [str(folder / name) for name in files]
    options.show({"files": paths}, "\n".join(paths), as_json)
