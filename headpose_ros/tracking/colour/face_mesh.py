"""MediaPipe's face mesh (Google, Apache-2.0): 468 points of a face, and the pose that fits them."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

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

    def read(self, bgr: np.ndarray, lens: np.ndarray, window: FaceWindow) -> Face:
        crop_face(bgr, lens, window, self._input()[0])
        self._network.invoke()
        # x, y and depth, all in the crop's pixels
        slopes = self._network.get_tensor(self._points).reshape(-1, 3).astype(float)
        slopes = (slopes - (SIDE_PX / 2, SIDE_PX / 2, slopes[:, 2].mean())) * (
            window.width / SIDE_PX
        )
        slopes[:, 2] += 1
        slopes[:, :2] *= slopes[:, 2:]
        return Face(self._network.get_tensor(self._presence).item(), slopes @ window.rotation.T)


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
    middle, arms_m = points.mean(0), model_m - model_m.mean(0)
    left, strengths, right = np.linalg.svd((points - middle).T @ arms_m)
    left[:, 2] *= np.sign(np.linalg.det(left @ right))
    return FaceFit(middle * np.vdot(arms_m, arms_m) / strengths.sum(), left @ right)
