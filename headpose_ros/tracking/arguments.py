"""Checks of what `HeadTracker.update` is given."""

import math
from numbers import Real

import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose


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


def checked_image(image: np.ndarray, camera: Camera) -> np.ndarray:
    is_array = isinstance(image, np.ndarray)
    if not (
        is_array and image.dtype == np.uint8 and image.ndim > 1 and image.shape[2:] in ((), (3,))
    ):
        found = f"{image.dtype} of the shape {image.shape}" if is_array else type(image).__name__
        raise ValueError(f"image must be a uint8 array, grey or BGR, not {found}")
    if image.shape[:2] != (camera.height, camera.width):
        raise ValueError(
            f"the image is {image.shape[1]}x{image.shape[0]}, but the depth is "
            f"{camera.width}x{camera.height}: they must be aligned"
        )
    return np.ascontiguousarray(image)


def checked_stamp(stamp: float) -> float:
    if not (isinstance(stamp, Real) and math.isfinite(stamp)):
        raise ValueError(f"stamp must be a finite number of seconds, not {stamp!r}")
    return float(stamp)


def checked_pose(pose: Pose) -> Pose:
    try:
        position, rotation = (np.array(part, float, order="C") for part in pose)
    except (TypeError, ValueError) as error:
        raise ValueError("camera_pose must be a position and a rotation matrix") from error
    if position.shape != (3,) or not np.isfinite(position).all():
        raise ValueError(f"camera_pose's position must be three finite numbers, not {position}")
    if rotation.shape != (3, 3) or not (
        np.abs(rotation @ rotation.T - np.eye(3)).max() < 1e-3 and np.linalg.det(rotation) > 0
    ):
        raise ValueError("camera_pose's rotation must be a 3x3 rotation matrix")
    return Pose(position, rotation)
