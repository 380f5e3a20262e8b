"""Depth sensors. Each turns a mesh in its optical frame into metres, with 0 for no reading."""

from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np
from numpy.random import Generator

from headpose_ros.geometry.camera import Camera
from headpose_ros.simulation.mesh import Mesh
from headpose_ros.simulation.renderer import render
from headpose_ros.simulation.stereo import ActiveStereo


class Sensor(Protocol):
    def capture(self, mesh: Mesh, camera: Camera, rng: Generator) -> np.ndarray: ...


@dataclass(frozen=True)
class Ideal:
    def capture(self, mesh: Mesh, camera: Camera, rng: Generator) -> np.ndarray:
        return render(mesh, camera)[0]


@dataclass(frozen=True)
class StructuredLight:
    """The defaults are a first Kinect: ragged edges, the projector's shadow, and depth in steps."""

    baseline_m: float = 0.075
    blur_px: float = 1.3
    raggedness_px: float = 0.8
    noise_px: float = 0.05
    step_px: float = 0.125
    least_brightness: float = 0.025

    def capture(self, mesh: Mesh, camera: Camera, rng: Generator) -> np.ndarray:
        depth, brightness = render(mesh, camera)
        gain = np.float32(camera.fx * abs(self.baseline_m))
        disparity = np.divide(gain, depth, out=np.zeros_like(depth), where=depth > 0)
        rows, columns = np.indices(depth.shape, np.float32)

        side = slice(None, None, 1 if self.baseline_m > 0 else -1)
        projected = columns + disparity[:, side]
        shadow = (projected < np.maximum.accumulate(projected, axis=1) - 1)[:, side]
        signal = cv2.GaussianBlur(brightness, (5, 5), 1.5) * np.exp(0.4 * grain(depth, 4, rng))
        disparity[shadow | (signal < self.least_brightness)] = 0

        smooth = cv2.bilateralFilter(disparity, 5, float(gain) * 0.02, self.blur_px)
        smooth = (smooth + self.noise_px * grain(depth, 3, rng)) * (disparity > 0)
        x, y = (place + self.raggedness_px * grain(depth, 2, rng) for place in (columns, rows))
        ragged = cv2.remap(smooth, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
        stepped = np.round(ragged / self.step_px) * self.step_px
        return np.divide(gain, stepped, out=np.zeros_like(depth), where=stepped > 0.5)


@dataclass(frozen=True)
class TimeOfFlight:
    """Mixed light blurs the face and leaves flying pixels at edges; dark hair gives no reading."""

    blur_px: float = 1.2
    noise_m: float = 0.0015
    grain_px: float = 2.0
    multipath: float = 0.25  # how far hollows are filled in
    skin_depth_m: float = 0.004  # how much further a faint surface seems
    least_signal: float = 0.035
    steepest_m: float = 0.08  # the driver drops pixels that differ more from a neighbour

    def capture(self, mesh: Mesh, camera: Camera, rng: Generator) -> np.ndarray:
        depth, brightness = render(mesh, camera)
        returned = brightness / np.sqrt(np.maximum(depth, 0.7))

        def mixed(blur_px: float) -> tuple[np.ndarray, np.ndarray]:
            light = cv2.GaussianBlur(returned, (0, 0), blur_px) + 1e-6
            return cv2.GaussianBlur(returned * depth, (0, 0), blur_px) / light, light

        measured, signal = mixed(self.blur_px)
        measured += self.multipath * (mixed(4 * self.blur_px)[0] - measured).clip(-0.02, 0.02)
        faintness = np.sqrt(0.3 / (signal + 0.01))
        measured += faintness * (
            self.noise_m * grain(depth, self.grain_px, rng) + self.skin_depth_m
        )
        measured -= self.skin_depth_m
        jump = cv2.morphologyEx(measured, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
        strong = signal * np.exp(0.25 * grain(depth, 2, rng)) > self.least_signal
        return measured * (strong & (jump < self.steepest_m))


def grain(like: np.ndarray, size_px: float, rng: Generator) -> np.ndarray:
    """Noise of about unit variance, that is alike over `size_px`."""
    height, width = like.shape
    coarse = rng.standard_normal((int(height / size_px) + 2, int(width / size_px) + 2), np.float32)
    return 1.5 * cv2.resize(coarse, (width, height))


def to_millimetres(depth_m: np.ndarray) -> np.ndarray:
    return np.rint(np.where(depth_m < 20, depth_m, 0).clip(0) * 1000).astype(np.uint16)


SENSORS: dict[str, Sensor] = {
    "d435": ActiveStereo(),
    "kinect": StructuredLight(),
    "tof": TimeOfFlight(),
    "ideal": Ideal(),
}
