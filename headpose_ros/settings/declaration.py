"""What a setting means and may be, and the check of a value against that."""

import difflib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from numbers import Integral, Real
from os import PathLike, fspath
from os.path import expanduser
from typing import Any, NamedTuple, TypeVar

_KINDS: dict[type, tuple[type | tuple[type, ...], str]] = {
    bool: (bool, "true or false"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "text"),
    tuple: (tuple, "a list of numbers"),
}


class Form(NamedTuple):
    """What a list or a text must look like, unless it is empty."""

    is_valid: Callable[[Any], bool]
    words: str


# Path.expanduser raises a RuntimeError for any other, such as ~data/poses.csv with its / left out.
PATH = Form(
    lambda text: not expanduser(text).startswith("~"),  # noqa: PTH111
    "a path, in which a leading ~ stands for a home folder that is known",
)


@dataclass(frozen=True)
class Declaration:
    """What a setting means and may be. Its type is that of its default."""

    default: Any
    description: str
    choices: tuple[str, ...] = ()
    limits: tuple[float, float] | None = None
    form: Form | None = None
    item: type = float  # of a list: float or str
    read_at_configure: bool = False  # a configured node refuses to change it
    parameter: str = ""  # its name in ROS, where that has a dot and so is not the field's

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        kind = "a list of names" if self.item is str else _KINDS[type(self.default)][1]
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
            and (kind is not tuple or all(map(self._is_item, value)))
            and (not self.choices or value in self.choices)
            and (not self.limits or self.limits[0] <= value <= self.limits[1])
        )
        if not valid:
            raise ValueError(f"{name} must be {self.allowed}, not {given!r}")
        value = tuple(map(self.item, value)) if kind is tuple else kind(value)
        if self.form and value and not self.form.is_valid(value):
            shown = list(value) if kind is tuple else value
            raise ValueError(f"{name} must be empty or {self.form.words}, not {shown!r}")
        return value

    def _is_item(self, value: Any) -> bool:
        return isinstance(value, str) if self.item is str else _is_finite_number(value)


def _is_finite_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def setting(default: Any, description: str, **rules: Any) -> Any:
    """A dataclass field that carries its declaration."""
    declaration = Declaration(default, description, **rules)
    return field(default=default, metadata={"declaration": declaration})


Group = TypeVar("Group", bound="Declared")


@dataclass(frozen=True)
class Declared:
    """A group of settings, each checked against its declaration."""

    def __post_init__(self) -> None:
        for name, declaration in self.declarations().items():
            object.__setattr__(self, _field_of(name), declaration.checked(name, self.value(name)))

    @classmethod
    @cache
    def declarations(cls) -> dict[str, Declaration]:
        """By their names as ROS parameters."""
        declared = (
            (each.name, each.metadata["declaration"]) for each in fields(cls) if each.metadata
        )
        return {declaration.parameter or name: declaration for name, declaration in declared}

    @classmethod
    def declaration_of(cls, name: str) -> Declaration | None:
        """Also of a parameter that only exists if another names it."""
        return cls.declarations().get(name)

    def check_whole(self) -> None:
        """Raises ValueError if settings that belong together are incomplete."""

    def values(self) -> dict[str, Any]:
        """Of every parameter, by name."""
        return {name: self.value(name) for name in self.declarations()}

    def value(self, name: str) -> Any:
        """Of the parameter with this name."""
        return getattr(self, _field_of(name))

    def changed(self: Group, values: Mapping[str, Any]) -> Group:
        """A copy with these parameters, whose names come from a user and may be misspelt."""
        known = self.declarations()
        for name in values:
            if name not in known:
                similar = difflib.get_close_matches(str(name), known, n=1)
                hint = f"; did you mean {similar[0]}?" if similar else ""
                raise ValueError(f"there is no setting {name!r}{hint}")
        return replace(self, **{_field_of(name): value for name, value in values.items()})


def _field_of(parameter: str) -> str:
    return parameter.replace(".", "_")
