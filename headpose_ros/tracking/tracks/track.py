"""One head through time: its filter, its score, and what is known of the person."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_ros.compiled import compiled
from headpose_ros.tracking import tuning
from headpose_ros.tracking.filtering.estimate import (
    Estimate,
    about_point,
    retract_in_body,
    step_rotation,
)
from headpose_ros.tracking.filtering.fusion import Fused
from headpose_ros.tracking.filtering.gating import impossible_turn
from headpose_ros.tracking.filtering.imm import ImmFilter
from headpose_ros.tracking.head import Head
from headpose_ros.tracking.keyframe import Keyframe
from headpose_ros.tracking.observation import Observation
from headpose_ros.tracking.shape.head_model import CENTRE_M
from headpose_ros.tracking.shape.person import Person
from headpose_ros.tracking.shape.surface import NORMAL, POINT
from headpose_ros.tracking.source import Prior
from headpose_ros.tracking.tracks.plausibility import posture_logit, range_logit
from headpose_ros.tracking.tracks.score import Score


class Track:
    """The filter follows the frame of the learned surface, in the fixed frame. The person's anchor
    leads from there to the true head frame, which is what is reported."""

    def __init__(self, start: Estimate, proposal_logit: float, person: Person) -> None:
        self.id = 0  # until it is confirmed
        self.person, self.score = person, Score(proposal_logit)
        self.seen_s, self.missed_frames = -math.inf, 0
        self.restart(start)

    def restart(self, start: Estimate) -> None:
        """From this pose in the optical frame, with no motion known."""
        self.estimate = start
        self._filter: ImmFilter | None = None
        self.keyframe: Keyframe | None = None
        self._anchor = self.person.anchor
        self._image_share, self._believed_s = 0.0, -math.inf
        self._ambiguity = 0.0  # the least variance of the heading that is reported

    @property
    def is_shown(self) -> bool:
        return bool(self.id) and self.score.is_confirmed and not self.score.is_clutter

    @property
    def uses_image(self) -> bool:
        """Whether an image has a part in its pose: lately, or through the anchor."""
        return self._image_share > 0.01 or self.person.face.views > 0

    @property
    def centre(self) -> np.ndarray:
        """In the optical frame of the last frame that showed it."""
        return self.estimate.centre

    @property
    def range_m(self) -> float:
        return math.hypot(*self.estimate.centre.tolist())

    def predict(self, seen: Observation) -> Prior:
        if self._filter is None:
            return Prior(self.estimate, None)
        rate = self._filter.rate
        if seen.camera_pose:
            rate = rate @ step_rotation(seen.camera_pose.rotation)
        return Prior(seen.to_optical(self._filter.predict(seen.time_s)), rate)

    def keyframe_at(self, time_s: float) -> Keyframe | None:
        """The one to follow from, unless the next frame would be too late for a new one."""
        next_s = time_s + (time_s - self.seen_s)
        is_recent = self.keyframe and next_s - self.keyframe.time_s < tuning.KEYFRAME_EVERY_S
        return self.keyframe if is_recent else None

    def correct(self, seen: Observation, prior: Prior, fused: Fused) -> None:
        """Filters this frame's measurement."""
        elapsed_s, self.seen_s, self.missed_frames = seen.time_s - self.seen_s, seen.time_s, 0
        measured, bias = self._without_leap(prior, fused, elapsed_s), fused.bias
        if seen.camera_pose:
            bias = seen.to_fixed(measured._replace(covariance=bias)).covariance
        if self._filter is None:
            self._filter = ImmFilter(seen.to_fixed(measured), bias, seen.time_s)
        else:
            self._filter.update(seen.to_fixed(measured), bias, seen.time_s)
        self.estimate = seen.to_optical(self._filter.estimate)
        self._ease = 1.0 if prior.is_new else min(elapsed_s / tuning.MOTION_HOLDS_S, 1.0)
        self._image_share += self._ease * (fused.image_share - self._image_share)
        self.is_by_image_alone = not fused.has_depth

    def add_evidence(self, evidence: float, seen: Observation) -> None:
        self._confidence = 1 / (1 + math.exp(-evidence))
        if not self.score.is_confirmed:
            evidence += posture_logit(self.estimate.rotation, seen.up) + range_logit(self.range_m)
        self.score.add(evidence, seen.time_s)

    def _without_leap(self, prior: Prior, fused: Fused, elapsed_s: float) -> Estimate:
        """The back of a head, or a profile behind hair, has two readings half a turn apart. For a
        while the motion is believed, and the covariance holds both until a measurement is sure."""
        measured = fused.estimate
        if measured.turn_variance < tuning.SURE_TURN_RAD**2:
            self._believed_s, self._ambiguity = self.seen_s, 0.0
            return measured
        leap_rad = 0.0 if prior.is_new else impossible_turn(prior.predicted, measured, elapsed_s)
        fading = math.exp(-elapsed_s / tuning.AMBIGUITY_FADES_S)
        about_neck = measured.rotation[:, 2] @ fused.bias[3:, 3:] @ measured.rotation[:, 2]
        self._ambiguity = max(self._ambiguity * fading, about_neck, leap_rad**2 / 4)
        if not leap_rad:
            self._believed_s = self.seen_s
        elif self.seen_s - self._believed_s < tuning.DOUBT_LASTS_S:
            return measured._replace(rotation=prior.predicted.rotation)
        else:
            self._filter = None
        return measured

    def head(self) -> Head:
        """The report for the frame that was last filtered."""
        anchor = self.person.anchor
        self._anchor = self._anchor + self._ease * (anchor - self._anchor)  # so that it is no jump
        position, rotation, covariance = _at_sellion(self.estimate, self._anchor, self._ambiguity)
        source = "depth+image" if self._image_share > 0.5 else "depth"
        source = "image" if self.is_by_image_alone else source
        return Head(self.id, position, rotation, covariance, self._confidence, source)

    def forget_person(self) -> None:
        """What was learned is wrong. The next frame starts afresh from the pose so far."""
        true_pose = retract_in_body(self.estimate, self.person.anchor, 1.0)
        self.person = Person(self.person.shape.basis)
        self.restart(true_pose)

    def vertices(self) -> np.ndarray:
        """Of the learned surface, in the head's frame."""
        points = self.person.shape.surface[POINT:NORMAL].T - self._anchor[:3]
        return points @ Rotation.from_rotvec(self._anchor[3:]).as_matrix() + CENTRE_M


@compiled
def _at_sellion(estimate: Estimate, anchor: np.ndarray, ambiguity: float) -> Estimate:
    """The true head frame, with the errors that no source can measure: where "level" lies on this
    face, and the sensor's bias along the line of sight, which grows with the range squared."""
    sellion, rotation, covariance = about_point(retract_in_body(estimate, anchor, 1.0), -CENTRE_M)
    squared_range = sellion[0] ** 2 + sellion[1] ** 2 + sellion[2] ** 2
    lacking = ambiguity
    for i in range(3):
        for j in range(3):
            lacking -= rotation[i, 2] * covariance[3 + i, 3 + j] * rotation[j, 2]
    lacking = max(lacking, 0.0)
    for i in range(3):
        covariance[i, i] += (tuning.LEVEL_SIGMA_RAD * tuning.LEVER_M) ** 2
        covariance[3 + i, 3 + i] += tuning.LEVEL_SIGMA_RAD**2
        for j in range(3):
            covariance[i, j] += tuning.RANGE_BIAS_M**2 * squared_range * sellion[i] * sellion[j]
            covariance[3 + i, 3 + j] += lacking * rotation[i, 2] * rotation[j, 2]
    return Estimate(sellion, rotation, covariance)
