"""From a radius along each of the head model's directions to the points and normals ICP needs."""

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import Vector, add, cross, unit
from headpose_ros.tracking import tuning
from headpose_ros.tracking.shape.head_model import HeadModel

# The rows of a surface, whose columns are its points, in the head's axes and from its centre.
POINT, NORMAL, VARIANCE, SURFACE_ROWS = 0, 3, 6, 7


class ShapeBasis:
    """What every person's shape is built from."""

    def __init__(self, model: HeadModel) -> None:
        self.model = model
        self.variance = model.spread_m**2 + np.float32(tuning.SURFACE_SIGMA_M**2)
        self.mobility_variance = (np.float32(tuning.MEAN_ERROR_TO_SIGMA) * model.mobility_m) ** 2
        self.generic = self.surface(model.radii_m, self.variance + (model.modes_m**2).sum(1))
        # A small shift or turn of the whole head changes the radii linearly too, like a mode.
        points, normals = self.generic[POINT:NORMAL].T, self.generic[NORMAL:VARIANCE].T
        outward = (normals * model.directions).sum(1, keepdims=True).clip(0.3)
        rigid = np.hstack([normals, np.cross(points, normals)]) / outward
        # Hair or a helmet lifts the whole scalp, which must not be taken for a turn of the head.
        lift_m = (model.spread_m[:, None] - tuning.SURFACE_SIGMA_M).clip(0)
        modes = np.hstack([rigid, model.modes_m, lift_m, lift_m * model.directions])
        self.modes = np.ascontiguousarray(modes.T, np.float32)

    def surface(self, radii_m: np.ndarray, variance: np.ndarray) -> np.ndarray:
        model = self.model
        return _surface(
            model.directions, model.triangles, radii_m, variance + self.mobility_variance
        )


@compiled
def _surface(
    directions: np.ndarray, triangles: np.ndarray, radii_m: np.ndarray, variance: np.ndarray
) -> np.ndarray:
    surface = np.zeros((SURFACE_ROWS, len(radii_m)), np.float32)
    for i in range(len(radii_m)):
        surface[VARIANCE, i] = variance[i]
        for axis in range(3):
            surface[axis, i] = directions[i, axis] * radii_m[i]
    for t in range(len(triangles)):
        p, q, r = np.uint32(triangles[t, 0]), np.uint32(triangles[t, 1]), np.uint32(triangles[t, 2])
        a, b, c = _column(surface, 0, p), _column(surface, 0, q), _column(surface, 0, r)
        facet = cross(add(b, a, -1.0), add(c, a, -1.0))
        for axis in range(3):
            surface[NORMAL + axis, p] += facet[axis]
            surface[NORMAL + axis, q] += facet[axis]
            surface[NORMAL + axis, r] += facet[axis]
    for i in range(len(radii_m)):
        surface[3, i], surface[4, i], surface[5, i] = unit(_column(surface, 3, np.uint32(i)))
    return surface


@compiled
def _column(rows: np.ndarray, first: int, i: np.uint32) -> Vector:
    return (
        np.float64(rows[first, i]),
        np.float64(rows[first + 1, i]),
        np.float64(rows[first + 2, i]),
    )
