"""Fuses several estimates of one head by covariance intersection.

Cameras share errors: an unusual face misleads them all alike. Adding up their information would
count that error as many independent ones. Covariance intersection takes a weighted mean of the
information instead, which is consistent whatever the errors' correlation is.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from headpose_ros.merging.view import rotation_vector
from headpose_ros.tracking.head import Head

GATE_SIGMAS = 3.0  # two orientations that differ by more cannot both be right
_OUTVOTED = 1 / 3  # views that disagree, with less than this share of the weight, are left out
_FLOOR = 1e-10 * np.eye(6)  # a caller's covariance may be singular


def intersect(heads: Sequence[Head], person: int) -> Head:
    """One head with the id `person`, from these in one frame."""
    if len(heads) == 1:
        (head,) = heads
        arrays = (head.position.copy(), head.rotation.copy(), head.covariance.copy())
        return Head(person, *arrays, head.confidence, head.source)
    rotations = np.array([head.rotation for head in heads])
    covariances = np.array([head.covariance for head in heads]) + _FLOOR
    variances = covariances.diagonal(axis1=1, axis2=2)[:, 3:].sum(1)  # of the orientation
    weights = 1 / variances
    weights /= weights.sum()

    # The view that most weight agrees with is the point from which errors are counted.
    flat = rotations.reshape(-1, 9)
    apart = np.arccos(((flat @ flat.T - 1) / 2).clip(-1, 1))
    agree = apart**2 <= GATE_SIGMAS**2 * (variances[:, None] + variances) / 3
    best = int((agree @ weights + weights).argmax())
    origin, agreeing = heads[best], weights * agree[best]
    turns = [rotation_vector(turn) for turn in rotations @ origin.rotation.T]
    errors = np.hstack([np.array([head.position for head in heads]) - origin.position, turns])

    share = agreeing.sum()
    informations = np.linalg.inv(covariances) * (agreeing / share)[:, None, None]
    covariance = np.linalg.inv(informations.sum(0))
    error = covariance @ np.einsum("nij,nj->i", informations, errors)
    if 1 - share >= _OUTVOTED:  # no telling who is right, and the covariance must say so
        covariance += (errors - error).T * (weights - agreeing) @ (errors - error)
    rotation = cv2.Rodrigues(error[3:])[0] @ origin.rotation
    confidence = max(head.confidence for head in heads)
    return Head(
        person, origin.position + error[:3], rotation, covariance, confidence, origin.source
    )
