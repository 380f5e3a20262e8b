"""One head through time: fusing each sighting, learning the person, and filtering."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_ros.tracking.compiled import compiled
from headpose_ros.tracking.estimate import Estimate, in_child, in_parent, own_step
from headpose_ros.tracking.fusion import fuse, misfit, network_pose
from headpose_ros.tracking.geometry import cross, product, turned
from headpose_ros.tracking.head import Head, Pose
from headpose_ros.tracking.head_model import CENTRE_M
from headpose_ros.tracking.icp import NORMAL, POINT
from headpose_ros.tracking.motion_filter import MotionFilter
from headpose_ros.tracking.personal_shape import PersonalShape
from headpose_ros.tracking.sighting import Sighting
from headpose_ros.tracking.surface import ShapeBasis

# With fewer matched points or more noise than this, ICP only harms, and the network's pose stands.
LEAST_SUPPORT, MOST_NOISE_M = 100.0, 0.008
ANCHOR_EASING_S = 0.12
# Where ICP leaves this share of a distant head's variance, it runs only now and then. Nearer, even
# a weak fit pays, through the shape that it learns.
ICP_IDLE_SHARE, DISTANT_M, ICP_REST_S = 0.85, 1.4, 0.25

SOMEONE_ELSE = 1.1  # see fusion.misfit
CHECK_EVERY_S, MOST_MISMATCHES = 0.5, 2
# Learning would soon hide a change of person, so a sudden rise in the noise is checked at once.
SUDDEN_RISE, NO_LONGER_THEIRS = 2.5, 0.85
ASTRAY_RAD = 0.2  # a shape this far from the network's mean pose was learned on a wrong one

# What the stages cannot measure, found on simulated scans: how much they overrate themselves, and
# how far a person's true head frame lies from where their face suggests.
OVERCONFIDENCE = 1.35
FRAME_SIGMA = np.array([0.003] * 3 + [0.03] * 3)

ORIGIN = np.zeros(3)


class Track:
    """Poses are filtered in the fixed frame, which is the optical one unless the camera moves."""

    def __init__(self, basis: ShapeBasis) -> None:
        self.id = 0  # until the roster admits it
        self.shape = PersonalShape(basis)
        self._anchor, self._icp_rests_until = self.shape.anchor, -math.inf
        self._checked_at, self._mismatches = -math.inf, 0

    @property
    def head(self) -> Head:
        return Head(self.id, self.position, self._rotation, self._covariance, self._confidence)

    def vertices(self) -> np.ndarray:
        """Of the learned surface, in the head's frame."""
        points = self.shape.surface[POINT:NORMAL].T - self._anchor[:3]
        return points @ Rotation.from_rotvec(self._anchor[3:]).as_matrix() + CENTRE_M

    def start(self, sighting: Sighting, stamp: float, camera_pose: Pose, method: str) -> None:
        """On a first sighting, or the first after a gap: no motion is known."""
        measured = self._measure(sighting, stamp, None, method)
        self.filter = MotionFilter(_in_fixed(measured, sighting, camera_pose), stamp)
        self._anchor = self.shape.anchor
        self._report(sighting.confidence, camera_pose)

    def predict(self, stamp: float, camera_pose: Pose) -> Estimate:
        """In the optical frame."""
        return in_child(self.filter.predict(stamp), *camera_pose)

    def follow(
        self, sighting: Sighting, predicted: Estimate, stamp: float, camera_pose: Pose, method: str
    ) -> None:
        if self._shape_is_wrong(sighting, stamp):
            self.shape, self._mismatches = PersonalShape(self.shape.basis), 0
            self.start(sighting, stamp, camera_pose, method)
            return
        expected = in_child(predicted, ORIGIN, sighting.crop.rotation)
        measured = self._measure(sighting, stamp, expected, method)
        # Eased in, so that a better anchor is no jump.
        ease = min((stamp - self.filter.stamp) / ANCHOR_EASING_S, 1.0)
        self._anchor = self._anchor + ease * (self.shape.anchor - self._anchor)
        self.filter.update(_in_fixed(measured, sighting, camera_pose), stamp)
        self._report(sighting.confidence, camera_pose)

    def follow_pose(
        self,
        measured: Estimate,
        stamp: float,
        camera_pose: Pose,
        confidence: float,
        fresh: bool = False,
    ) -> None:
        """Without depth: `measured` is the head's true frame, in the optical one.

        `fresh` is for a first pose, or the first after a gap.
        """
        fixed = in_parent(own_step(measured, self._anchor, -1.0), *camera_pose)
        if fresh:
            self.filter = MotionFilter(fixed, stamp)
        else:
            self.filter.update(fixed, stamp)
        self._report(confidence, camera_pose)

    def _shape_is_wrong(self, sighting: Sighting, stamp: float) -> bool:
        if self.shape.is_settled and stamp - self._checked_at > CHECK_EVERY_S:
            self._checked_at = stamp
            mismatch = misfit(sighting, self.shape) > SOMEONE_ELSE
            self._mismatches = self._mismatches + 1 if mismatch else 0
        astray_rad = math.hypot(*self.shape.network_offset[3:].tolist())
        return self._mismatches >= MOST_MISMATCHES or astray_rad > ASTRAY_RAD

    def _measure(
        self, sighting: Sighting, stamp: float, expected: Estimate | None, method: str
    ) -> Estimate:
        """The pose of the personal shape, in the crop's frame."""
        if method in ("regression", "pnp"):
            return sighting.estimate
        if expected and stamp < self._icp_rests_until:
            return network_pose(sighting, self.shape)
        alignment = fuse(sighting, self.shape, expected, depth_alone=method == "icp")
        if (
            self.shape.is_settled
            and alignment.noise_m > SUDDEN_RISE * self.shape.noise_m
            and misfit(sighting, self.shape) > NO_LONGER_THEIRS
        ):
            self._checked_at, self._mismatches = stamp, MOST_MISMATCHES
        left = alignment.estimate.covariance.trace() / sighting.estimate.covariance.trace()
        if method == "fusion" and left > ICP_IDLE_SHARE and sighting.crop.range_m > DISTANT_M:
            self._icp_rests_until = stamp + ICP_REST_S
        if alignment.support < LEAST_SUPPORT or alignment.noise_m > MOST_NOISE_M:
            return network_pose(sighting, self.shape)
        self.shape.learn(alignment, sighting.estimate, stamp)
        return alignment.estimate

    def _report(self, confidence: float, camera_pose: Pose) -> None:
        anchored = own_step(in_child(self.filter.estimate, *camera_pose), self._anchor, 1.0)
        self.position, self._covariance = _at_sellion(anchored, OVERCONFIDENCE, FRAME_SIGMA)
        self.centre, self._rotation = anchored.centre, anchored.rotation
        self.range_m = math.hypot(*self.centre.tolist())
        self._confidence = confidence


def _in_fixed(estimate: Estimate, sighting: Sighting, camera_pose: Pose) -> Estimate:
    return in_parent(in_parent(estimate, ORIGIN, sighting.crop.rotation), *camera_pose)


@compiled
def _at_sellion(
    estimate: Estimate, scale: float, floor: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The sellion's position, and the covariance there, where an unsure turn also shifts it."""
    arm = turned(estimate.rotation, (-CENTRE_M[0], -CENTRE_M[1], -CENTRE_M[2]))
    position, lever = estimate.centre.copy(), np.zeros((6, 6))
    for i in range(3):
        position[i] += arm[i]
        lever[i, i] = lever[3 + i, 3 + i] = scale
        swing = cross((1.0 * (i == 0), 1.0 * (i == 1), 1.0 * (i == 2)), arm)
        for j in range(3):
            lever[j, 3 + i] = scale * swing[j]
    covariance = product(product(lever, estimate.covariance, False), lever, True)
    for i in range(6):
        covariance[i, i] += floor[i] ** 2
    return position, covariance
