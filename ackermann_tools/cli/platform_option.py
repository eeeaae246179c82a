"""`--platform`, for the verbs whose result differs between releases of ROS 2."""

import click

from ackermann_description.platforms import PLATFORMS, sourced_platform

platform_option = click.option(
    "--platform",
    type=click.Choice(list(PLATFORMS), case_sensitive=False),
    callback=lambda _context, _option, name: PLATFORMS[name] if name else sourced_platform(),
    help="The release of ROS 2, with its Gazebo. The default is the sourced one, or else humble.",
)
