"""A CSV file as spreadsheets, conversion scripts and people save it."""

import csv
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

_THOUSANDS = re.compile(r"-?\d{1,3}([.,'\s])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")
_MAX_LINES_ABOVE_HEADER = 100
_MAX_LINE_LENGTH = 100_000


def open_text(path: Path) -> TextIO:
    """In UTF-8 or UTF-16, with or without a byte-order mark."""
    with path.open("rb") as start:
        encoding = json.detect_encoding(start.read(4))
    return path.open(encoding=encoding, errors="replace", newline="")


class Sheet:
    """The table whose header has the column `key`. Titles may precede it."""

    def __init__(self, stream: TextIO, key: str) -> None:
        self._line_number = 0
        self._has_ended = False
        self._lines = self._read_lines(stream)
        self.header, self._delimiter = self._find_header(key)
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
            if not any(cells) or (len(cells) < width and cells[0].startswith(("#", "```"))):
                continue
            if len(cells) < width or any(cells[len(header) :]):
                raise ValueError(f"line {line} has {len(cells)} cells, but the header has {width}")
            if cells[key_column].lstrip("#\ufeff ").lower() != self._key:
                yield line, dict(zip(header, cells, strict=False))

    def _read_lines(self, stream: TextIO) -> Iterator[str]:
        while line := stream.readline(_MAX_LINE_LENGTH):
            self._line_number += 1
            if len(line) == _MAX_LINE_LENGTH:
                raise ValueError(f"line {self._line_number} is over {_MAX_LINE_LENGTH} characters")
            yield line
        self._has_ended = True

    def _find_header(self, key: str) -> tuple[list[str], str]:
        for _, line in zip(range(_MAX_LINES_ABOVE_HEADER), self._lines, strict=False):
            for delimiter in ",;\t|":
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                names = list(map(_column_name, cells))
                if key in names and len(names) > 3:
                    if twice := [name for name, n in Counter(names).items() if name and n > 1]:
                        raise ValueError(f"the header has {twice[0]} twice")
                    return names, delimiter
        raise ValueError(f"found no header with a column named {key}")


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.lstrip("#\ufeff").strip().lower())


def plain_digits(text: str) -> str:
    """A mark parts thousands only if another, decimal one follows; a lone comma is decimal."""
    if grouped := _THOUSANDS.fullmatch(text):
        text = text.replace(grouped[1], "")
    return text.removeprefix("'").replace(",", ".").replace("\N{MINUS SIGN}", "-")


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
