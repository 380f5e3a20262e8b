"""The settings as ROS parameters. A change is validated first, and applied only afterwards."""

from collections.abc import Callable, Collection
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
from headpose_ros.settings import Settings
from headpose_ros.settings.declaration import Declaration


class Parameters:
    """Declares the settings on the node, and calls `on_change` after each accepted change.

    `others` are settings that this node has no use for. They are passed over, so that one
    parameter file can serve it and the nodes that they are meant for.
    """

    def __init__(
        self,
        node: Node,
        on_change: Callable[[], None],
        kind: type[Settings] = Settings,
        others: Collection[str] = (),
    ) -> None:
        self.configured = False
        self._node = node
        self._on_change = on_change
        self._defaults, self._others = kind(), others
        self._declarations: dict[str, Declaration] = {}
        # A bad start-up value is to fail configure, not the process, so it is kept for then.
        self._faults: dict[str, str] = {}
        settings = self._defaults
        for name, given in node._parameter_overrides.items():  # rclpy hides undeclared ones
            if name in (*ROS_SWITCHES, *others) or name.startswith("qos_overrides."):
                continue
            try:
                value = settings.values().get(name) if given.value is None else given.value
                settings = settings.changed({name: value})
            except ValueError as error:
                self._faults[name] = str(error)
        self._declare_new(settings)
        node.add_on_set_parameters_callback(self._validate)

    def read(self) -> Settings:
        """The present settings, or a ValueError that names each bad start-up value."""
        if self._faults:
            raise ValueError("; ".join(self._faults.values()))
        values = {name: self._node.get_parameter(name).value for name in self._declarations}
        settings = self._defaults.changed(values)
        settings.check_whole()
        return settings

    def _declare_new(self, settings: Settings) -> None:
        """Some parameters exist only once another, such as `targets`, names them."""
        for name in settings.parameter_names:
            declaration = settings.declaration_of(name)
            if declaration and name not in (*self._declarations, *self._others):
                _declare(self._node, name, settings.value(name), declaration)
                self._declarations[name] = declaration

    def _validate(self, parameters: list[Parameter]) -> SetParametersResult:
        values = {each.name: each.value for each in parameters if each.name in self._declarations}
        try:
            wanted = self._defaults.changed(values)
            present = self.read() if self.configured else wanted
            changed = [name for name in values if wanted.value(name) != present.value(name)]
            for name in changed:
                if self._declarations[name].read_at_configure:
                    raise ValueError(f"{name} is read at configure: clean the node up first")
            if self.configured:
                present.changed(values).check_whole()
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        for name in values:
            self._faults.pop(name, None)
        if executor := self._node.executor:  # Humble has no post-set callback
            if "targets" in values:
                executor.create_task(self._declare_new, wanted)
            if changed:
                executor.create_task(self._on_change)
        return SetParametersResult(successful=True)


def _declare(node: Node, name: str, value: Any, declaration: Declaration) -> None:
    descriptor = _descriptor(declaration)
    is_list = isinstance(value, tuple)
    node.declare_parameter(name, [0.0] if is_list else value, descriptor, ignore_override=True)
    if is_list:  # rclpy would take an empty list for bytes
        kind = (
            Parameter.Type.STRING_ARRAY if declaration.item is str else Parameter.Type.DOUBLE_ARRAY
        )
        node.set_parameters([Parameter(name, kind, list(value))])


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
