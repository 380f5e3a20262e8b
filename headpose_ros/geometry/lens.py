"""OpenCV's lens model, for compiled loops: from a ray to the pixel that shows it."""

from typing import Any

import numpy as np

from headpose_ros.compiled import compiled


@compiled
def lens_terms(lens: np.ndarray, first_pixel: float) -> Any:
    """`Camera.lens` as `pixel_of` takes it: call this once, before the loop.

    `first_pixel` is where the first pixel's centre shall be: 0 to interpolate, 0.5 to truncate.
    """
    f = np.float32
    pinhole = f(lens[0]), f(lens[1]), f(lens[2] + first_pixel), f(lens[3] + first_pixel)
    radial = f(lens[4]), f(lens[5]), f(lens[8]), f(lens[9]), f(lens[10]), f(lens[11])
    tangential = f(lens[6]), f(lens[7])
    prism = f(lens[12]), f(lens[13]), f(lens[14]), f(lens[15])
    tilt = f(np.cos(lens[16])), f(np.sin(lens[16])), f(np.cos(lens[17])), f(np.sin(lens[17]))
    return lens[4:].any(), pinhole, radial, tangential, prism, tilt


@compiled
def pixel_of(terms: Any, x: np.float32, y: np.float32) -> tuple[np.float32, np.float32]:
    """The column and row of the ray (x, y, 1). Far outside the image it can fold back into it."""
    distorts, (fx, fy, cx, cy), radial, (p1, p2), (s1, s2, s3, s4), tilt = terms
    if distorts:
        k1, k2, k3, k4, k5, k6 = radial
        cos_x, sin_x, cos_y, sin_y = tilt
        one, two, r = np.float32(1), np.float32(2), x * x + y * y
        gain = (one + r * (k1 + r * (k2 + r * k3))) / (one + r * (k4 + r * (k5 + r * k6)))
        x, y = (
            x * gain + two * p1 * x * y + p2 * (r + two * x * x) + r * (s1 + r * s2),
            y * gain + two * p2 * x * y + p1 * (r + two * y * y) + r * (s3 + r * s4),
        )
        # The homography on to a sensor that is tilted about x, and then about y.
        scale = one / (sin_y * x - cos_y * sin_x * y + cos_y * cos_x)
        x, y = cos_x * x * scale, (cos_y * y - sin_x * sin_y * x) * scale
    return fx * x + cx, fy * y + cy
