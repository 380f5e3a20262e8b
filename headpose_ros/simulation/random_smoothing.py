"""Captures a scene with heavily smoothed stereo, the camera and its driver drawn at random."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from headpose_ros.geometry.camera import Camera
from headpose_ros.simulation import disparity_filters as filters
from headpose_ros.simulation.mesh import Mesh
from headpose_ros.simulation.renderer import render
from headpose_ros.simulation.sensors import grain
from headpose_ros.simulation.smooth_stereo import SmoothStereo, inverted
from headpose_ros.simulation.stereo import ActiveStereo

MATCHED_SHARE = 0.22  # of the scenes; real matching has faults that no formula gives, but is slow


def smooth_captures(
    mesh: Mesh, camera: Camera, rng: Generator, faceless: bool = False
) -> Iterator[np.ndarray]:
    """Metres, by another camera each time, without end. The scene is rendered only once.

    `faceless` draws only cameras that leave a distant head its outline and little else.
    """
    matched = not faceless and rng.random() < MATCHED_SHARE
    source = _matched(mesh, camera, rng) if matched else _modelled(mesh, camera, rng, faceless)
    for disparity, gain, zoom in source:
        yield inverted(_through_a_driver(disparity, zoom, rng), gain)


def _modelled(
    mesh: Mesh, camera: Camera, rng: Generator, faceless: bool
) -> Iterator[tuple[np.ndarray, float, float]]:
    """Disparity, its product with depth, and the camera's pixels to one of the imagers'."""
    view = render(mesh, camera)
    while True:
        focal_px = rng.choice([210, 400, 640, 900], p=[0.07, 0.66, 0.22, 0.05])
        sensor = SmoothStereo(
            focal_px=float(focal_px * rng.uniform(0.88, 1.12)),
            baseline_m=float(rng.choice([0.05, 0.05, 0.05, 0.075, 0.095])),
            fattening_px=rng.normal(0.2, 1.2),
            raggedness_px=rng.uniform(0.1, 0.9),
            blur_px=_between(1.7, 6.0, rng),
            edge_px=_between(0.6, 10, rng),
            texture_pull=rng.uniform(-0.1, 0.8),
            noise_px=_between(0.004, 0.04, rng),
            waves_px=_between(0.02, 0.15, rng),
            wavelength_px=_between(6, 30, rng),
            shadow_px=_between(0.8, 10, rng),
            least_signal=_between(0.0005, 0.03, rng),
        )
        if faceless:
            sensor = replace(
                sensor,
                focal_px=rng.uniform(350, 480),
                baseline_m=0.05,
                blur_px=_between(1.3, 4.0, rng),
                flattening_px=_between(3, 11, rng),
                dark_loss_px=max(rng.uniform(-2, 6), 0),
                swell_px=rng.uniform(0.02, 0.13),
                waves_px=_between(0.02, 0.1, rng),
            )
        yield sensor.disparity(*view, camera.fx, rng), sensor.gain, camera.fx / sensor.focal_px


def _matched(
    mesh: Mesh, camera: Camera, rng: Generator
) -> Iterator[tuple[np.ndarray, float, float]]:
    """As `_modelled`, but by block matching, and then blurred."""
    real_px = rng.uniform(370, 470)
    focal_px = min(real_px, 1.6 * camera.fx)
    sensor = ActiveStereo(
        focal_px=focal_px,
        baseline_m=0.05 * real_px / focal_px,
        colour_offset_m=rng.choice([0, 0.015]),
        block_px=int(rng.uniform(5, 14) * focal_px / real_px) | 1,
        smoothness=_between(0.1, 1.5, rng),
        dot_spacing_px=int(rng.integers(2, 6)),
        pattern_shift_px=int(rng.integers(512)),
        read_noise=rng.uniform(0.4, 2.0),
    )
    gain, zoom = 0.05 * real_px, camera.fx / real_px
    disparity = inverted(sensor.capture(mesh, camera, rng), gain)
    while True:
        sigma_px, edge = _between(1.0, 4.5, rng) * zoom, _between(0.5, 6, rng)
        yield filters.blurred(disparity, np.ones_like(disparity), sigma_px, edge), gain, zoom


def _through_a_driver(disparity: np.ndarray, zoom: float, rng: Generator) -> np.ndarray:
    if rng.random() < 0.25:  # outlines that fail the matcher's checks, here and there
        around = np.ones((max(round(rng.uniform(2, 7) * zoom), 2),) * 2, np.uint8)
        outline = cv2.morphologyEx(disparity, cv2.MORPH_GRADIENT, around) > _between(1, 4, rng)
        lost = grain(disparity, max(10 * zoom, 4), rng) > rng.uniform(-1.5, 1)
        disparity = disparity * ~(outline & lost)
    if rng.random() < 0.12:  # holes
        lost = grain(disparity, _between(5, 24, rng), rng) > rng.uniform(1.1, 2.4)
        disparity = disparity * ~lost
    # Aligning to a finer colour image repeats pixels, and decimation makes them larger still.
    if (pixel_px := zoom * rng.choice([1, 2, 3], p=[0.8, 0.15, 0.05])) > 1.2:
        disparity = filters.decimated(disparity, pixel_px)
    filling, reach_px = rng.random(), max(round(_between(2, 24, rng) * zoom), 1)
    if filling < 0.1:
        return filters.filled_from_the_left(disparity, reach_px)
    if filling < 0.2:
        return filters.filled_from_around(disparity, reach_px // 2 + 1, nearest=filling < 0.13)
    return disparity


def _between(least: float, most: float, rng: Generator) -> float:
    """Evenly in the logarithm."""
    return float(np.exp(rng.uniform(np.log(least), np.log(most))))
