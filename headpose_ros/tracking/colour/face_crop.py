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
    """Fills `rgb` with values from 0 to 1, bilinearly. The image's edge is repeated beyond it.

    A dim face is brightened, since the networks have hardly seen any.
    """
    f, terms, side = np.float32, lens_terms(lens, 0.0), len(rgb)
    r, step = window.rotation, window.width / side
    last_u, last_v = f(bgr.shape[1] - 1.001), f(bgr.shape[0] - 1.001)
    dx, dy, dz = f(r[0, 0] * step), f(r[1, 0] * step), f(r[2, 0] * step)
    us, vs = np.empty(side, np.float32), np.empty(side, np.float32)
    for row in range(side):
        first = rotate(r, (-(side - 1) / 2 * step, (row - (side - 1) / 2) * step, 1.0))
        x0, y0, z0 = f(first[0]), f(first[1]), f(first[2])
        for i in range(side):  # apart from the look-ups, so that it is vectorised
            along = f(np.int32(i))
            scale = f(1) / (z0 + dz * along)
            u, v = pixel_of(terms, (x0 + dx * along) * scale, (y0 + dy * along) * scale)
            us[i] = min(u, last_u) if u > 0 else f(0)
            vs[i] = min(v, last_v) if v > 0 else f(0)
        for i in range(side):
            left, top = np.uint32(us[i]), np.uint32(vs[i])
            right, bottom = np.uint32(left + 1), np.uint32(top + 1)
            across, down = us[i] - f(left), vs[i] - f(top)
            for channel in range(3):
                a, b = f(bgr[top, left, channel]), f(bgr[top, right, channel])
                c, d = f(bgr[bottom, left, channel]), f(bgr[bottom, right, channel])
                upper, lower = a + across * (b - a), c + across * (d - c)
                rgb[row, i, 2 - channel] = (upper + down * (lower - upper)) * f(1 / 255)
    brightness = 0.0
    for row in range(side // 4, side - side // 4):
        for i in range(side // 4, side - side // 4):
            brightness += max(rgb[row, i, 0], rgb[row, i, 1]) / (side / 2) ** 2
    gain, values = f(DIM / max(brightness, DIM / MOST_GAIN)), rgb.reshape(-1)
    if gain > 1:
        for i in range(len(values)):
            values[i] = min(gain * values[i], f(1))
