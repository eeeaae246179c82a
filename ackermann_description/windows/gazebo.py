"""The layout of Gazebo's window, with a camera that follows the car."""

import math

from jinja2 import Environment, PackageLoader, StrictUndefined

from ackermann_description.navigation.sizing import scale_of
from ackermann_description.platforms import Platform
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.pose import Pose

# In m, for the default car. The camera is high enough to see it behind a map's wall.
_BEHIND, _LEFT, _ABOVE = 1.25, 0.6, 1.25


def window_layout(
    vehicle: Vehicle, model: str, start: Pose, floor: float, engine: str, platform: Platform
) -> str:
    """Return the text for `--gui-config`.

    `model` is the car's name, and `floor` the floor's height.
    """
    scale = scale_of(vehicle)
    offset = Pose(-_BEHIND * scale, _LEFT * scale)
    height = _ABOVE * scale
    camera = start.advanced(offset.x, offset.y, 0.0)
    pitch = math.atan2(height, math.hypot(offset.x, offset.y))
    yaw = math.atan2(start.y - camera.y, start.x - camera.x)
    template = Environment(
        loader=PackageLoader(__package__, "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template("gazebo.config.jinja")
    return template.render(
        platform=platform,
        engine=engine,
        model=model,
        camera=(camera.x, camera.y, floor + height, 0, pitch, yaw),
        offset=(offset.x, offset.y, height),
    )
