"""Where YuNet looks: in a small upright window round a known face, or in the whole image."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from headpose_ros.geometry.projection import are_in_image, project, slopes_of
from headpose_ros.tracking.colour.placed_image import PlacedImage
from headpose_ros.tracking.colour.yunet import STRIDES_PX, Detection, YuNet
from headpose_ros.tracking.filtering.estimate import Estimate

WINDOW_PX = 128
EYES_TO_MOUTH_PX = 26  # in the window
SEARCH_PX = 320  # the longer side of the whole image, as it is searched
MOST_FACES, SURE_SCORE = 4, 0.8  # of that search


class Landmarks(NamedTuple):
    slopes: np.ndarray  # (5, 2): x / z and y / z of their rays
    score: float


class FaceFinder:
    def __init__(self, yunet: YuNet) -> None:
        self._yunet = yunet

    def at(self, image: PlacedImage, landmarks_m: np.ndarray, head: Estimate) -> Landmarks | None:
        """The face of a head that has about this pose in the image's optical frame."""
        pixels = project(image.camera, landmarks_m @ head.rotation.T + head.centre)
        return self._near(image, _as_yunet_orders(pixels, image)) if len(pixels) else None

    def anywhere(self, image: PlacedImage, up: np.ndarray) -> Iterator[Landmarks]:
        sides_px, down = (
            np.array(image.pixels.shape[1::-1]),
            -up[:2] * np.sign(image.camera.lens[:2]),
        )
        scale = sides_px.max() / SEARCH_PX
        cells = np.ceil(np.abs(_axes(down)) @ sides_px / scale / STRIDES_PX[-1] - 0.1).clip(1)
        width, height = (int(count) * STRIDES_PX[-1] for count in cells)
        for rough in self._in_window(image.pixels, sides_px / 2, down, scale, width, height)[
            :MOST_FACES
        ]:
            if (seen := self._near(image, rough.pixels)) and seen.score > SURE_SCORE:
                yield seen

    def _near(self, image: PlacedImage, expected: np.ndarray) -> Landmarks | None:
        """YuNet takes any face for more upright than it is, so the window rolls with the face."""
        middle, down = expected.mean(0), expected[3:].mean(0) - expected[:2].mean(0)
        across = expected[1] - expected[0]
        size_px = max(math.hypot(*down), 0.9 * math.hypot(*across), 1.0)
        down += (-across[1], across[0])
        scale = size_px / EYES_TO_MOUTH_PX
        for pixels, score in self._in_window(
            image.pixels, middle, down, scale, WINDOW_PX, WINDOW_PX
        ):
            if math.dist(pixels.mean(0), middle) < 1.2 * size_px and are_in_image(
                image.camera, pixels
            ):
                return Landmarks(slopes_of(image.camera, _as_yunet_orders(pixels, image)), score)
        return None

    def _in_window(
        self,
        image: np.ndarray,
        middle: np.ndarray,
        down: np.ndarray,
        scale: float,
        width: int,
        height: int,
    ) -> list[Detection]:
        """`scale` is in the image's pixels for one of the window's."""
        axes = scale * _axes(down)
        corner = middle - axes @ (width / 2, height / 2)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        window = cv2.warpAffine(
            np.ascontiguousarray(image),
            np.column_stack([axes, corner]),
            (width, height),
            flags=flags,
        )
        return [Detection(f.pixels @ axes.T + corner, f.score) for f in self._yunet.faces(window)]


def _axes(down: np.ndarray) -> np.ndarray:
    """The rotation whose y is along `down`."""
    angle = math.atan2(down[0], down[1] + 1e-9)
    return np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])


def _as_yunet_orders(pixels: np.ndarray, image: PlacedImage) -> np.ndarray:
    """In a mirror, YuNet takes the left eye for the right one. This is its own inverse."""
    return pixels[[1, 0, 2, 4, 3]] if image.camera.mirrored else pixels
