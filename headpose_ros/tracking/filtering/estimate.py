"""A head's pose with its covariance, and the steps between such poses."""

from typing import NamedTuple

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.rotations import rotation_matrix, rotation_vector
from headpose_ros.geometry.small_matrices import (
    cross,
    inverse,
    matmul,
    matvec,
    plus,
    propagate,
    rotate,
    transpose,
)
from headpose_ros.tracking import tuning

UNINFORMATIVE = np.diag([0.1] * 3 + [1.0] * 3) ** 2  # a covariance that only steadies a solve
# The covariance of how far a head moves in one frame at 30 Hz.
ONE_FRAME_OF_MOTION = (
    np.diag([tuning.LEVER_M] * 3 + [1.0] * 3) ** 2 * (tuning.USUAL_TURN_RAD_S / 30) ** 2
)


class Estimate(NamedTuple):
    """A step from it is six numbers: a shift of the centre, and then a rotation vector about the
    centre, both in the parent frame's axes."""

    centre: np.ndarray  # (3,) of the head, not the sellion
    rotation: np.ndarray  # (3, 3)
    covariance: np.ndarray  # (6, 6) of such a step

    @property
    def turn_variance(self) -> float:
        """The mean over the three axes."""
        entry = self.covariance.item
        return (entry(3, 3) + entry(4, 4) + entry(5, 5)) / 3


@compiled
def retract(start: Estimate, step: np.ndarray, covariance: np.ndarray) -> Estimate:
    """start ⊕ step"""
    centre = start.centre.copy()
    for i in range(3):
        centre[i] += step[i]
    turn = rotation_matrix((step[3], step[4], step[5]))
    return Estimate(centre, matmul(turn, start.rotation), covariance)


@compiled
def step_between(start: Estimate, end: Estimate) -> np.ndarray:
    """end ⊖ start"""
    step = np.empty(6)
    turn = rotation_vector(matmul(end.rotation, transpose(start.rotation)))
    for i in range(3):
        step[i], step[3 + i] = end.centre[i] - start.centre[i], turn[i]
    return step


@compiled
def step_rotation(rotation: np.ndarray) -> np.ndarray:
    """diag(R, R), which rotates a step."""
    both = np.zeros((6, 6))
    for i in range(3):
        for j in range(3):
            both[i, j] = both[3 + i, 3 + j] = rotation[i, j]
    return both


@compiled
def retract_in_body(estimate: Estimate, step: np.ndarray, times: float) -> Estimate:
    """estimate ⊕ times · step, for a step along the head's own axes."""
    in_parent = matvec(step_rotation(estimate.rotation), step)
    return retract(estimate, plus(np.zeros(6), in_parent, times), estimate.covariance)


@compiled
def rotated(estimate: Estimate, rotation: np.ndarray) -> Estimate:
    """In the frame in which the estimate's own frame has this rotation."""
    covariance = propagate(step_rotation(rotation), estimate.covariance)
    centre = matvec(rotation, estimate.centre)
    return Estimate(centre, matmul(rotation, estimate.rotation), covariance)


@compiled
def transformed(estimate: Estimate, position: np.ndarray, rotation: np.ndarray) -> Estimate:
    """In the frame in which the estimate's own frame has this position and rotation."""
    centre, turned, covariance = rotated(estimate, rotation)
    return Estimate(plus(centre, position, 1.0), turned, covariance)


@compiled
def about_point(estimate: Estimate, point_m: np.ndarray) -> Estimate:
    """The same pose, centred on another point of the head, given in the head's axes.

    An unsure turn also shifts that point: J = [[I, −[r]×], [0, I]], where r is the arm to it.
    """
    arm = rotate(estimate.rotation, (point_m[0], point_m[1], point_m[2]))
    centre, jacobian = estimate.centre.copy(), np.zeros((6, 6))
    for i in range(3):
        centre[i] += arm[i]
        jacobian[i, i] = jacobian[3 + i, 3 + i] = 1.0
        swing = cross((1.0 * (i == 0), 1.0 * (i == 1), 1.0 * (i == 2)), arm)
        for j in range(3):
            jacobian[j, 3 + i] = swing[j]
    return Estimate(centre, estimate.rotation, propagate(jacobian, estimate.covariance))


@compiled
def gauss_newton(
    current: Estimate, prior: Estimate, information: np.ndarray, gradient: np.ndarray
) -> Estimate:
    """One step, from the residuals' JᵀWJ and JᵀWr at `current` and a prior with the covariance P:

    step = (JᵀWJ + P⁻¹)⁻¹ (JᵀWr + P⁻¹ (prior ⊖ current))
    """
    prior_information = inverse(prior.covariance)
    towards_prior = matvec(prior_information, step_between(current, prior))
    covariance = inverse(plus(information, prior_information, 1.0))
    return retract(current, matvec(covariance, plus(gradient, towards_prior, 1.0)), covariance)
