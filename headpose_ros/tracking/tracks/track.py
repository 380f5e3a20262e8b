"""One head through time: each sighting is measured, filtered and reported."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_ros.compiled import compiled
from headpose_ros.geometry.pose import Pose
from headpose_ros.geometry.small_matrices import cross, product, turned
from headpose_ros.tracking.depth.icp import NORMAL, POINT
from headpose_ros.tracking.filtering.estimate import Estimate, in_child, in_parent, own_step
from headpose_ros.tracking.filtering.imm import MotionFilter
from headpose_ros.tracking.fitting import Fitter
from headpose_ros.tracking.head import Head
from headpose_ros.tracking.shape.head_model import CENTRE_M
from headpose_ros.tracking.shape.personal_shape import PersonalShape
from headpose_ros.tracking.shape.surface import ShapeBasis
from headpose_ros.tracking.sighting import Sighting

ANCHOR_EASING_S = 0.12

# What the stages cannot measure, found on simulated scans: how far a person's true head frame lies
# from where their face suggests, and the sensor's bias in range at 1 m, which grows as its square.
FRAME_SIGMA = np.array([0.003] * 3 + [0.03] * 3)
RANGE_SIGMA_M = 0.005

ORIGIN = np.zeros(3)


class Track:
    """Poses are filtered in the fixed frame, which is the optical one unless the camera moves."""

    def __init__(self, basis: ShapeBasis) -> None:
        self.id = 0  # until the roster admits it
        self._fitter = Fitter(basis)
        self._anchor = self.shape.anchor

    @property
    def shape(self) -> PersonalShape:
        return self._fitter.shape

    @property
    def head(self) -> Head:
        return Head(self.id, self.position, self._rotation, self._covariance, self._confidence)

    def vertices(self) -> np.ndarray:
        """Of the learned surface, in the head's frame."""
        points = self.shape.surface[POINT:NORMAL].T - self._anchor[:3]
        return points @ Rotation.from_rotvec(self._anchor[3:]).as_matrix() + CENTRE_M

    def start(self, sighting: Sighting, stamp: float, camera_pose: Pose, method: str) -> None:
        """On a first sighting, or the first after a gap: no motion is known."""
        measured = self._fitter.measure(sighting, stamp, None, method)
        self._restart(_in_fixed(measured, sighting.crop.rotation, *camera_pose), stamp)
        self._report(sighting.confidence, camera_pose)

    def predict(self, stamp: float, camera_pose: Pose) -> Estimate:
        """In the optical frame."""
        return in_child(self.filter.predict(stamp), *camera_pose)

    def follow(
        self, sighting: Sighting, predicted: Estimate, stamp: float, camera_pose: Pose, method: str
    ) -> None:
        shape, expected = self.shape, in_child(predicted, ORIGIN, sighting.crop.rotation)
        measured = self._fitter.measure(sighting, stamp, expected, method)
        fixed = _in_fixed(measured, sighting.crop.rotation, *camera_pose)
        if self.shape is shape:
            # Eased in, so that a better anchor is no jump.
            ease = min((stamp - self.filter.stamp) / ANCHOR_EASING_S, 1.0)
            self._anchor = self._anchor + ease * (shape.anchor - self._anchor)
            self.filter.update(fixed, stamp)
        else:
            self._restart(fixed, stamp)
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

    def _restart(self, fixed: Estimate, stamp: float) -> None:
        self.filter, self._anchor = MotionFilter(fixed, stamp), self.shape.anchor

    def _report(self, confidence: float, camera_pose: Pose) -> None:
        self.centre, self.position, self._rotation, self._covariance = _reported(
            self.filter.estimate, *camera_pose, self._anchor, self._fitter.overconfidence
        )
        self.range_m = math.hypot(*self.centre.tolist())
        self._confidence = confidence


@compiled
def _in_fixed(
    estimate: Estimate, view: np.ndarray, position: np.ndarray, rotation: np.ndarray
) -> Estimate:
    """From the crop of a camera with this position and rotation."""
    return in_parent(estimate, position, product(rotation, view, False))


@compiled
def _reported(
    fixed: Estimate, position: np.ndarray, rotation: np.ndarray, anchor: np.ndarray, scale: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For that camera: the true head frame's centre, sellion and rotation, and the covariance.

    That is the sellion's, which an unsure turn also shifts.
    """
    head = own_step(in_child(fixed, position, rotation), anchor, 1.0)
    arm = turned(head.rotation, (-CENTRE_M[0], -CENTRE_M[1], -CENTRE_M[2]))
    sellion, lever = head.centre.copy(), np.zeros((6, 6))
    for i in range(3):
        sellion[i] += arm[i]
        lever[i, i] = lever[3 + i, 3 + i] = scale
        swing = cross((1.0 * (i == 0), 1.0 * (i == 1), 1.0 * (i == 2)), arm)
        for j in range(3):
            lever[j, 3 + i] = scale * swing[j]
    covariance = product(product(lever, head.covariance, False), lever, True)
    squared_range = sellion[0] ** 2 + sellion[1] ** 2 + sellion[2] ** 2
    for i in range(6):
        covariance[i, i] += FRAME_SIGMA[i] ** 2
    for i in range(3):
        for j in range(3):
            covariance[i, j] += RANGE_SIGMA_M**2 * squared_range * sellion[i] * sellion[j]
    return head.centre, sellion, head.rotation, covariance
