"""Fuse: the network's pose as the prior, and the depth against the person's own shape."""

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.tracking.depth import icp
from headpose_ros.tracking.filtering.estimate import Estimate, own_step, step_between
from headpose_ros.tracking.shape.personal_shape import PersonalShape
from headpose_ros.tracking.sighting import NO_PRIOR, Sighting

DISAGREEMENT = 14.0  # squared sigmas over six axes
CLEARLY_BETTER = 1.2
ONE_FRAME_OF_MOTION = np.diag([0.01] * 3 + [0.05] * 3) ** 2


def network_pose(sighting: Sighting, shape: PersonalShape) -> Estimate:
    """Where the network puts the shape, less the error that it always makes on this person."""
    return own_step(sighting.estimate, shape.network_offset, -1.0)


def fuse(
    sighting: Sighting, shape: PersonalShape, expected: Estimate | None, depth_alone: bool
) -> icp.Alignment:
    """`expected` is where the motion so far leads. All poses are in the crop's frame."""

    def align(start: Estimate, prior: Estimate) -> icp.Alignment:
        crop = sighting.crop
        return icp.align(shape.surface, crop.depth, crop.focal_px, start, prior, shape.noise_m)

    network = prior = network_pose(sighting, shape)
    if depth_alone:
        prior = network._replace(covariance=network.covariance * NO_PRIOR)
    if expected is None:
        return align(network, prior)
    if _surprise(network, expected) < DISAGREEMENT:
        return align(expected, prior)
    # Either the head has jumped or the network is misled, by a hand say. The depth decides.
    jumped = align(network, prior)
    steady = align(expected, expected._replace(covariance=ONE_FRAME_OF_MOTION))
    steady_fits = steady.support / steady.noise_m > CLEARLY_BETTER * jumped.support / jumped.noise_m
    return steady if steady_fits else jumped


def misfit(sighting: Sighting, shape: PersonalShape) -> float:
    """How far the depth lies from this shape, over how far it lies from the generic head.

    Someone else's shape fits worse than the generic one. Where noise hides both, this is 1.
    """
    crop, generic = sighting.crop, shape.basis.generic
    own = np.vstack([shape.surface[: icp.VARIANCE], generic[icp.VARIANCE :]])
    own_m, generic_m = (
        icp.align(surface, crop.depth, crop.focal_px, prior, prior, shape.noise_m).noise_m
        for surface, prior in ((own, network_pose(sighting, shape)), (generic, sighting.estimate))
    )
    return own_m / generic_m


@compiled
def _surprise(estimate: Estimate, other: Estimate) -> float:
    step, surprise = step_between(estimate, other), 0.0
    for i in range(6):
        surprise += step[i] ** 2 / estimate.covariance[i, i]
    return surprise
