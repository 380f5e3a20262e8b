"""Captures a scene with a sensor drawn at random, and with the faults that any of them has."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from headpose_ros.geometry.camera import Camera
from headpose_ros.simulation.mesh import Mesh
from headpose_ros.simulation.sensors import (
    Ideal,
    Sensor,
    StructuredLight,
    TimeOfFlight,
    grain,
    to_millimetres,
)
from headpose_ros.simulation.stereo import ActiveStereo


def random_capture(
    mesh: Mesh,
    half_view: tuple[float, float],
    most_focal_px: float,
    rng: Generator,
    small_stereo: bool = False,
) -> tuple[np.ndarray, Camera]:
    """Millimetres, and their camera, whose view spans ±`half_view` (x/z, y/z).

    A sensor finer than `most_focal_px` is simulated at that, with the same noise in depth.
    `small_stereo` draws only cameras like the D435: a wide view and a short baseline.
    """
    kind = rng.choice(["stereo", "structured", "tof", "ideal"], p=[0.5, 0.27, 0.2, 0.03])
    real_px = float(
        {
            "stereo": rng.choice([425, 425, 640, 930]),
            "structured": 570,
            "tof": rng.uniform(300, 600),
            "ideal": 500,
        }[kind]
        * rng.uniform(0.85, 1.15)
    )
    if small_stereo:
        kind, real_px = "stereo", rng.uniform(380, 470)
    focal_px = min(real_px, float(most_focal_px))
    sensor = _random_sensor(kind, focal_px, real_px / focal_px, rng)
    if isinstance(sensor, ActiveStereo) and small_stereo:
        sensor = replace(sensor, baseline_m=0.05 * real_px / focal_px)
    if isinstance(sensor, ActiveStereo) and sensor.colour_offset_m:
        focal_px *= rng.uniform(1.0, 1.5)
    width, height = (int(2 * half * focal_px) + 2 for half in half_view)
    camera = Camera(focal_px, focal_px, (width - 1) / 2, (height - 1) / 2, width, height)
    return to_millimetres(_with_faults(sensor.capture(mesh, camera, rng), rng)), camera


def _random_sensor(kind: str, focal_px: float, coarsening: float, rng: Generator) -> Sensor:
    if kind == "stereo":
        return ActiveStereo(
            focal_px=focal_px,
            baseline_m=rng.choice([0.05, 0.05, 0.055, 0.075, 0.095]) * min(coarsening, 2) ** 0.5,
            colour_offset_m=rng.choice([0, 0.015, 0.015]),
            block_px=max(int(rng.uniform(6, 12) / coarsening) | 1, 3),
            smoothness=float(np.exp(rng.normal(-1.4, 0.8))),
            dot_spacing_px=max(round(rng.uniform(3, 6) / coarsening**0.5), 2),
            pattern_shift_px=int(rng.integers(512)),
            read_noise=rng.uniform(0.8, 2.8),
            spatial_filter=rng.random() < 0.35,
            hole_filling=rng.random() < 0.1,
        )
    if kind == "structured":
        return StructuredLight(
            baseline_m=rng.uniform(0.04, 0.09) * rng.choice([-1, 1]),
            blur_px=rng.uniform(0.8, 2.5) / coarsening,
            raggedness_px=rng.uniform(0.3, 1.3) / coarsening,
            noise_px=rng.uniform(0.01, 0.08) / coarsening,
            step_px=rng.choice([0.03, 0.125, 0.125]) / coarsening,
            least_brightness=rng.uniform(0.005, 0.07),
        )
    if kind == "tof":
        return TimeOfFlight(
            blur_px=max(rng.uniform(0.5, 2.2) / coarsening, 0.4),
            noise_m=rng.uniform(0.0005, 0.004),
            grain_px=rng.uniform(1, 4),
            multipath=rng.uniform(0, 0.6),
            skin_depth_m=rng.uniform(0, 0.01),
            least_signal=rng.uniform(0.02, 0.16),
            steepest_m=float(np.exp(rng.uniform(np.log(0.025), np.log(0.5)))),
        )
    return Ideal()


def _with_faults(depth: np.ndarray, rng: Generator) -> np.ndarray:
    side_px = min(depth.shape)
    seen = depth > 0
    if rng.random() < 0.3:  # waves
        waves = grain(depth, side_px / rng.uniform(6, 30), rng)
        depth += rng.uniform(0, 0.002) * np.minimum(depth, 2) ** 2 * waves
    if rng.random() < 0.2:  # holes
        seen &= grain(depth, side_px / rng.uniform(6, 40), rng) < rng.uniform(1.0, 2.5)
    if rng.random() < 0.15:  # speckle
        depth *= 1 + 0.1 * grain(depth, 2, rng) * (grain(depth, 2, rng) > rng.uniform(2.2, 3))
    if rng.random() < 0.15:  # a driver that trims edges
        jump = cv2.morphologyEx(depth * seen, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        seen &= jump < rng.uniform(0.04, 0.2)
    if rng.random() < 0.12:  # a coarse unit
        step_m = rng.uniform(0.002, 0.012)
        depth = np.round(depth / step_m) * step_m
    return depth * seen
