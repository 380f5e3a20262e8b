"""A stereo camera that training never sees, to test how well the networks carry over to one.

It shares only the renderer with the training sensors. Its pattern, matcher and filters are its own:
census costs, averaged over a wide round window, and then a median and a guided filter.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from headpose_ros.geometry.camera import Camera
from headpose_ros.simulation.mesh import Mesh
from headpose_ros.simulation.renderer import render

PATTERN_SIDE_PX = 640
CENSUS_OFFSETS = [(row, column) for row in (-3, -1, 1, 3) for column in (-3, -1, 1, 3)]
BIT_COUNTS = np.array([code.bit_count() for code in range(1 << len(CENSUS_OFFSETS))], np.float32)
SUBPIXEL_STEPS = 32


@dataclass(frozen=True)
class CensusStereo:
    """The left imager stands where the camera does, and the projector half way to the right one."""

    focal_px: float = 385.0
    baseline_m: float = 0.05
    window_sigma_px: float = 3.0
    read_noise: float = 1.0  # grey levels
    filter_radius_px: int = 3
    filter_edge_px: float = 0.7  # a larger step in disparity is kept as an edge
    nearest_m: float = 0.25

    def capture(self, mesh: Mesh, camera: Camera, rng: Generator) -> np.ndarray:
        gain = self.focal_px * self.baseline_m
        exact, _ = render(mesh, camera)
        if not exact.any():
            return exact
        nearest_m = max(exact[exact > 0].min(), self.nearest_m)
        tried = range(max(int(gain / exact.max()) - 2, 0), int(gain / nearest_m) + 4)
        imager = self._imager(camera, tried.stop)
        left, right = (
            _census(self._photograph(mesh, imager, side_m, rng)) for side_m in (0, self.baseline_m)
        )
        disparity = self._filtered(self._matched(left, right, tried))

        rows, columns = np.indices(exact.shape, np.float32)
        x = (columns - camera.cx) * (imager.fx / camera.fx) + imager.cx
        y = (rows - camera.cy) * (imager.fy / camera.fy) + imager.cy
        places = np.dstack([x, y]).astype(np.float32)
        disparity = cv2.remap(disparity, places, None, cv2.INTER_NEAREST)
        return np.divide(gain, disparity, out=np.zeros_like(exact), where=disparity > 1)

    def _imager(self, camera: Camera, most_disparity_px: int) -> Camera:
        """The camera's view, with room for the window and, on the left, for the search."""
        across, down = self.focal_px / camera.fx, self.focal_px / camera.fy
        margin_px = int(4 * self.window_sigma_px)
        return Camera(
            self.focal_px,
            self.focal_px,
            round(camera.cx * across) + margin_px + most_disparity_px,
            round(camera.cy * down) + margin_px,
            round(camera.width * across) + 2 * margin_px + most_disparity_px,
            round(camera.height * down) + 2 * margin_px,
        )

    def _photograph(self, mesh: Mesh, imager: Camera, side_m: float, rng: Generator) -> np.ndarray:
        depth, brightness = render(mesh, imager, side_m)
        depth = np.maximum(depth, 0.1)
        rows, columns = np.indices(depth.shape, np.float32)
        x = columns - imager.cx + self.focal_px * (side_m - self.baseline_m / 2) / depth
        y = rows - imager.cy
        speckle = cv2.remap(
            _speckle(),
            x.astype(np.float32),
            y.astype(np.float32),
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_WRAP,
        )
        light = brightness * (50 + 150 * speckle / (0.6 + depth**2))
        return light + self.read_noise * rng.standard_normal(light.shape, np.float32)

    def _matched(self, left: np.ndarray, right: np.ndarray, tried: range) -> np.ndarray:
        """Each pixel's best disparity, or 0 where no match stands out."""
        costs = np.stack(
            [
                cv2.GaussianBlur(
                    BIT_COUNTS.take(left ^ np.roll(right, shift, 1)), (0, 0), self.window_sigma_px
                )
                for shift in tried
            ]
        )
        best = costs[1:-1].argmin(0)[None] + 1
        before, least, after = (np.take_along_axis(costs, best + i, 0)[0] for i in (-1, 0, 1))
        # Census costs rise in a V, not in a parabola.
        fraction = (before - after) / (2 * (np.maximum(before, after) - least) + 1e-6)
        disparity = tried.start + best[0] + fraction.clip(-0.5, 0.5)
        return np.where(least < 0.85 * costs.mean(0), disparity, 0).astype(np.float32)

    def _filtered(self, disparity: np.ndarray) -> np.ndarray:
        """A median, then the guided filter of He, Sun and Tang, over the matched pixels alone."""
        disparity = cv2.medianBlur(disparity, 5)
        seen, box = (disparity > 0).astype(np.float32), (2 * self.filter_radius_px + 1,) * 2
        share = cv2.blur(seen, box) + 1e-6

        def mean(image: np.ndarray) -> np.ndarray:
            return cv2.blur(image * seen, box) / share

        level = mean(disparity)
        variance = (mean(disparity**2) - level**2).clip(0)
        kept = variance / (variance + self.filter_edge_px**2)
        smooth = mean(kept) * disparity + mean((1 - kept) * level)
        return np.round(smooth * SUBPIXEL_STEPS) / SUBPIXEL_STEPS * seen


@cache
def _speckle() -> np.ndarray:
    noise = np.random.default_rng(1).standard_normal((PATTERN_SIDE_PX,) * 2, np.float32)
    return (4 * cv2.GaussianBlur(noise, (0, 0), 1.1)).clip(0)


def _census(image: np.ndarray) -> np.ndarray:
    """One bit for each neighbour: whether it is brighter than the pixel."""
    codes: np.ndarray = np.zeros(image.shape, np.uint16)
    for offset in CENSUS_OFFSETS:
        codes = codes << 1 | (np.roll(image, offset, (0, 1)) > image)
    return codes
