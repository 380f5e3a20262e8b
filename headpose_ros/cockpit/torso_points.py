"""Segments the upper body below a head, and levels its points."""

import math

import cv2
import numpy as np

from headpose_ros.geometry.virtual_camera import DepthImage, look_at, resample

BELOW_NECK_M = (0.08, 0.28)  # from the top of the shoulders to the chest
REACH_M = 0.32  # from the upright line through the neck
STEP_M, WINDOW_PX = 0.0125, (40, 60)
SURFACE_STEP_M = 0.035  # neighbours that differ by more lie on different things

_ROWS, _COLUMNS = (np.arange(side) - (side - 1) / 2 for side in WINDOW_PX)
_RAYS = np.stack(np.broadcast_arrays(_COLUMNS, _ROWS[:, None], 1.0), axis=-1)


def level_axes(neck: np.ndarray, up: np.ndarray) -> np.ndarray:
    """The rotation of a frame whose z is up, and whose x points towards the camera."""
    right, down, away = look_at(neck - (neck @ up) * up, up).T
    return np.column_stack([-away, right, -down])


def torso_points(image: DepthImage, neck: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """(N, 3) from the neck, along `axes`: the largest unbroken surface within its reach."""
    up = axes[:, 2].copy()
    aim = neck - up * sum(BELOW_NECK_M) / 2
    view, focal_px = look_at(aim, up), math.hypot(*aim) / STEP_M
    depth = resample(*image, view, focal_px, *WINDOW_PX)
    points = (_RAYS * (1 / focal_px, 1 / focal_px, 1) * depth[..., None]) @ (view.T @ axes)
    points -= neck @ axes
    x, y, z = points.transpose(2, 0, 1)
    inside = (depth > 0) & (x * x + y * y < REACH_M**2)
    inside &= (-z > BELOW_NECK_M[0]) & (-z < BELOW_NECK_M[1])
    inside[:, 1:] &= np.abs(np.diff(depth, axis=1)) < SURFACE_STEP_M
    _, labels = cv2.connectedComponents(inside.view(np.uint8), connectivity=4)
    sizes = np.bincount(labels[inside], minlength=2)
    return points[inside & (labels == sizes.argmax())]
