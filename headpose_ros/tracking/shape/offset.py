"""The error that one source always makes on one person, learned while ICP follows them."""

import math

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import matvec, propagate, transpose
from headpose_ros.tracking import tuning
from headpose_ros.tracking.clock import has_passed
from headpose_ros.tracking.filtering.estimate import Estimate, step_between, step_rotation
from headpose_ros.tracking.filtering.measurement import Measurement


class ViewCounter:
    """A still head shows the same errors in every frame, which must not count as evidence."""

    def __init__(self) -> None:
        self._rotation, self._time_s = np.eye(3), -math.inf

    def is_new(self, rotation: np.ndarray, time_s: float) -> bool:
        cosine = (np.vdot(rotation, self._rotation) - 1) / 2
        is_turned = cosine <= math.cos(tuning.NEW_VIEW_RAD)
        return is_turned or has_passed(tuning.ERRORS_LAST_S, self._time_s, time_s)

    def takes(self, rotation: np.ndarray, time_s: float) -> bool:
        """Whether this is a new view. If so, the next ones are compared with it."""
        if is_new := self.is_new(rotation, time_s):
            self._rotation, self._time_s = rotation, time_s
        return is_new


class Offset:
    """`step` leads from the learned surface's frame to the source's pose, in the head's axes."""

    def __init__(self, step: np.ndarray, from_image: bool) -> None:
        self.step, self.from_image, self.views = step.copy(), from_image, ViewCounter()
        self._sums = np.zeros((3, 6))  # of the views' weights, their squares, and weighted biases

    @property
    def variance(self) -> np.ndarray:
        """Of `step`. Much of the best views' error is common to all of them."""
        weights, squares, _ = self._sums
        return (1 - tuning.WHITE_SHARE) * weights / squares + 1 / weights

    @property
    def bias_variance(self) -> np.ndarray:
        return self._sums[2] / self._sums[0]

    def learn(self, measurement: Measurement, surface_pose: Estimate) -> None:
        """The measurement has had the offset so far taken off."""
        _average(self.step, self._sums, measurement.estimate, measurement.bias, surface_pose)


@compiled
def _average(
    step: np.ndarray, sums: np.ndarray, measured: Estimate, bias: np.ndarray, pose: Estimate
) -> None:
    """A running mean with Cauchy weights, which slowly forgets."""
    to_body = transpose(step_rotation(pose.rotation))
    innovation = matvec(to_body, step_between(pose, measured))
    covariance, bias = propagate(to_body, measured.covariance), propagate(to_body, bias)
    kept = 1 - 1 / (5 * tuning.REMEMBERED_VIEWS)
    for i in range(6):
        outlying = innovation[i] ** 2 / tuning.GATE_CHI2 if sums[0, i] else 0.0
        weight = 1 / (covariance[i, i] + outlying)
        for row, term in enumerate((1.0, weight, bias[i, i])):
            sums[row, i] = kept * sums[row, i] + weight * term
        step[i] += innovation[i] * weight / sums[0, i]
