"""Puts a colour or infrared image beside a depth frame, whatever they were read from."""

import math
from collections.abc import Callable
from dataclasses import replace

from headpose_ros.formats.calibration import Calibration
from headpose_ros.formats.picture import Picture
from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.color_image import ColorImage
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.frame import Frame

MOST_APART_NS = 150_000_000  # the tracker allows for an image's age up to this
_SAME_VIEW = 0.005  # of the image's side: as much as rescaling an image moves its intrinsics


def with_image(
    frame: Frame,
    stamp_ns: int,
    picture: Callable[[], Picture],
    calibration: Calibration | None = None,
    pose: Callable[[], Pose | None] | None = None,
    rectified: bool = False,
) -> Frame:
    """The frame with its image, or with the reason why it has none. The depth is never lost.

    `pose` places the image's optical frame in the depth's. It gives None if they are the same,
    and raises ValueError if it cannot tell. Without it, only the two views can show alignment.
    """
    if (apart_ns := abs(stamp_ns - frame.stamp_ns)) > MOST_APART_NS:
        fault = f"stale image: the nearest is {apart_ns / 1e9:.2f} s from the depth"
        return replace(frame, image_fault=fault)
    try:
        width, height, decode = picture()
        camera = _camera(calibration, width, height, rectified) if calibration else None
        placed = _placed(frame.camera, camera, width / height, pose)
    except ValueError as error:
        return replace(frame, image_fault=f"bad image: {error}")
    return replace(frame, image=ColorImage(decode, camera, placed, stamp_ns / 1e9))


def _camera(calibration: Calibration, width: int, height: int, rectified: bool) -> Camera:
    camera, _, doubt = calibration.fit(width, height, rectified)
    if doubt and doubt.is_certain:
        raise ValueError(f"its camera_info does not suit its size of {width}x{height}")
    return camera


def _placed(
    depth: Camera, own: Camera | None, aspect: float, pose: Callable[[], Pose | None] | None
) -> Pose | None:
    """The image's pose, or None if it is aligned to the depth."""
    try:
        placed = pose() if pose else None
    except ValueError as error:
        if own and _is_same_view(own, depth):
            return None
        raise ValueError(f"it is not aligned to the depth, and {error}") from None
    if own is None and placed is not None:
        raise ValueError("it is not aligned to the depth, and has no camera_info")
    if own is None and not math.isclose(aspect, depth.width / depth.height, rel_tol=0.01):
        raise ValueError(
            "its shape shows that it is not aligned to the depth; give its camera_info"
        )
    if own and not (pose or _is_same_view(own, depth)):
        raise ValueError("it is not aligned to the depth, and its pose is not known")
    return placed


def _is_same_view(one: Camera, other: Camera) -> bool:
    return all(abs(a - b) < _SAME_VIEW for a, b in zip(_view(one), _view(other), strict=True))


def _view(camera: Camera) -> tuple[float, ...]:
    """The intrinsics in units of the image's sides."""
    width, height = camera.width, camera.height
    return (
        camera.fx / width,
        camera.fy / height,
        (camera.cx + 0.5) / width,
        (camera.cy + 0.5) / height,
    )
