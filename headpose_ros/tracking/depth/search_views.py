"""Covers a camera's field of view with upright virtual cameras, for the detector to search."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.projection import project
from headpose_ros.geometry.virtual_camera import look_at

# Further from its axis, a pinhole view stretches a head past what the detector knows.
WIDEST_HALF_RAD = np.radians(47)
OVERLAP_RAD = np.radians(8)  # so that a head on the seam of two views is whole in one
_OPTICAL_AXIS = np.array([0.0, 0.0, 1.0])
_FAN_RAD = np.radians(np.arange(0.25, 85, 0.25))


class SearchView(NamedTuple):
    rotation: np.ndarray  # in the optical frame
    half_slopes: np.ndarray  # x / z and y / z of its edges


def search_views(camera: Camera, up: np.ndarray) -> list[SearchView]:
    """One view, unless the lens is very wide."""
    return _search_views(camera, tuple(up.tolist()))


@lru_cache(maxsize=1)
def _search_views(camera: Camera, direction: tuple[float, ...]) -> list[SearchView]:
    up = np.array(direction)
    upright = look_at(_OPTICAL_AXIS, up)
    half_rad = np.arctan(_half_slopes(camera) @ np.abs(upright[:2, :2]))
    counts = np.ceil(half_rad / WIDEST_HALF_RAD).clip(1)
    if counts.max() == 1:
        return [SearchView(upright, np.tan(half_rad))]
    middles = (
        ((2 * np.arange(count) + 1) / count - 1) * half
        for count, half in zip(counts, half_rad, strict=True)
    )
    across, down = map(np.tan, middles)
    half_slopes = np.tan(half_rad / counts + OVERLAP_RAD * (counts > 1))
    return [SearchView(look_at(upright @ (x, y, 1), up), half_slopes) for x in across for y in down]


@lru_cache(maxsize=8)
def _half_slopes(camera: Camera) -> np.ndarray:
    """The largest x / z and y / z in view. A wide lens sees more than its focal length says."""
    slopes, widest = np.tan(_FAN_RAD), np.zeros(2)
    for axis, side_px in enumerate((camera.width, camera.height)):
        for sign in (-1, 1):
            rays = _OPTICAL_AXIS + np.outer(sign * slopes, np.eye(3)[axis])
            pixels = project(camera, rays)[:, axis]
            steps = np.diff(pixels, append=pixels[-1])
            has_left = (steps * steps[0] <= 0) | (pixels < 0) | (pixels > side_px)  # or folds back
            widest[axis] = max(widest[axis], slopes[has_left.argmax()])
    return widest
