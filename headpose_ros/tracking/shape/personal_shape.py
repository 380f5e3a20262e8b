"""Learns one person's surface: shape modes first, then each radius, hair included."""

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import inverse, matvec, normal_equations
from headpose_ros.tracking import tuning
from headpose_ros.tracking.depth import icp
from headpose_ros.tracking.shape.surface import VARIANCE, ShapeBasis

# The rows of what has been seen of each point: the mean radius, its weight, and its scatter.
RADIUS, WEIGHT, SCATTER = 0, 1, 2


class PersonalShape:
    """One person's surface, in whichever frame ICP has been tracking it.

    That frame may drift from the true head frame. `anchor` is the step back to it, in the head's
    own axes: where the generic head and the pose network together say that the face is.
    """

    def __init__(self, basis: ShapeBasis) -> None:
        self.basis, self.surface = basis, basis.generic
        self.noise_m = 3 * tuning.SURFACE_SIGMA_M  # of the readings about the surface
        self.anchor, self.anchor_variance = np.zeros(6), np.zeros(6)
        self.novelty = 1.0  # the last view's share in all that is known of the points in it
        self._seen = np.zeros((3, len(basis.variance)), np.float32)
        self._expected_m = basis.model.radii_m
        self._views = 0

    @property
    def is_settled(self) -> bool:
        return self._views > tuning.VIEWS_A_FIT

    def learn(
        self, alignment: icp.Alignment, anchor_prior: np.ndarray, prior_variance: np.ndarray
    ) -> None:
        """From a view that is unlike the last one."""
        matched = alignment.points, alignment.matches
        self.novelty = _observe(self._seen, self.surface, *matched, self.noise_m)
        self._views += 1
        if not self.is_settled or self._views % tuning.VIEWS_A_FIT == 0:
            self._fit_modes(anchor_prior, prior_variance)
        self.surface = self.basis.surface(
            *_blend(self._seen, self._expected_m, self.basis.variance)
        )

    def _fit_modes(self, anchor_prior: np.ndarray, prior_variance: np.ndarray) -> None:
        """The anchor and the modes' amounts that best explain all that was seen."""
        basis, radii_m = self.basis, self.basis.model.radii_m
        seen_m, weight = self._seen[RADIUS], self._seen[WEIGHT]
        # Half of the sensor's noise is distortion, which no number of views averages away.
        variance = basis.variance + basis.mobility_variance + np.float32(self.noise_m**2 / 4)
        weight = weight / (1 + weight * variance)
        if self._views > 1:
            weight /= 1 + weight * (seen_m - self._expected_m) ** 2 / 4
        share = icp.independent_share(self.noise_m)
        information, gradient = normal_equations(basis.modes, weight, seen_m - radii_m, share)
        prior_information = np.ones(len(basis.modes))  # each mode is one standard deviation
        prior_information[:6] = 1 / prior_variance
        gradient[:6] += anchor_prior / prior_variance
        covariance = inverse(information + np.diag(prior_information))
        amounts = matvec(covariance, gradient)
        # Not a matrix product, which would wake BLAS's threads.
        self._expected_m = radii_m + np.einsum("k,kn->n", amounts.astype(np.float32), basis.modes)
        self.anchor, self.anchor_variance = amounts[:6], covariance.diagonal()[:6]


@compiled
def _observe(
    seen: np.ndarray, surface: np.ndarray, points: np.ndarray, matches: np.ndarray, noise_m: float
) -> float:
    """Adds each reading to the running mean of its point's radius, with a Cauchy weight. Returns
    their mean share in those means."""
    shares, count = 0.0, 1e-9
    for match, i in enumerate(points):
        facing, residual = matches[icp.FACING, match], matches[icp.RESIDUAL, match]
        if facing > 0:
            x, y, z = surface[0, i], surface[1, i], surface[2, i]
            radius = np.sqrt(x * x + y * y + z * z)
            outward = (x * surface[3, i] + y * surface[4, i] + z * surface[5, i]) / radius
            read_m = radius + residual / max(outward, tuning.LEAST_FACING)
            chi2 = residual**2 / (noise_m**2 + surface[VARIANCE, i])
            weight = facing**2 / noise_m**2 / (1 + chi2 / tuning.OUTLIER_CHI2)
            total = seen[WEIGHT, i] + weight + 1e-9
            seen[RADIUS, i] += (read_m - seen[RADIUS, i]) * weight / total
            # What goes on moving, like a mouth or loose hair, must count less in ICP.
            excess = min(residual**2, (tuning.DEPTH_EDGE_M / 2) ** 2) - noise_m**2
            known = min(seen[WEIGHT, i] * noise_m**2 * 10, 1.0)
            seen[SCATTER, i] += 0.1 * known * facing * (excess - seen[SCATTER, i])
            seen[WEIGHT, i] = min(total, tuning.REMEMBERED_VIEWS / noise_m**2)
            shares, count = shares + weight / total, count + 1
    return shares / count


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
