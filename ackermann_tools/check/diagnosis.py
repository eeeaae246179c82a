"""Runs all checks on a model, and on the settings that go with it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ackermann_description.platforms import Platform, sourced_platform
from ackermann_description.reading.adoption import stated_layout
from ackermann_description.reading.layout import Layout
from ackermann_description.reading.measurements import dimensions
from ackermann_description.reading.packages import find_file
from ackermann_description.reading.source import read_model
from ackermann_description.reading.urdf import read_robot
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError, SettingError
from ackermann_tools.check.control_faults import control_faults
from ackermann_tools.check.controller_faults import dimension_faults, is_for_a_controller
from ackermann_tools.check.finding import Finding, Remark, merged
from ackermann_tools.check.friction_faults import friction_faults
from ackermann_tools.check.gazebo_faults import gazebo_faults
from ackermann_tools.check.manager_faults import manager_faults
from ackermann_tools.check.mass_faults import mass_faults
from ackermann_tools.check.nav2_faults import is_for_nav2, nav2_faults
from ackermann_tools.check.parameters import Parameter, grouped, read_parameters
from ackermann_tools.check.plugin_faults import plugin_faults
from ackermann_tools.check.steering_faults import beyond_the_stops, steering_faults
from ackermann_tools.check.symmetry_faults import symmetry_faults
from ackermann_tools.check.syntax_faults import mesh_faults, syntax_faults
from ackermann_tools.check.tree_faults import tree_faults
from ackermann_tools.check.wheel_faults import wheel_faults


@dataclass(frozen=True)
class ModelDiagnosis:
    """The result of `ackermann check`."""

    car: Layout
    platform: Platform
    findings: list[Finding]
    files: list[Path]
    """The parameter files that were compared with the model."""
    notes: list[str]
    """What could not be checked."""


def read_car(
    model: Path, arguments: Mapping[str, str] = {}, settings: Mapping[str, object] = {}
) -> Layout:
    """Read a URDF or xacro file, and find the car in it. `settings` may say which axle steers."""
    robot = read_robot(read_model(model, arguments), model)
    try:
        return stated_layout(robot, settings)
    except SettingError:
        raise
    except AckermannError as error:
        cause = next((f"{f.place} {f.problem}. {f.fix}" for f in tree_faults(robot)), error)
        raise AckermannError(f"{model}: {cause}") from None


def diagnose(
    model: Path,
    arguments: Mapping[str, str] = {},
    controllers: Sequence[Path] = (),
    nav2: Sequence[Path] = (),
    vehicle: Vehicle | None = None,
    max_angle: float | None = None,
    platform: Platform | None = None,
) -> ModelDiagnosis:
    """Check a model. Without `controllers`, the file that the model gives to Gazebo is checked."""
    car = read_car(model, arguments, vehicle.settings() if vehicle else {})
    platform = platform or sourced_platform()
    named = [
        (each.text or "").strip() for each in car.robot.xml.findall("gazebo/plugin/parameters")
    ]
    own = {name: find_file(name, model) for name in named}
    given = [*controllers, *nav2]
    files = list(dict.fromkeys([*(controllers or filter(None, own.values())), *nav2]))
    masses = list(mass_faults(car))
    found: list[Finding | Remark] = [
        *tree_faults(car.robot),
        *syntax_faults(car.robot, model),
        *mesh_faults(car.robot, model),
        *steering_faults(car),
        *wheel_faults(car),
        *masses,
        *symmetry_faults(car, blamed={each.place for each in masses}),
        *gazebo_faults(car.robot, platform),
        *friction_faults(car),
        *plugin_faults(car, platform),
        *control_faults(car, platform),
        *_address_faults(own, bool(controllers)),
        *_file_faults(car, files, given, platform),
        *(_vehicle_faults(car, vehicle) if vehicle else ()),
        *(beyond_the_stops(car, max_angle, "--max-angle") if max_angle else ()),
    ]
    findings = merged(each for each in found if isinstance(each, Finding))
    notes = dict.fromkeys(each.text for each in found if isinstance(each, Remark))
    return ModelDiagnosis(car, platform, findings, files, [*_unchecked(car), *notes])


def _address_faults(own: Mapping[str, Path | None], replaced: bool) -> Iterator[Finding | Remark]:
    for name, path in own.items():
        if path and "://" in name:
            problem = f"is {name}, and gz_ros2_control takes only a path"
            fix = "Write $(find PACKAGE)/… in a xacro file."
            yield Finding("missing-file", "<parameters>", problem, "No controller starts.", fix)
        elif not path and not replaced:
            yield Remark(f"{name} was not found; give it with --controllers.")


def _file_faults(
    car: Layout, files: Sequence[Path], given: Sequence[Path], platform: Platform
) -> Iterator[Finding | Remark]:
    parameters: list[Parameter] = []
    for path in files:
        read, refusals = read_parameters(path)
        if path in given and not any(
            is_for_a_controller(car, each) or is_for_nav2(each) or "type" in each
            for each in grouped(read).values()
        ):
            raise AckermannError(
                f"{path}: has nothing to compare with the model;"
                " give the parameter file of a controller or of Nav2"
            )
        parameters += read
        yield from refusals
    yield from manager_faults(car, parameters, platform)
    yield from nav2_faults(car, grouped(parameters), platform)


def _vehicle_faults(car: Layout, vehicle: Vehicle) -> Iterator[Finding]:
    settings = vehicle.settings()
    for key, measured in dimensions(car, vehicle.drivetrain.driven):
        quantity = "track" if key.endswith("track") else key.partition(".")[2].replace("_", " ")
        yield from dimension_faults(key, float(settings[key]), quantity, measured)
    yield from beyond_the_stops(car, vehicle.steering.max_angle, "steering.max_angle")


def _unchecked(car: Layout) -> Iterator[str]:
    yield from (f"A part was not measured, of {each}." for each in car.robot.unreadable.values())
    if unmeasured := [wheel.link for wheel in car.wheels if not wheel.tyre]:
        yield (
            f"No round shape could be measured on {', '.join(unmeasured)}, so no radius is"
            " compared, and the joint is used as the tyre's middle."
        )
    if not car.robot.inertials and car.robot.xml.find("gazebo") is None:
        yield "The model has no masses, so it was checked only as a model for display."
    if car.steering_axle == "both":
        yield "Both axles steer. For the turning circle, they steer in opposite directions."
    if supports := dict.fromkeys(each.link for each in car.supports if each.rolling and each.tyre):
        yield f"{', '.join(supports)}: treated as casters or rollers, and not checked as wheels."
    if car.steered.steering and not car.max_angle:
        yield "The steering has no usable stops, so no turning radius is compared."
