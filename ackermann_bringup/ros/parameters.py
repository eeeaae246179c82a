"""The vehicle's settings as ROS parameters. A change is applied or refused, but never ignored."""

from collections.abc import Callable
from typing import TypeVar

from rcl_interfaces.msg import FloatingPointRange, ParameterDescriptor, SetParametersResult
from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.node import Node
from rclpy.parameter import Parameter, parameter_value_to_python

from ackermann_bringup.ros.process import call
from ackermann_description.model.joint_limits import check_within_reach
from ackermann_description.vehicle.vehicle import HARDWARE_PARAMETERS, Vehicle, declaration
from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError

_T = TypeVar("_T", bool, float, str)
_TIMEOUT = 10.0  # s for the supervisor to answer


class ConfiguredNode(Node):
    """A node with read-only parameters, which can load a vehicle."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.set_descriptor(
            "use_sim_time", ParameterDescriptor(type=Parameter.Type.BOOL.value, read_only=True)
        )

    def fixed(self, name: str, default: _T, help: str) -> _T:
        """Declare a read-only parameter, and return its value in the type of the default."""
        descriptor = ParameterDescriptor(description=help, read_only=True, dynamic_typing=True)
        value = self.declare_parameter(name, default, descriptor).value
        if isinstance(default, bool) and not isinstance(value, bool):
            raise AckermannError(f"{name}: {value!r} is neither true nor false")
        try:
            return type(default)(value)
        except (TypeError, ValueError):
            raise AckermannError(f"{name}: {value!r} is not a number") from None

    def load_vehicle(self, default: str = "", timeout: float = _TIMEOUT) -> Vehicle:
        """The vehicle that the parameter `vehicle` names, or else the running supervisor's."""
        help = "A vehicle file or a preset; if empty, the running supervisor's vehicle"
        if name := self.fixed("vehicle", default, help):
            return load_vehicle(name)
        listed = call(self, ListParameters, "supervisor/list_parameters", timeout)
        names = [name for name in listed.result.names if "." in name] if listed else []
        got = names and call(self, GetParameters, "supervisor/get_parameters", timeout, names=names)
        if not got:
            raise AckermannError(
                f"no supervisor answers in {self.get_namespace()};"
                " launch the car first, and wait until it has started"
            )
        values = map(parameter_value_to_python, got.values)
        return Vehicle.from_settings(dict(zip(names, values, strict=True)))


def declare_vehicle(node: Node, vehicle: Vehicle, adopt: Callable[[Vehicle], None]) -> Vehicle:
    """Declare every setting, call `adopt` after each live change, and return the first vehicle."""
    given = {
        key: node.declare_parameter(key, value, _descriptor(key)).value
        for key, value in vehicle.settings().items()
        if not key.startswith(HARDWARE_PARAMETERS)
    }
    spawned = current = vehicle.changed(given)

    def on_set(parameters: list[Parameter]) -> SetParametersResult:
        nonlocal current
        changes = {parameter.name: parameter.value for parameter in parameters}
        try:
            for key, value in changes.items():
                check_within_reach(spawned, key, float(declaration(key).checked(key, value)))
            current = current.changed(changes)
        except AckermannError as error:
            return SetParametersResult(successful=False, reason=str(error))
        adopt(current)
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(on_set)
    return spawned


def _descriptor(key: str) -> ParameterDescriptor:
    declared = declaration(key)
    descriptor = ParameterDescriptor(
        description=declared.help,
        additional_constraints=declared.allowed,
        read_only=not declared.live,
        dynamic_typing=True,  # `ros2 param set … 70` sends an integer.
    )
    if isinstance(declared.default, float):
        descriptor.floating_point_range = [
            FloatingPointRange(from_value=float(declared.low), to_value=float(declared.high))
        ]
    return descriptor
