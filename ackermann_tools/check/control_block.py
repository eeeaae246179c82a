"""What a model's `<ros2_control>` blocks offer to controllers."""

from ackermann_description.reading.layout import Axle, Layout


def commanded_joints(car: Layout, interface: str) -> set[str]:
    return {
        joint.get("name", "")
        for joint in car.robot.xml.findall("ros2_control/joint")
        if joint.find(f"command_interface[@name='{interface}']") is not None
    }


def virtual_joints(car: Layout) -> set[str]:
    """Those of a mock component that has none of the model's: they are meant to move nothing."""
    blocks = (
        {each.get("name", "") for each in block.findall("joint") + block.findall("gpio")}
        for block in car.robot.xml.findall("ros2_control")
        if "mock_components" in block.findtext("hardware/plugin", "")
    )
    return {name for names in blocks if names.isdisjoint(car.robot.joints) for name in names}


def driven_axles(car: Layout) -> list[Axle]:
    """Those that take a velocity, the unsteered one first. If none does, that one alone."""
    commanded = commanded_joints(car, "velocity")
    axles = [
        axle
        for axle in (car.unsteered, car.steered)
        if any(wheel.rolling and wheel.rolling.name in commanded for wheel in axle.wheels)
    ]
    return axles or [car.unsteered]
