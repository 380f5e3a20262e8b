"""Test heads from ICT-FaceKit, which is built from scans and never trained on."""

from pathlib import Path

import numpy as np

from headpose_ros.evaluation.accuracy.face_kit import load_face_kit
from headpose_ros.simulation.anatomy import Face

SELLION_VERTEX = 978
LANDMARK_VERTICES = np.array([1507, 3721, 4857, 5708, 6213])  # eyes, nose and mouth's corners
TO_HEAD_AXES = [2, 0, 1]


def scanned_face(data: Path, rng: np.random.Generator) -> Face:
    kit = load_face_kit(data)
    weights = rng.standard_normal(len(kit.identity_modes), np.float32)
    vertices = (kit.neutral + np.tensordot(weights, kit.identity_modes, 1)).astype(float)
    return Face(
        (vertices - vertices[SELLION_VERTEX])[:, TO_HEAD_AXES],
        kit.triangles,
        np.ascontiguousarray(kit.jaw_open[..., TO_HEAD_AXES]),
        LANDMARK_VERTICES,
    )
