"""What the names of files and topics say: their order, their stream and their time."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from statistics import median


def _any_word(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])({words})(?![a-z])", re.IGNORECASE)


COLOR = _any_word("colou?r|rgb|bgr")
INFRARED = _any_word("ir|infra|infrared|intensity|amplitude")
DEPTH = re.compile("depth", re.IGNORECASE)
# Streams that can be 16-bit or float, and are neither depth nor a picture of the scene.
OTHER = _any_word("confidence|disparity|thermal|masks?|labels?|colou?rmap|vis|debug")

_NUMBER = re.compile(r"(?<![\d.])\d+(?:\.\d+)?")
_UNIX_UNITS_NS = {10: 10**9, 13: 10**6, 16: 10**3, 19: 1}  # by the digits before any point
_SHORTEST_PERIOD_NS = 3_000_000  # take_1.0001, take_1.0002 are counts, not times


def in_natural_order(paths: Iterable[Path]) -> list[Path]:
    """2.png before 10.png. Hidden files, such as the ._* that macOS leaves, are left out."""

    def key(path: Path) -> list[str | float]:
        parts = re.split(r"(\d+)", str(path).lower())
        return [int(part) if index % 2 else part for index, part in enumerate(parts)]

    return sorted((path for path in paths if not path.name.startswith(".")), key=key)


def times_in_names(files: Sequence[Path]) -> list[int] | None:
    """In nanoseconds, if each name holds a time of its own: Unix time, or decimal seconds."""
    times = [time for file in files if (time := _time_in(file.stem)) is not None]
    if not times or len(set(times)) < len(files):
        return None
    gaps = [late - early for early, late in pairwise(sorted(times))]
    return times if not gaps or median(gaps) >= _SHORTEST_PERIOD_NS else None


def numbers_in_name(file: Path) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", file.stem)))


def moment_in_name(file: Path) -> str | int:
    """What the files of one moment share: the last number, or else all but the stream's name."""
    if numbers := numbers_in_name(file):
        return numbers[-1]
    return re.sub(r"[\W_]", "", INFRARED.sub("", COLOR.sub("", DEPTH.sub("", file.stem))))


def _time_in(stem: str) -> int | None:
    for number in _NUMBER.findall(stem):
        whole = number.partition(".")[0]
        if whole.startswith("1") and len(whole) in _UNIX_UNITS_NS:
            return int(Decimal(number) * _UNIX_UNITS_NS[len(whole)])
    decimals = [number for number in _NUMBER.findall(stem) if "." in number]
    is_seconds = len(decimals) == 1 and Decimal(decimals[0]) < 2**31
    return int(Decimal(decimals[0]) * 10**9) if is_seconds else None
