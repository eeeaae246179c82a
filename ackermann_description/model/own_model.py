"""Attaches a user's model to our running gear: their links, visuals and sensors, our physics."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ackermann_description.model.carriers import (
    Placement,
    placements,
    rolls_with_ours,
    spinning_links,
)
from ackermann_description.model.elements import (
    BASE_FRAME,
    fix,
    names,
    remove,
    rename_links,
    unused,
)
from ackermann_description.model.looks import prepare_looks
from ackermann_description.model.running_gear import XACRO, Target
from ackermann_description.reading.adoption import stated_layout
from ackermann_description.reading.friction import is_wheel_slip
from ackermann_description.reading.layout import Layout
from ackermann_description.reading.measurements import (
    check_describable,
    dimensions,
    has_running_gear,
)
from ackermann_description.reading.robot import Robot
from ackermann_description.reading.sensor_settings import ADOPTED
from ackermann_description.reading.sensors import plugin_sensor, read_sensors, sensor_elements
from ackermann_description.reading.source import read_model
from ackermann_description.reading.urdf import loop_joints, read_robot
from ackermann_description.vehicle.parts import Base
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError

_MAX_MISMATCH = 0.01  # of a dimension
_UNEQUAL_WHEELS = 0.03  # of the radius
_OFF_CENTRE = 0.02  # of the wheelbase
_SAME_FRAME = 1e-3
_USE_OWN_DRIVER = (
    "The real vehicle runs only with its own driver: set base.command_topic, base.odometry_topic"
    " and base.command_type: Twist, and leave base.speed_of_wheels false."
)


def attach_model(
    robot: Element, vehicle: Vehicle, target: Target, arguments: Mapping[str, str]
) -> list[str]:
    """Put `model.urdf` on the running gear `robot`, and return notes for the user."""
    path = Path(vehicle.model.urdf)
    car = _read_car(path, arguments, vehicle)
    if target == "hardware":
        _check_real_offset(car, vehicle.base, path)
    gear = read_robot(robot, XACRO)
    placed = placements(car, gear, vehicle)
    notes = [*_mismatch_notes(car, vehicle), *_wheel_notes(car, vehicle), *_losses(car)]
    if target == "gazebo" and (offset := _wheel_offset(car)):
        notes.append(
            f"The steered wheel is {offset:.3g} m beside the centre line, and the simulation moves"
            f" it onto that line. {_USE_OWN_DRIVER}"
        )
    notes += prepare_looks(car.robot.xml, path, target, car.robot.unreadable)

    remove(robot, lambda each: each.tag == "material")
    for link in robot.findall("link"):
        remove(link, lambda each: each.tag == "visual")
    ours, theirs = _resolve_names(robot, car.robot)
    for name, new_name in theirs.items():
        if name != BASE_FRAME or abs(placed[name].pose - np.eye(4)).max() > _SAME_FRAME:
            notes.append(f"The link {name} is now {new_name}, because our model needs that name.")
    _attach_links(robot, gear, car.robot, placed, ours, theirs)
    if target == "gazebo" and vehicle.model.sensors:
        _attach_sensors(robot, car.robot, vehicle, theirs)
    return notes


def _read_car(path: Path, arguments: Mapping[str, str], vehicle: Vehicle) -> Layout:
    robot = read_robot(read_model(path, arguments), path)
    try:
        car = stated_layout(robot, vehicle.settings())
        check_describable(car)
        ours = [wheel.name for wheel in vehicle.geometry.wheels]
        if not has_running_gear(car) or set(ours) != car.places.keys():
            raise AckermannError(
                f"has the wheels {', '.join(car.places)}, and the vehicle file has"
                f" {', '.join(ours)}; correct steering.single_wheel, or leave out model.urdf"
            )
    except AckermannError as error:
        raise AckermannError(f"{path}: {error}") from None
    return car


def _wheel_offset(car: Layout) -> float:
    """Return how far a single steered wheel is beside the centre line, in m, or else zero."""
    offset = float(abs(car.steered.centre[1] - car.unsteered.centre[1]))
    return offset if car.steered.is_single and offset > _OFF_CENTRE * car.wheelbase else 0.0


def _check_real_offset(car: Layout, base: Base, path: Path) -> None:
    """Refuse a real vehicle whose steered wheel is beside the centre line, where ours is on it.

    A twist does not depend on where the wheel is. A driver that takes and reports twists is
    therefore safe to use.
    """
    takes_twists = base.command_topic and base.command_type.startswith("Twist")
    reports_twists = base.odometry_topic and not base.speed_of_wheels
    if (offset := _wheel_offset(car)) and not (takes_twists and reports_twists):
        raise AckermannError(
            f"{path}: the steered wheel is {offset:.3g} m beside the centre line, so our wheel"
            f" angles, wheel speeds and odometry would be wrong in turns. {_USE_OWN_DRIVER}"
        )


def _resolve_names(robot: Element, model: Robot) -> tuple[dict[str, str], dict[str, str]]:
    """Resolve clashes of names, and return the new names of our links and of the model's.

    The model keeps its names, except where they clash with our root or our moving joints.
    """
    kept = {BASE_FRAME} | {
        each.attrib["name"] for each in robot.findall("joint") if each.get("type") != "fixed"
    }
    taken = names(robot) | model.links.keys()
    theirs = {name: unused(name, taken, "model") for name in model.links if name in kept}
    clashes = names(robot, "link") & model.links.keys() - {BASE_FRAME}
    ours = {name: unused(name, taken, "gear") for name in clashes}
    rename_links(robot, ours)
    for joint in robot.findall("joint[@type='fixed']"):
        joint.set("name", unused(joint.attrib["name"], model.links, "gear"))
    return ours, theirs


def _attach_links(
    robot: Element,
    gear: Robot,
    model: Robot,
    placed: Mapping[str, Placement],
    ours: Mapping[str, str],
    theirs: Mapping[str, str],
) -> None:
    """Copy the model's links. Each keeps its parent, unless the two have different carriers."""
    elements = {link.get("name"): link for link in model.xml.findall("link")}
    for name in model.links:
        link = SubElement(robot, "link", name=theirs.get(name, name))
        link.extend(elements[name].findall("visual"))
    joints = {joint.child: joint for joint in model.joints.values()}
    for name, (carrier, pose) in placed.items():
        joint = joints.get(name)
        if joint and placed[joint.parent].carrier == carrier:
            parent, base = theirs.get(joint.parent, joint.parent), placed[joint.parent].pose
        else:
            parent, base = ours.get(carrier, carrier), gear.links[carrier].pose
        origin = np.linalg.inv(base) @ pose
        fix(robot, parent, theirs.get(name, name), origin, joint.name if joint else "")


