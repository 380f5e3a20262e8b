"""A pose file read back, also after a spreadsheet or a conversion script has saved it."""

import csv
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import TextIO

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_ros.formats.pose_csv import ANGLES, POSITION, QUATERNION
from headpose_ros.tracking.angles import head_rotation

_SPREADSHEET_ERROR_NS = 10_000  # spreadsheets keep 15 digits: five decimals of a Unix time
_THOUSANDS = re.compile(r"-?\d{1,3}([.,'\s])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")
_MAX_STAMP_S = 2**32
_MAX_LINES_ABOVE_HEADER = 100
_MAX_LINE_LENGTH = 100_000


@dataclass(frozen=True, eq=False)
class PoseTable:
    """The columns of a pose file."""

    stamps_ns: np.ndarray  # (N,)
    stamp_error_ns: int  # how far rounding may have moved a stamp
    frame_ids: frozenset[str]  # empty where the file names none
    ids: np.ndarray  # (N,); all 1 where the file has none
    positions: np.ndarray  # (N, 3)
    rotations: np.ndarray  # (N, 3, 3)
    angles: np.ndarray | None  # (N, 3): yaw, pitch, roll


def read_poses(path: Path) -> PoseTable:
    """Needs `stamp`, `x y z`, and the quaternion or the angles. Other columns are optional."""
    with path.open("rb") as start:
        encoding = json.detect_encoding(start.read(4))
    try:
        with path.open(encoding=encoding, errors="replace", newline="") as stream:
            return _read_table(stream)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


def _read_table(stream: TextIO) -> PoseTable:
    header, delimiter, header_line = _read_header(stream)
    groups = [group for group in (POSITION, QUATERNION, ANGLES) if set(group) <= set(header)]
    if POSITION not in groups or len(groups) < 2:
        lacking = [name for name in (*POSITION, *QUATERNION) if name not in header]
        raise ValueError(f"the header lacks {', '.join(lacking)}")
    names = [name for group in groups for name in group]

    stamps, ids, numbers, frame_ids = [], [], [], set()
    for line, row in _rows(stream, header, delimiter, header_line):
        try:
            stamps.append(_stamp(row["stamp"]))
            ids.append(_id(row.get("id", "1")))
            numbers.append([_number(name, row[name]) for name in names])
            _check_rotation(dict(zip(names, numbers[-1], strict=True)))
        except ValueError as error:
            raise ValueError(f"line {line}: {error}") from None
        frame_ids.add(row.get("frame_id", "").removeprefix("'"))

    values = np.array(numbers).reshape(-1, len(names))
    if QUATERNION in groups and numbers:
        rotations = Rotation.from_quat(values[:, 3:7]).as_matrix()
    else:
        turns = [head_rotation(yaw, pitch, roll) for *_, yaw, pitch, roll in numbers]
        rotations = np.reshape(turns, (-1, 3, 3))
    return PoseTable(
        stamps_ns=np.array([int(stamp.scaleb(9)) for stamp in stamps], np.int64),
        stamp_error_ns=_stamp_error_ns(stamps, ids),
        frame_ids=frozenset(frame_ids - {""}),
        ids=np.array(ids, int),
        positions=values[:, :3],
        rotations=rotations,
        angles=values[:, -3:] if ANGLES in groups else None,
    )


def _read_header(stream: TextIO) -> tuple[list[str], str, int]:
    """The first line with a cell `stamp`, its delimiter and its number. Titles may precede it."""
    for line in range(1, _MAX_LINES_ABOVE_HEADER + 1):
        text = stream.readline(_MAX_LINE_LENGTH)
        for delimiter in ",;\t|":
            names = _names(next(csv.reader([text], delimiter=delimiter, skipinitialspace=True)))
            if "stamp" in names and len(names) > 3:
                if twice := [name for name, count in Counter(names).items() if name and count > 1]:
                    raise ValueError(f"the header has {twice[0]} twice")
                return names, delimiter, line
    raise ValueError("found no header with the columns stamp, x, y, z, qx, qy, qz, qw")


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.lstrip("#\ufeff").strip().lower()) for cell in cells]


def _rows(
    stream: TextIO, header: list[str], delimiter: str, header_line: int
) -> Iterator[tuple[int, dict[str, str]]]:
    width = max(index for index, name in enumerate(header) if name) + 1
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    for raw_cells in reader:
        line = header_line + reader.line_num
        cells = [cell.strip() for cell in raw_cells]
        # A whole row that starts with # is no comment but a spreadsheet's error, such as #VALUE!.
        is_comment = 0 < len(cells) < width and cells[0].startswith("#")
        if not any(cells) or is_comment or _names(cells[:1]) == header[:1] != [""]:
            continue
        if len(cells) < width or any(cells[len(header) :]):
            raise ValueError(f"line {line} has {len(cells)} cells, but the header has {width}")
        yield line, dict(zip(header, cells, strict=False))


def _plain(text: str) -> str:
    """A mark parts thousands only if another, decimal one follows; a lone comma is decimal."""
    if grouped := _THOUSANDS.fullmatch(text):
        text = text.replace(grouped[1], "")
    return text.removeprefix("'").replace(",", ".").replace("\N{MINUS SIGN}", "-")


def _number(name: str, text: str) -> float:
    try:
        if math.isfinite(value := float(_plain(text))):
            return value
    except ValueError:
        pass
    raise ValueError(f"{name} must be a plain number, not {text[:40]!r}")


def _id(text: str) -> int:
    value = _number("id", text)
    if not (value.is_integer() and abs(value) < 2**53):
        raise ValueError(f"id must be a whole number, not {text[:40]!r}")
    return int(value)


def _stamp(text: str) -> Decimal:
    if abs(_number("stamp", text)) >= _MAX_STAMP_S:
        raise ValueError(f"stamp must be in seconds, which {text[:40]} cannot be")
    try:
        return Decimal(_plain(text))
    except InvalidOperation:
        raise ValueError(f"stamp must be a plain number, not {text[:40]!r}") from None


def _check_rotation(values: dict[str, float]) -> None:
    if "qw" in values:
        length = math.hypot(*(values[name] for name in QUATERNION))
        if abs(length - 1) > 0.02:
            raise ValueError(f"the quaternion has length {length:.3g}, not 1: digits were lost")
    elif max(abs(values[name]) for name in ANGLES) > 2 * math.pi:
        raise ValueError("yaw, pitch and roll must be in radians; these look like degrees")


def _stamp_error_ns(stamps: list[Decimal], ids: list[int]) -> int:
    exponent = min((int(stamp.as_tuple().exponent) for stamp in stamps), default=-9)
    if exponent <= -9:
        return 0
    merged = len(set(zip(stamps, ids, strict=True))) < len(stamps)
    if exponent > 0 or (merged and exponent > -3):
        raise ValueError(
            f"the stamps were rounded to {Decimal(10) ** min(exponent, 9)} s, so frames cannot be "
            "told apart; in a spreadsheet, import the stamp column as text"
        )
    return 10 ** (9 + exponent) // 2 + _SPREADSHEET_ERROR_NS
