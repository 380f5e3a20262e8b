"""Robust point-to-plane ICP of a head's surface against a crop.

Every weight changes smoothly with the pose, so that a rounding error cannot grow.
"""

from typing import NamedTuple

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import normal_equations, rotate, transpose, unit
from headpose_ros.tracking import tuning
from headpose_ros.tracking.depth.crop import CROP_PX, Crop
from headpose_ros.tracking.filtering.estimate import (
    UNINFORMATIVE,
    Estimate,
    gauss_newton,
    rotated,
    step_between,
)
from headpose_ros.tracking.shape.surface import NORMAL, POINT, VARIANCE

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
    points: np.ndarray  # (N,) the numbers of those of the surface's points that were in view
    matches: np.ndarray  # (MATCH_ROWS, N)
    noise_m: float  # of the readings about the surface
    support: float  # how many points found a reading that fits
    turn_information: float  # 1 / σ² of a turn by the depth alone, averaged over the axes


@compiled
def align(
    surface: np.ndarray, crop: Crop, start: Estimate, prior: Estimate, noise_m: float
) -> Alignment:
    """Gauss-Newton from `start`, with the depth weighed against the prior by the noise it shows."""
    to_crop, depth = transpose(crop.rotation), _without_edges(crop.depth)
    pose, prior = rotated(start, to_crop), rotated(prior, to_crop)
    points, surface = _near_side(surface, pose)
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
    alone = gauss_newton(before, no_prior, information, gradient)
    turn_information = (
        1 / alone.covariance[3, 3] + 1 / alone.covariance[4, 4] + 1 / alone.covariance[5, 5]
    ) / 3
    posterior, likelihood = rotated(pose, crop.rotation), rotated(alone, crop.rotation)
    return Alignment(posterior, likelihood, points, matches, noise_m, support, turn_information)


@compiled
def independent_share(noise_m: float) -> float:
    """Neighbouring points share their errors, the more so the noisier the sensor is."""
    return tuning.INDEPENDENT_NOISE_M / noise_m


@compiled
def _without_edges(depth: np.ndarray) -> np.ndarray:
    """With 0 on both sides of each step in depth, since sensors lie there."""
    kept, edge_m = np.zeros_like(depth), np.float32(tuning.DEPTH_EDGE_M)
    for row in range(1, CROP_PX - 1):
        above, below, out = depth[row - 1, 1:], depth[row + 1, 1:], kept[row, 1:]
        left, here, right = depth[row], depth[row, 1:], depth[row, 2:]
        for i in range(CROP_PX - 2):
            z = here[i]
            across = (abs(left[i] - z) < edge_m) & (abs(right[i] - z) < edge_m)
            down = (abs(above[i] - z) < edge_m) & (abs(below[i] - z) < edge_m)
            out[i] = z if across & down else np.float32(0)
    return kept


