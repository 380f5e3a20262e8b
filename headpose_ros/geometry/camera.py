"""A depth camera's intrinsics."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral, Real

import numpy as np

MAX_IMAGE_SIDE_PX = 4096
DISTORTION_LENGTHS = (0, 4, 5, 8, 12, 14)
_ODD_IN_X = [0, 7, 12, 13, 17]  # of `lens`: fx, p2, s1, s2 and tau_y change sign in a mirror


@dataclass(frozen=True)
class Camera:
    """A pinhole camera, in pixels, with the centre of the first pixel at (0, 0).

    `distortion` is in OpenCV's order, (k1, k2, p1, p2[, k3[, k4, k5, k6[, s1, s2, s3, s4[, tau_x,
    tau_y]]]]), which is that of ROS's `plumb_bob` and `rational_polynomial` models. The numbers
    describe the image as it comes, also where it is `mirrored`: left and right swapped.
    """

    fx: float
    fy: float
    cx: float
    cy: float
    width: int
    height: int
    distortion: tuple[float, ...] = ()
    mirrored: bool = False

    def __post_init__(self) -> None:
        for name in ("fx", "fy", "cx", "cy"):
            value = getattr(self, name)
            if not (isinstance(value, Real) and math.isfinite(value)):
                raise ValueError(f"{name} must be a finite number of pixels, not {value!r}")
        if self.fx <= 0 or self.fy <= 0:
            raise ValueError(f"focal lengths must be positive, not fx={self.fx}, fy={self.fy}")
        sides = (self.width, self.height)
        if not all(isinstance(side, Integral) and 0 < side <= MAX_IMAGE_SIDE_PX for side in sides):
            raise ValueError(
                f"width and height must be whole numbers from 1 to {MAX_IMAGE_SIDE_PX}, "
                f"not {self.width!r}x{self.height!r}"
            )
        terms = np.asarray(self.distortion, float)
        if terms.ndim != 1 or len(terms) not in DISTORTION_LENGTHS or not np.isfinite(terms).all():
            raise ValueError(
                f"distortion must be 4, 5, 8, 12 or 14 finite numbers, not {self.distortion}"
            )
        object.__setattr__(self, "distortion", tuple(terms.tolist()) if terms.any() else ())

    def window(self, left: int, top: int, width: int, height: int) -> "Camera":
        """The camera whose image is this rectangle of ours."""
        return replace(self, cx=self.cx - left, cy=self.cy - top, width=width, height=height)

    def resized(self, width: int, height: int) -> "Camera":
        """The camera whose image is ours, scaled to this size."""
        across, down = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        fx, fy = self.fx * across, self.fy * down
        return replace(self, fx=fx, fy=fy, cx=cx, cy=cy, width=width, height=height)

    def mirrored_if(self, mirrored: bool) -> "Camera":
        """This camera under the setting `mirrored`. Applying it twice changes nothing more."""
        return replace(self, mirrored=True) if mirrored and not self.mirrored else self

    @property
    def matrix(self) -> np.ndarray:
        """The 3×3 matrix K."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], float)

    @cached_property
    def lens(self) -> np.ndarray:
        """fx, fy, cx, cy and all 14 distortion terms, which map the true optical frame to pixels.

        So fx is negative for a mirrored image.
        """
        lens = np.zeros(4 + DISTORTION_LENGTHS[-1])
        lens[: 4 + len(self.distortion)] = self.fx, self.fy, self.cx, self.cy, *self.distortion
        lens[_ODD_IN_X] *= -1 if self.mirrored else 1
        return lens
