"""Test heads from ICT-FaceKit (USC ICT, MIT), which is built from scans and never trained on."""

from functools import cache
from pathlib import Path

import numpy as np

from headpose_ros.simulation.anatomy import Face

SELLION_VERTEX = 978
TO_HEAD_AXES = [2, 0, 1]
LANDMARKS_OF_68 = [36, 45, 30, 48, 54]


@cache
def _face_kit(data: Path) -> dict[str, np.ndarray]:
    with np.load(data / "heads" / "ict_facekit.npz") as arrays:
        return dict(arrays) | {"identity_modes": arrays["identity_modes"].astype(np.float32)}


def scanned_face(data: Path, rng: np.random.Generator) -> Face:
    kit = _face_kit(data)
    weights = rng.standard_normal(len(kit["identity_modes"]), np.float32)
    vertices = (kit["neutral"] + np.tensordot(weights, kit["identity_modes"], 1)).astype(float)
    jaw = kit["expression_modes"][kit["expression_names"] == "jawOpen"].astype(np.float32)
    return Face(
        (vertices - vertices[SELLION_VERTEX])[:, TO_HEAD_AXES],
        kit["triangles"],
        np.ascontiguousarray(jaw[..., TO_HEAD_AXES]),
        kit["landmarks68"][LANDMARKS_OF_68],
    )
