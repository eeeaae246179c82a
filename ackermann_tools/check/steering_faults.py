"""Faults in the steering joints."""

import math
from collections.abc import Iterator

from ackermann_description.model.joint_limits import STOP_MARGIN
from ackermann_description.reading.axles import UrdfAxle
from ackermann_description.reading.layout import SIDEWAYS, Layout
from ackermann_description.reading.robot import Joint
from ackermann_description.reading.urdf import numbers
from ackermann_description.reading.wheels import UrdfWheel
from ackermann_tools.check.finding import Finding, triple

_SAME_ANGLE = 0.01  # rad
_USUAL_STOP = 0.6  # rad; suggested if the model has no usable stop
_RUNS_WIDE = "In tight turns the tyres scrub, the car runs wide, and the joint may stick."


def steering_faults(car: Layout) -> Iterator[Finding]:
    for axle in car.steered_axles:
        yield from (_unsteered(wheel) for wheel in axle.wheels if not wheel.steering)
    for wheel in car.wheels:
        for joint in wheel.steering:
            if joint.driven_axis[2] < 0:
                yield Finding(
                    "steering-axis",
                    f"joint {joint.name}",
                    "its axis points down",
                    "The wheel turns right when it is commanded to turn left.",
                    f'Write <axis xyz="{triple(-joint.own_axis)}"/>.',
                )
            if wheel.rolling and wheel.chain.index(wheel.rolling) < wheel.chain.index(joint):
                yield Finding(
                    "joint-order",
                    f"joint {joint.name}",
                    f"comes after the rolling joint {wheel.rolling.name}",
                    "The steering axis tumbles with the wheel, which wobbles once it is steered.",
                    f"Hang {joint.name} from {wheel.rolling.parent}, and {wheel.rolling.name}"
                    " from the link that it steers.",
                )
    for axle in car.steered_axles:
        yield from _stop_faults(car, axle)
        yield from _command_faults(car, axle)


def beyond_the_stops(car: Layout, steering: float, source: str) -> Iterator[Finding]:
    """Yield faults if `source` asks for more steering than the inner wheel's stop allows."""
    stops = [(axle, *each) for axle in car.steered_axles for each in car.inner_stops(axle).items()]
    for axle, joint, stop in stops:
        inner = car.inner_angle(axle, steering)
        if car.max_angle and stop < inner - _SAME_ANGLE / 10:
            yield Finding(
                "steering-stop",
                f"joint {joint.name}",
                f"stops at {stop:.4g} rad, but the {steering:.4g} rad of {source} turns the inner"
                f" wheel to {inner:.4g}",
                _RUNS_WIDE,
                f"Write {_stops(inner + STOP_MARGIN)}, or steer at most {car.max_angle:.3g} rad.",
            )


def _unsteered(wheel: UrdfWheel) -> Finding:
    place, problem = f"link {wheel.link}", "is on the steered axle, and has no steering joint"
    fix = 'Put a revolute joint with <axis xyz="0 0 1"/> between the body and its rolling joint.'
    if hinges := [joint for joint in wheel.chain if joint.turns and joint is not wheel.rolling]:
        place, problem = f"joint {hinges[-1].name}", "its axis is level, so it cannot steer"
        fix = f'Write <axis xyz="{triple(hinges[-1].rotation[2].round(2))}"/>.'
    return Finding("no-steering", place, problem, "The joint states cannot turn this wheel.", fix)


def _stop_faults(car: Layout, axle: UrdfAxle) -> Iterator[Finding]:
    inner_stops = car.inner_stops(axle)
    outer = car.outer_angle(axle, car.max_angle or 0.0)
    reaches = {joint: car.reach(joint) for joint in inner_stops}
    finite = [end for ends in reaches.values() for end in ends if 0 < end < SIDEWAYS]
    stops = _stops(max(finite, default=_USUAL_STOP))
    for joint, ends in reaches.items():
        place = f"joint {joint.name}"
        if min(ends) <= 0 or _inverted(joint):
            problem = "its stops leave it no travel to one side"
            symptom = "The car cannot turn that way."
            yield Finding("steering-stop", place, problem, symptom, f"Write {stops}.")
        elif joint.kind == "continuous" and not joint.leader and not axle.is_single:
            problem = "is continuous, so it has no stops; any in its <limit> are ignored"
            symptom = "A slow, sharp command or a knock swings the wheel sideways."
            fix = f'Write type="revolute", with {stops}.'
            yield Finding("steering-stop", place, problem, symptom, fix)
        elif 10 <= max(ends) <= 90:
            problem = f"its stop of {max(ends):g} rad looks like degrees"
            symptom = "Nothing keeps the wheel from swinging sideways."
            fix = f"Write {_stops(math.radians(max(ends)))}."
            yield Finding("steering-stop", place, problem, symptom, fix)
        elif 0 < (inner := inner_stops[joint]) < max(finite, default=0) - _SAME_ANGLE:
            problem = (
                f"stops at {inner:.4g} rad as the inner wheel, which turns farthest,"
                f" while another stop is at {max(finite):.4g}"
            )
            yield Finding("steering-stop", place, problem, _RUNS_WIDE, f"Write {stops}.")
        elif min(ends) < outer - STOP_MARGIN:
            problem = f"stops at {min(ends):.4g} rad as the outer wheel, which needs {outer:.4g}"
            yield Finding("steering-stop", place, problem, _RUNS_WIDE, f"Write {stops}.")


def _command_faults(car: Layout, axle: UrdfAxle) -> Iterator[Finding]:
    stops = {joint.name: max(car.reach(joint)) for joint in axle.steering}
    for listed in car.robot.xml.findall("ros2_control/joint"):
        name = listed.get("name", "")
        if name not in stops:
            continue
        for text in listed.findall("command_interface[@name='position']/param[@name='max']"):
            [most] = numbers(text.text or "", 1, f"the max of {name} in <ros2_control>")
            if 0 < stops[name] < most - _SAME_ANGLE and most < SIDEWAYS:
                problem = f"stops at {stops[name]:.4g} rad, but ros2_control may command {most:g}"
                fix = f"Write {_stops(most + STOP_MARGIN)}, or lower that max."
                yield Finding("steering-stop", f"joint {name}", problem, _RUNS_WIDE, fix)


def _inverted(joint: Joint) -> bool:
    return joint.limit.get("lower", 0) > joint.limit.get("upper", 0)


def _stops(angle: float) -> str:
    return f'lower="{-angle:.4g}" upper="{angle:.4g}"'
