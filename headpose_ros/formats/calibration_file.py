"""Intrinsics as people keep them: in a file, or typed as four numbers."""

import re
import reprlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from headpose_ros.formats.calibration import REGION_FIELDS, Calibration
from headpose_ros.formats.depth_file import map_array
from headpose_ros.formats.spreadsheet import open_text

FORMS = (
    "fx,fy,cx,cy in pixels, or a file: a ROS or OpenCV calibration in YAML, Open3D's JSON, "
    "or a 3x3 matrix as text or .npy"
)
_MAX_LENGTH = 100_000
_MATRIX_SEPARATORS = re.compile(r'#.*|[\s,;"\[\]]+')


def parse_intrinsics(text: str) -> Calibration:
    """One of `FORMS`."""
    try:
        fx, fy, cx, cy = map(float, text.strip("[]() ").replace(",", " ").split())
    except ValueError:
        if (path := Path(text).expanduser()).is_file():
            return read_calibration(path)
        raise ValueError(f"intrinsics must be {FORMS}; there is no file {text!r}") from None
    return Calibration(fx, fy, cx, cy, name="intrinsics")


def read_calibration(path: Path) -> Calibration:
    """A file in one of `FORMS`. What `ros2 topic echo` prints is a calibration in YAML too."""
    try:
        return replace(_read(path), name=path.name)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None


def _read(path: Path) -> Calibration:
    if path.suffix.lower() == ".npy":
        return _from_matrix(map_array(path).ravel()[:17].astype(float).tolist())
    with open_text(path) as file:
        text = file.read(_MAX_LENGTH)
    if len(text) == _MAX_LENGTH and text.count("\n---") < 2:  # an echo has a document a frame
        raise ValueError("it is too long to be a camera calibration")
    try:
        matrix = list(map(float, _MATRIX_SEPARATORS.sub(" ", text).split()))
    except ValueError:
        # OpenCV's first line is not YAML, nor are the tabs in Open3D's JSON, which otherwise is.
        text = text.replace("%YAML:", "#").replace("\N{NO-BREAK SPACE}", " ").expandtabs(2)
        # Every scalar stays text: YAML 1.1 would take 1e-05 for a word and 0640 for octal.
        return _from_fields(next(yaml.load_all(text, yaml.BaseLoader), None))
    return _from_matrix(matrix)


def _from_matrix(numbers: list[float]) -> Calibration:
    if len(numbers) == 16:  # padded to 4×4, as ScanNet's are
        numbers = numbers[0:3] + numbers[4:7] + numbers[8:11]
    if len(numbers) != 9 or numbers[8] != 1 or numbers[3]:
        raise ValueError(
            f"its {len(numbers)} numbers are not fx, 0, cx, 0, fy, cy, 0, 0, 1 with decimal "
            f"points, so it is not a camera calibration, which is {FORMS}"
        )
    return Calibration.of_matrices(numbers, ())


def _from_fields(document: Any) -> Calibration:
    if not isinstance(document, dict):
        raise ValueError(f"it is not a camera calibration, which is {FORMS}")
    fields = {name.lower(): value for name, value in document.items()}
    if "intrinsic" in fields:  # Open3D's camera parameters hold its intrinsics
        return _from_fields(fields["intrinsic"])
    if "intrinsic_matrix" in fields:  # Open3D writes it column by column
        columns = _numbers(fields, "intrinsic_matrix")
        rows_first = [number for row in range(3) for number in columns[row::3]]
        return Calibration.of_matrices(rows_first, (), size=_size(fields))
    if not isinstance(model := fields.get("distortion_model", ""), str):
        raise ValueError("distortion_model must be a name, such as plumb_bob")
    if not fields.keys() & {"camera_matrix", "k"}:
        raise ValueError(f"camera_matrix is missing; a calibration is {FORMS}")
    has_projection = fields.keys() & {"projection_matrix", "p"}
    return Calibration.of_matrices(
        _numbers(fields, "camera_matrix", "k"),
        _numbers(fields, "distortion_coefficients", "d"),
        _numbers(fields, "projection_matrix", "p") if has_projection else (),
        size=_size(fields),
        model="fisheye" if fields.get("fisheye_model") == "1" else model,  # OpenCV's mark
        region=tuple(_count(fields["roi"], one) if "roi" in fields else 0 for one in REGION_FIELDS),
        binning=tuple(_count(fields, n) if n in fields else 0 for n in ("binning_x", "binning_y")),
    )


def _size(fields: Any) -> tuple[int, int]:
    return _count(fields, "image_width", "width"), _count(fields, "image_height", "height")


def _numbers(fields: Any, *names: str) -> list[float]:
    """The numbers under the first of these names that is there."""
    present = [name for name in names if isinstance(fields, dict) and name in fields]
    if not present:
        raise ValueError(f"{names[0]} is missing")
    value = fields[present[0]]
    data: Any = value.get("data") if isinstance(value, dict) else value
    try:
        return [float(number) for number in (data if isinstance(data, list) else [data])]
    except (TypeError, ValueError):
        raise ValueError(f"{present[0]} must hold numbers, not {reprlib.repr(data)}") from None


def _count(fields: Any, *names: str) -> int:
    numbers = _numbers(fields, *names)
    if len(numbers) != 1 or not numbers[0].is_integer():
        raise ValueError(f"{names[0]} must be a whole number, not {reprlib.repr(numbers)}")
    return int(numbers[0])