def _attach_sensors(
    robot: Element, model: Robot, vehicle: Vehicle, theirs: Mapping[str, str]
) -> None:
    """Copy the model's sensors, except those that a section of the vehicle file replaces."""
    described = {(kind, vehicle.sensors[kind].frame) for kind in ADOPTED}
    carried = {
        id(sensor.source): sensor
        for sensor in read_sensors(model)
        if (sensor.kind, sensor.true_frame(model)) not in described
    }
    for sensor in carried.values():
        link = theirs.get(sensor.link, sensor.link)
        SubElement(robot, "gazebo", reference=link).append(sensor.source)


def _mismatch_notes(car: Layout, vehicle: Vehicle) -> Iterator[str]:
    settings = vehicle.settings()
    for key, measured in dimensions(car, vehicle.drivetrain.driven):
        if measured and abs(float(settings[key]) / measured - 1) > _MAX_MISMATCH:
            yield (
                f"The vehicle file differs from its model: {key} is {settings[key]:g},"
                f" and the model has {measured:.4g}. The car uses the vehicle file."
            )


def _wheel_notes(car: Layout, vehicle: Vehicle) -> Iterator[str]:
    """Yield a note for each axle whose wheels differ in size from ours."""
    radius = vehicle.geometry.wheel_radius
    for end, axle in car.axles.items():
        still = "" if rolls_with_ours(axle.sides[0], radius) else " They do not visibly roll."
        if still or abs((axle.radius or radius) / radius - 1) > _UNEQUAL_WHEELS:
            yield (
                f"The {end} wheels are drawn with a radius of {axle.radius:.4g} m, but simulated"
                f" with {radius:.4g} m.{still}"
            )


def _losses(car: Layout) -> Iterator[str]:
    """Yield notes on the parts of the model that cannot be carried over."""
    robot = car.robot
    replaced = {joint for axle in car.steered_axles for it in axle.wheels for joint in it.steering}
    replaced |= {wheel.rolling for wheel in car.tyres if wheel.rolling}
    plugins = [
        each
        for each in robot.xml.findall("gazebo/plugin")
        if not (plugin_sensor(each) or is_wheel_slip(each))
    ]
    lists = {
        "Joints that are now fixed at zero": [
            name for name, it in robot.joints.items() if it.kind != "fixed" and it not in replaced
        ],
        "Casters and rollers that are drawn, but not simulated": [
            wheel.link for wheel in car.supports if wheel.rolling and wheel.tyre
        ],
        "Wheels that do not visibly roll, because they are only shapes of another link": [
            wheel.link for wheel in car.wheels if not spinning_links(car, wheel)
        ],
        "Links that are not joined to the car are left out": sorted(
            names(robot.xml, "link") - robot.links.keys()
        ),
        "Joints that close a loop are left out": [
            joint.get("name", "?") for joint in loop_joints(robot)
        ],
        "Sensors on no link of the model are left out": [
            sensor.get("name", "?")
            for link, sensor in sensor_elements(robot.xml)
            if link not in robot.links
        ],
        "Plugins that are left out": [each.get("filename", "?") for each in plugins],
    }
    yield from (f"A part is left out of {reason}." for reason in robot.unreadable.values())
    for what, them in lists.items():
        if them:
            yield f"{what}: {', '.join(dict.fromkeys(them))}."
