"""Robust point-to-plane ICP of a head's surface against a crop."""

from typing import NamedTuple

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import normal_equations
from headpose_ros.tracking.depth.crop import CROP_PX
from headpose_ros.tracking.filtering.estimate import Estimate, gauss_newton, step_between

# The rows of a surface, whose columns are its points, in the head's axes and from its centre.
POINT, NORMAL, VARIANCE, SURFACE_ROWS = 0, 3, 6, 7
# The rows of a match: six of each point's Jacobian, how far the reading lies outside it, and how
# squarely the camera sees it, which is 0 where there is no reliable reading.
RESIDUAL, FACING, MATCH_ROWS = 6, 7, 8

LEAST_FACING = 0.3  # the cosine of the steepest view that counts
DEPTH_EDGE_M = 0.02  # neighbouring readings further apart are an edge, where sensors lie
FARTHEST_MATCH_M = 0.04
LEAST_NOISE_M = 0.0005
MOST_STEPS, SETTLED_RAD = 4, 0.0015
USUAL_NOISE_M = 0.002
FEATURELESS_NOISE_M = 0.0046  # a sensor this noisy also smears the nose away
POINTS_PER_ERROR = 9  # that share one error of the sensor's, at the usual noise


class Alignment(NamedTuple):
    estimate: Estimate
    matches: np.ndarray  # (MATCH_ROWS, N)
    noise_m: float  # of the readings about the surface
    support: float  # how many points found a reading that fits


@compiled
def match(surface: np.ndarray, depth: np.ndarray, focal_px: float, pose: Estimate) -> np.ndarray:
    """Pairs each point with the reading on its own line of sight."""
    f, count = np.float32, surface.shape[1]
    matches = np.empty((MATCH_ROWS, count), np.float32)
    seen = np.empty((7, count), np.float32)  # arm and normal in the camera's axes; then depth
    for row in range(6):
        r, first = pose.rotation[row % 3], row // 3 * 3
        a, b, c = f(r[0]), f(r[1]), f(r[2])
        xs, ys, zs, out = surface[first], surface[first + 1], surface[first + 2], seen[row]
        for i in range(count):
            out[i] = a * xs[i] + b * ys[i] + c * zs[i]
    cx, cy, cz = f(pose.centre[0]), f(pose.centre[1]), f(pose.centre[2])
    focal, middle = f(focal_px), f((CROP_PX - 1) / 2)
    for i in range(count):
        ax, ay, az, nx, ny, nz = (
            seen[0, i],
            seen[1, i],
            seen[2, i],
            seen[3, i],
            seen[4, i],
            seen[5, i],
        )
        nearness = f(1) / (az + cz)
        x, y = (ax + cx) * nearness, (ay + cy) * nearness
        facing, residual = -(nx * x + ny * y + nz), f(0)
        u, v = x * focal + middle, y * focal + middle
        if facing > f(LEAST_FACING) and min(u, v) >= 0 and max(u, v) < f(CROP_PX - 1):
            left, top = np.uint32(u), np.uint32(v)
            right, bottom = left + np.uint32(1), top + np.uint32(1)
            p, q, s, t = (
                depth[top, left],
                depth[top, right],
                depth[bottom, left],
                depth[bottom, right],
            )
            across, down = u - f(left), v - f(top)
            upper, lower = p + across * (q - p), s + across * (t - s)
            gap = az + cz - (upper + down * (lower - upper))
            residual = gap * facing
            span = max(max(p, q), max(s, t)) - min(min(p, q), min(s, t))
            facing *= f((span < f(DEPTH_EDGE_M)) & (abs(gap) < f(FARTHEST_MATCH_M)))
        else:
            facing = f(0)
        matches[0, i], matches[1, i], matches[2, i] = nx, ny, nz
        matches[3, i], matches[4, i], matches[5, i] = (
            ay * nz - az * ny,
            az * nx - ax * nz,
            ax * ny - ay * nx,
        )
        matches[RESIDUAL, i], matches[FACING, i] = residual, facing
    return matches


@compiled
def _weigh(
    matches: np.ndarray, variance: np.ndarray, noise_m: float
) -> tuple[np.ndarray, float, float]:
    """Each match's weight, a better guess at the noise, and the support."""
    f, weights = np.float32, np.empty(len(variance), np.float32)
    residuals, facings = matches[RESIDUAL], matches[FACING]
    goodness = np.empty_like(weights)
    for i in range(len(weights)):
        precision = f(1) / (f(noise_m**2) + variance[i])
        # Geman-McClure, and stricter in front of the surface, where hands are.
        strictness = f(1 / 6) if residuals[i] > 0 else f(1 / 14)
        fit = f(1) / (f(1) + residuals[i] ** 2 * precision * strictness)
        goodness[i] = min(facings[i] * facings[i] * f(4), f(1)) * fit * fit
        weights[i] = goodness[i] * precision
    scatter, total, support = f(0), f(1e-9), f(0)
    for i in range(len(weights)):  # apart from the above, so that that is vectorised
        scatter += weights[i] * residuals[i] * residuals[i]
        total += weights[i]
        support += goodness[i]
    return weights, max(1.2 * np.sqrt(scatter / total), LEAST_NOISE_M), np.float64(support)


@compiled
def align(
    surface: np.ndarray,
    depth: np.ndarray,
    focal_px: float,
    start: Estimate,
    prior: Estimate,
    noise_m: float,
) -> Alignment:
    """Gauss-Newton from `start`, with the depth weighed against the prior by the noise it shows."""
    pose = start
    for iteration in range(MOST_STEPS):
        matches = match(surface, depth, focal_px, pose)
        # The first step must reach further than the noise does.
        reach_m = noise_m + (0.001 if iteration == 0 else 0.0)
        weights, noise_m, support = _weigh(matches, surface[VARIANCE], reach_m)
        # Neighbouring points share their errors, the more so the coarser the sensor is.
        independence = USUAL_NOISE_M / noise_m / POINTS_PER_ERROR
        independence /= 1 + (noise_m / FEATURELESS_NOISE_M) ** 6
        information, pull = normal_equations(matches[:6], weights, matches[RESIDUAL], independence)
        before, pose = pose, gauss_newton(pose, prior, information, pull)
        step = step_between(before, pose)
        if iteration > 0 and step[3] ** 2 + step[4] ** 2 + step[5] ** 2 < SETTLED_RAD**2:
            break
    return Alignment(pose, matches, noise_m, support)
