"""What a setting means and may be, and the check of a value against that."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from os import PathLike, fspath
from typing import Any

_KINDS: dict[type, tuple[type | tuple[type, ...], str]] = {
    bool: (bool, "true or false"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "text"),
    tuple: (tuple, "a list of numbers"),
}


@dataclass(frozen=True)
class Declaration:
    """What a setting means and may be. Its type is that of its default."""

    default: Any
    description: str
    choices: tuple[str, ...] = ()
    limits: tuple[float, float] | None = None
    node_only: bool = False  # about topics and frames: it changes no pose
    read_at_configure: bool = False  # a configured node refuses to change it
    parameter: str = ""  # its name in ROS, where that has a dot and so is not the field's

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        kind = _KINDS[type(self.default)][1]
        return f"{kind} from {self.limits[0]:g} to {self.limits[1]:g}" if self.limits else kind

    def checked(self, name: str, given: Any) -> Any:
        """`given` as the declared type, or a ValueError that names the setting."""
        kind = type(self.default)
        value: Any = fspath(given) if isinstance(given, PathLike) else given
        if kind is tuple and not isinstance(value, str | Mapping) and hasattr(value, "__len__"):
            value = tuple(value)
        value = {choice.lower(): choice for choice in self.choices}.get(str(value).lower(), value)
        is_of_kind = isinstance(value, _KINDS[kind][0])
        valid = (
            is_of_kind
            and isinstance(value, bool) == (kind is bool)  # to Python, True is a number too
            and (kind is not tuple or all(map(_is_finite_number, value)))
            and (not self.choices or value in self.choices)
            and (not self.limits or self.limits[0] <= value <= self.limits[1])
        )
        if not valid:
            raise ValueError(f"{name} must be {self.allowed}, not {given!r}")
        return tuple(map(float, value)) if kind is tuple else kind(value)


def _is_finite_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def setting(default: Any, description: str, **rules: Any) -> Any:
    """A dataclass field that carries its declaration."""
    declaration = Declaration(default, description, **rules)
    return field(default=default, metadata={"declaration": declaration})
