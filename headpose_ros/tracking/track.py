"""One head through time: ICP against its own shape, learning that shape, and filtering."""

import math

import numpy as np

from headpose_ros.tracking import icp
from headpose_ros.tracking.compiled import compiled
from headpose_ros.tracking.estimate import (
    Estimate,
    in_child,
    in_parent,
    own_step,
    step_between,
)
from headpose_ros.tracking.geometry import applied, cross, product, turned
from headpose_ros.tracking.head import Head, Pose
from headpose_ros.tracking.head_model import CENTRE_M
from headpose_ros.tracking.motion_filter import MotionFilter
from headpose_ros.tracking.personal_shape import PersonalShape, ShapeBasis
from headpose_ros.tracking.sighting import NO_PRIOR, Sighting
from headpose_ros.tracking.tune import T

FIRST_NOISE_M = 0.003
LEAST_SUPPORT = 100.0
ORIGIN = np.zeros(3)


class Track:
    """Poses are filtered in the fixed frame, which is the optical one unless the camera moves."""

    def __init__(self, head_id: int, basis: ShapeBasis) -> None:
        self.id = head_id
        self._basis = basis
        self._tuning = np.array([T["k"], T["kp"], T["kz"], T["iters"]], float)
        self._forget_shape()

    def _forget_shape(self) -> None:
        self.shape = PersonalShape(self._basis)
        self._anchor = np.zeros(6)
        self._noise_m = FIRST_NOISE_M
        self._last_view: tuple[float, Estimate] | None = None
        self._checked_at, self._mismatches = -math.inf, 0

    def start(self, sighting: Sighting, stamp: float, camera: Pose, method: str) -> Head:
        """On a first sighting, or the first after a gap: no motion is known."""
        measured = self._measure(sighting, stamp, None, method)
        self.filter = MotionFilter(_in_fixed(measured, sighting, camera), stamp)
        self._anchor = self.shape.anchor * T["anchor"]
        return self._report(sighting, camera)

    def predict(self, stamp: float, camera: Pose) -> Estimate:
        """In the optical frame."""
        return in_child(self.filter.predict(stamp), *camera)

    def follow(
        self, sighting: Sighting, predicted: Estimate, stamp: float, camera: Pose, method: str
    ) -> Head:
        expected = in_child(predicted, ORIGIN, sighting.crop.rotation)
        measured = self._measure(sighting, stamp, expected, method)
        # Eased in, so that a better anchor is no jump.
        ease = min((stamp - self.filter.stamp) / T["anchor_s"], 1.0)
        self._anchor = self._anchor + ease * (self.shape.anchor * T["anchor"] - self._anchor)
        self.filter.update(_in_fixed(measured, sighting, camera), stamp)
        return self._report(sighting, camera)

    def misfit(self, sighting: Sighting) -> float:
        """How far the depth lies from this person's shape, against how far from the generic head."""
        crop, fits = sighting.crop, []
        for surface, offset in ((self.shape.surface, 1.0), (self._basis.generic, 0.0)):
            prior = own_step(sighting.estimate, self.shape.network_offset, -offset)
            surface = np.vstack([surface[: icp.VARIANCE], self._basis.generic[icp.VARIANCE :]])
            fits.append(
                icp.align(
                    surface, crop.depth, crop.focal_px, prior, prior, self._noise_m, self._tuning
                ).noise_m
            )
        return fits[0] / fits[1]

    def _measure(
        self, sighting: Sighting, stamp: float, expected: Estimate | None, method: str
    ) -> Estimate:
        """The pose of the personal shape, in the crop's frame."""
        if method in ("regression", "pnp"):
            return sighting.estimate
        if stamp - self._checked_at > 0.5 and self.shape.views > 4:
            self._checked_at = stamp
            self._mismatches = (self._mismatches + 1) * (self.misfit(sighting) > T["same"])
            if self._mismatches >= 2:
                self._forget_shape()
        alignment = self._align(sighting, expected, method)
        if alignment.support < LEAST_SUPPORT:
            return own_step(sighting.estimate, self.shape.network_offset, -1.0)
        self._noise_m = alignment.noise_m
        if self._is_new_view(alignment.estimate, stamp):
            self._learn(sighting, alignment, stamp)
        return alignment.estimate

    def _align(self, sighting: Sighting, expected: Estimate | None, method: str) -> icp.Alignment:
        prior = own_step(sighting.estimate, self.shape.network_offset, -1.0)
        start = prior if expected is None else _starting_point(prior, expected)
        prior = prior._replace(
            covariance=prior.covariance * (NO_PRIOR if method == "icp" else T["net_scale"])
        )
        crop = sighting.crop
        return icp.align(
            self.shape.surface, crop.depth, crop.focal_px, start, prior, self._noise_m, self._tuning
        )

    def _is_new_view(self, pose: Estimate, stamp: float) -> bool:
        """A still head shows the same errors in every frame, which must not count as evidence."""
        if self._last_view is None or stamp - self._last_view[0] > T["key_s"]:
            return True
        return math.hypot(*step_between(self._last_view[1], pose)[3:].tolist()) > T["key_rad"]

    def _learn(self, sighting: Sighting, alignment: icp.Alignment, stamp: float) -> None:
        pose = alignment.estimate
        self._last_view = stamp, pose
        network = in_child(sighting.estimate, pose.centre, pose.rotation)
        to_network = step_between(Estimate(ORIGIN, np.eye(3), pose.covariance), network)
        self.shape.learn(alignment, to_network, network.covariance.diagonal())

    def _report(self, sighting: Sighting, camera: Pose) -> Head:
        anchored = own_step(in_child(self.filter.estimate, *camera), self._anchor, 1.0)
        position, covariance = _at_sellion(anchored, T["cov"], T["frame_m"], T["frame_rad"])
        confidence = 1 / (1 + math.exp(-sighting.presence))
        return Head(self.id, position, anchored.rotation, covariance, confidence)


def _in_fixed(estimate: Estimate, sighting: Sighting, camera: Pose) -> Estimate:
    return in_parent(in_parent(estimate, ORIGIN, sighting.crop.rotation), *camera)


@compiled
def _starting_point(network: Estimate, expected: Estimate) -> Estimate:
    """Where the motion leads, unless the network rules that out."""
    step, surprise = step_between(network, expected), 0.0
    for i in range(6):
        surprise += step[i] ** 2 / network.covariance[i, i]
    return expected if surprise < 12 else network


@compiled
def _at_sellion(
    estimate: Estimate, scale: float, frame_m: float, frame_rad: float
) -> tuple[np.ndarray, np.ndarray]:
    arm = turned(estimate.rotation, (-CENTRE_M[0], -CENTRE_M[1], -CENTRE_M[2]))
    position, lever = estimate.centre.copy(), np.zeros((6, 6))
    for i in range(3):
        position[i] += arm[i]
        lever[i, i] = lever[3 + i, 3 + i] = scale
        swing = cross((1.0 * (i == 0), 1.0 * (i == 1), 1.0 * (i == 2)), arm)
        for j in range(3):
            lever[j, 3 + i] = scale * swing[j]
    covariance = product(product(lever, estimate.covariance, False), lever, True)
    for i in range(3):
        covariance[i, i] += frame_m**2
        covariance[3 + i, 3 + i] += frame_rad**2
    return position, covariance
