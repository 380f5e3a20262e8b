"""Small-matrix arithmetic for compiled code, where SciPy cannot go and BLAS costs more to call."""

import numpy as np

from headpose_ros.compiled import compiled

Vector = tuple[float, float, float]

_LANES, _PRODUCTS_A_STORE = 64, 4  # of a long sum


@compiled
def add(a: Vector, b: Vector, times: float) -> Vector:
    """a + times · b"""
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
def rotate(rotation: np.ndarray, a: Vector) -> Vector:
    return (
        rotation[0, 0] * a[0] + rotation[0, 1] * a[1] + rotation[0, 2] * a[2],
        rotation[1, 0] * a[0] + rotation[1, 1] * a[1] + rotation[1, 2] * a[2],
        rotation[2, 0] * a[0] + rotation[2, 1] * a[1] + rotation[2, 2] * a[2],
    )


@compiled
def matmul(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A B"""
    result = np.zeros((len(a), b.shape[1]))
    for i in range(len(a)):
        for k in range(len(b)):
            for j in range(b.shape[1]):
                result[i, j] += a[i, k] * b[k, j]
    return result


@compiled
def matvec(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """A v"""
    result = np.zeros(len(matrix))
    for i in range(len(matrix)):
        for j in range(len(vector)):
            result[i] += matrix[i, j] * vector[j]
    return result


@compiled
def transpose(matrix: np.ndarray) -> np.ndarray:
    result = np.empty((matrix.shape[1], len(matrix)))
    for i in range(len(matrix)):
        for j in range(len(result)):
            result[j, i] = matrix[i, j]
    return result


@compiled
def plus(a: np.ndarray, b: np.ndarray, times: float) -> np.ndarray:
    """A + times · B. Numba takes far longer to compile the same as an expression of arrays."""
    result = a.copy()
    for i in range(a.size):
        result.flat[i] += times * b.flat[i]
    return result


@compiled
def propagate(jacobian: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """J P Jᵀ: the covariance of J x, where P is that of x."""
    return matmul(matmul(jacobian, covariance), transpose(jacobian))


@compiled
def invert(matrix: np.ndarray) -> tuple[np.ndarray, float]:
    """A⁻¹ and log |A|, by Gauss-Jordan elimination. A positive definite A needs no pivoting."""
    result, size, determinant = matrix.copy(), len(matrix), 1.0
    for pivot in range(size):
        determinant *= result[pivot, pivot]
        scale = 1 / result[pivot, pivot]
        result[pivot, pivot] = 1
        for j in range(size):
            result[pivot, j] *= scale
        for i in range(size):
            if i != pivot:
                factor, result[i, pivot] = result[i, pivot], 0
                for j in range(size):
                    result[i, j] -= factor * result[pivot, j]
    return result, np.log(determinant)


@compiled
def inverse(matrix: np.ndarray) -> np.ndarray:
    return invert(matrix)[0]


@compiled
def quadratic_form(matrix: np.ndarray, vector: np.ndarray) -> float:
    """vᵀ A v"""
    total = 0.0
    for i in range(len(vector)):
        for j in range(len(vector)):
            total += vector[i] * matrix[i, j] * vector[j]
    return total


@compiled
def normal_equations(
    jacobian: np.ndarray, weights: np.ndarray, residuals: np.ndarray, scale: float
) -> tuple[np.ndarray, np.ndarray]:
    """JᵀWJ and JᵀWr, times `scale`, from float32 with one row of `jacobian` for each unknown."""
    size, lanes = len(jacobian), np.empty(_LANES, np.float32)
    information, gradient, weighted = np.empty((size, size)), np.empty(size), np.empty_like(weights)
    for i in range(size):
        for k in range(len(weights)):
            weighted[k] = weights[k] * jacobian[i, k]
        gradient[i] = scale * _long_dot(weighted, residuals, lanes)
        for j in range(i + 1):
            information[i, j] = information[j, i] = scale * _long_dot(weighted, jacobian[j], lanes)
    return information, gradient


@compiled
def _long_dot(a: np.ndarray, b: np.ndarray, lanes: np.ndarray) -> float:
    """Many running sums, which a processor adds side by side, in an order that never varies."""
    block = _LANES * _PRODUCTS_A_STORE
    in_blocks = len(a) // block * block
    for i in range(_LANES):
        lanes[i] = 0
    for start in range(0, in_blocks, block):
        for i in range(_LANES):
            lane = lanes[i]
            for product in range(_PRODUCTS_A_STORE):
                at = np.uint64(start + product * _LANES + i)
                lane += a[at] * b[at]
            lanes[i] = lane
    for start in range(in_blocks, len(a), _LANES):
        for i in range(min(_LANES, len(a) - start)):
            at = np.uint64(start + i)
            lanes[i] += a[at] * b[at]
    total = 0.0
    for i in range(0, _LANES, 4):
        total += (lanes[i] + lanes[i + 1]) + (lanes[i + 2] + lanes[i + 3])
    return total
