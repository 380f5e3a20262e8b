"""Distils the simulator's heads into the head model that ICP uses."""

from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull

from headpose_ros.simulation.anatomy import Anatomy
from headpose_ros.simulation.headwear import HEADWEAR, skull_radii
from headpose_ros.simulation.mesh import Mesh, merge
from headpose_ros.simulation.person import random_expression
from headpose_ros.simulation.renderer import outer_radii
from headpose_ros.tracking.shape.head_model import CENTRE_M

MODE_COUNT = 26
FACE_SPACING_RAD, SKULL_SPACING_RAD = 0.048, 0.095
FACE_AXIS, FACE_RAD = np.array([0.99, 0, -0.14]), np.radians(52)
NECK_AXIS, NECK_RAD = np.array([-0.34, 0, -0.94]), np.radians(56)


def bake_head_model(anatomy: Anatomy, path: Path, seed: int, count: int = 400) -> None:
    rng = np.random.default_rng(seed)
    directions, triangles = _directions()
    bare, hairy, moved, landmarks = [], [], [], []
    for _ in range(count):
        face = anatomy.random_face(rng)
        skull = skull_radii(face)
        worn = (HEADWEAR[name] for name in ("hair", "beard"))
        hair = [grow(skull, rng) for grow, share in worn if rng.random() < share]
        head = merge([Mesh.plain(face.vertices, face.triangles, 1), *hair])
        grimace = face.vertices + np.tensordot(random_expression(face, rng), face.expressions, 1)
        bare.append(outer_radii(face.vertices - CENTRE_M, face.triangles, directions))
        hairy.append(outer_radii(head.vertices - CENTRE_M, head.triangles, directions))
        moved.append(outer_radii(grimace - CENTRE_M, face.triangles, directions))
        landmarks.append(face.vertices[face.landmarks] - CENTRE_M)

    # A ray that slips through the lips or an eye says nothing of the surface.
    typical = np.median(bare, 0)
    deviations = np.where(np.abs(bare - typical) < 0.03, bare - typical, 0)
    mean = deviations.mean(0)
    weights, strengths, modes = np.linalg.svd(deviations - mean, full_matrices=False)
    modes = modes[:MODE_COUNT] * strengths[:MODE_COUNT, None]
    unexplained = deviations - mean - weights[:, :MODE_COUNT] @ modes
    hair_m = np.subtract(hairy, bare).clip(0, 0.05)
    np.savez_compressed(
        path,
        directions=directions.astype(np.float32),
        triangles=triangles,
        radii_m=(typical + mean + np.median(hair_m, 0)).astype(np.float32),
        modes_m=np.ascontiguousarray(modes.T / np.sqrt(count), np.float32),
        spread_m=np.sqrt(unexplained.var(0) + hair_m.var(0)).astype(np.float32),
        mobility_m=np.abs(np.subtract(moved, bare)).clip(0, 0.02).mean(0).astype(np.float32),
        landmarks_m=np.mean(landmarks, 0),
    )


def _directions() -> tuple[np.ndarray, np.ndarray]:
    """Close together on the face, further apart on the skull, and none down the neck."""
    fine, coarse = _spiral(FACE_SPACING_RAD), _spiral(SKULL_SPACING_RAD)
    fine = fine[fine @ FACE_AXIS > np.cos(FACE_RAD)]
    coarse = coarse[coarse @ FACE_AXIS < np.cos(FACE_RAD + FACE_SPACING_RAD / 2)]
    directions = np.vstack([fine, coarse[coarse @ NECK_AXIS < np.cos(NECK_RAD)]])
    triangles = ConvexHull(directions).simplices
    inward = np.linalg.det(directions[triangles]) < 0
    triangles[inward] = triangles[inward, ::-1]
    middles = directions[triangles].mean(1)
    return directions, triangles[np.linalg.norm(middles, axis=1) > 0.98].astype(np.int32)


def _spiral(spacing_rad: float) -> np.ndarray:
    """Evenly spread unit vectors, on a Fibonacci spiral about x."""
    count = round(4 * np.pi / spacing_rad**2)
    x = 1 - (2 * np.arange(count) + 1) / count
    around = np.arange(count) * np.pi * (3 - np.sqrt(5))
    return np.column_stack([x, *(np.sqrt(1 - x**2) * f(around) for f in (np.cos, np.sin))])
