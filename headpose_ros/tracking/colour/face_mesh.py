"""MediaPipe's face mesh (Google, Apache-2.0): 468 points of a face, and the pose that fits them."""

import math
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.rotations import rotation_matrix
from headpose_ros.geometry.small_matrices import add, cross, dot, matmul, rotate, unit
from headpose_ros.tracking import tuning
from headpose_ros.tracking.colour.face_crop import FaceWindow, crop_face
from headpose_ros.tracking.model_folder import SHIPPED

SIDE_PX = 192
GENERIC_FACE = SHIPPED / "face.npy"  # the mesh's points on our mean head, from the head's centre


class Face(NamedTuple):
    presence: float  # the logit that the window shows a face
    points: np.ndarray  # (468, 3) in the image's optical frame, as if the face were 1 m away


class FaceFit(NamedTuple):
    """Where a face of the generic size would be."""

    middle: np.ndarray  # the mean of its points
    rotation: np.ndarray
    misfit_m: float  # the RMS distance of the points from the generic face's


class FaceMesh:
    def __init__(self, path: Path) -> None:
        """Raises ValueError with the reason why the mesh cannot be had."""
        try:
            with warnings.catch_warnings():  # about the age of Python 3.10
                warnings.simplefilter("ignore", FutureWarning)
                from ai_edge_litert.interpreter import Interpreter  # some platforms have no build
        except ImportError as error:
            raise ValueError(f"the face mesh needs the package ai-edge-litert: {error}") from None
        try:
            self._network = Interpreter(str(path), num_threads=1)
            with _silenced_stderr():  # LiteRT announces its delegate, and has no switch for that
                self._network.allocate_tensors()
            self._input = self._network.tensor(self._network.get_input_details()[0]["index"])
            self._points, self._presence = (o["index"] for o in self._network.get_output_details())
        except (RuntimeError, ValueError) as error:
            raise ValueError(f"{path} is not the face mesh: run `headpose setup` again") from error
        self._half_size = np.empty((SIDE_PX // 2, SIDE_PX // 2, 3), np.float32)

    def read(self, bgr: np.ndarray, lens: np.ndarray, window: FaceWindow) -> Face:
        if window.width * abs(lens[0]) > SIDE_PX / 2:
            crop_face(bgr, lens, window, self._input()[0])
        else:  # A crop of half the size holds all that the image does, and is enlarged faster.
            crop_face(bgr, lens, window, self._half_size)
            cv2.resize(self._half_size, (SIDE_PX, SIDE_PX), self._input()[0])
        self._network.invoke()
        in_crop = self._network.get_tensor(self._points).reshape(-1, 3)
        return Face(self._network.get_tensor(self._presence).item(), _unprojected(in_crop, window))


@compiled
def _unprojected(in_crop: np.ndarray, window: FaceWindow) -> np.ndarray:
    """The network gives x, y and depth, all in the crop's pixels."""
    points, step, mean_depth = np.empty(in_crop.shape), window.width / SIDE_PX, 0.0
    for k in range(len(points)):
        mean_depth += in_crop[k, 2] / len(points)
    for k in range(len(points)):
        x, y = (in_crop[k, 0] - SIDE_PX / 2) * step, (in_crop[k, 1] - SIDE_PX / 2) * step
        z = 1 + (in_crop[k, 2] - mean_depth) * step
        points[k, 0], points[k, 1], points[k, 2] = rotate(window.rotation, (x * z, y * z, z))
    return points


@contextmanager
def _silenced_stderr() -> Iterator[None]:
    with Path(os.devnull).open("wb") as nowhere:
        original = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original, 2)
            os.close(original)


def fit_face(points: np.ndarray, model_m: np.ndarray) -> FaceFit:
    """The similarity that maps the model on to the points (Umeyama). Its scale gives the range."""
    middle, products, spread, model_spread = _moments(points, model_m)
    strengths, left, right = cv2.SVDecomp(products)  # NumPy's takes several times as long to call
    if cv2.determinant(products) < 0:
        left[:, 2] *= -1
    scale = float(model_spread / strengths.sum())
    misfit_m = math.sqrt(max(scale**2 * spread - model_spread, 0.0) / len(points))
    return FaceFit(middle * scale, _unsaturated(left @ right, middle), misfit_m)


@compiled
def _unsaturated(rotation: np.ndarray, middle: np.ndarray) -> np.ndarray:
    """The further a face is turned from the camera, the more the mesh falls short of its turn."""
    to_camera = unit((-middle[0], -middle[1], -middle[2]))
    forward = (rotation[0, 0], rotation[1, 0], rotation[2, 0])
    aside_rad = min(np.arccos(min(dot(to_camera, forward), 1.0)), np.pi / 2)
    missing_rad = aside_rad**3 / tuning.FACE_SATURATION_RAD**2
    turn = add((0.0, 0.0, 0.0), unit(cross(to_camera, forward)), missing_rad)
    return matmul(rotation_matrix(turn), rotation)


@compiled
def _moments(
    points: np.ndarray, model_m: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float, float]:
    """The points' mean, Σ p aᵀ, Σ pᵀ p and Σ aᵀ a, for each point p and the model's a, both from
    their means."""
    middle, model_middle, products = np.zeros(3), np.zeros(3), np.zeros((3, 3))
    spread = model_spread = 0.0
    for k in range(len(points)):
        for i in range(3):
            middle[i] += points[k, i] / len(points)
            model_middle[i] += model_m[k, i] / len(points)
    for k in range(len(points)):
        for j in range(3):
            arm = model_m[k, j] - model_middle[j]
            spread += (points[k, j] - middle[j]) ** 2
            model_spread += arm * arm
            for i in range(3):
                products[i, j] += points[k, i] * arm
    return middle, products, spread, model_spread
