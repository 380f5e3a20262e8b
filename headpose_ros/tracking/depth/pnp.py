"""PnP: the pose that projects the model's keypoints to where the grid's cells voted."""

import cv2
import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import cross, turned
from headpose_ros.tracking.depth.crop import WINDOW_M
from headpose_ros.tracking.depth.regression import GRID_CELLS, VOTE_FALLOFF_M, VOTE_UNIT_M
from headpose_ros.tracking.filtering.estimate import Estimate, gauss_newton

INLIER_M = 0.02


@compiled
def gather_votes(grid: np.ndarray) -> np.ndarray:
    """For each keypoint, the x, y and confidence of the 3×3 cells round its surest one."""
    votes = np.empty((grid.shape[1], 9, 3))
    for keypoint in range(len(votes)):
        best, top, left = -np.inf, 0, 0
        for row in range(1, GRID_CELLS - 1):
            for column in range(1, GRID_CELLS - 1):
                if grid[2, keypoint, row, column] > best:
                    best, top, left = grid[2, keypoint, row, column], row - 1, column - 1
        for i in range(9):
            row, column = top + i // 3, left + i % 3
            for axis, cell in enumerate((column, row)):
                middle_m = ((cell + 0.5) / GRID_CELLS - 0.5) * WINDOW_M
                votes[keypoint, i, axis] = (
                    middle_m + VOTE_UNIT_M * grid[axis, keypoint, row, column]
                )
            votes[keypoint, i, 2] = 1 / (1 + np.exp(-grid[2, keypoint, row, column]))
    return votes


@compiled
def consensus(votes: np.ndarray) -> np.ndarray:
    """For each keypoint, x, y and the error that its confidence implies, all in metres."""
    points = np.zeros((len(votes), 3))
    for keypoint in range(len(votes)):
        total = 0.0
        for i in range(9):
            error_m = 0.001 - VOTE_FALLOFF_M * np.log(votes[keypoint, i, 2] + 1e-9)
            weight = error_m**-4
            total += weight
            points[keypoint, 0] += weight * votes[keypoint, i, 0]
            points[keypoint, 1] += weight * votes[keypoint, i, 1]
            points[keypoint, 2] += weight * error_m
        for i in range(3):
            points[keypoint, i] /= total
    return points


@compiled
def refine(
    prior: Estimate, points: np.ndarray, keypoints_m: np.ndarray, range_m: float, trust: float
) -> tuple[Estimate, float]:
    """The pose that best fits the prior and the voted points, and their RMS miss in sigmas."""
    pose, misfit = prior, 0.0
    for _ in range(2):
        information, pull, misfit = np.zeros((6, 6)), np.zeros(6), 0.0
        for k in range(len(points)):
            arm = turned(pose.rotation, (keypoints_m[k, 0], keypoints_m[k, 1], keypoints_m[k, 2]))
            z = max(arm[2] + pose.centre[2], 0.05)
            for axis in range(2):
                slope = (arm[axis] + pose.centre[axis]) / z
                miss = points[k, axis] - slope * range_m
                along = ((axis == 0) * range_m / z, (axis == 1) * range_m / z, -slope * range_m / z)
                jacobian = along + cross(arm, along)
                weight = trust / (points[k, 2] ** 2 + miss**2 / 4)
                misfit += (miss / points[k, 2]) ** 2 / (2 * len(points))
                for i in range(6):
                    pull[i] += weight * jacobian[i] * miss
                    for j in range(6):
                        information[i, j] += weight * jacobian[i] * jacobian[j]
        pose = gauss_newton(pose, prior, information, pull)
    return pose, np.sqrt(misfit)


def ransac_epnp(
    votes: np.ndarray, keypoints_m: np.ndarray, range_m: float, covariance: np.ndarray
) -> Estimate | None:
    """A pose from the votes alone, with no start; None if they agree on none."""
    found, turn, centre, _ = cv2.solvePnPRansac(
        keypoints_m.repeat(votes.shape[1], axis=0),
        votes[..., :2].reshape(-1, 2) * 1000,
        np.diag([1000 * range_m, 1000 * range_m, 1]),
        np.zeros(4),
        iterationsCount=30,
        reprojectionError=1000 * INLIER_M,
        flags=cv2.SOLVEPNP_EPNP,
    )
    if not (found and np.isfinite(turn).all() and centre[2, 0] > 0):
        return None
    return Estimate(centre.ravel(), cv2.Rodrigues(turn)[0], covariance)
