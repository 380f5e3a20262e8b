"""Robust point-to-plane ICP of a head's surface against a crop.

Every weight changes smoothly with the pose, so that a rounding error cannot grow.
"""

from typing import NamedTuple

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import normal_equations, transpose
from headpose_ros.tracking import tuning
from headpose_ros.tracking.depth.crop import CROP_PX, Crop
from headpose_ros.tracking.filtering.estimate import (
    UNINFORMATIVE,
    Estimate,
    gauss_newton,
    rotated,
    step_between,
)
from headpose_ros.tracking.shape.surface import VARIANCE

# The rows of a match: six of each point's Jacobian, how far the reading lies outside it, and how
# squarely the camera sees it, which is 0 where there is no reliable reading.
RESIDUAL, FACING, MATCH_ROWS = 6, 7, 8
MOST_ITERATIONS = 4


class Alignment(NamedTuple):
    """Both poses are in the optical frame."""

    posterior: Estimate  # from the depth and the prior
    likelihood: (
        Estimate  # from the depth alone, which gives the posterior when fused with the prior
    )
    matches: np.ndarray  # (MATCH_ROWS, N)
    noise_m: float  # of the readings about the surface
    support: float  # how many points found a reading that fits


@compiled
def align(
    surface: np.ndarray, crop: Crop, start: Estimate, prior: Estimate, noise_m: float
) -> Alignment:
    """Gauss-Newton from `start`, with the depth weighed against the prior by the noise it shows."""
    to_crop, depth = transpose(crop.rotation), _without_edges(crop.depth)
    pose, prior = rotated(start, to_crop), rotated(prior, to_crop)
    for iteration in range(MOST_ITERATIONS):
        matches = _match(surface, depth, crop.focal_px, pose)
        # The first step must reach further than the noise does.
        scale_m = noise_m + (tuning.SURFACE_SIGMA_M if iteration == 0 else 0.0)
        weights, noise_m, support = _weigh(matches, surface[VARIANCE], scale_m)
        # A sensor this noisy also smears the nose away.
        share = independent_share(noise_m) / (1 + (noise_m / tuning.FEATURELESS_NOISE_M) ** 6)
        information, gradient = normal_equations(matches[:6], weights, matches[RESIDUAL], share)
        before, pose = pose, gauss_newton(pose, prior, information, gradient)
        step = step_between(before, pose)
        if iteration > 0 and step[3] ** 2 + step[4] ** 2 + step[5] ** 2 < tuning.CONVERGED_RAD**2:
            break
    no_prior = Estimate(pose.centre, pose.rotation, UNINFORMATIVE.copy())
    likelihood = rotated(gauss_newton(before, no_prior, information, gradient), crop.rotation)
    return Alignment(rotated(pose, crop.rotation), likelihood, matches, noise_m, support)


@compiled
def independent_share(noise_m: float) -> float:
    """Neighbouring points share their errors, the more so the noisier the sensor is."""
    return tuning.INDEPENDENT_NOISE_M / noise_m


@compiled
def _without_edges(depth: np.ndarray) -> np.ndarray:
    """With 0 on both sides of each step in depth, since sensors lie there."""
    kept, edge_m = np.zeros_like(depth), np.float32(tuning.DEPTH_EDGE_M)
    for row in range(1, CROP_PX - 1):
        above, here, below, out = depth[row - 1], depth[row], depth[row + 1], kept[row]
        for i in range(1, CROP_PX - 1):
            z = here[i]
            across = (abs(here[i - 1] - z) < edge_m) & (abs(here[i + 1] - z) < edge_m)
            down = (abs(above[i] - z) < edge_m) & (abs(below[i] - z) < edge_m)
            out[i] = z if across & down else np.float32(0)
    return kept


