"""A CSV file as spreadsheets, conversion scripts and people save it."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

import webencodings

_THOUSANDS = re.compile(r"-?\d{1,3}([.,'\s])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")
_WITH_UNIT = re.compile(
    r"(?P<name>.+?)[_ ]?[(\[/_ ](?:in )?(?P<unit>deg|rad|mm|cm|m|s)(?:rees?|ians?)?[)\]]?"
)
_MAX_FILE_BYTES = 10**9
_MAX_LINES_ABOVE_HEADER = 100
_MAX_LINE_LENGTH = 100_000


def open_text(path: Path) -> TextIO:
    """In UTF-8, or in UTF-16 with its byte-order mark."""
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise ValueError("it is over 1 GB, too large for a text file")
    text, _ = webencodings.decode(path.read_bytes(), "utf-8")
    return io.StringIO(text, newline="")


class Sheet:
    """The table whose header has the column `key`. Titles may precede it."""

    def __init__(self, stream: TextIO, key: str) -> None:
        self._line_number = 0
        self._has_ended = False
        self._lines = self._read_lines(stream)
        columns, self._delimiter = self._find_header(key)
        self.header = [name for name, _ in columns]
        self.units = {name: unit for name, unit in columns if unit}  # as in "yaw (deg)"
        self._key = key

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line number and cells, leaving out blanks, comments and repeated headers."""
        header = self.header
        width = max(index for index, name in enumerate(header) if name) + 1
        key_column = header.index(self._key)
        last_line = self._line_number
        for raw_cells in csv.reader(self._lines, delimiter=self._delimiter, skipinitialspace=True):
            line, last_line = last_line + 1, self._line_number
            if self._has_ended:
                raise ValueError(f'line {line} opens a " that is never closed')
            cells = list(map(str.strip, raw_cells))
            # A whole row that starts with # is no comment but an error, such as #VALUE!.
            if not any(cells) or (len(cells) < width and cells[0].startswith("#")):
                continue
            if len(cells) < width or any(cells[len(header) :]):
                raise ValueError(f"line {line} has {len(cells)} cells, but the header has {width}")
            if not cells[key_column].lstrip("#\ufeff ").lower().startswith(self._key):
                yield line, dict(zip(header, cells, strict=False))

    def _read_lines(self, stream: TextIO) -> Iterator[str]:
        while line := stream.readline(_MAX_LINE_LENGTH):
            self._line_number += 1
            if len(line) == _MAX_LINE_LENGTH:
                raise ValueError(f"line {self._line_number} is over {_MAX_LINE_LENGTH} characters")
            yield line
        self._has_ended = True

    def _find_header(self, key: str) -> tuple[list[tuple[str, str]], str]:
        for _, line in zip(range(_MAX_LINES_ABOVE_HEADER), self._lines, strict=False):
            for delimiter in ",;\t|":
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                columns = list(map(_name_and_unit, cells))
                names = [name for name, _ in columns]
                if key in names and len(names) > 3:
                    if twice := [name for name, n in Counter(names).items() if name and n > 1]:
                        raise ValueError(f"the header has {twice[0]} twice")
                    return columns, delimiter
        raise ValueError(f"found no header with a column named {key}")


def _name_and_unit(cell: str) -> tuple[str, str]:
    words = " ".join(cell.lstrip("#\ufeff").lower().split())
    parts = _WITH_UNIT.fullmatch(re.sub(r"[(\[]?°[)\]]?", "(deg)", words))
    name, unit = parts.group("name", "unit") if parts else (words, "")
    return re.sub(r"[ -]+", "_", name), unit


def plain_digits(text: str) -> str:
    """A mark parts thousands only if another, decimal one follows; a lone comma is decimal."""
    if grouped := _THOUSANDS.fullmatch(text):
        text = text.replace(grouped[1], "")
    return text.removeprefix("'").replace(",", ".").replace("\N{MINUS SIGN}", "-")


def thousands_or_decimal(cells: Sequence[str]) -> str | None:
    """A cell such as 1,002 among whole numbers, if no other cell shows what its mark means."""
    marked = [cell for cell in cells if "." in cell or "," in cell]
    could_be_thousands = (re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", cell) for cell in marked)
    return marked[0] if 0 < len(marked) < len(cells) and all(could_be_thousands) else None


def number(name: str, text: str) -> float:
    """The finite number in a cell of the column `name`."""
    try:
        value = float(text)
    except ValueError:
        try:
            value = float(plain_digits(text))
        except ValueError:
            value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{name} must be a plain number, not {text[:40]!r}")
    return value
