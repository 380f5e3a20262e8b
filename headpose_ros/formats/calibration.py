"""A camera's intrinsics, from `sensor_msgs/CameraInfo` or from ROS's calibration YAML."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from headpose_ros.tracking.camera import Camera

# RealSense Viewer writes its own names for what the ROS driver calls plumb_bob.
_PINHOLE_MODELS = ("plumb_bob", "rational_polynomial", "brown conrady", "none", "")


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
        return Camera(self.fx, self.fy, self.cx, self.cy, width, height, self.distortion)


def camera_from_info(info: Any, width: int, height: int) -> Camera:
    """The camera that `info` (of ROS 1 or 2) describes, for a depth image of this size."""
    matrix, terms = (info.k, info.d) if hasattr(info, "k") else (info.K, info.D)
    whole = _from_matrix(matrix, info.distortion_model, terms)
    roi = info.roi
    bin_x, bin_y = max(info.binning_x, 1), max(info.binning_y, 1)
    return replace(
        whole,
        fx=whole.fx / bin_x,
        fy=whole.fy / bin_y,
        cx=(whole.cx - roi.x_offset) / bin_x,
        cy=(whole.cy - roi.y_offset) / bin_y,
        size=((roi.width or info.width) // bin_x, (roi.height or info.height) // bin_y),
    ).camera(width, height)


def read_calibration(path: Path) -> Calibration:
    """The YAML that `camera_calibration` writes, or that `ros2 topic echo` prints."""
    try:
        # Every scalar stays text: YAML 1.1 would take 1e-05 for a word and 0640 for octal.
        document = next(yaml.load_all(path.read_bytes(), yaml.BaseLoader), None)
        if not isinstance(document, dict):
            raise ValueError("it is not a camera calibration")
        fields = {name.lower(): value for name, value in document.items()}
        calibration = _from_matrix(
            _numbers(fields, "camera_matrix", "k"),
            str(fields.get("distortion_model", "")),
            _numbers(fields, "distortion_coefficients", "d"),
        )
        (width,) = _numbers(fields, "image_width", "width")
        (height,) = _numbers(fields, "image_height", "height")
        return replace(calibration, size=(int(width), int(height)))
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise ValueError(f"{path}: {error}") from None


def parse_intrinsics(text: str) -> Calibration:
    """`fx,fy,cx,cy` in pixels, or the path of a calibration file."""
    if Path(text).is_file():
        return read_calibration(Path(text))
    try:
        fx, fy, cx, cy = map(float, text.replace(",", " ").split())
    except ValueError:
        raise ValueError(f"--intrinsics takes fx,fy,cx,cy or a YAML file, not {text!r}") from None
    return Calibration(fx, fy, cx, cy)


def _from_matrix(matrix: Sequence[float], model: str, terms: Sequence[float]) -> Calibration:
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
    if (name not in _PINHOLE_MODELS and (fisheye or np.any(terms))) or np.any(terms[8:]):
        raise ValueError(
            f"distortion model {model!r} with {len(terms)} terms is not supported; "
            "rectify the depth, or calibrate as plumb_bob or rational_polynomial"
        )
    return Calibration(fx, fy, cx, cy, tuple(map(float, terms[:8])) if np.any(terms) else ())


def _numbers(fields: dict[str, Any], name: str, message_name: str) -> list[float]:
    value = fields.get(name, fields.get(message_name))
    if value is None:
        raise ValueError(f"{name} is missing")
    data = value.get("data") if isinstance(value, dict) else value
    try:
        return [float(number) for number in np.ravel(data).tolist()]
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold numbers, not {str(data)[:80]}") from None
