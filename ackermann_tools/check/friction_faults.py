"""Faults in the tyres' friction."""

import statistics
from collections.abc import Iterator

from ackermann_description.reading.friction import friction, surface
from ackermann_description.reading.layout import Layout
from ackermann_tools.check.finding import Finding, triple


def friction_faults(car: Layout) -> Iterator[Finding]:
    if car.robot.xml.find("gazebo") is None or not any(each.collides for each in car.robot.shapes):
        return
    stated = {wheel: pair for wheel in car.wheels if (pair := friction(car.robot, wheel))}
    usual = statistics.median_high([pair for pair in stated.values() if min(pair) > 0] or [(1, 1)])
    fix = "Write <mu1>{:g}</mu1> and <mu2>{:g}</mu2> in its <gazebo reference>.".format(*usual)
    for wheel in car.wheels:
        place, pair = f"link {wheel.link}", stated.get(wheel)
        if pair is None:
            symptom = "It grips with Gazebo's default of 1, whatever the real tyre does."
            yield Finding("friction-missing", place, "has no friction of its own", symptom, fix)
        elif min(pair) <= 0 and wheel.rolling:
            symptom = "The wheel slides as if on ice."
            yield Finding("friction-missing", place, "its friction is zero", symptom, fix)
        elif pair[0] != pair[1] and not surface(car.robot, wheel, "fdir1") and wheel.tyre:
            axle = triple(wheel.tyre.shape.rotation[1].round(2))
            yield Finding(
                "friction-unequal",
                place,
                f"mu1 is {pair[0]:g} and mu2 is {pair[1]:g}, with no fdir1 for their direction",
                "Friction follows the world's axes, so the grip depends on the car's heading.",
                f"Make them equal, or add <fdir1>{axle}</fdir1>, which sets mu1 along the axle.",
            )
    for left, right in (axle.wheels for axle in (car.front, car.rear) if len(axle.wheels) == 2):
        if left in stated and right in stated and stated[left] != stated[right]:
            yield Finding(
                "friction-unequal",
                f"link {left.link}, link {right.link}",
                f"mu1 and mu2 are {triple(stated[left])} on the left"
                f" and {triple(stated[right])} on the right",
                "The car pulls to one side as it speeds up or brakes.",
                fix.replace("its", "each"),
            )
