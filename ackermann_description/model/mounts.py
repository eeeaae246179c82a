"""The frames of the vehicle file's sensors."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

from ackermann_description.model.elements import BASE_FRAME, OPTICAL, add_frame, names, spaced
from ackermann_description.model.running_gear import XACRO
from ackermann_description.reading.robot import Array, roll_pitch_yaw, transform
from ackermann_description.reading.sensors import frame_matches
from ackermann_description.reading.urdf import read_robot
from ackermann_description.vehicle.sensors import Camera
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.lidar import Lidar, Lidar3d
from ackermann_kinematics.mounted import Mounted


def mount_sensors(robot: Element, vehicle: Vehicle) -> None:
    """Add each frame that the model does not have yet."""
    for _, sensor in _mounted(vehicle):
        if sensor.frame not in names(robot, "link"):
            link = add_frame(robot, BASE_FRAME, sensor.frame, _pose(sensor))
            if sensor in vehicle.sensors.values():
                _add_housing(link, sensor, vehicle.geometry.wheel_radius)
        if isinstance(sensor, Camera) and sensor.optical_frame not in names(robot, "link"):
            add_frame(robot, BASE_FRAME, sensor.optical_frame, _pose(sensor) @ OPTICAL)


def misplaced_sensors(robot: Element, vehicle: Vehicle) -> Iterator[str]:
    """Yield a note for each sensor whose frame is a link in another place."""
    links = read_robot(robot, XACRO, meshes=False).links
    for kind, sensor in _mounted(vehicle):
        if not frame_matches(kind, _pose(sensor), pose := links[sensor.frame].pose):
            values = (round(each, 4) for each in (*pose[:3, 3], *roll_pitch_yaw(pose)))
            yield (
                f"The vehicle file differs from its model: the link {sensor.frame} is at"
                f" x y z roll pitch yaw = {spaced(values)}, and the {kind} is not."
                f" Move one of them, or give {kind}.frame a new name."
            )


def _mounted(vehicle: Vehicle) -> list[tuple[str, Mounted]]:
    sensors = [(name, each) for name, each in vehicle.sensors.items() if each.enabled]
    return sensors + [(name, it.flattened) for name, it in sensors if isinstance(it, Lidar3d)]


def _pose(sensor: Mounted) -> Array:
    return transform((sensor.x, sensor.y, sensor.z), (sensor.roll, sensor.pitch, sensor.yaw))


def _add_housing(link: Element, sensor: Mounted, size: float) -> None:
    """Draw a housing below a lidar's rays or behind a camera's lens, out of the sensor's view."""
    if isinstance(sensor, Lidar):
        place = (0.0, 0.0, -0.35 * size)
        shape = Element("cylinder", radius=spaced([0.5 * size]), length=spaced([0.4 * size]))
    elif isinstance(sensor, Camera):
        place = (-0.25 * size, 0.0, 0.0)
        shape = Element("box", size=spaced([0.4 * size, size, 0.4 * size]))
    else:
        return
    visual = SubElement(link, "visual")
    SubElement(visual, "origin", xyz=spaced(place))
    SubElement(visual, "geometry").append(shape)
    SubElement(SubElement(visual, "material", name="housing"), "color", rgba="0.08 0.08 0.08 1")
