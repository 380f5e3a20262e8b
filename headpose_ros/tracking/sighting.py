"""The networks' part of the work on one head: crop, regress, and fuse the votes by PnP."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headpose_ros.geometry.virtual_camera import DepthImage
from headpose_ros.tracking.depth import pnp
from headpose_ros.tracking.depth.crop import Crop, crop_head
from headpose_ros.tracking.depth.regression import PoseRegressor, Reading
from headpose_ros.tracking.filtering.estimate import Estimate, step_between
from headpose_ros.tracking.shape.head_model import CENTRE_M

WELL_AIMED_M = 0.03
MOST_AIMS = 3
HOPELESS_LOGIT = -4.0
DISAGREEMENT_SIGMAS = 1.5
VOTE_TRUST = 0.04  # the fourteen keypoints err together, like one
NEAREST_CENTRE_M = 0.15
USUAL_SPREAD_RAD, DOUBT_WEIGHT = 0.25, 2.0  # of a newcomer's orientation
NO_PRIOR = 400.0  # widens a covariance until it only steadies a solve


class Sighting(NamedTuple):
    crop: Crop
    presence: float  # the logit that this is a head
    estimate: Estimate  # in the frame of the crop's virtual camera

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp(-self.presence))

    @property
    def spread_rad(self) -> float:
        return math.sqrt(self.estimate.turn_variance)

    @property
    def conviction(self) -> float:
        """The presence, less doubt: what only looks like a head seldom seems to face one way."""
        return self.presence - DOUBT_WEIGHT * math.log(self.spread_rad / USUAL_SPREAD_RAD)

    @property
    def centre(self) -> np.ndarray:
        """In the optical frame."""
        return self.crop.rotation @ self.estimate.centre

    @property
    def position(self) -> np.ndarray:
        """Of the sellion, in the optical frame."""
        return self.crop.rotation @ (self.estimate.centre - self.estimate.rotation @ CENTRE_M)


class Sighter:
    def __init__(self, network: Path, keypoints_m: np.ndarray) -> None:
        self._regressor = PoseRegressor(network)
        self._keypoints_m = keypoints_m

    def look(
        self,
        image: DepthImage,
        aim: np.ndarray,
        up: np.ndarray,
        method: str,
        least_logit: float,
        acquiring: bool = False,
    ) -> Sighting | None:
        """Reads the crop at `aim`, and again for as long as the head lies off the crop's centre."""
        for attempt in range(MOST_AIMS):
            if not aim[2] > NEAREST_CENTRE_M:
                return None
            crop = crop_head(image, aim, up)
            reading = self._regressor.read(crop)
            if not reading.presence > HOPELESS_LOGIT:
                return None
            off_m = math.dist(reading.estimate.centre.tolist(), (0, 0, crop.range_m))
            if off_m < WELL_AIMED_M / (3 if acquiring and attempt == 0 else 1):
                break
            aim = crop.rotation @ reading.estimate.centre
        sighting = Sighting(crop, reading.presence, reading.estimate)
        if not (sighting.conviction if acquiring else sighting.presence) > least_logit:
            return None
        if method in ("regression", "icp"):
            return sighting
        return Sighting(crop, reading.presence, self._with_votes(crop, reading, method, acquiring))

    def _with_votes(self, crop: Crop, reading: Reading, method: str, acquiring: bool) -> Estimate:
        regressed, covariance = reading.estimate, reading.estimate.covariance
        votes = pnp.gather_votes(reading.votes)
        points = pnp.consensus(votes), self._keypoints_m, crop.range_m
        fused, misfit = pnp.refine(regressed, *points, VOTE_TRUST)
        if method == "pnp" or acquiring or misfit > DISAGREEMENT_SIGMAS:
            voted = pnp.ransac_epnp(votes, self._keypoints_m, crop.range_m, covariance * NO_PRIOR)
            if voted is not None:
                voted, _ = pnp.refine(voted, *points, 1.0)
                if method == "pnp":
                    return voted._replace(covariance=covariance)
                # Whichever of the two is wrong, the truth is less sure along the way between them.
                apart = step_between(regressed, voted) * (0, 0, 0, 0.5, 0.5, 0.5)
                covariance = covariance + np.outer(apart, apart)
        # Votes and regression come from one network, and so do their errors: nothing is gained.
        return Estimate(fused.centre, fused.rotation, covariance)
