"""Active stereo, by really matching two rendered views of projected dots."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from headpose_ros.compiled import compiled
from headpose_ros.geometry.camera import Camera
from headpose_ros.simulation.mesh import Mesh
from headpose_ros.simulation.renderer import render

PATTERN_SIDE_PX = 512


@dataclass(frozen=True)
class ActiveStereo:
    """The defaults are a RealSense D435 at 848×480, aligned to its colour camera.

    They give about 0.1 px of disparity noise on a wall, which is 5 mm at 1 m.
    """

    focal_px: float = 425.0
    baseline_m: float = 0.05
    colour_offset_m: float = 0.015  # of the left imager, from the camera that depth is aligned to
    block_px: int = 9
    smoothness: float = 0.2
    dot_spacing_px: int = 4
    pattern_shift_px: int = 0
    read_noise: float = 1.5  # grey levels
    nearest_m: float = 0.17
    spatial_filter: bool = False
    hole_filling: bool = False

    def capture(self, mesh: Mesh, camera: Camera, rng: Generator) -> np.ndarray:
        imager = self._imager(camera, margin_px=self.block_px)
        truth, _ = render(mesh, imager, self.colour_offset_m)
        if not truth.any():
            return np.zeros((camera.height, camera.width), np.float32)
        gain = self.focal_px * self.baseline_m
        least = max(int(gain / truth.max()) - 3, 0)
        most = gain / max(truth[truth > 0].min(), self.nearest_m) + 3
        count = 16 * max(int(np.ceil((most - least) / 16)), 1)

        # The matcher leaves as many columns blank as its largest disparity.
        blank = least + count
        wide = imager.window(-blank, 0, imager.width + blank, imager.height)
        left, right = (self._photograph(mesh, wide, side, rng) for side in (0.0, self.baseline_m))
        area = self.block_px**2 * self.smoothness
        matcher = cv2.StereoSGBM.create(
            least,
            count,
            self.block_px,
            P1=int(8 * area),
            P2=int(32 * area),
            disp12MaxDiff=1,
            preFilterCap=31,
            uniquenessRatio=12,
            speckleWindowSize=40,
            speckleRange=1,
            mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
        )
        disparity: np.ndarray = matcher.compute(left, right)[:, blank:].astype(np.float32) / 16
        disparity[disparity < max(least, 1)] = 0
        if self.spatial_filter:
            disparity = cv2.bilateralFilter(disparity, 5, 0.6, 2) * (disparity > 0)
        if self.hole_filling:
            disparity = np.where(disparity > 0, disparity, cv2.dilate(disparity, np.ones((1, 7))))

        aligned = np.zeros((camera.height, camera.width), np.float32)
        _align(disparity, gain, imager.lens, self.colour_offset_m, camera.lens, aligned)
        return aligned

    def _imager(self, camera: Camera, margin_px: int) -> Camera:
        """The part of the left imager that sees what the camera sees."""
        across, down = self.focal_px / camera.fx, self.focal_px / camera.fy
        parallax_px = int(self.focal_px * self.colour_offset_m / 0.4)
        return Camera(
            self.focal_px,
            self.focal_px,
            int(camera.cx * across) + margin_px + parallax_px,
            int(camera.cy * down) + margin_px,
            int(camera.width * across) + 2 * margin_px + parallax_px,
            int(camera.height * down) + 2 * margin_px,
        )

    def _photograph(self, mesh: Mesh, imager: Camera, side_m: float, rng: Generator) -> np.ndarray:
        depth, brightness = render(mesh, imager, self.colour_offset_m + side_m)
        shift = self.focal_px * (side_m - 0.6 * self.baseline_m)
        origin = np.array([imager.cx, imager.cy]) + self.pattern_shift_px
        light = _illuminate(depth, brightness, _dots(self.dot_spacing_px), shift, origin)
        noise = rng.standard_normal(light.shape, np.float32) * np.float32(self.read_noise)
        return (cv2.GaussianBlur(light, (3, 3), 0.6) + noise).clip(0, 255).astype(np.uint8)


@cache
def _dots(spacing_px: int) -> np.ndarray:
    """The projector's pattern, which is the same in every frame, as a real one is."""
    lit = np.random.default_rng(0).random((PATTERN_SIDE_PX,) * 2) < spacing_px**-2.0
    return cv2.GaussianBlur(lit.astype(np.float32), (7, 7), 0.9) * 5


@compiled
def _illuminate(
    depth: np.ndarray, brightness: np.ndarray, dots: np.ndarray, shift: float, origin: np.ndarray
) -> np.ndarray:
    light = np.full(depth.shape, 15, np.float32)
    for row in range(depth.shape[0]):
        line = dots[int(row - origin[1]) % PATTERN_SIDE_PX]
        for column in range(depth.shape[1]):
            z = depth[row, column]
            if z > 0:
                place = column - origin[0] + shift / z + 64 * PATTERN_SIDE_PX
                whole, part = int(place), place - int(place)
                dot = (1 - part) * line[whole % PATTERN_SIDE_PX]
                dot += part * line[(whole + 1) % PATTERN_SIDE_PX]
                light[row, column] += brightness[row, column] * (60 + 260 * dot / (0.5 + z * z))
    return light


@compiled
def _align(
    disparity: np.ndarray,
    gain: float,
    source: np.ndarray,
    offset_m: float,
    target: np.ndarray,
    aligned: np.ndarray,
) -> None:
    """As the driver does it: each pixel's footprint is moved over, and the nearest depth wins."""
    across, down = target[0] / source[0], target[1] / source[1]
    for row in range(disparity.shape[0]):
        v = (row - source[3]) * down + target[3]
        top, bottom = int(np.floor(v - down / 2 + 0.5)), int(np.floor(v + down / 2 + 0.5))
        for column in range(disparity.shape[1]):
            if disparity[row, column] > 0:
                z = gain / disparity[row, column]
                u = (column - source[2]) * across + target[2] + target[0] * offset_m / z
                left, right = (
                    int(np.floor(u - across / 2 + 0.5)),
                    int(np.floor(u + across / 2 + 0.5)),
                )
                for y in range(max(top, 0), min(bottom + 1, aligned.shape[0])):
                    for x in range(max(left, 0), min(right + 1, aligned.shape[1])):
                        if aligned[y, x] == 0 or z < aligned[y, x]:
                            aligned[y, x] = z
