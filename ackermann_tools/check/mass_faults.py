"""Faults in masses and inertias."""

from collections.abc import Iterator

import numpy as np

from ackermann_description.reading.layout import Layout
from ackermann_description.reading.robot import Array, Inertial, UrdfShape
from ackermann_tools.check.finding import Finding, triple

_TOO_LARGE = 10  # times the solid shape's. With all its mass in the corners, a shape has 3.
_TOO_SMALL = 30
_NOTICEABLE = 0.1  # of the mass or inertia of all that moves with a link
_NEGLIGIBLE_MASS = 0.001  # of a body's mass; fixed to it, a point mass does no harm
_NEGLIGIBLE_INERTIA = 1e-5  # of the car's mass × wheelbase²
_DENSITIES = (5, 8000)  # kg/m³, from a large, thin shell to solid steel
_MAX_OFF_CENTRE = 0.05  # of the track
_MIN_AXLE_LOAD = 0.15  # of the weight


def mass_faults(car: Layout) -> Iterator[Finding]:
    """Check the masses. A model without masses and Gazebo tags is only for display, and passes."""
    robot = car.robot
    if not robot.inertials and robot.xml.find("gazebo") is None:
        return
    stated = {inertial.link for inertial in robot.inertials}
    lost = {link for link in robot.links if robot.lost(link, "inertial")}
    moving = [joint.child for joint in robot.joints.values() if joint.kind != "fixed"]
    for link in (robot.root, *moving):
        body = robot.body(link)
        if not body & (stated | lost) and link != "world":
            yield Finding(
                "no-mass",
                f"link {link}",
                "moves, but neither it nor a link fixed to it has an <inertial>",
                "Gazebo drops the link, its joint and all links below it.",
                "Add an <inertial> with the part's mass; for a link that only joins two joints,"
                f" {_small_part(car)}.",
            )
    for inertial in robot.inertials:
        yield from _inertia_faults(car, inertial)
    if not lost:
        yield from _balance_faults(car)


def _inertia_faults(car: Layout, inertial: Inertial) -> Iterator[Finding]:
    robot, mass, place = car.robot, inertial.mass, f"link {inertial.link}"
    body = robot.body(inertial.link)
    own = _measured(car, {inertial.link})
    if mass < 0 or (mass == 0 and (robot.mass(body) <= 0 or _is_most_of(car, own, body))):
        symptom, fix = "Gazebo drops the link, or crashes.", "Write the part's mass, in kg."
        yield Finding("no-mass", place, f"its mass is {mass:g}", symptom, fix)
    if mass <= 0:
        return
    room, carried = _room_for(car, inertial.link), robot.mass(_carried(car, inertial.link))
    if robot.chains[inertial.link] and sum(map(_volume, own)) < _volume(room) / 1000:
        own = []  # A placeholder shape does not show a knuckle's size.
    solid = mass * _solid_inertia(own or [room])
    terms = np.diag(inertial.rotation.T @ solid @ inertial.rotation)
    fix = 'Write ixx="{:.3g}" iyy="{:.3g}" izz="{:.3g}", and 0 for the rest.'.format(*terms)
    least, middle, most = np.linalg.eigvalsh(inertial.inertia)
    # Gazebo allows nothing for rounding, but first adds up links that are fixed together.
    alone = mass == robot.mass(body)
    if least <= 0 or least + middle < (1 - 1e-14 if alone else 0.99) * most:
        if mass > _NEGLIGIBLE_MASS * robot.mass(body):
            symptom = "Gazebo refuses the model, or it jitters and flies apart."
            yield Finding(
                "inertia-impossible", place, _impossible(least, middle, most), symptom, fix
            )
        return
    stated, expected = least + middle + most, np.trace(solid)
    filling = np.trace(_solid_inertia([room]))
    # A chassis's collision is often a placeholder, so a main part may fill all its space.
    largest = max(expected, mass * filling) if mass > carried / 2 else expected
    # A light link's inertia is often enlarged for the solver. That matters only if it dominates.
    noticeable = carried * filling * (_NOTICEABLE if mass > _NOTICEABLE * carried else 2)
    noticeable = max(noticeable, _NEGLIGIBLE_INERTIA * robot.mass(robot.links) * car.wheelbase**2)
    if stated > max(_TOO_LARGE * largest, noticeable):
        ratio, density = stated / expected, mass / sum(map(_volume, own or [room]))
        symptom = "It is slow to start and to stop turning, and the tyres slip."
        if density < _DENSITIES[0] < density * ratio < _DENSITIES[1]:
            problem = f"its mass of {mass:g} kg is far too small for its size and its inertia"
            fix = f"Write the part's mass; its inertia suits about {mass * ratio:.3g} kg."
            yield Finding("mass-size", place, problem, "A light touch throws it around.", fix)
        else:
            shape = "its shape" if own else "the space that it has"
            problem = f"its inertia is {_roughly(ratio)} times too large for {shape}"
            yield Finding("inertia-size", place, problem, symptom, fix)
    elif own and expected > max(_TOO_SMALL * stated, noticeable):
        problem = f"its inertia is {_roughly(expected / stated)} times too small for its shape"
        symptom = "It twitches at every contact, and the car may jitter or flip."
        yield Finding("inertia-size", place, problem, symptom, fix)


