"""Faults in what `<gazebo>` blocks say of links and sensors."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ackermann_description.platforms import Platform
from ackermann_description.reading.robot import Robot
from ackermann_tools.check.finding import Finding, Remark
from ackermann_tools.check.names import closest, ignored, nearest, repeated
from ackermann_tools.check.syntax_faults import REFUSED_BY_GAZEBO, is_numbers
from ackermann_tools.check.upstream import SENSOR_TAGS, SENSOR_TYPES

_FRAME_TAGS = ("ignition_frame_id", "gz_frame_id", "frame_id", "frame_name", "frameName")
_HARMLESS_IN_A_SENSOR = ("alwaysOn", "material")
_SCALARS = (
    "mu1 mu2 kp kd maxVel minDepth dampingFactor update_rate samples resolution min_angle"
    " max_angle min max mean stddev horizontal_fov width height near far"
)
_NUMBERS = dict.fromkeys(_SCALARS.split(), 1) | {"pose": 6, "fdir1": 3}
_ODE = "collision/surface/friction/ode"
_FRICTION_PLACES = {
    "mu1": ("mu1", "<mu1>, directly under <gazebo>,"),
    "mu": (f"{_ODE}/mu", "<mu1>, directly under <gazebo>,"),
    "mu2": (f"mu2 {_ODE}/mu2", "<mu2>, directly under <gazebo>,"),
    "fdir1": (f"fdir1 {_ODE}/fdir1", "<fdir1>, directly under <gazebo>,"),
    "slip1": (f"{_ODE}/slip1", "<collision><surface><friction><ode><slip1>"),
    "slip2": (f"{_ODE}/slip2", "<collision><surface><friction><ode><slip2>"),
}
"""For each tag, the paths at which the physics reads it, and what to write if it is elsewhere."""
_OF_CLASSICS_CONTACTS = ("kp", "kd", "minDepth", "maxVel", "maxContacts")


def gazebo_faults(robot: Robot, platform: Platform) -> Iterator[Finding | Remark]:
    links = [link.get("name", "") for link in robot.xml.findall("link")]
    for gazebo in robot.xml.findall("gazebo"):
        name, sensors = gazebo.get("reference", ""), gazebo.findall("sensor")
        place = f'<gazebo reference="{name}">' if name else "<gazebo>"
        yield from _number_faults(place, gazebo)
        if not name:
            yield from _model_faults(gazebo)
        elif name in links or name in robot.joints:
            yield from _friction_tag_faults(place, gazebo, platform)
            for sensor in sensors:
                yield from _sensor_faults(sensor, platform)
                yield from _frame_faults(sensor, name, links, platform)
        # A colour for a link that is gone does no harm.
        elif any(child.tag not in ("material", "visual") for child in gazebo):
            yield Finding(
                "unknown-link",
                place,
                f"{'puts a sensor on' if sensors else 'is for'} a link that does not exist",
                "Gazebo drops the sensor with no message, and its topic stays silent."
                if sensors
                else "Gazebo ignores these settings with no message.",
                nearest(name, links),
            )
    yield from _sensors_of_one_name(robot)
    if unused := [t for t in _OF_CLASSICS_CONTACTS if robot.xml.find(f"gazebo/{t}") is not None]:
        yield Remark(f"{platform.gazebo}'s contacts are rigid, and need no {', '.join(unused)}.")


def _number_faults(place: str, parent: Element) -> Iterator[Finding]:
    for each in (each for each in parent if each.tag != "plugin"):
        text = " ".join((each.get("value") or each.text or "").split())
        count = _NUMBERS.get(each.tag)
        plain = text and not each.attrib.keys() - {"value"} and text.lstrip("+-").lower() != "inf"
        if len(each):
            yield from _number_faults(place, each)
        elif count and plain and not is_numbers(text, count):
            wanted = "1 number" if count == 1 else f"{count} numbers"
            fix = f"Write {wanted}, with a decimal point and no unit."
            symptom = "Gazebo refuses the model, or reads another value."
            yield Finding("refused", place, f"its <{each.tag}> is {text!r}", symptom, fix)


def _model_faults(gazebo: Element) -> Iterator[Finding]:
    if gazebo.findtext("static", "").strip().lower() in ("true", "yes", "1"):
        problem, symptom = "makes the model static", "The car never moves."
        yield Finding("pinned", "<gazebo>", problem, symptom, "Remove <static>.")
    for each in (each for each in gazebo if each.tag in ("sensor", *_FRICTION_PLACES)):
        problem, fix = f"holds <{each.tag}>, but names no link", 'Add reference="LINK" to it.'
        yield Finding("ignored-setting", "<gazebo>", problem, "Gazebo drops it.", fix)


def _friction_tag_faults(place: str, gazebo: Element, platform: Platform) -> Iterator[Finding]:
    others = gazebo.findall("plugin//*") + gazebo.findall("collision/surface/friction/bullet/*")
    for tag, (paths, instead) in _FRICTION_PLACES.items():
        read = [each for path in paths.split() for each in gazebo.findall(path)]
        if set(gazebo.iter(tag)) - {*read, *others}:
            yield ignored(f"{place}: <{tag}>", f"{platform.gazebo} in this place", instead)


def _sensor_faults(sensor: Element, platform: Platform) -> Iterator[Finding]:
    place, kind = f"sensor {sensor.get('name', '')}".strip(), sensor.get("type")
    if not (kind and sensor.get("name")):
        yield Finding(
            "refused", place, "lacks a name or a type", REFUSED_BY_GAZEBO, "Give it both."
        )
    elif kind not in SENSOR_TYPES.split():
        beams = kind in ("ray", "lidar", "laser", "sonar")
        meant = "gpu_lidar" if beams else closest(kind, SENSOR_TYPES.split(), cutoff=0)
        problem = f"is of the type {kind}, which {platform.gazebo} does not simulate"
        symptom = "Its topic stays silent, or Gazebo refuses the model."
        yield Finding("sensor-type", place, problem, symptom, f'Write type="{meant}".')
    known = (*SENSOR_TAGS.split(), *_FRAME_TAGS, *_HARMLESS_IN_A_SENSOR)
    for tag in (each.tag for each in sensor if each.tag not in known and kind != "custom"):
        meant = closest(tag, SENSOR_TAGS.split()) or ("pose" if tag == "origin" else None)
        yield ignored(f"{place}: <{tag}>", platform.gazebo, meant and f"<{meant}>")


def _frame_faults(
    sensor: Element, link: str, links: list[str], platform: Platform
) -> Iterator[Finding]:
    place = f"sensor {sensor.get('name')}"
    given = {each.tag: (each.text or "").strip() for each in sensor if each.tag in _FRAME_TAGS}
    # Fortress also reads the tag of later releases.
    frame = given.get(platform.frame_tag, given.get("gz_frame_id"))
    if frame is None:
        for tag in given:
            yield ignored(f"{place}: <{tag}>", platform.gazebo, f"<{platform.frame_tag}>")
    # A prefix before a slash may be added by robot_state_publisher.
    elif not {frame, frame.split("/")[-1]} & {"", *links}:
        yield Finding(
            "unknown-link",
            place,
            f"stamps its data with the frame {frame}, which is not a link",
            "RViz and Nav2 drop its messages, because the transform is missing.",
            f"Write {link}, the link that it is on.",
        )


def _sensors_of_one_name(robot: Robot) -> Iterator[Finding]:
    """Find sensors with the same name on one body. Gazebo merges links that are fixed together."""
    bodies: dict[object, list[str]] = {}
    for gazebo in robot.xml.findall("gazebo"):
        if (link := gazebo.get("reference", "")) in robot.chains:
            names = [each.get("name", "") for each in gazebo.findall("sensor[@name]")]
            bodies.setdefault(robot.chains[link], []).extend(names)
    for name in (name for names in bodies.values() for name in repeated(names)):
        problem, fix = "is defined more than once on one body", "Give each its own name."
        yield Finding("listed-twice", f"sensor {name}", problem, REFUSED_BY_GAZEBO, fix)
