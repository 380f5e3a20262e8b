"""A pose file read back, also after a spreadsheet or a conversion script has saved it."""

import csv
import math
import operator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_ros.formats.pose_csv import ANGLES, POSITION, QUATERNION
from headpose_ros.formats.spreadsheet import (
    Sheet,
    number,
    open_text,
    plain_digits,
    thousands_or_decimal,
)
from headpose_ros.tracking.angles import head_rotation

_SPREADSHEET_ERROR_NS = 10_000  # spreadsheets keep 15 digits: five decimals of a Unix time
_MAX_STAMP_S = 2**32
_MAX_COORDINATE_M = 1e9  # far beyond any map's, and far short of overflowing a distance
_METRES_PER = {"m": 1.0, "cm": 0.01, "mm": 0.001}
_RADIANS_PER = {"rad": 1.0, "deg": math.pi / 180}
_NO_VALUE = ("", "nan")  # what motion capture writes while it has lost the markers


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


def read_poses(path: Path, angle_unit: str = "") -> PoseTable:
    """Needs `stamp`, `x y z`, and the quaternion or the angles. Other columns are optional.

    `angle_unit`, deg or rad, is for angles that stand alone and whose header names no unit.
    """
    try:
        with open_text(path) as stream:
            return _read_table(Sheet(stream, "stamp"), angle_unit)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


def _read_table(sheet: Sheet, angle_unit: str) -> PoseTable:
    groups = [group for group in (POSITION, QUATERNION, ANGLES) if set(group) <= set(sheet.header)]
    if POSITION not in groups or len(groups) < 2:
        turn = ANGLES if set(ANGLES) & set(sheet.header) else QUATERNION
        lacking = [name for name in (*POSITION, *turn) if name not in sheet.header]
        raise ValueError(f"the header lacks {', '.join(lacking)}")
    names = [name for group in groups for name in group]
    has_quaternion = QUATERNION in groups
    # Beside a quaternion, the angles are those that we write.
    scales = [_scale(name, sheet.units, "rad" if has_quaternion else angle_unit) for name in names]

    stamps, ids, numbers, frame_ids = [], [], [], set()
    position_cells = []
    for line, row in sheet.rows():
        cells = [row[name] for name in names]
        if all(cell.lower() in _NO_VALUE for cell in cells):
            continue
        try:
            stamps.append(_stamp(row["stamp"]))
            ids.append(_id(row.get("id", "1")))
            numbers.append(tuple(map(operator.mul, map(number, names, cells), scales)))
            _check_pose(numbers[-1], has_quaternion)
        except ValueError as error:
            raise ValueError(f"line {line}: {error}") from None
        frame_ids.add(row.get("frame_id", "").removeprefix("'"))
        if scales[0] != 1:  # only in small units does a position reach a thousand
            position_cells += cells[:3]
    if cell := thousands_or_decimal(position_cells):
        raise ValueError(f"{cell} may have decimals or thousands; save it with no thousands mark")

    values = np.array(numbers).reshape(-1, len(names))
    if not numbers:
        rotations = np.empty((0, 3, 3))
    elif has_quaternion:
        rotations = Rotation.from_quat(values[:, 3:7]).as_matrix()
    else:
        rotations = head_rotation(*values[:, 3:].T)
    return PoseTable(
        stamps_ns=np.array([int(stamp.scaleb(9)) for stamp in stamps], np.int64),
        stamp_error_ns=_stamp_error_ns(stamps, ids),
        frame_ids=frozenset(frame_ids - {""}),
        ids=np.array(ids, int),
        positions=values[:, :3],
        rotations=rotations,
        angles=values[:, -3:] if ANGLES in groups else None,
    )


def _scale(name: str, units: dict[str, str], angle_unit: str) -> float:
    """What turns this column's numbers into metres or radians."""
    if name in QUATERNION:
        return 1.0
    scales, unit = (_RADIANS_PER, angle_unit) if name in ANGLES else (_METRES_PER, "m")
    if not (unit := units.get(name, unit)):
        raise ValueError(
            f"the header does not say whether {name} is in degrees or radians; "
            f"name it {name}_deg or {name}_rad, or give --angle-unit"
        )
    if unit not in scales:
        raise ValueError(f"{name} must be in {' or '.join(scales)}, not in {unit}")
    return scales[unit]


def _id(text: str) -> int:
    value = number("id", text)
    if not (value.is_integer() and abs(value) < 2**53):
        raise ValueError(f"id must be a whole number, not {text[:40]!r}")
    return int(value)


def _stamp(text: str) -> Decimal:
    if abs(number("stamp", text)) >= _MAX_STAMP_S:
        raise ValueError(f"stamp must be in seconds, which {text[:40]} cannot be")
    try:
        return Decimal(plain_digits(text))
    except InvalidOperation:
        raise ValueError(f"stamp must be a plain number, not {text[:40]!r}") from None


def _check_pose(values: tuple[float, ...], has_quaternion: bool) -> None:
    if (distance := math.hypot(*values[:3])) > _MAX_COORDINATE_M:
        raise ValueError(f"x, y and z must be in metres, which {distance:.3g} cannot be")
    if has_quaternion:
        if abs((length := math.hypot(*values[3:7])) - 1) > 0.02:
            raise ValueError(f"the quaternion has length {length:.3g}, not 1: digits were lost")
    elif max(map(abs, values[3:])) > 2 * math.pi + 1e-3:
        raise ValueError("an angle is over a full turn; is it in degrees, and said to be radians?")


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
