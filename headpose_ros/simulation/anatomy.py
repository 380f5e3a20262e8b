"""The heads, bodies and hands that simulated people are made of."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from headpose_ros.simulation.mesh import ripple
from headpose_ros.tracking.model_folder import SHIPPED

ANATOMY = "anatomy.npz"


@dataclass(frozen=True)
class Face:
    """One bare head and neck, in the head frame."""

    vertices: np.ndarray  # (V, 3)
    triangles: np.ndarray  # (T, 3)
    expressions: np.ndarray  # (E, V, 3) to be weighted from 0 to 1; the first opens the jaw
    landmarks: np.ndarray  # (5,) vertex indices


@dataclass(frozen=True)
class Anatomy:
    """What `headpose train` bakes from the Anny body model."""

    head: np.ndarray  # (V, 3) the mean, with its neck
    head_triangles: np.ndarray
    head_modes: np.ndarray  # (K, V, 3) one standard deviation each
    expressions: np.ndarray
    face_weights: np.ndarray  # (V,) area on the face, which defines the head's frame
    landmarks: np.ndarray
    sellion: np.ndarray  # vertex index
    bodies: np.ndarray  # (B, V, 3) headless, placed under a level head at the origin
    body_triangles: np.ndarray
    hands: np.ndarray  # (H, V, 3) with forearms; the palm at the origin, fingers along z
    hand_triangles: np.ndarray

    def random_face(self, rng: Generator) -> Face:
        weights = rng.normal(0, 1.1, len(self.head_modes)).astype(np.float32)
        vertices = self.head + np.tensordot(weights, self.head_modes, 1)
        # Real faces differ in more ways than Anny's, and none is symmetric.
        mirrored = _folded(vertices)
        for axis in (0, 2):
            vertices[:, axis] += 0.0014 * ripple(mirrored, 0.16, rng)
        vertices[:, 0] += 0.0007 * ripple(mirrored, 0.06, rng)
        vertices[:, 1] += 0.0006 * ripple(vertices, 0.2, rng)
        # A sensor whose depth scale is off shows the same image as a head scaled by as much.
        vertices *= rng.normal(1, 0.02)
        return self._face(vertices)

    def unusual_face(self, rng: Generator) -> Face:
        """Further from Anny's, skull and neck above all, so that a network cannot rely on them."""
        vertices = self.random_face(rng).vertices * rng.normal(1, 0.025, 3)
        mirrored = _folded(vertices)
        off_face = (np.linalg.norm(vertices, axis=1) / 0.15).clip(0, 1.3) ** 2
        for wavelength_m, size_m in ((0.3, 0.004 * off_face), (0.09, 0.0012)):
            shifts = np.column_stack([ripple(mirrored, wavelength_m, rng) for _ in range(3)])
            shifts[:, 1] *= np.tanh(vertices[:, 1] / 0.03)
            vertices += rng.uniform(0.3, 1.2) * (size_m * shifts.T).T
        return self._face(vertices)

    def _face(self, vertices: np.ndarray) -> Face:
        vertices = align_face(vertices, self.head, self.face_weights, int(self.sellion))
        return Face(vertices, self.head_triangles, self.expressions, self.landmarks)


def _folded(vertices: np.ndarray) -> np.ndarray:
    """Both sides on the left, so that a field over them is symmetric."""
    return np.column_stack([vertices[:, 0], np.abs(vertices[:, 1]), vertices[:, 2]])


def align_face(
    vertices: np.ndarray, reference: np.ndarray, weights: np.ndarray, sellion: int
) -> np.ndarray:
    """Into the head frame: turned so that the face best fits the reference, the sellion at 0."""
    shares = weights / weights.sum()
    centred = [points - shares @ points for points in (reference, vertices)]
    rotation = Rotation.align_vectors(*centred, weights=shares)[0]
    return (vertices - vertices[sellion]) @ rotation.as_matrix().T


@cache
def load_anatomy(folder: Path = SHIPPED) -> Anatomy:
    with np.load(folder / ANATOMY) as arrays:
        return Anatomy(
            **{
                name: array.astype(np.float32) if array.dtype == np.float16 else array
                for name, array in arrays.items()
            }
        )
