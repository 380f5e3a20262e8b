"""A keyframe is a frame in which every source has measured a head.

The networks err alike for about ten frames, so they would say little new in the next few. If one
source has led the others, that one follows the head from there, at a fraction of their cost.
"""

from typing import NamedTuple

import numpy as np

from headpose_ros.tracking import tuning
from headpose_ros.tracking.filtering.estimate import Estimate, retract, step_between
from headpose_ros.tracking.filtering.fusion import Fused
from headpose_ros.tracking.filtering.gating import mahalanobis_squared
from headpose_ros.tracking.filtering.measurement import Measurement, surest


class Keyframe(NamedTuple):
    time_s: float
    fused: Fused
    leader: Measurement

    def step_to(self, pose: Estimate) -> np.ndarray:
        return step_between(self.fused.estimate, pose)

    def moved_by(self, step: np.ndarray) -> Fused:
        """The head has moved, and the keyframe's errors and evidence have gone with it."""
        estimate = self.fused.estimate
        return self.fused._replace(estimate=retract(estimate, step, estimate.covariance))


def keyframe_of(measurements: list[Measurement], fused: Fused, time_s: float) -> Keyframe | None:
    """None unless the head is clear, one measurement has given most of its orientation, and no
    other contradicts that one."""
    leader = surest(measurements)
    share = fused.estimate.turn_variance / leader.estimate.turn_variance
    if not (fused.evidence > tuning.CLUTTER_LOGIT and share > tuning.LEADING_SHARE):
        return None
    others = (each.estimate for each in measurements if each is not leader)
    if any(mahalanobis_squared(other, leader.estimate) > tuning.GATE_CHI2 for other in others):
        return None
    return Keyframe(time_s, fused, leader)
