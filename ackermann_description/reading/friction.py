"""The friction and the slip that a model gives its tyres in Gazebo."""

import math
from xml.etree.ElementTree import Element

from ackermann_description.reading.robot import Robot
from ackermann_description.reading.topics import text_of
from ackermann_description.reading.urdf import numbers
from ackermann_description.reading.wheels import UrdfWheel

_SAME_LOAD = 0.1  # as a fraction; a stated normal force is only an estimate of the true one


def friction(robot: Robot, wheel: UrdfWheel) -> tuple[float, float] | None:
    """Return a tyre's two coefficients of friction, if the model states either.

    Gazebo's default is 1.
    """
    first, second = (surface(robot, wheel, *tags) for tags in (("mu1", "mu"), ("mu2",)))
    if not (first or second):
        return None
    what = f"the friction of link {wheel.link}"
    return float(numbers(first or "1", 1, what)[0]), float(numbers(second or "1", 1, what)[0])


def surface(robot: Robot, wheel: UrdfWheel, *tags: str) -> str:
    """Return the last value that the model gives one of these tags for this wheel."""
    values = [
        each.get("value") or each.text or ""
        for gazebo in robot.xml.findall("gazebo")
        if gazebo.get("reference") == wheel.link
        for each in gazebo.iter()
        if each.tag in tags
    ]
    return values[-1].strip() if values else ""


def is_wheel_slip(plugin: Element) -> bool:
    """Whether a plugin is Gazebo's `WheelSlip`, or Classic's, which has the same tags."""
    return "wheelslip" in plugin.get("filename", "").lower().replace("-", "").replace("_", "")


def cornering_stiffness(robot: Robot, wheel: UrdfWheel, load: float | None) -> float:
    """Return the lateral force over the load, per radian. It is infinite if the tyre does not slip.

    The plugin scales the force by its `wheel_normal_force`, and not by the true `load`, in N.
    """
    plugins = filter(is_wheel_slip, robot.xml.findall("gazebo/plugin"))
    links = robot.body(wheel.link) if wheel.rolling else {wheel.link}
    for entry in (each for plugin in plugins for each in plugin.findall("wheel")):
        if entry.get("link_name") in links:
            compliance, stated = (
                float(numbers(text_of(entry, tag) or "0", 1, f"<{tag}> of link {wheel.link}")[0])
                for tag in ("slip_compliance_lateral", "wheel_normal_force")
            )
            if compliance > 0 and stated > 0:
                scale = stated / load if load and abs(stated / load - 1) > _SAME_LOAD else 1.0
                return scale / compliance
    return math.inf
