"""Direct image alignment (Lucas-Kanade): the pose in which a face looks as it did in a keyframe.

The template is the brightness at the points of the face. They lie at different depths, so a turn
moves them differently from a shift.
"""

import math

import cv2
import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import Vector, cross, normal_equations, rotate, transpose
from headpose_ros.geometry.virtual_camera import look_at
from headpose_ros.tracking import tuning
from headpose_ros.tracking.colour.face_crop import FaceWindow, crop_face
from headpose_ros.tracking.colour.placed_image import PlacedImage
from headpose_ros.tracking.filtering.estimate import (
    ONE_FRAME_OF_MOTION,
    Estimate,
    gauss_newton,
    retract,
    rotated,
    step_between,
)

SIDE_PX, WINDOW_M = 64, 0.24
ITERATIONS = 2  # at each level of the pyramid

Pyramid = tuple[np.ndarray, np.ndarray, np.ndarray]  # from coarse to fine


class FaceTemplate:
    def __init__(self, image: PlacedImage, head: Estimate, points_m: np.ndarray) -> None:
        """The head's pose is in the depth's optical frame, at the time of the image. The points
        are in the head's axes, from its centre."""
        self._head, self._age_s = head, image.age_s or 0.0
        self._middle_m, head = points_m.mean(0), image.from_depth_frame(head)
        # Towards its outline, a face shows the background as soon as it turns.
        to_camera = -head.centre @ head.rotation / math.hypot(*head.centre.tolist())
        is_facing = points_m @ to_camera > tuning.LEAST_FACING * np.linalg.norm(points_m, axis=1)
        self._points_m = points_m[is_facing]
        self._brightness = _brightness(*self._view(image, head), head, self._points_m)

    def step_in(
        self, image: PlacedImage, expected_step: np.ndarray, rate: np.ndarray
    ) -> np.ndarray | None:
        """The head's step since the template was taken. None if the face now looks different."""
        lag = rate * ((image.age_s or 0.0) - self._age_s)
        head = image.from_depth_frame(retract(self._head, expected_step - lag, ONE_FRAME_OF_MOTION))
        head, correlation = _align(*self._view(image, head), head, self._points_m, self._brightness)
        if not correlation > tuning.LEAST_CORRELATION:
            return None
        return step_between(self._head, image.to_depth_frame(head)) + lag

    def _view(self, image: PlacedImage, head: Estimate) -> tuple[Pyramid, FaceWindow]:
        middle = head.centre + head.rotation @ self._middle_m
        axes = look_at(middle, head.rotation[:, 2].copy())
        window = FaceWindow(axes, WINDOW_M / math.hypot(*middle.tolist()))
        rgb = np.empty((SIDE_PX, SIDE_PX, 3), np.float32)
        crop_face(image.pixels, image.camera.lens, window, rgb)
        fine = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        middling = cv2.pyrDown(fine)
        return (cv2.pyrDown(middling), middling, fine), window


@compiled
def _brightness(
    pyramid: Pyramid, window: FaceWindow, head: Estimate, points_m: np.ndarray
) -> np.ndarray:
    """Of each point, at each level."""
    head = rotated(head, transpose(window.rotation))
    brightness = np.empty((len(pyramid), len(points_m)), np.float32)
    for level, image in enumerate(pyramid):
        for k, value in enumerate(_samples(image, window.width, head, points_m)[0]):
            brightness[level, k] = value
    return brightness


@compiled
def _align(
    pyramid: Pyramid,
    window: FaceWindow,
    expected: Estimate,
    points_m: np.ndarray,
    brightness: np.ndarray,
) -> tuple[Estimate, float]:
    """Gauss-Newton from coarse to fine. Gives the pose, and the correlation with the template."""
    head = prior = rotated(expected, transpose(window.rotation))
    weights, mean_square = np.ones(len(points_m), np.float32), 0.0
    for level, image in enumerate(pyramid):
        for _ in range(ITERATIONS):
            samples, mean_square = _samples(image, window.width, head, points_m), 1e-4
            residuals = samples[0]
            for k in range(len(residuals)):
                residuals[k] = brightness[level, k] - residuals[k]
                mean_square += residuals[k] ** 2 / len(residuals)
            scale = tuning.TEMPLATE_WEIGHT / mean_square
            information, gradient = normal_equations(samples[1:], weights, residuals, scale)
            head = gauss_newton(head, prior, information, gradient)
    return rotated(head, window.rotation), 1 - mean_square / 2


@compiled
def _samples(image: np.ndarray, width: float, head: Estimate, points_m: np.ndarray) -> np.ndarray:
    """A row of each point's brightness, and six of its Jacobian [g, r × g], where g is the
    brightness's gradient by the point's place, and r is the point's arm."""
    samples, focal_px = np.empty((7, len(points_m)), np.float32), len(image) / width
    middle, last = (SIDE_PX - 1) / 2 * len(image) / SIDE_PX, len(image) - 2.0
    for k in range(len(points_m)):
        arm = rotate(head.rotation, (points_m[k, 0], points_m[k, 1], points_m[k, 2]))
        nearness = 1 / (arm[2] + head.centre[2])
        x, y = (arm[0] + head.centre[0]) * nearness, (arm[1] + head.centre[1]) * nearness
        u, v = x * focal_px + middle, y * focal_px + middle
        value, across, down = _patch(
            image, min(u, last) if u > 1 else 1, min(v, last) if v > 1 else 1
        )
        across, down = across * focal_px * nearness, down * focal_px * nearness
        gradient = (across, down, -across * x - down * y)
        samples[0, k] = value
        samples[1, k], samples[2, k], samples[3, k] = gradient
        samples[4, k], samples[5, k], samples[6, k] = cross(arm, gradient)
    _standardise(samples)
    return samples


@compiled
def _patch(image: np.ndarray, u: float, v: float) -> tuple[float, float, float]:
    """The brightness and its two slopes, from the 3×3 pixels round (u, v), by a quadratic B-spline.
    Unlike those of a bilinear blend, its slopes change smoothly with the place."""
    column, row = np.int32(u + 0.5), np.int32(v + 0.5)
    (weights_u, slopes_u), (weights_v, slopes_v) = _spline(u - column), _spline(v - row)
    value = across = down = 0.0
    for i in range(3):
        blend = slope = 0.0
        for j in range(3):
            pixel = image[np.uint32(row + i - 1), np.uint32(column + j - 1)]
            blend, slope = blend + weights_u[j] * pixel, slope + slopes_u[j] * pixel
        value += weights_v[i] * blend
        across += weights_v[i] * slope
        down += slopes_v[i] * blend
    return value, across, down


@compiled
def _spline(t: float) -> tuple[Vector, Vector]:
    """The weights of three pixels for a place t from the middle one, and their derivatives."""
    return ((0.5 - t) ** 2 / 2, 0.75 - t * t, (0.5 + t) ** 2 / 2), (t - 0.5, -2 * t, t + 0.5)


@compiled
def _standardise(samples: np.ndarray) -> None:
    """To a mean of 0 and a brightness whose spread is 1, so that the exposure drops out."""
    count, scale = samples.shape[1], np.float32(1)
    for number, row in enumerate(samples):
        total = squares = 0.0
        for value in row:
            total, squares = total + value, squares + value * value
        mean = np.float32(total / count)
        if number == 0:
            scale = np.float32(1 / np.sqrt(max(squares / count - mean**2, 1e-6)))
        for k in range(count):
            row[k] = (row[k] - mean) * scale
