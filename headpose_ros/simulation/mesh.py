"""Triangle meshes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from headpose_ros.geometry.pose import Pose


@dataclass(frozen=True)
class Mesh:
    vertices: np.ndarray  # (V, 3) metres
    triangles: np.ndarray  # (T, 3) int32
    reflectance: np.ndarray  # (T,) in the infrared, from 0 to 1

    @classmethod
    def plain(cls, vertices: np.ndarray, triangles: np.ndarray, reflectance: float) -> "Mesh":
        return cls(vertices, triangles.astype(np.int32), np.full(len(triangles), reflectance))

    def placed(self, position: np.ndarray, rotation: np.ndarray | None = None) -> "Mesh":
        turned = self.vertices if rotation is None else self.vertices @ rotation.T
        return replace(self, vertices=turned + position)

    def seen_from(self, viewpoint: Pose) -> "Mesh":
        return replace(self, vertices=(self.vertices - viewpoint.position) @ viewpoint.rotation)


def merge(meshes: Iterable[Mesh]) -> Mesh:
    parts = list(meshes)
    starts = np.cumsum([0] + [len(part.vertices) for part in parts]).tolist()
    return Mesh(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.triangles + starts[i] for i, part in enumerate(parts)]),
        np.concatenate([part.reflectance for part in parts]),
    )


def ripple(points: np.ndarray, wavelength_m: float, rng: Generator) -> np.ndarray:
    """A smooth random field of unit variance, for hair, folds and dents."""
    waves = rng.normal(0, 2 * np.pi / wavelength_m / np.sqrt(3), (3, 8))
    phases = (points @ waves + rng.uniform(0, 2 * np.pi, 8)).astype(np.float32)
    return np.sin(phases) @ np.full(8, 0.5)
