"""`ackermann check`."""

import math
from dataclasses import asdict
from pathlib import Path

import click

from ackermann_description.platforms import Platform
from ackermann_description.reading.layout import Layout
from ackermann_description.reading.source import xacro_arguments
from ackermann_description.vehicle.vehicle import SETTINGS
from ackermann_description.vehicle_file import load_vehicle
from ackermann_tools.check.diagnosis import ModelDiagnosis, diagnose
from ackermann_tools.cli import options
from ackermann_tools.cli.platform_option import platform_option


@click.command()
@click.argument("model", type=options.INPUT_FILE)
@click.argument("arguments", nargs=-1, metavar="[NAME:=VALUE]...")
@click.option(
    "--controllers",
    type=options.INPUT_FILE,
    multiple=True,
    help="Controller parameters to compare. The default is the file that the model names.",
)
@click.option("--nav2", type=options.INPUT_FILE, multiple=True, help="Nav2 parameters to compare.")
@click.option("--vehicle", metavar="FILE|PRESET", help="A vehicle file to compare.")
@click.option("--max-angle", metavar="RAD", help="The full lock that the joint stops must allow.")
@platform_option
@options.json_option
def check(
    model: Path,
    arguments: tuple[str, ...],
    controllers: tuple[Path, ...],
    nav2: tuple[Path, ...],
    vehicle: str | None,
    max_angle: str | None,
    platform: Platform,
    as_json: bool,
) -> None:
    """Find the faults in a URDF or xacro car, and in its settings."""
    lock = max_angle and SETTINGS["steering.max_angle"].checked("--max-angle", max_angle)
    diagnosis = diagnose(
        model,
        xacro_arguments(arguments),
        controllers,
        nav2,
        load_vehicle(vehicle) if vehicle else None,
        float(lock) if lock else None,
        platform,
    )
    figures = _figures(diagnosis.car)
    result = {
        **{name: None if value is None else round(value, 6) for name, value in figures.items()},
        "steering_axle": diagnosis.car.steering_axle,
        "wheels": _wheels(diagnosis.car),
        "platform": platform.name,
        "compared": [str(path) for path in diagnosis.files],
        "findings": [asdict(finding) for finding in diagnosis.findings],
        "notes": diagnosis.notes,
    }
    options.show(result, _text(diagnosis), as_json)
    if diagnosis.findings:
        raise click.exceptions.Exit(1)


def _figures(car: Layout) -> dict[str, float | None]:
    return {
        "wheelbase": car.wheelbase,
        "front_track": car.track(car.front) or None,
        "rear_track": car.track(car.rear) or None,
        "wheel_radius": car.driven_axles[0].radius,
        "max_angle": car.max_angle,
        "turning_radius": car.turning_radius,
    }


def _wheels(car: Layout) -> dict[str, dict[str, object]]:
    return {
        end + side: {
            "link": wheel.link,
            "steering_joints": [joint.name for joint in wheel.steering],
            "rolling_joint": wheel.rolling.name if wheel.rolling else None,
        }
        for end, axle in car.axles.items()
        for side, wheel in zip(
            ("",) if axle.is_single else ("_left", "_right"), axle.wheels, strict=True
        )
    }


def _text(diagnosis: ModelDiagnosis) -> str:
    car, count = diagnosis.car, len(diagnosis.findings)
    rows = {name: f"{value:.4f} m" if value else "none" for name, value in _figures(car).items()}
    if car.max_angle and car.turning_radius is not None:
        rows["max_angle"] = (
            f"{car.max_angle:.4f} rad ({math.degrees(car.max_angle):.1f}°), at the joint stops"
        )
        radius = car.turning_radius
        rows["turning_radius"] = f"{radius:.4f} m, a circle {2 * radius:.3f} m across"
    rows["steering_axle"] = car.steering_axle
    for name, wheel in zip(_wheels(car), car.wheels, strict=True):
        rows[name] = " → ".join(joint.name for joint in wheel.joints) or f"{wheel.link}, fixed"
    rows["platform"] = f"{diagnosis.platform.name.title()}, with {diagnosis.platform.gazebo}"
    if diagnosis.files:
        rows["compared"] = ", ".join(map(str, diagnosis.files))
    parts = ["\n".join(f"{name.replace('_', ' '):<16}{value}" for name, value in rows.items())]
    parts += [
        f"{number}. {each.place}: {each.problem} [{each.kind}]\n"
        f"   You would see: {each.symptom}\n"
        f"   Fix: {each.fix}"
        for number, each in enumerate(diagnosis.findings, 1)
    ]
    parts += [f"Note: {note}" for note in diagnosis.notes]
    total = "1 fault" if count == 1 else f"{count or 'No'} faults"
    return "\n\n".join([*parts, f"{total} found."])
