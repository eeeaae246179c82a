"""Finds where Nav2's settings ask for something that the car cannot do."""

import math
import re
from collections.abc import Iterator

import numpy as np

from ackermann_description.platforms import Platform
from ackermann_description.reading.layout import Layout
from ackermann_description.reading.robot import Array
from ackermann_description.reading.urdf import numbers
from ackermann_tools.check.finding import Finding
from ackermann_tools.check.names import closest, ignored
from ackermann_tools.check.parameters import Group, Parameter, type_faults

_RADII = ("minimum_turning_radius", "min_turning_radius", "min_turning_r")
_RADIUS_KEYS = {
    "SmacPlannerHybrid": "minimum_turning_radius",
    "MPPIController": "AckermannConstraints.min_turning_r",
}
_FOOTPRINT_KEYS = ("footprint", "robot_radius")
_PLANNING_MARGIN = 1.5  # A controller needs spare steering to return to its path.
_SMAC_DEFAULT_RADIUS, _MPPI_DEFAULT_RADIUS = 0.4, 0.2  # m
_PADDING = 0.01  # m; Nav2's default
_MAX_OUTSIDE = 0.03  # wheelbases by which the car may stick out of its footprint
_SPINS = "The car is commanded to turn on the spot, and does not move."
_SMAC = "nav2_smac_planner/SmacPlannerHybrid"
_PURSUIT = "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController"
_SERVERS = {
    "planner_server": ("planner_plugins", "GridBased"),
    "controller_server": ("controller_plugins", "FollowPath"),
}
"""For each server, the key that lists its plugins, and the default of that key."""
_TYPES = {
    **dict.fromkeys((*_RADII, "robot_radius", "footprint_padding"), "double"),
    **dict.fromkeys(("use_rotate_to_heading", "allow_reversing"), "bool"),
}
_PLANNERS_AND_BEHAVIOURS = (
    "nav2_behaviors",
    "nav2_navfn_planner",
    "nav2_smac_planner",
    "nav2_theta_star_planner",
)
_NOT_FOR_CARS = {
    "NavfnPlanner": _SMAC,
    "SmacPlanner2D": _SMAC,
    "ThetaStarPlanner": _SMAC,
    "DWBLocalPlanner": _PURSUIT,
    "RotationShimController": _PURSUIT,
}


def is_for_nav2(group: Group) -> bool:
    return any(name in group for name in (*_RADII, *_FOOTPRINT_KEYS, "plugin"))


def nav2_faults(car: Layout, groups: dict[str, Group], platform: Platform) -> Iterator[Finding]:
    unused: list[str] = []
    for server, blocks, listing, names in _servers(groups):
        yield from _listing_faults(server, blocks, listing, names)
        unused += [f"{server}.{name}." for name in blocks if name not in names]
    for path, group in groups.items():
        if f"{path}.".startswith(tuple(unused)):
            continue
        for parameter in (group[name] for name in _RADII if name in group):
            yield from _radius_faults(car, parameter.place, "is", parameter.number)
        for name in group.keys() & _TYPES.keys():
            yield from type_faults(group[name], _TYPES[name])
        if "plugin" in group:
            constraints = groups.get(f"{path}.AckermannConstraints", {})
            yield from _name_faults(group["plugin"], platform)
            yield from _plugin_faults(car, group, constraints, platform)
        if any(name in group for name in _FOOTPRINT_KEYS):
            yield from _footprint_faults(car, group)


def _servers(groups: dict[str, Group]) -> Iterator[tuple[str, list[str], str, tuple[str, ...]]]:
    """Yield each server, its blocks that name a plugin, the key of its list, and that list."""
    blocks: dict[str, list[str]] = {}
    for path in (path for path, group in groups.items() if "plugin" in group):
        server, _, name = path.rpartition(".")
        blocks.setdefault(server, []).append(name)
    for server, names in blocks.items():
        if default := _SERVERS.get(server.rpartition("/")[2]):
            listed = groups.get(server, {}).get(default[0])
            names = [name for name in names if "checker" not in name.lower()]
            yield server, names, default[0], listed.values if listed else default[1:]


def _listing_faults(
    server: str, blocks: list[str], listing: str, names: tuple[str, ...]
) -> Iterator[Finding]:
    for name in (name for name in names if blocks and name not in blocks):
        yield Finding(
            "missing-setting",
            server,
            f"loads {name}, and no block of that name gives a plugin",
            "Nav2 uses a default that is not for cars, or fails to start.",
            f"Write {listing}: [{blocks[0]}], or rename that block.",
        )


def _platform_spelling(name: str, platform: Platform) -> str:
    package, kind = re.split("/|::", name, maxsplit=1)
    separators = dict.fromkeys(_PLANNERS_AND_BEHAVIOURS, platform.nav2_separator)
    separators["nav2_constrained_smoother"] = "/"
    return f"{package}{separators.get(package, '::')}{kind}"


