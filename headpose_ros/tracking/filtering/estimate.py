"""A pose with its uncertainty, as the stages hand it on."""

from typing import NamedTuple

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import (
    applied,
    inverse,
    product,
    rotation_matrix,
    rotation_vector,
    turned,
)


class Estimate(NamedTuple):
    """A step from it shifts the centre and then turns about it, both in the parent's axes."""

    centre: np.ndarray  # (3,) of the head, not the sellion
    rotation: np.ndarray  # (3, 3)
    covariance: np.ndarray  # (6, 6) of such a step

    @property
    def turn_variance(self) -> float:
        """About all three axes together."""
        return sum(self.covariance.diagonal().tolist()[3:])


@compiled
def stepped(start: Estimate, step: np.ndarray, covariance: np.ndarray) -> Estimate:
    centre = start.centre.copy()
    for i in range(3):
        centre[i] += step[i]
    turn = rotation_matrix((step[3], step[4], step[5]))
    return Estimate(centre, product(turn, start.rotation, False), covariance)


@compiled
def step_between(start: Estimate, end: Estimate) -> np.ndarray:
    step = np.empty(6)
    turn = rotation_vector(product(end.rotation, start.rotation, True))
    for i in range(3):
        step[i], step[3 + i] = end.centre[i] - start.centre[i], turn[i]
    return step


@compiled
def in_parent(estimate: Estimate, position: np.ndarray, rotation: np.ndarray) -> Estimate:
    """The estimate in the frame in which its own has this position and rotation."""
    centre, both = applied(rotation, estimate.centre), np.zeros((6, 6))
    for i in range(3):
        centre[i] += position[i]
        for j in range(3):
            both[i, j] = both[3 + i, 3 + j] = rotation[i, j]
    covariance = product(product(both, estimate.covariance, False), both, True)
    return Estimate(centre, product(rotation, estimate.rotation, False), covariance)


@compiled
def in_child(estimate: Estimate, position: np.ndarray, rotation: np.ndarray) -> Estimate:
    """The inverse of `in_parent`."""
    back, origin = np.empty((3, 3)), np.zeros(3)
    for i in range(3):
        for j in range(3):
            back[i, j] = rotation[j, i]
            origin[i] -= rotation[j, i] * position[j]
    return in_parent(estimate, origin, back)


@compiled
def own_step(estimate: Estimate, step: np.ndarray, sign: float) -> Estimate:
    """Stepped forwards or back along the head's own axes."""
    shift = turned(estimate.rotation, (step[0], step[1], step[2]))
    turn = turned(estimate.rotation, (step[3], step[4], step[5]))
    outer = np.empty(6)
    for i in range(3):
        outer[i], outer[3 + i] = sign * shift[i], sign * turn[i]
    return stepped(estimate, outer, estimate.covariance)


@compiled
def gauss_newton(
    current: Estimate, prior: Estimate, information: np.ndarray, pull: np.ndarray
) -> Estimate:
    """One step, from the residuals' JᵀWJ and JᵀWr at `current`, and a prior."""
    total = inverse(prior.covariance)
    towards = applied(total, step_between(current, prior))
    for i in range(6):
        towards[i] += pull[i]
        for j in range(6):
            total[i, j] += information[i, j]
    covariance = inverse(total)
    return stepped(current, applied(covariance, towards), covariance)
