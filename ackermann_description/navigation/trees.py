"""Generates Nav2's two behaviour trees. Unlike Nav2's own, they never turn the car in place."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from ackermann_description.navigation.sizing import Sizing
from ackermann_kinematics.navigation import replanning

TO_POSE = "navigate_to_pose.xml"
THROUGH_POSES = "navigate_through_poses.xml"


def behavior_trees(sizing: Sizing) -> dict[str, str]:
    """The XML text of each tree, by its file name."""
    template = Environment(
        loader=PackageLoader("ackermann_description", "navigation"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    ).get_template(f"{sizing.controller}.xml.jinja", globals={"replanning": replanning})
    codes = {
        step: f' error_code_id="{{{step}_error_code}}"'
        if sizing.platform.nav2_has_error_codes
        else ""
        for step in ("compute_path", "follow_path")
    }
    return {
        name: template.render(sizing=sizing, through_poses=name == THROUGH_POSES, codes=codes)
        for name in (TO_POSE, THROUGH_POSES)
    }
