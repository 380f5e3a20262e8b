"""A camera's intrinsics, from `sensor_msgs/CameraInfo` or from ROS's calibration YAML."""

import re
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from headpose_ros.formats.spreadsheet import open_text
from headpose_ros.geometry.camera import Camera

# RealSense Viewer writes its own names for what the ROS driver calls plumb_bob.
_PINHOLE_MODELS = ("plumb_bob", "rational_polynomial", "brown conrady", "none", "")
_REGION = ("x_offset", "y_offset", "width", "height")
_BINNING = ("binning_x", "binning_y")
_WIDEST_VIEW = 20  # an image's width over its focal length: 169°
_MAX_DOCUMENT_LENGTH = 100_000
# Pasting from a web page brings fences, and OpenCV writes a first line that is not YAML.
_NOT_YAML = re.compile(r"^(```|%YAML).*", re.MULTILINE)


@dataclass(frozen=True)
class Calibration:
    """Intrinsics that are not yet checked against an image."""

    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    size: tuple[int, int] | None = None  # width and height, where they are known

    def camera(self, width: int, height: int) -> Camera:
        """The camera that took an image of this size."""
        if self.size and self.size != (width, height):
            raise ValueError(
                f"camera_info is for {self.size[0]}x{self.size[1]} images, "
                f"but the depth image is {width}x{height}"
            )
        if not self.size and 0 < self.fx < width / _WIDEST_VIEW:
            raise ValueError(f"the intrinsics must be in pixels, which fx = {self.fx:g} cannot be")
        return Camera(self.fx, self.fy, self.cx, self.cy, width, height, self.distortion)


def camera_from_info(info: Any, width: int, height: int) -> Camera:
    """The camera that `info` (of ROS 1 or 2) describes, for a depth image of this size."""
    matrix, terms = (info.k, info.d) if hasattr(info, "k") else (info.K, info.D)
    whole = _from_matrix(matrix, info.distortion_model, terms, (info.width, info.height))
    region = [getattr(info.roi, name) for name in _REGION]
    return _cut(whole, region, (info.binning_x, info.binning_y)).camera(width, height)


def read_calibration(path: Path) -> Calibration:
    """The YAML that `camera_calibration` or OpenCV writes, or that `ros2 topic echo` prints."""
    try:
        fields = _read_fields(path)
        if not isinstance(model := fields.get("distortion_model", ""), str):
            raise ValueError("distortion_model must be a name, such as plumb_bob")
        whole = _from_matrix(
            _numbers(fields, "camera_matrix", "k"),
            "fisheye" if fields.get("fisheye_model") == "1" else model,  # as OpenCV marks it
            _numbers(fields, "distortion_coefficients", "d"),
            (_count(fields, "image_width", "width"), _count(fields, "image_height", "height")),
        )
        region = [_count(fields["roi"], name) if "roi" in fields else 0 for name in _REGION]
        binning = [_count(fields, name) if name in fields else 0 for name in _BINNING]
        return _cut(whole, region, binning)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None


def parse_intrinsics(text: str) -> Calibration:
    """`fx,fy,cx,cy` in pixels, or the path of a calibration file."""
    if Path(text).is_file():
        return read_calibration(Path(text))
    try:
        fx, fy, cx, cy = map(float, text.replace(",", " ").split())
    except ValueError:
        raise ValueError(
            f"--intrinsics takes fx,fy,cx,cy or a YAML file that exists, not {text!r}"
        ) from None
    return Calibration(fx, fy, cx, cy)


def _from_matrix(
    matrix: Sequence[float], model: str, terms: Sequence[float], size: tuple[int, int]
) -> Calibration:
    if len(matrix) != 9:
        raise ValueError(f"the camera matrix has {len(matrix)} numbers, not 9")
    fx, _, cx, _, fy, cy, *last_row = map(float, matrix)
    if fx == 0 or fy == 0:
        raise ValueError("camera_info has a focal length of zero: the camera is not calibrated")
    if any(last_row[:2]):
        raise ValueError("the camera matrix is not fx, 0, cx, 0, fy, cy, 0, 0, 1, row by row")
    name = model.strip().lower().removeprefix("inverse ").removeprefix("modified ")
    # A fisheye model is no pinhole even when its terms are zero.
    fisheye = name in ("equidistant", "fisheye")
    if (name not in _PINHOLE_MODELS and (fisheye or any(terms))) or any(terms[8:]):
        raise ValueError(
            f"distortion model {model!r} with {len(terms)} terms is not supported; "
            "rectify the depth, or calibrate as plumb_bob or rational_polynomial"
        )
    distortion = tuple(map(float, terms[:8])) if any(terms) else ()
    return Calibration(fx, fy, cx, cy, distortion, size)


def _cut(whole: Calibration, region: Sequence[int], binning: Sequence[int]) -> Calibration:
    """The calibration of a region of interest, then binned. Zeros mean that there is neither."""
    assert whole.size
    left, top, width, height = region
    bin_x, bin_y = (max(factor, 1) for factor in binning)
    return Calibration(
        fx=whole.fx / bin_x,
        fy=whole.fy / bin_y,
        cx=(whole.cx - left) / bin_x,
        cy=(whole.cy - top) / bin_y,
        distortion=whole.distortion,
        size=((width or whole.size[0]) // bin_x, (height or whole.size[1]) // bin_y),
    )


def _read_fields(path: Path) -> dict[str, Any]:
    """Those of the first document, since `ros2 topic echo` prints one a frame."""
    with open_text(path) as file:
        text = file.read(_MAX_DOCUMENT_LENGTH)
    if len(text) == _MAX_DOCUMENT_LENGTH and text.count("\n---") < 2:
        raise ValueError("it is too long to be a camera calibration")
    text = _NOT_YAML.sub("", text).replace("\N{NO-BREAK SPACE}", " ").expandtabs(2)
    # Every scalar stays text: YAML 1.1 would take 1e-05 for a word and 0640 for octal.
    document = next(yaml.load_all(text, yaml.BaseLoader), None)
    if not isinstance(document, dict):
        raise ValueError("it is not a camera calibration")
    return {name.lower(): value for name, value in document.items()}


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
