"""Rotation vectors and matrices for compiled code: the exponential map of SO(3), and its log."""

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import Vector, add, dot, unit


@compiled
def rotation_matrix(turn: Vector) -> np.ndarray:
    """Rodrigues' formula: R = cos θ I + sin θ [a]× + (1 − cos θ) a aᵀ."""
    angle, axis = np.sqrt(dot(turn, turn)), unit(turn)
    rotation = np.empty((3, 3))
    for i in range(3):
        for j in range(3):
            rotation[i, j] = (1 - np.cos(angle)) * axis[i] * axis[j]
    for i in range(3):
        rotation[i, i] += np.cos(angle)
        rotation[(i + 2) % 3, (i + 1) % 3] += np.sin(angle) * axis[i]
        rotation[(i + 1) % 3, (i + 2) % 3] -= np.sin(angle) * axis[i]
    return rotation


@compiled
def rotation_vector(r: np.ndarray) -> Vector:
    """The inverse of `rotation_matrix`."""
    skew = (r[2, 1] - r[1, 2], r[0, 2] - r[2, 0], r[1, 0] - r[0, 1])
    angle = np.arctan2(np.sqrt(dot(skew, skew)), r[0, 0] + r[1, 1] + r[2, 2] - 1)
    if angle > 3.14159:  # the skew part vanishes at half a turn; the axis is then a column of r + 1
        i = 0 if r[0, 0] >= max(r[1, 1], r[2, 2]) else 1 if r[1, 1] >= r[2, 2] else 2
        skew = (r[0, i] + (i == 0), r[1, i] + (i == 1), r[2, i] + (i == 2))
    return add((0.0, 0.0, 0.0), unit(skew), angle)
