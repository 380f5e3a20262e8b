"""From points to pixels and back, through the camera's lens."""

import cv2
import numpy as np

from headpose_ros.geometry.camera import Camera


def project(camera: Camera, points: np.ndarray) -> np.ndarray:
    """The pixels of (N, 3) points, or no pixels if one of the points is behind the camera."""
    if points[:, 2].min() < 0.01:
        return np.empty((0, 2))
    pixels, _ = cv2.projectPoints(points, np.zeros(3), np.zeros(3), *_for_opencv(camera))
    return pixels.reshape(-1, 2).clip(-1e5, 1e5)


def slopes_of(camera: Camera, pixels: np.ndarray) -> np.ndarray:
    """x / z and y / z of the rays through (N, 2) pixels."""
    return cv2.undistortPoints(pixels[:, None], *_for_opencv(camera)).reshape(-1, 2)


def are_in_image(camera: Camera, pixels: np.ndarray) -> bool:
    return bool(len(pixels) and ((pixels >= 0) & (pixels < (camera.width, camera.height))).all())


def _for_opencv(camera: Camera) -> tuple[np.ndarray, np.ndarray]:
    fx, fy, cx, cy = camera.lens[:4]
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), camera.lens[4:]
