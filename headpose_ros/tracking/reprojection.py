"""The pose that projects a model's points to where they were seen: the one solver for PnP."""

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import cross, rotate
from headpose_ros.tracking.filtering.estimate import Estimate, gauss_newton


@compiled
def solve(
    prior: Estimate, seen: np.ndarray, points_m: np.ndarray, weight: float, iterations: int
) -> tuple[Estimate, float]:
    """The pose that best fits the prior and the points, and their RMS residual in sigmas.

    Each row of `seen` is x / z and y / z of a point's ray, and the sigma of both. `weight` is below
    1 for points that err together. For a point p = c + r, the Jacobian of x / z is [g, r × g],
    where g = (1, 0, −x / z) / z.
    """
    pose, mean_square = prior, 0.0
    for _ in range(iterations):
        information, gradient, mean_square = np.zeros((6, 6)), np.zeros(6), 0.0
        for k in range(len(seen)):
            arm = rotate(pose.rotation, (points_m[k, 0], points_m[k, 1], points_m[k, 2]))
            z = max(arm[2] + pose.centre[2], 0.05)
            for axis in range(2):
                slope = (arm[axis] + pose.centre[axis]) / z
                residual = seen[k, axis] - slope
                along = ((axis == 0) / z, (axis == 1) / z, -slope / z)
                jacobian = along + cross(arm, along)
                cauchy = weight / (seen[k, 2] ** 2 + residual**2 / 4)
                mean_square += (residual / seen[k, 2]) ** 2 / (2 * len(seen))
                for i in range(6):
                    gradient[i] += cauchy * jacobian[i] * residual
                    for j in range(6):
                        information[i, j] += cauchy * jacobian[i] * jacobian[j]
        pose = gauss_newton(pose, prior, information, gradient)
    return pose, np.sqrt(mean_square)
