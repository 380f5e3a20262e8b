"""The pose network as a measurement source: crop, regress, and fit the voted keypoints."""

import math

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import propagate
from headpose_ros.tracking import tuning
from headpose_ros.tracking.depth.pnp import fit_keypoints, voted_keypoints
from headpose_ros.tracking.depth.regression import FORWARD, PoseRegressor, regressed_pose
from headpose_ros.tracking.filtering.estimate import Estimate, rotated, step_rotation
from headpose_ros.tracking.filtering.measurement import Measurement
from headpose_ros.tracking.observation import Observation
from headpose_ros.tracking.shape.person import Person
from headpose_ros.tracking.source import Prior, Source

NAME = "network"
MOST_AIMS = 3
NEAREST_CENTRE_M = 0.15  # any nearer, and the camera would touch the face


class NetworkSource(Source):
    def __init__(
        self, regressor: PoseRegressor, keypoints_m: np.ndarray, vote_weight: float
    ) -> None:
        """`vote_weight` weighs the voted keypoints against the regressed pose."""
        self._regressor, self._keypoints = regressor, (keypoints_m, vote_weight)

    def measure(self, seen: Observation, prior: Prior, person: Person) -> Measurement | None:
        """Reads the crop, and reads another for as long as the head lies off the crop's centre."""
        aim = prior.predicted.centre
        for attempt in range(MOST_AIMS):
            if not aim[2] > NEAREST_CENTRE_M:
                return None
            crop = seen.crop_at(aim)
            presence, summary, votes = self._regressor.read(crop)
            if not presence > tuning.HOPELESS_LOGIT:
                return None
            estimate, bias, variance = decode(
                summary, votes, crop.rotation, crop.range_m, *self._keypoints
            )
            aim, off_m = estimate.centre, crop.distance_m(estimate.centre)
            # The detector's aim is rough, so a likely new head nearly always gets a second look.
            is_rough = prior.is_new and attempt == 0 and presence > tuning.DETECTED_LOGIT
            if off_m < tuning.WELL_AIMED_M / (3 if is_rough else 1):
                break
        # What only looks like a head seldom seems to face one way.
        doubt = min(math.log(variance / tuning.UNSURE_TURN_RAD**2), tuning.MOST_DOUBT)
        return Measurement(NAME, estimate, presence - doubt, bias)


@compiled
def decode(
    summary: np.ndarray,
    votes: np.ndarray,
    crop_rotation: np.ndarray,
    range_m: float,
    keypoints_m: np.ndarray,
    vote_weight: float,
) -> tuple[Estimate, np.ndarray, float]:
    """The pose in the optical frame, its bias's covariance, and the turn's variance as stated."""
    regressed, voted = regressed_pose(summary, range_m), voted_keypoints(votes, range_m)
    estimate = fit_keypoints(regressed, voted, keypoints_m, vote_weight)
    covariance, bias = estimate.covariance, np.zeros((6, 6))
    variance = (covariance[3, 3] + covariance[4, 4] + covariance[5, 5]) / 3
    for i in range(3, 6):
        # The network states its mean error, but the less sure it is, the heavier are the tails.
        covariance[i, i] *= 1 + covariance[i, i] / (covariance[i, i] + tuning.UNSURE_TURN_RAD**2)
        bias[i, i] = min(tuning.SENSOR_BIAS_SIGMAS**2 * variance, tuning.MOST_SENSOR_BIAS_RAD**2)
    # The network gives the mean of the face's direction, which is short where the head may as well
    # face the other way. No fusion may average that away, so it counts as a bias about the neck.
    length = np.sqrt(summary[FORWARD] ** 2 + summary[FORWARD + 1] ** 2 + summary[FORWARD + 2] ** 2)
    reversal = (np.pi / 2 * min(max(1 - length, 0.0) / tuning.REVERSIBLE, 1.0) ** 2) ** 2
    for i in range(3):
        for j in range(3):
            bias[3 + i, 3 + j] += reversal * estimate.rotation[i, 2] * estimate.rotation[j, 2]
    bias = propagate(step_rotation(crop_rotation), bias)
    return rotated(estimate, crop_rotation), bias, variance
