"""All that is known of one person. It is kept in memory only, and goes with their track."""

import math

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import propagate
from headpose_ros.tracking import tuning
from headpose_ros.tracking.clock import has_passed
from headpose_ros.tracking.colour.personal_face import PersonalFace
from headpose_ros.tracking.depth.icp import Alignment
from headpose_ros.tracking.filtering.estimate import retract_in_body, step_rotation
from headpose_ros.tracking.filtering.measurement import Measurement
from headpose_ros.tracking.shape.offset import Offset, ViewCounter
from headpose_ros.tracking.shape.personal_shape import PersonalShape
from headpose_ros.tracking.shape.surface import ShapeBasis


class Person:
    def __init__(self, basis: ShapeBasis) -> None:
        self.shape, self.face = PersonalShape(basis), PersonalFace(basis.model.landmarks_m)
        # The step from the learned surface's frame to the true head frame, in the head's axes.
        self.anchor, self._anchor_variance = np.zeros(6), np.zeros(6)
        self.featureless_s = -math.inf  # when the depth last showed ICP no features
        self.is_mistaken = False  # the shape is someone else's, or was learned on a wrong pose
        self._offsets: dict[str, Offset] = {}
        self._views = ViewCounter()
        self._checked_s, self._failed_checks = -math.inf, 0

    def offset_of(self, source: str) -> np.ndarray:
        """Until it is learned, a source is taken to give the true head frame."""
        return self._offsets[source].step if source in self._offsets else self.anchor

    def without_offset(self, measurement: Measurement) -> Measurement:
        """The pose of the learned surface, by this measurement."""
        if measurement.is_of_learned_shape:
            return measurement
        offset = self.offset_of(measurement.source)
        return measurement._replace(estimate=retract_in_body(measurement.estimate, offset, -1.0))

    def learn(self, alignment: Alignment, others: list[Measurement], time_s: float) -> None:
        """From a frame in which ICP has found the surface, beside other sources' measurements."""
        pose, self.shape.noise_m = alignment.posterior, alignment.noise_m
        for measurement in others:
            if measurement.source not in self._offsets:
                self._offsets[measurement.source] = Offset(self.anchor, measurement.from_image)
            offset = self._offsets[measurement.source]
            if offset.views.takes(pose.rotation, time_s):
                offset.learn(measurement, pose)
        by_depth = next((each for each in self._offsets.values() if not each.from_image), None)
        if by_depth and self._views.takes(pose.rotation, time_s):
            self.shape.learn(alignment, by_depth.step, by_depth.variance)
            self._place_anchor(by_depth)

    def would_learn_much(self, rotation: np.ndarray, time_s: float) -> bool:
        return self.shape.novelty > tuning.MOST_NOVELTY and self._views.is_new(rotation, time_s)

    def bias(self, rotation: np.ndarray) -> np.ndarray:
        """The anchor's covariance, in the frame in which the head has this rotation."""
        return _in_parent_axes(self._anchor_variance, rotation)

    def _place_anchor(self, by_depth: Offset) -> None:
        """Between where the depth and where the image put the true head frame, by information."""
        shape = self.shape
        anchor, variance = shape.anchor, shape.anchor_variance + by_depth.bias_variance
        for offset in self._offsets.values():
            if offset.from_image:
                gain = variance / (variance + offset.variance + offset.bias_variance)
                anchor, variance = anchor + gain * (offset.step - anchor), (1 - gain) * variance
        self.anchor, self._anchor_variance = anchor, variance
        turns_rad = (math.hypot(*offset.step[3:].tolist()) for offset in self._offsets.values())
        self.is_mistaken |= min(turns_rad) > tuning.ASTRAY_RAD

    def check_is_due(self, noise_m: float, time_s: float) -> bool:
        """Learning would soon hide a change of person, so a rise in noise is checked at once."""
        is_late = has_passed(2 * tuning.ERRORS_LAST_S, self._checked_s, time_s)
        return self.shape.is_settled and (is_late or self._is_sudden_rise(noise_m))

    def note_check(self, misfit: float, noise_m: float, time_s: float) -> None:
        self._checked_s = time_s
        self._failed_checks = self._failed_checks + 1 if misfit > tuning.OTHERS_MISFIT else 0
        has_changed = self._is_sudden_rise(noise_m) and misfit > 1 / tuning.OTHERS_MISFIT
        self.is_mistaken |= has_changed or self._failed_checks > 1

    def _is_sudden_rise(self, noise_m: float) -> bool:
        return noise_m**2 > tuning.OUTLIER_CHI2 * self.shape.noise_m**2


@compiled
def _in_parent_axes(variance: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    covariance = np.zeros((6, 6))
    for i in range(6):
        covariance[i, i] = variance[i]
    return propagate(step_rotation(rotation), covariance)
