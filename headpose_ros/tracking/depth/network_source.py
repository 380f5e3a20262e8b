"""The pose network as a measurement source: crop, regress, and fit the voted keypoints."""

import math
from collections.abc import Callable

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.tracking import tuning
from headpose_ros.tracking.depth.pnp import voted_keypoints
from headpose_ros.tracking.depth.regression import PoseRegressor
from headpose_ros.tracking.filtering.estimate import Estimate, rotated
from headpose_ros.tracking.filtering.measurement import Measurement
from headpose_ros.tracking.observation import Observation
from headpose_ros.tracking.shape.person import Person
from headpose_ros.tracking.source import Prior, Source

NAME = "network"
MOST_AIMS = 3
NEAREST_CENTRE_M = 0.15  # any nearer, and the camera would touch the face

_TURNS = np.diag([0.0] * 3 + [1.0] * 3)

# Takes the regressed pose, the voted keypoints and the model's keypoints.
KeypointFit = Callable[[Estimate, np.ndarray, np.ndarray], Estimate]


class NetworkSource(Source):
    def __init__(
        self, regressor: PoseRegressor, keypoints_m: np.ndarray, fit: KeypointFit | None
    ) -> None:
        self._regressor, self._keypoints_m, self._fit = regressor, keypoints_m, fit

    def measure(self, seen: Observation, prior: Prior, person: Person) -> Measurement | None:
        """Reads the crop, and reads another for as long as the head lies off the crop's centre."""
        aim = prior.predicted.centre
        for attempt in range(MOST_AIMS):
            if not aim[2] > NEAREST_CENTRE_M:
                return None
            crop = seen.crop_at(aim)
            presence, estimate, votes = self._regressor.read(crop)
            if not presence > tuning.HOPELESS_LOGIT:
                return None
            off_m = math.dist(estimate.centre.tolist(), (0, 0, crop.range_m))
            # The detector's aim is rough, so a new head always gets a second look.
            if off_m < tuning.WELL_AIMED_M / (3 if prior.is_new and attempt == 0 else 1):
                break
            aim = crop.rotation @ estimate.centre
        variance = estimate.turn_variance
        # What only looks like a head seldom seems to face one way.
        doubt = tuning.DOUBT_WEIGHT * math.log(variance / tuning.USUAL_TURN_RAD**2)
        if self._fit:
            estimate = self._fit(estimate, voted_keypoints(votes, crop.range_m), self._keypoints_m)
        bias = min(tuning.SENSOR_BIAS_SIGMAS**2 * variance, tuning.MOST_SENSOR_BIAS_RAD**2) * _TURNS
        return Measurement(NAME, in_optical_frame(estimate, crop.rotation), presence - doubt, bias)


@compiled
def in_optical_frame(estimate: Estimate, crop_rotation: np.ndarray) -> Estimate:
    """The network states its mean error, but the less sure it is, the heavier are the tails: it may
    have read the head the wrong way round. So each σ² of a turn becomes σ² (1 + σ² / tail²)."""
    covariance = estimate.covariance.copy()
    for i in range(3, 6):
        covariance[i, i] *= 1 + covariance[i, i] / tuning.HEAVY_TAIL_RAD**2
        covariance[i, i] = min(
            covariance[i, i], np.pi**2 / 3
        )  # of a heading that is anyone's guess
    return rotated(Estimate(estimate.centre, estimate.rotation, covariance), crop_rotation)