def _roughly(ratio: float) -> str:
    return f"{float(f'{ratio:.2g}'):,.0f}"


def _impossible(least: float, middle: float, most: float) -> str:
    if least == most == 0:
        return "its inertia is zero"
    return (
        f"no body has the principal moments {least:.5g}, {middle:.5g} and {most:.5g}:"
        " each must be positive, and at most the sum of the others"
    )


def _measured(car: Layout, links: set[str]) -> list[UrdfShape]:
    """Return the collisions of these links, or their visuals if they have no collisions."""
    shapes = [shape for shape in car.robot.shapes if shape.link in links and shape.size.all()]
    return [shape for shape in shapes if shape.collides] or shapes


def _is_most_of(car: Layout, shapes: list[UrdfShape], body: set[str]) -> bool:
    return sum(map(_volume, shapes)) > sum(map(_volume, _measured(car, body))) / 2


def _carried(car: Layout, link: str) -> set[str]:
    """Return the links of a link's body, and all links below them."""
    chain = car.robot.chains[link]
    return car.robot.moved_by(chain[-1]) if chain else set(car.robot.links)


def _room_for(car: Layout, link: str) -> UrdfShape:
    """Return the box around all that a link carries, or a guess if no shape is measured."""
    links = _carried(car, link)
    points = [corner for shape in _measured(car, links) for corner in shape.corners]
    for wheel in (wheel for wheel in car.wheels if wheel.link in links):
        reach = 0 if wheel.tyre else car.wheelbase / 4
        points += [wheel.centre - reach, wheel.centre + reach]
    size = np.ptp(points, axis=0) if points else np.full(3, car.wheelbase / 2)
    return UrdfShape(np.eye(4), link, "box", np.maximum(size, car.wheelbase / 100), collides=False)


def _volume(shape: UrdfShape) -> float:
    return float(abs(shape.size.prod()))


def _solid_inertia(shapes: list[UrdfShape]) -> Array:
    """Return the inertia of one kilogram that fills the shapes evenly, about their centre."""
    fractions = np.array([_volume(shape) for shape in shapes])
    fractions /= fractions.sum()
    centre = fractions @ np.array([shape.position for shape in shapes])
    spread = np.zeros((3, 3))
    for fraction, shape in zip(fractions, shapes, strict=True):
        # The variance of a uniform solid along each axis is its size squared over these.
        divisors = {"cylinder": (16, 16, 12), "sphere": (20, 20, 20)}.get(shape.kind, (12, 12, 12))
        own = shape.rotation @ np.diag(shape.size**2 / divisors) @ shape.rotation.T
        spread += fraction * (own + np.outer(shape.position - centre, shape.position - centre))
    return np.asarray(np.trace(spread) * np.eye(3) - spread)


def _small_part(car: Layout) -> str:
    """Suggest a knuckle's mass and inertia: 0.5% of a car of at least 40 kg/m³ × wheelbase³."""
    mass = max(car.robot.mass(car.robot.links), car.wheelbase**3 * 40) / 200
    return f"{mass:.2g} kg, with ixx, iyy and izz of {mass * (car.wheelbase / 20) ** 2:.2g}"


def _balance_faults(car: Layout) -> Iterator[Finding]:
    inertials = [each for each in car.robot.inertials if each.mass > 0]
    if len(inertials) < 2:
        return  # One mass alone is a placeholder.
    total = sum(each.mass for each in inertials)
    middle = np.array([car.rear.centre[0], car.unsteered.centre[1], 0])
    offset = sum(each.mass * each.position for each in inertials) / total - middle
    track, front_load = max(car.front.track, car.rear.track), offset[0] / car.wheelbase
    if abs(offset[1]) > _MAX_OFF_CENTRE * (track or car.wheelbase):
        side = "left" if offset[1] > 0 else "right"
        yield _off_balance(
            car,
            np.array([0, offset[1], 0]),
            f"is {abs(offset[1]):.3g} m {side} of the middle",
            "The light side's tyres slip first, so the car pulls to one side and tips early.",
        )
    if not _MIN_AXLE_LOAD < front_load < 1 - _MIN_AXLE_LOAD:
        yield _off_balance(
            car,
            np.array([offset[0] - car.wheelbase / 2, 0, 0]),
            f"puts {front_load:.0%} of the weight on the front axle",
            "The light axle has no grip to steer or drive with, or lifts off the ground.",
        )


def _off_balance(car: Layout, error: Array, problem: str, symptom: str) -> Finding:
    """Return a fault whose fix moves the heaviest link's mass until the error is gone."""
    robot = car.robot
    heaviest = max(robot.inertials, key=lambda each: each.mass)
    link = robot.links[heaviest.link]
    balanced = heaviest.position - error * robot.mass(robot.links) / heaviest.mass
    origin = triple(link.rotation.T @ (balanced - link.position))
    fix = f'Give its <inertial> the <origin> xyz="{origin}".'
    problem = f"the car's centre of mass {problem}"
    return Finding("centre-of-mass", f"link {heaviest.link}", problem, symptom, fix)