@compiled
def _near_side(surface: np.ndarray, pose: Estimate) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of the points that are turned towards the camera, and their columns."""
    to_head = transpose(pose.rotation)
    x, y, z = unit(rotate(to_head, (-pose.centre[0], -pose.centre[1], -pose.centre[2])))
    points, count = np.empty(surface.shape[1], np.uint32), 0
    xs, ys, zs = surface[NORMAL], surface[NORMAL + 1], surface[NORMAL + 2]
    for i in range(len(points)):
        points[count] = i
        count += x * xs[i] + y * ys[i] + z * zs[i] > tuning.LEAST_FACING * 0.8
    near = np.empty((len(surface), count), np.float32)
    for row in range(len(surface)):
        whole, part = surface[row], near[row]
        for i in range(count):
            part[i] = whole[points[i]]
    return points[:count].copy(), near


@compiled
def _match(surface: np.ndarray, depth: np.ndarray, focal_px: float, pose: Estimate) -> np.ndarray:
    """Pairs each point with the reading on its own line of sight.

    For a point with the arm a and the normal n, the residual is the gap along n, and its Jacobian
    is [n, a × n]. Each loop writes few rows, so that the compiler vectorises it.
    """
    f, count = np.float32, surface.shape[1]
    matches, arms = np.empty((MATCH_ROWS, count), f), np.empty((3, count), f)
    _rotate_rows(pose.rotation, surface[POINT:NORMAL], arms)
    _rotate_rows(pose.rotation, surface[NORMAL:VARIANCE], matches[:3])
    for axis in range(3):
        j, k, out = (axis + 1) % 3, (axis + 2) % 3, matches[3 + axis]
        aj, ak, nj, nk = arms[j], arms[k], matches[j], matches[k]
        for i in range(count):
            out[i] = aj[i] * nk[i] - ak[i] * nj[i]

    xs, ys, zs = arms[0], arms[1], arms[2]  # from here on x / z, y / z and z of each point
    cx, cy, cz = f(pose.centre[0]), f(pose.centre[1]), f(pose.centre[2])
    for i in range(count):
        zs[i] += cz
        xs[i], ys[i] = (xs[i] + cx) / zs[i], (ys[i] + cy) / zs[i]
    gaps, coverage = _gaps(depth, f(focal_px), xs, ys, zs)
    nx, ny, nz, facings = matches[0], matches[1], matches[2], matches[FACING]
    for i in range(count):
        facings[i] = -(nx[i] * xs[i] + ny[i] * ys[i] + nz[i])
    residuals, least = matches[RESIDUAL], f(tuning.LEAST_FACING)
    for i in range(count):
        fading_in = min(max((facings[i] - least) * f(4) / least, f(0)), f(1))
        residuals[i] = gaps[i] * facings[i]
        facings[i] *= coverage[i] * fading_in
    return matches


@compiled
def _rotate_rows(rotation: np.ndarray, vectors: np.ndarray, rotated: np.ndarray) -> None:
    f, xs, ys, zs = np.float32, vectors[0], vectors[1], vectors[2]
    for row in range(3):
        a, b, c, out = f(rotation[row, 0]), f(rotation[row, 1]), f(rotation[row, 2]), rotated[row]
        for i in range(len(out)):
            out[i] = a * xs[i] + b * ys[i] + c * zs[i]


@compiled
def _gaps(
    depth: np.ndarray, focal_px: np.float32, xs: np.ndarray, ys: np.ndarray, zs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each z less the depth on its ray, interpolated over those of the four readings that are near
    z, and the share of the interpolation that they make up. The crop's border has no readings."""
    f, count, flat = np.float32, len(zs), depth.reshape(-1)
    middle, last = f((CROP_PX - 1) / 2), f(CROP_PX - 1.001)
    across, down, corners = np.empty(count, f), np.empty(count, f), np.empty(count, np.uint32)
    for i in range(count):
        u, v = xs[i] * focal_px + middle, ys[i] * focal_px + middle
        u, v = min(u, last) if u > 0 else f(0), min(v, last) if v > 0 else f(0)
        left, top = np.int32(u), np.int32(v)
        across[i], down[i], corners[i] = u - f(left), v - f(top), top * np.int32(CROP_PX) + left
    gaps, coverage, readings = np.zeros(count, f), np.zeros(count, f), np.empty(count, f)
    for corner in range(4):
        right, below = f(corner % 2), f(corner // 2)
        shifted = flat[corner % 2 + corner // 2 * CROP_PX :]
        for i in range(count):
            readings[i] = shifted[corners[i]]
        for i in range(count):
            gap = zs[i] - readings[i]
            weight = (f(1) - abs(across[i] - right)) * (f(1) - abs(down[i] - below))
            weight = weight if abs(gap) < f(2 * tuning.DEPTH_EDGE_M) else f(0)
            gaps[i] += weight * gap
            coverage[i] += weight
    for i in range(count):
        gaps[i] /= coverage[i] + f(1e-9)
    return gaps, coverage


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
