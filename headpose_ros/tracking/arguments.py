"""Checks of what `HeadTracker.update` is given."""

import math
from numbers import Real

import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.color_image import ColorImage
from headpose_ros.geometry.pose import Pose
from headpose_ros.tracking.colour.placed_image import camera_of


def checked_depth(depth: np.ndarray, camera: Camera) -> np.ndarray:
    if not isinstance(depth, np.ndarray):
        raise ValueError(f"depth must be a numpy array, not {type(depth).__name__}")
    if depth.ndim != 2:
        raise ValueError(f"depth must have one channel, not the shape {depth.shape}: is it colour?")
    if depth.dtype.itemsize == 1:
        raise ValueError("depth has 8 bits, so its scale is gone: give uint16 mm or float32 m")
    if depth.dtype.type not in (np.uint16, np.float32):
        raise ValueError(f"depth must be uint16 mm or float32 m, not {depth.dtype}")
    if depth.shape != (camera.height, camera.width):
        raise ValueError(
            f"depth is {depth.shape[1]}x{depth.shape[0]}, "
            f"but the camera is {camera.width}x{camera.height}"
        )
    return depth if depth.dtype.isnative else depth.astype(depth.dtype.type)


def checked_image(image: np.ndarray | ColorImage | None, depth_camera: Camera) -> ColorImage:
    """One that is yet to be decoded is checked if and when it is."""
    color = image if isinstance(image, ColorImage) else ColorImage(image)  # type: ignore[arg-type]
    if not isinstance(color.camera, Camera | None):
        raise ValueError(f"the image's camera must be a Camera, not {color.camera!r}")
    if color.stamp is not None:
        checked_stamp(color.stamp)
    if not callable(color.data):
        camera_of(color, depth_camera)
    if color.pose is None:
        return color
    return ColorImage(
        lambda: color.pixels,
        color.camera,
        checked_pose(color.pose, "the image's pose"),
        color.stamp,
    )


def checked_stamp(stamp: float) -> float:
    if not (isinstance(stamp, float | Real) and math.isfinite(stamp)):
        raise ValueError(f"stamp must be a finite number of seconds, not {stamp!r}")
    return float(stamp)


def checked_pose(pose: Pose, name: str = "camera_pose") -> Pose:
    try:
        position, rotation = (np.array(part, float, order="C") for part in pose)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a position and a rotation matrix") from error
    if position.shape != (3,) or not np.isfinite(position).all():
        raise ValueError(f"{name}'s position must be three finite numbers, not {position}")
    if rotation.shape != (3, 3) or not (
        np.abs(rotation @ rotation.T - np.eye(3)).max() < 1e-3 and np.linalg.det(rotation) > 0
    ):
        raise ValueError(f"{name}'s rotation must be a 3x3 rotation matrix")
    return Pose(position, rotation)
