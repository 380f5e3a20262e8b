"""PnP: where the grid's cells vote that the head's keypoints lie, and the pose that fits them."""

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.tracking import reprojection
from headpose_ros.tracking.depth.crop import WINDOW_M
from headpose_ros.tracking.depth.regression import GRID_CELLS, VOTE_FALLOFF_M, VOTE_UNIT_M
from headpose_ros.tracking.filtering.estimate import Estimate


@compiled
def voted_keypoints(grid: np.ndarray, range_m: float) -> np.ndarray:
    """For each keypoint x / z, y / z and their sigma, from the 3×3 cells round its surest one."""
    keypoints = np.zeros((grid.shape[1], 3))
    for k in range(len(keypoints)):
        best, top, left = -np.inf, 0, 0
        for row in range(1, GRID_CELLS - 1):
            for column in range(1, GRID_CELLS - 1):
                if grid[2, k, row, column] > best:
                    best, top, left = grid[2, k, row, column], row - 1, column - 1
        total = 0.0
        for i in range(9):
            row, column = top + i // 3, left + i % 3
            # The cell's confidence is exp(−error / falloff), and it is given as a logit.
            error_m = 0.001 + VOTE_FALLOFF_M * np.log1p(
                np.exp(-np.float64(grid[2, k, row, column]))
            )
            weight = error_m**-4
            total += weight
            for axis, cell in enumerate((column, row)):
                middle_m = ((cell + 0.5) / GRID_CELLS - 0.5) * WINDOW_M
                keypoints[k, axis] += weight * (middle_m + VOTE_UNIT_M * grid[axis, k, row, column])
            keypoints[k, 2] += weight * error_m
        for i in range(3):
            keypoints[k, i] /= total * range_m
    return keypoints


@compiled
def fit_keypoints(
    regressed: Estimate, voted: np.ndarray, keypoints_m: np.ndarray, weight: float
) -> Estimate:
    """Both come from one network, and so do their errors: the covariance does not shrink."""
    fitted, _ = reprojection.solve(regressed, voted, keypoints_m, weight, 2)
    return Estimate(fitted.centre, fitted.rotation, regressed.covariance)
