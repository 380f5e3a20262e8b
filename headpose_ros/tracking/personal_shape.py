"""Learn the person: shape modes first, then the surface itself, hair included. Memory only."""

import numpy as np

from headpose_ros.tracking import icp
from headpose_ros.tracking.compiled import compiled
from headpose_ros.tracking.geometry import add, cross, unit
from headpose_ros.tracking.head_model import HeadModel
from headpose_ros.tracking.tune import T

# The rows of what has been seen of each point: the mean radius, its weight, and its scatter.
RADIUS, WEIGHT, SCATTER = 0, 1, 2


class ShapeBasis:
    """What every person's shape is built from."""

    def __init__(self, model: HeadModel) -> None:
        self.model = model
        self.variance = (model.spread_m**2 + np.float32(T["spread"] ** 2)).astype(np.float32)
        self.generic = self.surface(model.radii_m, self.variance + (model.modes_m**2).sum(1))
        # A small shift or turn of the whole head changes the radii linearly too, like a mode.
        points, normals = self.generic[icp.POINT : icp.NORMAL].T, self.generic[icp.NORMAL : 6].T
        outward = (normals * model.directions).sum(1, keepdims=True).clip(0.3)
        rigid = np.hstack([normals, np.cross(points, normals)]) / outward
        self.modes = np.ascontiguousarray(np.hstack([rigid, model.modes_m]), np.float32)

    def surface(self, radii_m: np.ndarray, variance: np.ndarray) -> np.ndarray:
        model = self.model
        unsure = variance + (np.float32(T["mobility"]) * model.mobility_m) ** 2
        return _surface(model.directions, model.triangles, radii_m, unsure)


class PersonalShape:
    """One person's surface, in whichever frame ICP has been tracking it.

    That frame may drift from the true head frame. `anchor` is the step back to it, in the head's
    own axes: where both the generic head and the pose network say that the face is.
    """

    def __init__(self, basis: ShapeBasis) -> None:
        self._basis = basis
        self._seen = np.zeros((3, len(basis.variance)), np.float32)
        self._expected_m = basis.model.radii_m
        self._network_weight = np.zeros(6)
        self._network_floor = np.array([T["net_floor_m"]] * 3 + [T["net_floor"]] * 3) ** 2
        self.network_offset = np.zeros(6)  # the mean step from this frame to the network's
        self.anchor = np.zeros(6)
        self.surface = basis.generic
        self.views = 0

    def learn(self, alignment: icp.Alignment, to_network: np.ndarray, variance: np.ndarray) -> None:
        """Adds one view, with the step to the network's pose there and that step's variance."""
        basis = self._basis
        self._network_weight = self._network_weight * (1 - 1 / T["net_memory"]) + 1 / variance
        self.network_offset += (to_network - self.network_offset) / variance / self._network_weight
        _observe(
            self._seen, self.surface, alignment.matches, alignment.noise_m, T["memory"], T["view"]
        )
        self.views += 1
        if self.views <= 4 or self.views % 4 == 0:
            self._fit_modes(alignment.noise_m)
        radii_m, unsure = _blend(self._seen, self._expected_m, basis.variance, T["scatter"])
        self.surface = basis.surface(radii_m, unsure)

    def _fit_modes(self, noise_m: float) -> None:
        basis, radii_m = self._basis, self._basis.model.radii_m
        seen_m, weight = self._seen[RADIUS], self._seen[WEIGHT]
        variance = (
            basis.variance + basis.model.mobility_m**2 + np.float32((T["sys"] * noise_m) ** 2)
        )
        weight = weight / (1 + weight * variance)
        if self.views > 1:
            weight /= 1 + weight * (seen_m - self._expected_m) ** 2 / 4
        weighted = basis.modes.T * (
            weight / np.float32(T["shape_k"] * (noise_m / 0.002) ** T["shape_p"])
        )
        prior = np.ones(basis.modes.shape[1])
        prior[:6] = 1 / (self._network_floor + T["net_k"] / self._network_weight)
        pull = (weighted @ (seen_m - radii_m)).astype(float)
        pull[:6] += prior[:6] * self.network_offset
        amounts = np.linalg.solve(weighted @ basis.modes + np.diag(prior), pull)
        self._expected_m = radii_m + basis.modes @ amounts.astype(np.float32)
        self.anchor = amounts[:6]


@compiled
def _observe(
    seen: np.ndarray,
    surface: np.ndarray,
    matches: np.ndarray,
    noise_m: float,
    memory: float,
    view: float,
) -> None:
    for i in range(seen.shape[1]):
        facing, residual = matches[icp.FACING, i], matches[icp.RESIDUAL, i]
        if facing > 0:
            x, y, z = surface[0, i], surface[1, i], surface[2, i]
            radius = np.sqrt(x * x + y * y + z * z)
            outward = max((x * surface[3, i] + y * surface[4, i] + z * surface[5, i]) / radius, 0.4)
            surprise = residual**2 / (noise_m**2 + surface[icp.VARIANCE, i])
            full = view * facing**2 / noise_m**2
            weight = full / (1 + surprise / 6)
            total = seen[WEIGHT, i] + weight
            seen[RADIUS, i] += (radius + residual / outward - seen[RADIUS, i]) * weight / total
            if seen[WEIGHT, i] > 0:
                excess = min(residual**2, 1e-4) - noise_m**2
                seen[SCATTER, i] += 0.1 * facing * (excess - seen[SCATTER, i])
            seen[WEIGHT, i] = min(total, memory * view / noise_m**2)


@compiled
def _blend(
    seen: np.ndarray, expected_m: np.ndarray, variance: np.ndarray, scatter: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each radius between what was seen and what the modes expect, and its variance."""
    radii_m, unsure = np.empty_like(expected_m), np.empty_like(variance)
    for i in range(len(radii_m)):
        left = variance[i] / (1 + variance[i] * seen[WEIGHT, i])
        radii_m[i] = expected_m[i] + left * seen[WEIGHT, i] * (seen[RADIUS, i] - expected_m[i])
        unsure[i] = left + scatter * max(seen[SCATTER, i], 0)
    return radii_m, unsure


@compiled
def _surface(
    directions: np.ndarray, triangles: np.ndarray, radii_m: np.ndarray, variance: np.ndarray
) -> np.ndarray:
    surface = np.zeros((icp.SURFACE_ROWS, len(radii_m)), np.float32)
    for i in range(len(radii_m)):
        surface[icp.VARIANCE, i] = variance[i]
        for axis in range(3):
            surface[axis, i] = directions[i, axis] * radii_m[i]
    for t in range(len(triangles)):
        i, j, k = np.uint32(triangles[t, 0]), np.uint32(triangles[t, 1]), np.uint32(triangles[t, 2])
        a, b, c = _column(surface, 0, i), _column(surface, 0, j), _column(surface, 0, k)
        facet = cross(add(b, a, -1.0), add(c, a, -1.0))
        for axis in range(3):
            surface[icp.NORMAL + axis, i] += facet[axis]
            surface[icp.NORMAL + axis, j] += facet[axis]
            surface[icp.NORMAL + axis, k] += facet[axis]
    for i in range(len(radii_m)):
        surface[3, i], surface[4, i], surface[5, i] = unit(_column(surface, 3, np.uint32(i)))
    return surface


@compiled
def _column(rows: np.ndarray, first: int, i: np.uint32) -> tuple[float, float, float]:
    return (
        np.float64(rows[first, i]),
        np.float64(rows[first + 1, i]),
        np.float64(rows[first + 2, i]),
    )
