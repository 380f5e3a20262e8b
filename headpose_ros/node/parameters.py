"""The settings as ROS parameters. A change is validated first, and applied only afterwards."""

from collections.abc import Callable
from typing import Any

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from headpose_ros.formats.parameters import ROS_SWITCHES
from headpose_ros.settings import DECLARATIONS, Settings
from headpose_ros.settings.declaration import Declaration


class Parameters:
    """Declares every setting on the node, and calls `on_change` after each accepted change."""

    def __init__(self, node: Node, on_change: Callable[[], None]) -> None:
        self.configured = False
        self._node = node
        self._on_change = on_change
        # A bad start-up value is to fail configure, not the process, so it is kept for then.
        self._faults: dict[str, str] = {}
        values = {name: declaration.default for name, declaration in DECLARATIONS.items()}
        for name, given in node._parameter_overrides.items():  # rclpy hides undeclared ones
            if name in ROS_SWITCHES or name.startswith("qos_overrides."):
                continue
            try:
                value = values.get(name) if given.value is None else given.value
                values[name] = Settings().changed({name: value}).value(name)
            except ValueError as error:
                self._faults[name] = str(error)
        for name, value in values.items():
            _declare(node, name, value)
        node.add_on_set_parameters_callback(self._validate)

    def read(self) -> Settings:
        """The present settings, or a ValueError that names each bad start-up value."""
        if self._faults:
            raise ValueError("; ".join(self._faults.values()))
        values = {name: self._node.get_parameter(name).value for name in DECLARATIONS}
        return Settings().changed(values)

    def _validate(self, parameters: list[Parameter]) -> SetParametersResult:
        values = {each.name: each.value for each in parameters if each.name in DECLARATIONS}
        try:
            wanted = Settings().changed(values)
            present = self.read() if self.configured else wanted
            changed = [name for name in values if wanted.value(name) != present.value(name)]
            for name in changed:
                if DECLARATIONS[name].read_at_configure:
                    raise ValueError(f"{name} is read at configure: clean the node up first")
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        for name in values:
            self._faults.pop(name, None)
        if changed and self._node.executor:
            self._node.executor.create_task(self._on_change)  # Humble has no post-set callback
        return SetParametersResult(successful=True)


def _declare(node: Node, name: str, value: Any) -> None:
    descriptor = _descriptor(DECLARATIONS[name])
    is_list = isinstance(value, tuple)
    node.declare_parameter(name, [0.0] if is_list else value, descriptor, ignore_override=True)
    if is_list:  # rclpy would take an empty list for bytes
        node.set_parameters([Parameter(name, Parameter.Type.DOUBLE_ARRAY, list(value))])


def _descriptor(declaration: Declaration) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=declaration.description,
        additional_constraints=declaration.allowed,
        dynamic_typing=True,  # so that 1 is taken for 1.0; `Settings` checks the type
    )
    if declaration.limits:
        low, high = declaration.limits
        if isinstance(declaration.default, int):
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor
