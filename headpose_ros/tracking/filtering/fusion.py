"""Fuse: measurements are weighed by their information, so a weak one never displaces a good one."""

from typing import NamedTuple

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import inverse, matmul, matvec, plus, propagate
from headpose_ros.tracking.filtering.estimate import Estimate, retract, step_between
from headpose_ros.tracking.filtering.measurement import Measurement


class Fused(NamedTuple):
    estimate: Estimate
    bias: np.ndarray  # see Measurement
    image_share: float  # of the orientation, that comes from the image
    has_depth: bool
    evidence: float  # summed


def fuse(measurements: list[Measurement]) -> Fused:
    first, *others = measurements
    estimate, bias, image_share = first.estimate, first.bias, float(first.from_image)
    for other in others:
        estimate, bias, share = _fuse_two(estimate, bias, other.estimate, other.bias)
        image_share += share * (other.from_image - image_share)
    has_depth = first.has_depth or any(each.has_depth for each in others)
    return Fused(estimate, bias, image_share, has_depth, sum(m.evidence for m in measurements))


@compiled
def _fuse_two(
    one: Estimate, one_bias: np.ndarray, other: Estimate, other_bias: np.ndarray
) -> tuple[Estimate, np.ndarray, float]:
    """With the gains K₁ = P₂ (P₁ + P₂)⁻¹ and K₂ = P₁ (P₁ + P₂)⁻¹:

    x = x₁ ⊕ K₂ (x₂ ⊖ x₁),  P = K₁ P₁ K₁ᵀ + K₂ P₂ K₂ᵀ,  B = K₁ B₁ K₁ᵀ + K₂ B₂ K₂ᵀ

    The last result is the other's share of the orientation.
    """
    information = inverse(plus(one.covariance, other.covariance, 1.0))
    keep, gain = matmul(other.covariance, information), matmul(one.covariance, information)
    covariance = plus(propagate(keep, one.covariance), propagate(gain, other.covariance), 1.0)
    bias = plus(propagate(keep, one_bias), propagate(gain, other_bias), 1.0)
    fused = retract(one, matvec(gain, step_between(one, other)), covariance)
    return fused, bias, (gain[3, 3] + gain[4, 4] + gain[5, 5]) / 3
