"""Stereo as a real RealSense gives it: quiet, but with rounded edges, little relief and slow waves.

Nothing is matched. The exact disparity is given each of those effects, which is far quicker.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from headpose_ros.geometry.camera import Camera
from headpose_ros.simulation.disparity_filters import blurred
from headpose_ros.simulation.mesh import Mesh
from headpose_ros.simulation.renderer import render
from headpose_ros.simulation.sensors import grain

SUBPIXEL_STEPS = 32
OUTLINE_STEP_M = 0.06
FLATTENED_STEP_PX = 0.5
SWELL_LENGTH_PX = 28
DARK = 0.15  # the share of light sent back


@dataclass(frozen=True)
class SmoothStereo:
    """Lengths and disparities are in pixels of the imagers, whatever the camera's own are."""

    focal_px: float = 400.0
    baseline_m: float = 0.05
    fattening_px: float = 0.5  # of outlines; they shrink if it is negative
    raggedness_px: float = 0.5
    blur_px: float = 2.5
    edge_px: float = 2.0  # see disparity_filters.blurred
    texture_pull: float = 0.3  # how much more a bright surface counts than a dark one beside it
    flattening_px: float = 0.0  # a wider blur within outlines, as a semi-global matcher gives
    dark_loss_px: float = 0.0  # how far the background eats into dark hair
    noise_px: float = 0.015
    waves_px: float = 0.04
    wavelength_px: float = 14.0
    swell_px: float = 0.0  # waves as long as a distant head is wide
    shadow_px: float = 2.5  # the least step in disparity that leaves a shadow
    least_signal: float = 0.005

    @property
    def gain(self) -> float:
        """Disparity times depth."""
        return self.focal_px * self.baseline_m

    def capture(self, mesh: Mesh, camera: Camera, rng: Generator) -> np.ndarray:
        return inverted(self.disparity(*render(mesh, camera), camera.fx, rng), self.gain)

    def disparity(
        self, depth: np.ndarray, brightness: np.ndarray, camera_focal_px: float, rng: Generator
    ) -> np.ndarray:
        """From a rendered view, and of that view's size."""
        zoom = camera_focal_px / self.focal_px
        depth, brightness = self._outlined(depth, brightness, zoom, rng)
        disparity = inverted(depth, self.gain)
        patchy = np.exp(0.5 * grain(depth, max(2 * self.blur_px * zoom, 2), rng))
        signal = cv2.blur(brightness, (5, 5)) * patchy

        landing = np.arange(depth.shape[1], dtype=np.float32) / zoom - disparity
        hidden_px = landing - np.minimum.accumulate(landing[:, ::-1], axis=1)[:, ::-1]
        seen = (hidden_px < self.shadow_px) & (signal > self.least_signal * (0.5 + depth))

        trust = (signal + 0.01) ** np.float32(self.texture_pull) * patchy
        disparity = disparity * seen
        if self.flattening_px:
            disparity = blurred(disparity, patchy, self.flattening_px * zoom, FLATTENED_STEP_PX)
        disparity = blurred(disparity, trust, self.blur_px * zoom, self.edge_px)
        error = self.noise_px * grain(depth, max(3 * zoom, 1.5), rng)
        error += self.waves_px * grain(depth, max(self.wavelength_px * zoom, 3), rng)
        error *= np.sqrt(0.25 / (cv2.blur(brightness, (9, 9)) + 0.05))
        if self.swell_px:
            error += self.swell_px * grain(depth, SWELL_LENGTH_PX * zoom, rng)
        return np.round((disparity + error) * SUBPIXEL_STEPS) / SUBPIXEL_STEPS * (disparity > 0)

    def _outlined(
        self, depth: np.ndarray, brightness: np.ndarray, zoom: float, rng: Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """With each outline moved out or in, and made to wander."""
        if lost_px := round(self.dark_loss_px * zoom):
            dark = cv2.blur(brightness, (5, 5)) < DARK
            depth = np.where(dark, _fattened(depth, brightness, -lost_px)[0], depth)
        if radius_px := round(self.fattening_px * zoom):
            depth, brightness = _fattened(depth, brightness, radius_px)
        y, x = (
            place + self.raggedness_px * zoom * grain(depth, max(6 * zoom, 3), rng)
            for place in np.indices(depth.shape, np.float32)
        )
        depth, brightness = (
            cv2.remap(image, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
            for image in (depth, brightness)
        )
        return cv2.medianBlur(depth, 5 if zoom > 1 else 3), brightness


def _fattened(
    depth: np.ndarray, brightness: np.ndarray, radius_px: int
) -> tuple[np.ndarray, np.ndarray]:
    """Near things grow over far ones, or shrink if the radius is negative. Their relief stays."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(radius_px) + 1,) * 2)
    grow = cv2.dilate if radius_px > 0 else cv2.erode
    moved = inverted(grow(inverted(depth, 1.0), disc), 1.0)
    outline = np.abs(moved - depth) > OUTLINE_STEP_M
    lit = cv2.dilate(brightness, disc)
    return np.where(outline, moved, depth), np.where(outline, lit, brightness)


def inverted(image: np.ndarray, gain: float) -> np.ndarray:
    """Depth from disparity, or disparity from depth. No reading stays 0."""
    return np.divide(np.float32(gain), image, out=np.zeros_like(image), where=image > 0)
