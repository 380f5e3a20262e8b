"""The error that one source always makes on one person, learned while ICP follows them."""

import math

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import matvec, plus, propagate, transpose
from headpose_ros.tracking import tuning
from headpose_ros.tracking.filtering.estimate import Estimate, step_between, step_rotation
from headpose_ros.tracking.filtering.measurement import Measurement


class ViewCounter:
    """A still head shows the same errors in every frame, which must not count as evidence."""

    def __init__(self) -> None:
        self._rotation, self._time_s = np.eye(3), -math.inf

    def takes(self, rotation: np.ndarray, time_s: float) -> bool:
        """Whether this is a new view. If so, the next ones are compared with it."""
        cosine = (np.vdot(rotation, self._rotation) - 1) / 2
        if cosine > math.cos(tuning.NEW_VIEW_RAD) and time_s - self._time_s < tuning.NEW_VIEW_S:
            return False
        self._rotation, self._time_s = rotation, time_s
        return True


class Offset:
    """`step` leads from the learned surface's frame to the source's pose, in the head's axes."""

    def __init__(self, step: np.ndarray) -> None:
        self.step, self.views = step.copy(), ViewCounter()
        self._weights = np.zeros((2, 6))  # their sum, and the sum of their squares

    @property
    def variance(self) -> np.ndarray:
        """Of `step` about the true head frame: much of the best views' error is common to all."""
        total, squares = self._weights
        return tuning.COMMON_SHARE * total / squares + 1 / total

    def learn(self, measurement: Measurement, surface_pose: Estimate) -> None:
        """The measurement has had the offset so far taken off."""
        _average(self.step, self._weights, measurement.estimate, measurement.bias, surface_pose)


@compiled
def _average(
    step: np.ndarray, weights: np.ndarray, measured: Estimate, bias: np.ndarray, pose: Estimate
) -> None:
    """A running mean with Cauchy weights, which slowly forgets."""
    to_body = transpose(step_rotation(pose.rotation))
    innovation = matvec(to_body, step_between(pose, measured))
    covariance = propagate(to_body, plus(measured.covariance, bias, 1.0))
    kept = 1 - 1 / (5 * tuning.REMEMBERED_VIEWS)
    for i in range(6):
        outlying = innovation[i] ** 2 / tuning.GATE_CHI2 if weights[0, i] else 0.0
        weight = 1 / (covariance[i, i] + outlying)
        weights[0, i] = kept * weights[0, i] + weight
        weights[1, i] = kept * weights[1, i] + weight**2
        step[i] += innovation[i] * weight / weights[0, i]
