"""When to fit one person's shape to the depth, when to learn from that, and when to drop it."""

import math

from headpose_ros.tracking.depth.icp import Alignment
from headpose_ros.tracking.filtering.estimate import Estimate, own_step, step_between
from headpose_ros.tracking.fusion import fuse, misfit, network_pose
from headpose_ros.tracking.shape.personal_shape import PersonalShape
from headpose_ros.tracking.shape.surface import ShapeBasis
from headpose_ros.tracking.sighting import Sighting

# With fewer matched points or more noise than this, ICP only harms, and the network's pose stands.
LEAST_SUPPORT, MOST_NOISE_M = 100.0, 0.008
# Where ICP leaves this share of a distant head's variance, it runs only now and then. Nearer, even
# a weak fit pays, through the shape that it learns.
ICP_IDLE_SHARE, DISTANT_M, ICP_REST_S = 0.85, 1.4, 0.25
OVERRATING = 0.2  # the more ICP claims to gain, the more it overrates itself

# A turn that no neck makes between two frames, from a network that is not sure of it.
MISREAD_RAD, FASTEST_TURN_RAD_S, SURE_RAD, PATIENCE_S = 0.6, 12.0, 0.08, 0.5

SOMEONE_ELSE = 1.1  # see fusion.misfit
CHECK_EVERY_S, MOST_MISMATCHES = 0.5, 2
# Learning would soon hide a change of person, so a sudden rise in the noise is checked at once.
SUDDEN_RISE, NO_LONGER_THEIRS = 2.5, 0.85
ASTRAY_RAD = 0.2  # a shape this far from the network's mean pose was learned on a wrong one


class Fitter:
    def __init__(self, basis: ShapeBasis) -> None:
        self.shape = PersonalShape(basis)
        self.overconfidence = 1.0  # by which the last measurement's sigmas are too small
        self._rests_until = self._checked_at = self._measured_at = self._believed_at = -math.inf
        self._mismatches = 0

    def measure(
        self, sighting: Sighting, stamp: float, expected: Estimate | None, method: str
    ) -> Estimate:
        """The pose of `shape`, which may be a new one afterwards, in the crop's frame."""
        self.overconfidence = 1.0
        if method in ("regression", "pnp"):
            return sighting.estimate
        sighting = self._without_leap(sighting, stamp, expected)
        if expected and stamp < self._rests_until:
            return network_pose(sighting, self.shape)
        alignment = fuse(sighting, self.shape, expected, depth_alone=method == "icp")
        if expected and self._shape_is_wrong(sighting, alignment, stamp):
            self.shape, self._mismatches = PersonalShape(self.shape.basis), 0
            return self.measure(sighting, stamp, None, method)
        left = alignment.estimate.turn_variance / sighting.estimate.turn_variance
        if method == "fusion" and left > ICP_IDLE_SHARE and sighting.crop.range_m > DISTANT_M:
            self._rests_until = stamp + ICP_REST_S
        elif alignment.support >= LEAST_SUPPORT and alignment.noise_m <= MOST_NOISE_M:
            self.shape.learn(alignment, sighting.estimate, stamp)
            self.overconfidence = min(left, 1.0) ** -OVERRATING
            return alignment.estimate
        return network_pose(sighting, self.shape)

    def _without_leap(
        self, sighting: Sighting, stamp: float, expected: Estimate | None
    ) -> Sighting:
        """Hair over a profile can read as the other one. For a while, the motion is believed."""
        elapsed_s, self._measured_at = stamp - self._measured_at, stamp
        if expected and sighting.spread_rad > SURE_RAD:
            turn_rad = math.hypot(*step_between(expected, sighting.estimate)[3:].tolist())
            if turn_rad > MISREAD_RAD + FASTEST_TURN_RAD_S * elapsed_s:
                if stamp > self._believed_at + PATIENCE_S:
                    return sighting
                rotation = own_step(expected, self.shape.network_offset, 1.0).rotation
                return sighting._replace(estimate=sighting.estimate._replace(rotation=rotation))
        self._believed_at = stamp
        return sighting

    def _shape_is_wrong(self, sighting: Sighting, alignment: Alignment, stamp: float) -> bool:
        shape = self.shape
        if math.hypot(*shape.network_offset[3:].tolist()) > ASTRAY_RAD:
            return True
        if not shape.is_settled:
            return False
        if alignment.noise_m > SUDDEN_RISE * shape.noise_m:
            return misfit(sighting, shape) > NO_LONGER_THEIRS
        if stamp - self._checked_at > CHECK_EVERY_S:
            self._checked_at = stamp
            mismatch = misfit(sighting, shape) > SOMEONE_ELSE
            self._mismatches = self._mismatches + 1 if mismatch else 0
        return self._mismatches >= MOST_MISMATCHES
