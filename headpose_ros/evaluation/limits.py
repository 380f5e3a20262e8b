"""Pass-or-fail limits on the figures of `headpose eval`."""

from collections.abc import Mapping
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple


class Limit(NamedTuple):
    words: str
    keys: tuple[str, ...]  # lead to the figure in a summary's `overall`


LIMITS = {
    "max_deg": Limit("the raw mean geodesic error", ("raw", "geodesic_deg")),
    "max_aligned_deg": Limit("the relative mean geodesic error", ("aligned", "geodesic_deg")),
    "max_mm": Limit("the relative mean distance", ("aligned", "position_mm")),
    "max_misses": Limit("the number of misses", ("misses",)),
}


def option_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def exceeded_limits(figures: Mapping[str, Any], given: Mapping[str, Any]) -> list[str]:
    """In words. With no pose at all there is no error to measure, and that fails too."""
    failures = []
    for name, limit in LIMITS.items():
        most, value = given[name], reduce(getitem, limit.keys, figures)
        if most is not None and (value is None or value > most):
            found = "unknown, since no head was found" if value is None else f"{value:g}"
            failures.append(f"{limit.words} is {found}, and {option_of(name)} is {most:g}")
    return failures
