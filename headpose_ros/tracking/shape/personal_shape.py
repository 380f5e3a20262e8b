"""Learn the person: shape modes first, then the surface itself, hair included. Memory only."""

import math

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import applied, inverse, normal_equations
from headpose_ros.tracking.depth import icp
from headpose_ros.tracking.filtering.estimate import Estimate, in_child, step_between
from headpose_ros.tracking.shape.surface import ShapeBasis

# The rows of what has been seen of each point: the mean radius, its weight, and its scatter.
RADIUS, WEIGHT, SCATTER = 0, 1, 2

FIRST_NOISE_M = 0.003
NEW_VIEW_RAD, NEW_VIEW_S = 0.035, 0.3
FIT_EVERY_VIEWS = 4
REMEMBERED_VIEWS = 40
REMEMBERED_NETWORK_VIEWS = 200

# Errors are not independent. This many points, at the usual noise, share one of the surface's,
# and the network errs alike on all views of one person.
POINTS_PER_SHAPE_ERROR = 12
NETWORK_BIAS = np.array([0.003] * 3 + [0.025] * 3)

UNMOVED = Estimate(np.zeros(3), np.eye(3), np.eye(6))


class PersonalShape:
    """One person's surface, in whichever frame ICP has been tracking it.

    That frame may drift from the true head frame. `anchor` is the step back to it, in the head's
    own axes: where the generic head and the pose network together say that the face is.
    """

    def __init__(self, basis: ShapeBasis) -> None:
        self.basis = basis
        self.surface = basis.generic
        self.noise_m = FIRST_NOISE_M  # of the readings about the surface
        self.anchor = np.zeros(6)
        self.network_offset = np.zeros(6)  # the mean step from this frame to the network's
        self._network_weight = np.zeros(6)
        self._seen = np.zeros((3, len(basis.variance)), np.float32)
        self._expected_m = basis.model.radii_m
        self._views, self._last_view, self._last_view_at = 0, UNMOVED, -math.inf

    @property
    def is_settled(self) -> bool:
        return self._views > FIT_EVERY_VIEWS

    def learn(self, alignment: icp.Alignment, network: Estimate, stamp: float) -> None:
        self.noise_m, pose = alignment.noise_m, alignment.estimate
        # A still head shows the same errors in every frame, which must not count as evidence.
        turned_rad = math.hypot(*step_between(self._last_view, pose)[3:].tolist())
        if turned_rad < NEW_VIEW_RAD and stamp - self._last_view_at < NEW_VIEW_S:
            return
        self._last_view, self._last_view_at = pose, stamp

        self._note_network(in_child(network, pose.centre, pose.rotation))
        _observe(self._seen, self.surface, alignment.matches, self.noise_m)
        self._views += 1
        if not self.is_settled or self._views % FIT_EVERY_VIEWS == 0:
            self._fit_modes()
        self.surface = self.basis.surface(
            *_blend(self._seen, self._expected_m, self.basis.variance)
        )

    def _note_network(self, network: Estimate) -> None:
        """Averages the network's pose in this frame, trusting its outliers less."""
        news = step_between(UNMOVED, network) - self.network_offset
        weight = 1 / (network.covariance.diagonal() + 0.1 * news**2 * (self._views > 0))
        self._network_weight = self._network_weight * (1 - 1 / REMEMBERED_NETWORK_VIEWS) + weight
        self.network_offset += news * weight / self._network_weight

    def _fit_modes(self) -> None:
        """The modes and the anchor that explain all that was seen, with the network as a prior."""
        basis, radii_m = self.basis, self.basis.model.radii_m
        seen_m, weight = self._seen[RADIUS], self._seen[WEIGHT]
        # Half of the sensor's noise is distortion, which no number of views averages away.
        variance = basis.variance + basis.mobility_variance + np.float32(self.noise_m**2 / 4)
        weight = weight / (1 + weight * variance)
        if self._views > 1:
            weight /= 1 + weight * (seen_m - self._expected_m) ** 2 / 4
        independence = icp.USUAL_NOISE_M / self.noise_m / POINTS_PER_SHAPE_ERROR
        information, pull = normal_equations(basis.modes, weight, seen_m - radii_m, independence)
        prior = np.ones(len(basis.modes))
        prior[:6] = 1 / (NETWORK_BIAS**2 + 1 / self._network_weight)
        pull[:6] += prior[:6] * self.network_offset
        amounts = applied(inverse(information + np.diag(prior)), pull)
        # Not a matrix product, which would wake BLAS's threads.
        self._expected_m = radii_m + np.einsum("k,kn->n", amounts.astype(np.float32), basis.modes)
        self.anchor = amounts[:6]


@compiled
def _observe(seen: np.ndarray, surface: np.ndarray, matches: np.ndarray, noise_m: float) -> None:
    for i in range(seen.shape[1]):
        facing, residual = matches[icp.FACING, i], matches[icp.RESIDUAL, i]
        if facing > 0:
            x, y, z = surface[0, i], surface[1, i], surface[2, i]
            radius = np.sqrt(x * x + y * y + z * z)
            outward = max((x * surface[3, i] + y * surface[4, i] + z * surface[5, i]) / radius, 0.4)
            surprise = residual**2 / (noise_m**2 + surface[icp.VARIANCE, i])
            weight = facing**2 / noise_m**2 / (1 + surprise / 6)
            total = seen[WEIGHT, i] + weight
            seen[RADIUS, i] += (radius + residual / outward - seen[RADIUS, i]) * weight / total
            if seen[WEIGHT, i] > 0:
                excess = min(residual**2, 1e-4) - noise_m**2
                seen[SCATTER, i] += 0.1 * facing * (excess - seen[SCATTER, i])
            seen[WEIGHT, i] = min(total, REMEMBERED_VIEWS / noise_m**2)


@compiled
def _blend(
    seen: np.ndarray, expected_m: np.ndarray, variance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each radius between what was seen and what the modes expect, and its variance."""
    radii_m, unsure = np.empty_like(expected_m), np.empty_like(variance)
    for i in range(len(radii_m)):
        left = variance[i] / (1 + variance[i] * seen[WEIGHT, i])
        radii_m[i] = expected_m[i] + left * seen[WEIGHT, i] * (seen[RADIUS, i] - expected_m[i])
        unsure[i] = left + max(seen[SCATTER, i], 0)
    return radii_m, unsure
