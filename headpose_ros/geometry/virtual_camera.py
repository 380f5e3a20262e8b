"""Resamples a depth image as a pinhole camera at the same place, turned elsewhere, would see it."""

from typing import NamedTuple

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.lens import lens_terms, pixel_of

NEAREST_M, FARTHEST_M = 0.05, 20.0
IMAGE_UP = np.array([0.0, -1.0, 0.0])


class DepthImage(NamedTuple):
    """A depth image, as it came, with what it takes to read it."""

    pixels: np.ndarray  # uint16 or float32, contiguous and read-only, so that two kernels suffice
    unit_m: float
    lens: np.ndarray  # see Camera.lens

    @classmethod
    def wrap(cls, pixels: np.ndarray, unit_m: float, lens: np.ndarray) -> "DepthImage":
        view = np.ascontiguousarray(pixels).view()
        view.flags.writeable = False
        return cls(view, float(unit_m), lens)


@compiled
def look_at(target: np.ndarray, up: np.ndarray) -> np.ndarray:
    """The rotation of an optical frame whose z points at the target and whose y is down."""
    rotation = np.empty((3, 3))
    norm = np.sqrt(target[0] ** 2 + target[1] ** 2 + target[2] ** 2)
    z0, z1, z2 = target[0] / norm, target[1] / norm, target[2] / norm
    # The nudge settles a view straight up or down.
    x0, x1, x2 = z1 * up[2] - z2 * up[1] + 1e-9, z2 * up[0] - z0 * up[2], z0 * up[1] - z1 * up[0]
    norm = np.sqrt(x0 * x0 + x1 * x1 + x2 * x2)
    x0, x1, x2 = x0 / norm, x1 / norm, x2 / norm
    rotation[0, 0], rotation[0, 1], rotation[0, 2] = x0, z1 * x2 - z2 * x1, z0
    rotation[1, 0], rotation[1, 1], rotation[1, 2] = x1, z2 * x0 - z0 * x2, z1
    rotation[2, 0], rotation[2, 1], rotation[2, 2] = x2, z0 * x1 - z1 * x0, z2
    return rotation


@compiled
def resample(
    pixels: np.ndarray,
    unit_m: float,
    lens: np.ndarray,
    rotation: np.ndarray,
    focal_px: float,
    height: int,
    width: int,
) -> np.ndarray:
    """Depth in metres along the virtual camera's axis, and 0 for no reading.

    The nearest pixel is taken, as a blend across an edge would be a point on neither surface.
    """
    f = np.float32
    terms, one = lens_terms(lens, 0.5), f(1)
    fx, fy, cx, cy = terms[1]
    rows, columns = pixels.shape
    flat, farthest_m = pixels.reshape(-1), f(min(FARTHEST_M, 65535 * unit_m * 0.99999))
    # Far outside the image, distortion's polynomial folds back into it.
    widest = f(2 * ((max(cx, columns - cx) / fx) ** 2 + (max(cy, rows - cy) / fy) ** 2) + 0.2)
    step, left = 1 / focal_px, -(width - 1) / 2 / focal_px
    dx, dy, dz = f(rotation[0, 0] * step), f(rotation[1, 0] * step), f(rotation[2, 0] * step)

    depth = np.empty((height, width), np.float32)
    index, stretch = np.empty(width, np.uint32), np.empty(width, np.float32)
    for row in range(height):
        down = (row - (height - 1) / 2) * step
        x0 = f(rotation[0, 0] * left + rotation[0, 1] * down + rotation[0, 2])
        y0 = f(rotation[1, 0] * left + rotation[1, 1] * down + rotation[1, 2])
        z0 = f(rotation[2, 0] * left + rotation[2, 1] * down + rotation[2, 2])
        for i in range(width):  # apart from the look-ups, so that it is vectorised
            along = f(np.int32(i))
            scale = one / (z0 + dz * along)
            x, y = (x0 + dx * along) * scale, (y0 + dy * along) * scale
            r = x * x + y * y
            u, v = pixel_of(terms, x, y)
            seen = (
                (u >= 0) & (u < f(columns)) & (v >= 0) & (v < f(rows)) & (r < widest) & (scale > 0)
            )
            u, v = (u, v) if seen else (f(0), f(0))
            index[i] = np.int32(v) * np.int32(columns) + np.int32(u)
            stretch[i] = scale if seen else f(0)
        for i in range(width):
            depth[row, i] = flat[index[i]]
        for i in range(width):
            z = depth[row, i] * f(unit_m)
            depth[row, i] = z * stretch[i] if (z > f(NEAREST_M)) & (z < farthest_m) else f(0)
    return depth