@compiled
def _match(surface: np.ndarray, depth: np.ndarray, focal_px: float, pose: Estimate) -> np.ndarray:
    """Pairs each point with the reading on its own line of sight.

    For a point with the arm a and the normal n, the residual is the gap along n, and its Jacobian
    is [n, a × n].
    """
    f, count = np.float32, surface.shape[1]
    matches = np.empty((MATCH_ROWS, count), np.float32)
    turned = np.empty((6, count), np.float32)  # a and n in the camera's axes
    for row in range(6):
        r, first = pose.rotation[row % 3], row // 3 * 3
        a, b, c = f(r[0]), f(r[1]), f(r[2])
        xs, ys, zs, out = surface[first], surface[first + 1], surface[first + 2], turned[row]
        for i in range(count):
            out[i] = a * xs[i] + b * ys[i] + c * zs[i]
    cx, cy, cz = f(pose.centre[0]), f(pose.centre[1]), f(pose.centre[2])
    focal, middle = f(focal_px), f((CROP_PX - 1) / 2)
    for i in range(count):
        ax, ay, az = turned[0, i], turned[1, i], turned[2, i]
        nx, ny, nz = turned[3, i], turned[4, i], turned[5, i]
        nearness = f(1) / (az + cz)
        x, y = (ax + cx) * nearness, (ay + cy) * nearness
        cosine, residual, facing = -(nx * x + ny * y + nz), f(0), f(0)
        u, v = x * focal + middle, y * focal + middle
        if cosine > f(tuning.LEAST_FACING) and min(u, v) >= 0 and max(u, v) < f(CROP_PX - 1):
            gap, coverage = _gap(depth, u, v, az + cz)
            fading_in = min(cosine / f(tuning.LEAST_FACING / 4) - f(4), f(1))
            residual, facing = gap * cosine, cosine * coverage * fading_in
        matches[0, i], matches[1, i], matches[2, i] = nx, ny, nz
        matches[3, i] = ay * nz - az * ny
        matches[4, i] = az * nx - ax * nz
        matches[5, i] = ax * ny - ay * nx
        matches[RESIDUAL, i], matches[FACING, i] = residual, facing
    return matches


@compiled
def _gap(depth: np.ndarray, u: float, v: float, z: float) -> tuple[np.float32, np.float32]:
    """z less the depth at a pixel, interpolated over those of its four readings that are near z,
    and the share of the interpolation that they make up."""
    f, left, top = np.float32, np.uint32(u), np.uint32(v)
    across, down, total, coverage = u - f(left), v - f(top), f(0), f(0)
    for j, row_weight in ((top, f(1) - down), (np.uint32(top + 1), down)):
        for i, weight in ((left, f(1) - across), (np.uint32(left + 1), across)):
            gap = z - depth[j, i]
            weight *= row_weight * f(abs(gap) < f(2 * tuning.DEPTH_EDGE_M))
            total, coverage = total + weight * gap, coverage + weight
    return total / (coverage + f(1e-9)), coverage


@compiled
def _weigh(
    matches: np.ndarray, variance: np.ndarray, noise_m: float
) -> tuple[np.ndarray, float, float]:
    """Each match's weight, a better estimate of the noise, and the support.

    The kernel is Geman-McClure's, 1 / (1 + r² / (c σ²))². It is stricter in front of the surface,
    where hands are.
    """
    f, weights = np.float32, np.empty(len(variance), np.float32)
    residuals, facings = matches[RESIDUAL], matches[FACING]
    inlier = np.empty_like(weights)
    for i in range(len(weights)):
        precision = f(1) / (f(noise_m**2) + variance[i])
        strictness = f(1 / tuning.OUTLIER_CHI2) if residuals[i] > 0 else f(1 / tuning.GATE_CHI2)
        fit = f(1) / (f(1) + residuals[i] ** 2 * precision * strictness)
        inlier[i] = min(facings[i] * facings[i] * f(4), f(1)) * fit * fit
        weights[i] = inlier[i] * precision
    scatter, total, support = 0.0, 1e-9, 0.0
    for i in range(len(weights)):  # apart from the above, so that that is vectorised
        scatter += weights[i] * residuals[i] * residuals[i]
        total += weights[i]
        support += inlier[i]
    # The kernel hides a fifth of normal noise, and depth comes in whole millimetres at best.
    return weights, max(1.2 * np.sqrt(scatter / total), 0.0005), support
