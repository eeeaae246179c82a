"""The friction that a model gives its tyres in Gazebo."""

from ackermann_description.reading.robot import Robot
from ackermann_description.reading.urdf import numbers
from ackermann_description.reading.wheels import Wheel


def friction(robot: Robot, wheel: Wheel) -> tuple[float, float] | None:
    """A tyre's two coefficients, if the model states either. Gazebo's default is 1."""
    first, second = (surface(robot, wheel, *tags) for tags in (("mu1", "mu"), ("mu2",)))
    if not (first or second):
        return None
    what = f"the friction of link {wheel.link}"
    return float(numbers(first or "1", 1, what)[0]), float(numbers(second or "1", 1, what)[0])


def surface(robot: Robot, wheel: Wheel, *tags: str) -> str:
    """The last value that the model gives a tag for this wheel."""
    values = [
        each.get("value") or each.text or ""
        for gazebo in robot.xml.findall("gazebo")
        if gazebo.get("reference") == wheel.link
        for each in gazebo.iter()
        if each.tag in tags
    ]
    return values[-1].strip() if values else ""
