"""The one reading of `sensor_msgs/CameraInfo`, which calibration files go through as well."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from headpose_ros.geometry.camera import Camera

REGION_FIELDS = ("x_offset", "y_offset", "width", "height")

# The RealSense SDK writes its own names for what the ROS driver calls plumb_bob.
_PINHOLE_MODELS = ("plumb_bob", "rational_polynomial", "brown conrady", "none", "")
_WIDEST_VIEW_DEG, _NARROWEST_VIEW_DEG = 169.0, 20.0  # across; depth cameras have 40° to 130°
# The principal point, in sides of the image. Makers keep it within about 0.05; crops move it.
_MOST_OFF_CENTRE, _MOST_OFF_CENTRE_ONE_WAY = 0.12, 0.3
_Pinhole = tuple[float, float, float, float]  # fx, fy, cx, cy


class Doubt(NamedTuple):
    """What is implausible about the input, with its cure."""

    words: str
    is_certain: bool = False  # the input is known to be wrong, so it gets no poses


class Fit(NamedTuple):
    """A calibration, applied to an image."""

    camera: Camera
    choice: str  # which of K and P was taken, and why; empty where they say the same
    doubt: Doubt | None


@dataclass(frozen=True)
class Calibration:
    """Intrinsics that are not yet checked against an image. The first five are K and D."""

    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    size: tuple[int, int] | None = None  # width and height, where they are known
    model: str = ""
    projection: _Pinhole | None = None  # P, which describes the rectified image
    region: tuple[int, ...] = (0, 0, 0, 0)  # see REGION_FIELDS; zeros mean the whole image
    binning: tuple[int, ...] = (0, 0)
    frame_id: str = ""
    name: str = "the calibration"  # as messages call it

    @classmethod
    def of_matrices(
        cls, k: Sequence[float], d: Sequence[float], p: Sequence[float] = (), **others: Any
    ) -> "Calibration":
        """From K (3×3) and P (3×4), row by row."""
        if len(k) != 9:
            raise ValueError(f"the camera matrix has {len(k)} numbers, not 9")
        if len(p) not in (0, 12):
            raise ValueError(f"the projection matrix has {len(p)} numbers, not 12")
        fx, _, cx, _, fy, cy, *last_row = map(float, k)
        if any(last_row[:2]):
            raise ValueError("the camera matrix is not fx, 0, cx, 0, fy, cy, 0, 0, 1, row by row")
        projection = (float(p[0]), float(p[5]), float(p[2]), float(p[6])) if len(p) else None
        return cls(fx, fy, cx, cy, tuple(map(float, d)), projection=projection, **others)

    @classmethod
    def of_info(cls, info: Any) -> "Calibration":
        """From a `CameraInfo` of ROS 1 or 2."""
        return cls.of_matrices(
            *((info.k, info.d, info.p) if hasattr(info, "k") else (info.K, info.D, info.P)),
            size=(info.width, info.height),
            model=info.distortion_model,
            region=tuple(getattr(info.roi, name) for name in REGION_FIELDS),
            binning=(info.binning_x, info.binning_y),
            frame_id=info.header.frame_id,
            name="camera_info",
        )

    def camera(self, width: int, height: int, rectified: bool = False) -> Camera:
        """The camera that took an image of this size."""
        return self.fit(width, height, rectified).camera

    def fit(self, width: int, height: int, rectified: bool = False) -> Fit:
        return _fit(self, width, height, rectified)

    def stated_size(self) -> tuple[int, int] | None:
        """Of the image that is sent: the region of interest, binned."""
        if self.size is None:
            return None
        bin_x, bin_y = (max(factor, 1) for factor in self.binning)
        return (self.region[2] or self.size[0]) // bin_x, (self.region[3] or self.size[1]) // bin_y


def info_fields(camera: Camera) -> dict[str, Any]:
    """The other way: those of the `CameraInfo` that describes this camera."""
    terms = np.pad(camera.distortion, (0, max(5 - len(camera.distortion), 0)))
    return {
        "height": camera.height,
        "width": camera.width,
        "distortion_model": "rational_polynomial" if len(terms) > 5 else "plumb_bob",
        "d": terms,
        "k": camera.matrix.ravel(),
        "r": np.eye(3).ravel(),
        "p": (camera.matrix @ np.eye(3, 4)).ravel(),
        "binning_x": 0,
        "binning_y": 0,
    }


@lru_cache(maxsize=16)  # a calibration comes with every image, and hardly ever changes
def _fit(calibration: Calibration, width: int, height: int, rectified: bool) -> Fit:
    (fx, fy, cx, cy), distortion, choice = _choose(calibration, rectified)
    if (size := calibration.stated_size()) and size != (width, height):
        raise ValueError(
            f"{calibration.name} is for {size[0]}x{size[1]} images, "
            f"but the image is {width}x{height}"
        )
    left, top = calibration.region[:2]
    bin_x, bin_y = (max(factor, 1) for factor in calibration.binning)
    pinhole = fx / bin_x, fy / bin_y, (cx - left) / bin_x, (cy - top) / bin_y
    camera = Camera(*pinhole, width, height, distortion)
    whole_size = calibration.size or (width, height)
    return Fit(camera, choice, _doubt(calibration.name, (fx, fy, cx, cy), *whole_size))


def _choose(calibration: Calibration, rectified: bool) -> tuple[_Pinhole, tuple[float, ...], str]:
    """K with the distortion describes the raw image, and P without any the rectified one."""
    given = (calibration.fx, calibration.fy, calibration.cx, calibration.cy)
    k, p = (one if one and _is_filled_in(one) else None for one in (given, calibration.projection))
    terms = calibration.distortion if any(calibration.distortion) else ()
    terms = terms if any(terms[8:]) else terms[:8]  # drivers pad with zeros
    if k is None:
        if p is None:
            raise ValueError(
                f"{calibration.name} has no focal length: the camera is not calibrated; "
                "the setting intrinsics gives one"
            )
        return p, (), "P, as K is not filled in"
    matters = bool(terms or (p and p != k))
    if rectified:
        choice = f"{'P' if p else 'K'} with no distortion, as the image is rectified"
        return p or k, (), choice if matters else ""

    model = calibration.model.strip().lower().removeprefix("inverse ").removeprefix("modified ")
    # A fisheye model is no pinhole even when its terms are zero.
    if model not in _PINHOLE_MODELS and (terms or model in ("equidistant", "fisheye")):
        raise ValueError(
            f"distortion model {calibration.model!r} with {len(calibration.distortion)} terms is "
            "not supported on a raw image; rectify the image, and set rectified to true"
        )
    return k, terms, "K with its distortion, as the image is not rectified" if matters else ""


def _is_filled_in(pinhole: _Pinhole) -> bool:
    """Drivers leave a matrix as zeros, or as the identity."""
    return 0 not in pinhole[:2] and pinhole != (1, 1, 0, 0)


def _doubt(name: str, pinhole: _Pinhole, width: int, height: int) -> Doubt | None:
    fx, fy, cx, cy = pinhole
    view_deg = math.degrees(2 * math.atan(width / 2 / fx))
    across, down = (cx + 0.5) / width, (cy + 0.5) / height
    off_centre = abs(across - 0.5), abs(down - 0.5)
    if view_deg > _WIDEST_VIEW_DEG:
        cause, is_certain = f"they must be in pixels, which fx = {fx:g} cannot be", True
    elif min(off_centre) > _MOST_OFF_CENTRE and math.isclose(across, down, rel_tol=0.1):
        cause, is_certain = f"they are for one of about {2 * cx:.0f}x{2 * cy:.0f}", True
    elif min(off_centre) > _MOST_OFF_CENTRE or max(off_centre) > _MOST_OFF_CENTRE_ONE_WAY:
        cause, is_certain = "the principal point is far from the centre, as only a crop's is", False
    elif view_deg < _NARROWEST_VIEW_DEG:
        cause, is_certain = f"they make the view only {view_deg:.0f}° wide", False
    else:
        return None
    return Doubt(
        f"{name} gives fx, fy, cx, cy = {fx:g}, {fy:g}, {cx:g}, {cy:g}, which do not suit a "
        f"{width}x{height} image: {cause}. The setting intrinsics overrules camera_info",
        is_certain,
    )
