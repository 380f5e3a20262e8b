"""Small-matrix arithmetic for compiled code, where SciPy cannot go and BLAS costs more to call."""

import numpy as np

from headpose_ros.compiled import compiled

Vector = tuple[float, float, float]


@compiled
def add(a: Vector, b: Vector, times: float) -> Vector:
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


@compiled
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@compiled
def unit(a: Vector) -> Vector:
    scale = 1 / np.sqrt(dot(a, a) + 1e-30)
    return a[0] * scale, a[1] * scale, a[2] * scale


@compiled
def turned(rotation: np.ndarray, a: Vector) -> Vector:
    return (
        rotation[0, 0] * a[0] + rotation[0, 1] * a[1] + rotation[0, 2] * a[2],
        rotation[1, 0] * a[0] + rotation[1, 1] * a[1] + rotation[1, 2] * a[2],
        rotation[2, 0] * a[0] + rotation[2, 1] * a[1] + rotation[2, 2] * a[2],
    )


@compiled
def product(a: np.ndarray, b: np.ndarray, transpose_b: bool) -> np.ndarray:
    result = np.zeros((len(a), len(a)))
    for i in range(len(a)):
        for j in range(len(a)):
            for k in range(len(a)):
                result[i, j] += a[i, k] * (b[j, k] if transpose_b else b[k, j])
    return result


@compiled
def inverse(matrix: np.ndarray) -> np.ndarray:
    """Of a positive definite matrix, which needs no pivoting."""
    result, size = matrix.copy(), len(matrix)
    for pivot in range(size):
        scale = 1 / result[pivot, pivot]
        result[pivot, pivot] = 1
        for j in range(size):
            result[pivot, j] *= scale
        for i in range(size):
            if i != pivot:
                factor, result[i, pivot] = result[i, pivot], 0
                for j in range(size):
                    result[i, j] -= factor * result[pivot, j]
    return result


@compiled
def applied(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    result = np.zeros(len(matrix))
    for i in range(len(matrix)):
        for j in range(len(vector)):
            result[i] += matrix[i, j] * vector[j]
    return result


@compiled
def normal_equations(
    jacobian: np.ndarray, weights: np.ndarray, residuals: np.ndarray, scale: float
) -> tuple[np.ndarray, np.ndarray]:
    """JᵀWJ and JᵀWr, times `scale`, from float32 with one row of `jacobian` for each unknown."""
    size, lanes = len(jacobian), np.empty(128, np.float32)
    information, pull, weighted = np.empty((size, size)), np.empty(size), np.empty_like(weights)
    for i in range(size):
        for k in range(len(weights)):
            weighted[k] = weights[k] * jacobian[i, k]
        pull[i] = scale * _long_dot(weighted, residuals, lanes)
        for j in range(i + 1):
            information[i, j] = information[j, i] = scale * _long_dot(weighted, jacobian[j], lanes)
    return information, pull


@compiled
def _long_dot(a: np.ndarray, b: np.ndarray, lanes: np.ndarray) -> float:
    """Many running sums, which a processor adds side by side, in an order that never varies."""
    for i in range(len(lanes)):
        lanes[i] = 0
    for start in range(0, len(a), len(lanes)):
        for i in range(min(len(lanes), len(a) - start)):
            at = np.uint64(start + i)
            lanes[i] += a[at] * b[at]
    total = 0.0
    for i in range(0, len(lanes), 4):
        total += (lanes[i] + lanes[i + 1]) + (lanes[i + 2] + lanes[i + 3])
    return total


@compiled
def rotation_matrix(turn: Vector) -> np.ndarray:
    """Rodrigues' formula."""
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