def _name_faults(plugin: Parameter, platform: Platform) -> Iterator[Finding]:
    stock = re.fullmatch(r"nav2_\w+(/|::)\w+", plugin.text)
    if stock and plugin.text != (name := _platform_spelling(plugin.text, platform)):
        problem = f"is not what {platform.name.title()} calls it"
        yield Finding("plugin", plugin.place, problem, "Nav2 fails to start.", f"Write {name}.")


def _radius_faults(car: Layout, place: str, verb: str, radius: float) -> Iterator[Finding]:
    if car.turning_radius and radius < 0.99 * car.turning_radius:  # 1% for rounding
        yield Finding(
            "turning-radius",
            place,
            f"{verb} {radius:g} m, but the inner wheel meets its joint stop on a radius of"
            f" {car.turning_radius:.3g} m",
            "The car runs wide of every tight turn, and shunts back and forth at the goal.",
            f"Write at least {math.ceil(100 * car.turning_radius) / 100};"
            f" for a planner, {round(_PLANNING_MARGIN * car.turning_radius, 2)}.",
        )


def _plugin_faults(
    car: Layout, group: Group, constraints: Group, platform: Platform
) -> Iterator[Finding]:
    plugin = group["plugin"]
    kind = re.split("[:/]", plugin.text)[-1]
    if own := _RADIUS_KEYS.get(kind):
        given = {f"AckermannConstraints.{name}": each for name, each in constraints.items()} | group
        for key, each in given.items():
            if own not in given and closest(key.rpartition(".")[2], _RADII, cutoff=0.8):
                yield ignored(each.place, kind, own)
    if kind in _NOT_FOR_CARS:
        problem, fix = (
            f"{kind} knows no turning radius",
            f"Write {_platform_spelling(_NOT_FOR_CARS[kind], platform)}.",
        )
        symptom = "The car is asked for turns beyond full lock, and misses most goals."
        yield Finding("nav2-plugin", plugin.place, problem, symptom, fix)
    elif kind == "SmacPlannerHybrid" and "minimum_turning_radius" not in group:
        verb = "has no minimum_turning_radius, which then is"
        yield from _radius_faults(car, plugin.place, verb, _SMAC_DEFAULT_RADIUS)
    elif kind == "RegulatedPurePursuitController":
        if not (rotates := group.get("use_rotate_to_heading", plugin)).is_off:
            problem, fix = (
                "turns on the spot to face its path",
                "Write use_rotate_to_heading: false.",
            )
            yield Finding("nav2-plugin", rotates.place, problem, _SPINS, fix)
    elif kind == "MPPIController":
        if (model := group.get("motion_model", plugin)).text != "Ackermann":
            problem, fix = "does not model a car", "Write motion_model: Ackermann."
            yield Finding("nav2-plugin", model.place, problem, _SPINS, fix)
        elif "min_turning_r" not in constraints:
            verb = "has no AckermannConstraints.min_turning_r, which then is"
            yield from _radius_faults(car, plugin.place, verb, _MPPI_DEFAULT_RADIUS)


def _footprint_faults(car: Layout, group: Group) -> Iterator[Finding]:
    name = group["robot_base_frame"].text if "robot_base_frame" in group else "base_link"
    if (base := car.robot.links.get(name) or car.robot.links.get(name.split("/")[-1])) is None:
        return
    tyres = [wheel.tyre.shape.corners if wheel.tyre else [wheel.centre] for wheel in car.wheels]
    solid = [shape.corners for shape in car.robot.shapes if shape.collides]
    points = (np.vstack([*tyres, *solid]) - base.position)[:, :2]
    low, high = points.min(axis=0), points.max(axis=0)
    if len(polygon := _polygon(group.get("footprint"))):
        place = group["footprint"].place
        outside = max(*(polygon.min(axis=0) - low), *(high - polygon.max(axis=0)))
    elif "robot_radius" in group:
        place = group["robot_radius"].place
        outside = np.linalg.norm(points, axis=1).max() - group["robot_radius"].number
    else:
        return
    padding = group["footprint_padding"].number if "footprint_padding" in group else _PADDING
    if outside > padding + _MAX_OUTSIDE * car.wheelbase:
        (tail, right), (nose, left) = low.round(3).tolist(), high.round(3).tolist()
        corners = [[nose, left], [nose, right], [tail, right], [tail, left]]
        problem = f"leaves {outside:.3g} m of the car outside, seen from {name}"
        symptom = "The car clips obstacles that Nav2 thinks it clears."
        yield Finding("footprint", place, problem, symptom, f'Write footprint: "{corners}".')


def _polygon(footprint: Parameter | None) -> Array:
    if footprint is None:
        return np.empty((0, 2))
    words = re.findall(r"[^\s,\[\]]+", footprint.text)
    count = len(words) + len(words) % 2
    return numbers(" ".join(words), count, footprint.place).reshape(-1, 2)
