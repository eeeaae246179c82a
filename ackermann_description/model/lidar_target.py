"""An invisible box around a car in Gazebo, so that the lidars of other cars see it.

A lidar sits above its car, so the rays of a similar car would pass over the body.
"""

import random
from xml.etree.ElementTree import Element, SubElement

from ackermann_description.model.elements import BASE_FRAME, add_frame, names, put, spaced, unused
from ackermann_description.reading.robot import transform
from ackermann_description.vehicle.vehicle import Vehicle

_MIN_HEIGHT = 1.0  # m; a cart's lidar must see a small car too
_ALL_FLAGS = 0x0FFFFFFF
# Gazebo itself uses the bits on either side.
*_FREE_FLAGS, ENCLOSURE_FLAG = (1 << bit for bit in range(2, 20))


def add_lidar_target(robot: Element, vehicle: Vehicle, namespace: str) -> None:
    """Add the box, and hide it from the car's own lidars. Cameras see no car's box."""
    # A sensor sees whatever shares a flag with its mask. Each car's name picks half of the flags,
    # so another car's box has at least one flag that this car's box lacks.
    flags = sum(random.Random(namespace).sample(_FREE_FLAGS, len(_FREE_FLAGS) // 2))
    hide_from(robot, "lidar", flags)
    hide_from(robot, "camera", sum(_FREE_FLAGS))

    tail, nose, side = vehicle.footprint
    height = max(_MIN_HEIGHT, 1.5 * vehicle.scanner.z)
    name, middle = unused("lidar_target", names(robot), "own"), ((tail + nose) / 2, 0, height / 2)
    visual = SubElement(add_frame(robot, BASE_FRAME, name, transform(middle)), "visual")
    SubElement(SubElement(visual, "geometry"), "box", size=spaced([nose - tail, 2 * side, height]))
    SubElement(SubElement(visual, "material", name=name), "color", rgba="0 0 0 0")
    gazebo = SubElement(robot, "gazebo", reference=name)
    for tag, value in {"transparency": 1, "cast_shadows": 0, "visibility_flags": flags}.items():
        put(gazebo, f"visual/{tag}", value)


def hide_from(robot: Element, kind: str, flags: int) -> None:
    """Hide the visuals that have only these flags from the car's lidars, or from its cameras."""
    for sensor in robot.findall(f"gazebo/sensor/{kind}"):
        mask = int(sensor.findtext("visibility_mask", str(_ALL_FLAGS)), 0)
        put(sensor, "visibility_mask", mask & ~flags)
