"""Gate: a measurement that contradicts a surer one, or the laws of necks, is believed less."""

import math

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import inverse, plus, quadratic_form
from headpose_ros.tracking import tuning
from headpose_ros.tracking.filtering.estimate import Estimate, step_between
from headpose_ros.tracking.filtering.measurement import Measurement


def gate(measurements: list[Measurement]) -> list[Measurement]:
    """The surest first. Each other one is widened if it lies outside that one's gate."""
    if len(measurements) == 1:
        return measurements
    surest, *others = sorted(measurements, key=lambda each: each.estimate.turn_variance)
    return [surest, *(_widened(other, surest.estimate) for other in others)]


@compiled
def mahalanobis_squared(one: Estimate, other: Estimate) -> float:
    """νᵀ S⁻¹ ν, for the innovation ν between the two and the sum S of their covariances."""
    information = inverse(plus(one.covariance, other.covariance, 1.0))
    return quadratic_form(information, step_between(one, other))


def _widened(measurement: Measurement, surest: Estimate) -> Measurement:
    """P + (1 − gate / d²) ν νᵀ, which sets in gradually, so that no pose jumps at the gate."""
    estimate = measurement.estimate
    if (squared := mahalanobis_squared(estimate, surest)) <= tuning.GATE_CHI2:
        return measurement
    innovation = step_between(estimate, surest)
    added = (1 - tuning.GATE_CHI2 / squared) * np.outer(innovation, innovation)
    return measurement._replace(estimate=estimate._replace(covariance=estimate.covariance + added))


def impossible_turn(predicted: Estimate, measured: Estimate, elapsed_s: float) -> float:
    """The angle between the two, if it is more than a neck turns in that time, and else 0."""
    turn_rad = math.hypot(*step_between(predicted, measured)[3:].tolist())
    most_rad = tuning.MISREAD_TURN_RAD + tuning.FASTEST_TURN_RAD_S * elapsed_s
    return turn_rad if turn_rad > most_rad else 0.0
