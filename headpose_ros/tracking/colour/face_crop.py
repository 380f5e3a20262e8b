"""Crops a face from an image, with a virtual camera that looks at it and rolls with it."""

from typing import NamedTuple

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.lens import lens_terms, pixel_of
from headpose_ros.geometry.small_matrices import rotate
from headpose_ros.geometry.virtual_camera import look_at
from headpose_ros.tracking import tuning

DIM, MOST_GAIN = 0.35, 6


class FaceWindow(NamedTuple):
    rotation: np.ndarray  # of the virtual camera, in the image's optical frame
    width: float  # as a slope: metres across for each metre away


@compiled
def window_round(points: np.ndarray, up: np.ndarray) -> FaceWindow:
    """The upright square round these points of a face, with the margin that the mesh expects."""
    middle = np.zeros(3)
    for k in range(len(points)):
        for i in range(3):
            middle[i] += points[k, i]
    view = look_at(middle, up)
    left = top = np.inf
    right = bottom = -np.inf
    for k in range(len(points)):
        x, y, z = points[k, 0], points[k, 1], points[k, 2]
        depth = view[0, 2] * x + view[1, 2] * y + view[2, 2] * z
        across = (view[0, 0] * x + view[1, 0] * y + view[2, 0] * z) / depth
        down = (view[0, 1] * x + view[1, 1] * y + view[2, 1] * z) / depth
        left, right, top, bottom = (
            min(left, across),
            max(right, across),
            min(top, down),
            max(bottom, down),
        )
    middle[0], middle[1], middle[2] = rotate(view, ((left + right) / 2, (top + bottom) / 2, 1.0))
    return FaceWindow(look_at(middle, up), tuning.FACE_MARGIN * max(right - left, bottom - top))


@compiled
def crop_face(bgr: np.ndarray, lens: np.ndarray, window: FaceWindow, rgb: np.ndarray) -> None:
    """Fills `rgb` with values from 0 to 1, bilinearly. The image's edge is repeated beyond it."""
    f, side = np.float32, len(rgb)
    columns, rows = _pixels_of(window, side, lens, bgr.shape[1], bgr.shape[0])
    corners = np.empty((4, side), np.int32)
    for row in range(side):
        us, vs, out = columns[row], rows[row], rgb[row].reshape(-1)
        for i in range(side):  # the look-ups alone, so that the arithmetic below is vectorised
            left, top = np.uint32(us[i]), np.uint32(vs[i])
            right, bottom = np.uint32(left + 1), np.uint32(top + 1)
            corners[0, i], corners[1, i] = _packed(bgr, top, left), _packed(bgr, top, right)
            corners[2, i], corners[3, i] = _packed(bgr, bottom, left), _packed(bgr, bottom, right)
        for i in range(side):
            across, down = us[i] - np.floor(us[i]), vs[i] - np.floor(vs[i])
            for channel in range(3):
                a, b = _unpacked(corners[0, i], channel), _unpacked(corners[1, i], channel)
                c, d = _unpacked(corners[2, i], channel), _unpacked(corners[3, i], channel)
                upper, lower = a + across * (b - a), c + across * (d - c)
                out[3 * i + channel] = (upper + down * (lower - upper)) * f(1 / 255)
    _brighten(rgb)


@compiled
def _pixels_of(
    window: FaceWindow, side: int, lens: np.ndarray, width: int, height: int
) -> tuple[np.ndarray, np.ndarray]:
    """The image's column and row for each pixel of the window, kept inside the image."""
    f, terms = np.float32, lens_terms(lens, 0.0)
    r, step = window.rotation, window.width / side
    last_u, last_v = f(width - 1.001), f(height - 1.001)
    dx, dy, dz = f(r[0, 0] * step), f(r[1, 0] * step), f(r[2, 0] * step)
    columns, rows = np.empty((side, side), f), np.empty((side, side), f)
    for row in range(side):
        first = rotate(r, (-(side - 1) / 2 * step, (row - (side - 1) / 2) * step, 1.0))
        x0, y0, z0, us, vs = f(first[0]), f(first[1]), f(first[2]), columns[row], rows[row]
        for i in range(side):
            along = f(np.int32(i))
            scale = f(1) / (z0 + dz * along)
            u, v = pixel_of(terms, (x0 + dx * along) * scale, (y0 + dy * along) * scale)
            us[i] = min(u, last_u) if u > 0 else f(0)
            vs[i] = min(v, last_v) if v > 0 else f(0)
    return columns, rows


@compiled
def _packed(bgr: np.ndarray, row: np.uint32, column: np.uint32) -> np.int32:
    """Red, green and blue, from the lowest byte up."""
    blue, green, red = bgr[row, column, 0], bgr[row, column, 1], bgr[row, column, 2]
    return np.int32(red) | np.int32(green) << 8 | np.int32(blue) << 16


@compiled
def _unpacked(pixel: np.int32, channel: int) -> np.float32:
    return np.float32(np.int32(pixel >> 8 * channel & 255))


@compiled
def _brighten(rgb: np.ndarray) -> None:
    """The networks have hardly seen a dim face."""
    side, total = len(rgb), 0.0
    for row in range(side // 4, side - side // 4):
        for i in range(side // 4, side - side // 4):
            total += max(rgb[row, i, 0], rgb[row, i, 1])
    gain, values = np.float32(DIM / max(total / (side / 2) ** 2, DIM / MOST_GAIN)), rgb.reshape(-1)
    if gain > 1:
        for i in range(len(values)):
            values[i] = min(gain * values[i], np.float32(1))
