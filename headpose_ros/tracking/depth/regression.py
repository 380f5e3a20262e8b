"""Regress: the pose network's reading of one crop, in the frame of the crop's virtual camera."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import add, cross, unit
from headpose_ros.tracking import tuning
from headpose_ros.tracking.depth.crop import Crop, normalise
from headpose_ros.tracking.filtering.estimate import Estimate
from headpose_ros.tracking.model_folder import BLOB_NETWORK
from headpose_ros.tracking.network import Network

# The network's summary. Its offset is the head's centre from the crop's, in OFFSET_UNIT_M; its axes
# are the head's x and z; its spreads are the logs of the mean absolute errors that it expects.
PRESENCE, OFFSET, FORWARD, UPWARD, SPREAD, TURN_SPREAD, SUMMARY_SIZE = 0, 1, 4, 7, 10, 13, 16
OFFSET_UNIT_M = 0.05
SPREAD_UNITS = (0.01, 0.01, 0.01, 0.1, 0.1, 0.1)  # metres along, then radians about, x, y and z

# Each cell of a grid votes for each keypoint: x and y from the cell, in VOTE_UNIT_M on the plane
# through the crop's centre, and the logit of exp(-(the vote's error) / VOTE_FALLOFF_M).
GRID_CELLS = 8
VOTE_UNIT_M = 0.1
VOTE_FALLOFF_M = 0.015


class Reading(NamedTuple):
    presence: float  # the logit that this is a head
    summary: np.ndarray
    votes: np.ndarray  # (3, keypoint, row, column)


class PoseRegressor:
    """The pose network and, for heads that leave it unsure, the blob network beside it, if any."""

    def __init__(self, path: Path) -> None:
        blob_path = path.with_name(BLOB_NETWORK)
        self._network = Network(path)
        self._blob_network = Network(blob_path) if blob_path.exists() else None

    def read(self, crop: Crop) -> Reading:
        channels = normalise(crop.depth, crop.range_m)
        summary, votes = self._network(channels)
        if self._blob_network and (share := _blob_share(summary[0])):
            blob_summary, blob_votes = self._blob_network(channels)
            summary[0] = mixture(summary[0], blob_summary[0], share)
            votes += share * (blob_votes - votes)
        grid = votes.reshape(3, -1, GRID_CELLS, GRID_CELLS)
        return Reading(summary.item(PRESENCE), summary[0], grid)


@compiled
def _blob_share(summary: np.ndarray) -> float:
    """It rises evenly with the error that the first network expects, so that no pose jumps."""
    if not summary[PRESENCE] > tuning.HOPELESS_LOGIT:
        return 0.0
    squares = 0.0
    for i in range(TURN_SPREAD, SUMMARY_SIZE):
        squares += np.exp(2.0 * summary[i])
    error_rad = SPREAD_UNITS[-1] * np.sqrt(squares)
    return tuning.BLOB_SHARE * min(max(error_rad / tuning.BLOB_FROM_RAD - 1, 0), 1)


@compiled
def mixture(first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
    """The mean of two summaries. The further their rotations differ, the less sure it is."""
    mean, variance = first.copy(), 0.0  # about each axis
    for i in range(SUMMARY_SIZE):
        mean[i] += share * (second[i] - first[i])
    for i in range(FORWARD, SPREAD):
        variance += share * (1 - share) * (second[i] - first[i]) ** 2 / 3
    added = variance / (tuning.MEAN_ERROR_TO_SIGMA * SPREAD_UNITS[-1]) ** 2
    for i in range(TURN_SPREAD, SUMMARY_SIZE):
        mean[i] = np.log(np.exp(2.0 * mean[i]) + added) / 2
    return mean


@compiled
def regressed_pose(summary: np.ndarray, range_m: float) -> Estimate:
    centre, rotation, covariance = np.empty(3), np.empty((3, 3)), np.zeros((6, 6))
    forward = unit((summary[FORWARD] * 1.0, summary[FORWARD + 1] * 1.0, summary[FORWARD + 2] * 1.0))
    upward = unit((summary[UPWARD] * 1.0, summary[UPWARD + 1] * 1.0, summary[UPWARD + 2] * 1.0))
    # The rotation nearest to both axes, favouring neither.
    between, apart = unit(add(forward, upward, 1.0)), unit(add(forward, upward, -1.0))
    x, z = unit(add(between, apart, 1.0)), unit(add(between, apart, -1.0))
    y = cross(z, x)
    for i in range(3):
        centre[i] = summary[OFFSET + i] * OFFSET_UNIT_M
        rotation[i, 0], rotation[i, 1], rotation[i, 2] = x[i], y[i], z[i]
    centre[2] += range_m
    for i in range(6):
        sigma = (
            tuning.MEAN_ERROR_TO_SIGMA * SPREAD_UNITS[i] * np.exp(np.float64(summary[SPREAD + i]))
        )
        covariance[i, i] = sigma**2
    return Estimate(centre, rotation, covariance)
