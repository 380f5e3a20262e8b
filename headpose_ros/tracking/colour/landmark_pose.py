"""A head's pose from five landmarks. They are given as slopes: x / z and y / z of their rays."""

import math

import cv2
import numpy as np

from headpose_ros.tracking.filtering.estimate import Estimate

LANDMARK_NOISE_M = 0.002
# How far a head may be from where it was expected: across the view, in turn, and as a share of its
# range. Five points hardly tell a nearer face from a less turned one, so the range is held tight.
ACROSS_M, TURN_RAD, RANGE_SHARE = 0.02, 0.12, 0.012
STEPS = 3
MOST_MISS_M = 0.012
MOST_ASIDE_RAD = math.radians(60)  # beyond this YuNet guesses the far eye


def first_pose(slopes: np.ndarray, landmarks_m: np.ndarray) -> Estimate | None:
    """By EPnP, with no pose to start from. None if the points make no face."""
    found, turn, centre = cv2.solvePnP(
        landmarks_m, slopes[:, None], np.eye(3), np.zeros(4), flags=cv2.SOLVEPNP_EPNP
    )
    if not (found and np.isfinite(turn).all() and centre[2, 0] > 0):
        return None
    pose = Estimate(centre.ravel(), cv2.Rodrigues(turn)[0], np.eye(6))
    for _ in range(3):
        pose = _solved(slopes, landmarks_m, pose, looseness=10)
    return pose if _fits(slopes, landmarks_m, pose) else None


def next_pose(slopes: np.ndarray, landmarks_m: np.ndarray, expected: Estimate) -> Estimate | None:
    pose = _solved(slopes, landmarks_m, expected, looseness=1)
    return pose if _fits(slopes, landmarks_m, pose) else None


def shows_face(pose: Estimate) -> bool:
    return -pose.centre @ pose.rotation[:, 0] > math.cos(MOST_ASIDE_RAD) * math.hypot(*pose.centre)


def _solved(
    slopes: np.ndarray, landmarks_m: np.ndarray, expected: Estimate, looseness: float
) -> Estimate:
    """Gauss-Newton from the expected pose, which is also the prior."""
    range_m = math.hypot(*expected.centre)
    prior = np.linalg.inv(spread(expected.centre, ACROSS_M, RANGE_SHARE * range_m, TURN_RAD))
    prior /= looseness**2
    step, centre, rotation = np.zeros(6), expected.centre, expected.rotation
    for _ in range(STEPS):
        arms = landmarks_m @ rotation.T
        points = arms + centre
        seen = points[:, :2] / points[:, 2:]
        # Each row is how one slope changes as its point moves.
        along = (np.eye(3)[:2] - seen[..., None] * (0, 0, 1)) / points[:, 2, None, None]
        jacobian = np.concatenate([along, np.cross(arms[:, None], along)], axis=2).reshape(-1, 6)
        weight = (centre[2] / LANDMARK_NOISE_M) ** 2
        covariance = np.linalg.inv(weight * jacobian.T @ jacobian + prior)
        step += covariance @ (weight * jacobian.T @ (slopes - seen).ravel() - prior @ step)
        centre = expected.centre + step[:3]
        rotation = cv2.Rodrigues(step[3:])[0] @ expected.rotation
    return Estimate(centre, rotation, covariance)


def _fits(slopes: np.ndarray, landmarks_m: np.ndarray, pose: Estimate) -> bool:
    points = landmarks_m @ pose.rotation.T + pose.centre
    miss_m = math.sqrt(((slopes * points[:, 2:] - points[:, :2]) ** 2).sum(1).mean())
    return miss_m < MOST_MISS_M and pose.centre[2] > 0 and shows_face(pose)


def spread(centre: np.ndarray, across_m: float, along_m: float, turn_rad: float) -> np.ndarray:
    """A covariance with these sigmas across and along the line of sight, and of any turn."""
    sight = centre / math.hypot(*centre)
    covariance = np.diag([across_m] * 3 + [turn_rad] * 3) ** 2
    covariance[:3, :3] += (along_m**2 - across_m**2) * np.outer(sight, sight)
    return covariance
