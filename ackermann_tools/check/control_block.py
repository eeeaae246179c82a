"""What a model's `<ros2_control>` blocks offer to controllers."""

from xml.etree.ElementTree import Element

from ackermann_description.reading.layout import Layout


def hardware_plugins(xml: Element) -> list[str]:
    return [(each.text or "").strip() for each in xml.findall("ros2_control/hardware/plugin")]


def joints_with(car: Layout, interface: str, kind: str = "command") -> set[str]:
    """Return the joints that have this command interface or state interface."""
    return {
        joint.get("name", "")
        for joint in car.robot.xml.findall("ros2_control/joint")
        if any(each.get("name") == interface for each in joint.findall(f"{kind}_interface"))
    }


def virtual_joints(car: Layout) -> set[str]:
    """Return the joints of mock components that have no wheel. They are meant to move nothing."""
    blocks = (
        {each.get("name", "") for each in block.findall("joint") + block.findall("gpio")}
        for block in car.robot.xml.findall("ros2_control")
        if "mock_components" in block.findtext("hardware/plugin", "")
    )
    real = {joint.name for wheel in car.wheels for joint in wheel.joints}
    return {name for names in blocks if names.isdisjoint(real) for name in names}
