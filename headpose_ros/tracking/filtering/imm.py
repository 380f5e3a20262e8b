"""Filter: steady when the head is still, and without lag when it moves.

An interacting multiple model (IMM) filter runs three Kalman filters side by side: for a head at
rest, one in smooth motion, and one that starts or stops. Each frame weighs them by how well they
predicted it. A model's state is its step from the last output, and then that step's rate.
"""

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.geometry.small_matrices import invert, matmul, matvec, quadratic_form
from headpose_ros.tracking import tuning
from headpose_ros.tracking.filtering.estimate import Estimate, retract, step_between

MODELS, AT_REST, STATE_SIZE = 3, 0, 12
_PROCESS_NOISE = (tuning.AT_REST_NOISE, tuning.SMOOTH_NOISE, tuning.ABRUPT_NOISE)
_PER_RADIAN = np.array([tuning.LEVER_M] * 3 + [1.0] * 3)


class ImmFilter:
    """`estimate` has the covariance of the whole error, with what the frames have in common."""

    def __init__(self, first: Estimate, bias: np.ndarray, time_s: float) -> None:
        self.estimate, self.time_s = first._replace(covariance=first.covariance + bias), time_s
        self.rate = np.zeros(6)
        self._mode_probabilities = np.full(MODELS, 1 / MODELS)
        self._means = np.zeros((MODELS, STATE_SIZE))
        self._covariances = np.zeros((MODELS, STATE_SIZE, STATE_SIZE))
        self._covariances[:, :6, :6] = first.covariance
        self._covariances[:, 6:, 6:] = np.diag(tuning.USUAL_TURN_RAD_S * _PER_RADIAN) ** 2

    def predict(self, time_s: float) -> Estimate:
        ahead_s = min(time_s - self.time_s, tuning.MOTION_HOLDS_S)
        return retract(self.estimate, self.rate * ahead_s, self.estimate.covariance)

    def update(self, measured: Estimate, bias: np.ndarray, time_s: float) -> None:
        models = self._mode_probabilities, self._means, self._covariances
        elapsed_s, self.time_s = time_s - self.time_s, time_s
        self.estimate, self.rate = _update(*models, self.estimate, measured, bias, elapsed_s)


@compiled
def _update(
    mode_probabilities: np.ndarray,
    means: np.ndarray,
    covariances: np.ndarray,
    last: Estimate,
    measured: Estimate,
    bias: np.ndarray,
    elapsed_s: float,
) -> tuple[Estimate, np.ndarray]:
    _mix(mode_probabilities, means, covariances, min(tuning.MODE_SWITCH_HZ * elapsed_s, 1 / MODELS))
    step, gains = step_between(last, measured), np.empty((MODELS, 6))
    log_likelihoods, best = np.empty(MODELS), -np.inf
    for model in range(MODELS):
        _predict(means[model], covariances[model], elapsed_s, model)
        log_likelihoods[model] = _correct(
            means[model], covariances[model], step, measured.covariance, gains[model]
        )
        best = max(best, log_likelihoods[model])
    total = 0.0
    for model in range(MODELS):  # μ ∝ μ · likelihood
        mode_probabilities[model] *= np.exp(log_likelihoods[model] - best) + 1e-12
        total += mode_probabilities[model]

    step, rate, gain = np.zeros(6), np.zeros(6), np.zeros(6)
    for model in range(MODELS):
        mode_probabilities[model] /= total
        for i in range(6):
            step[i] += mode_probabilities[model] * means[model, i]
            rate[i] += mode_probabilities[model] * means[model, 6 + i]
            gain[i] += mode_probabilities[model] * gains[model, i]
    for model in range(MODELS):
        for i in range(6):
            means[model, i] -= step[i]
    covariance = _error_covariance(last.covariance, measured.covariance, bias, gain)
    return retract(last, step, covariance), rate


@compiled
def _mix(
    mode_probabilities: np.ndarray, means: np.ndarray, covariances: np.ndarray, switch: float
) -> None:
    """Each model starts from all three, weighed by the chance w that the head has just changed
    from that one: x = Σ w xᵢ, P = Σ w (Pᵢ + (xᵢ − x)(xᵢ − x)ᵀ)."""
    old_modes, old_means = mode_probabilities.copy(), means.copy()
    old_covariances, weights = covariances.copy(), np.empty(MODELS)
    means.fill(0.0)
    covariances.fill(0.0)
    for new in range(MODELS):
        for old in range(MODELS):
            weights[old] = old_modes[old] * (1 - (MODELS - 1) * switch if old == new else switch)
        mode_probabilities[new] = weights[0] + weights[1] + weights[2]
        for old in range(MODELS):
            weights[old] /= mode_probabilities[new]
            for i in range(STATE_SIZE):
                means[new, i] += weights[old] * old_means[old, i]
        for old in range(MODELS):
            for i in range(STATE_SIZE):
                apart = old_means[old, i] - means[new, i]
                for j in range(STATE_SIZE):
                    spread = apart * (old_means[old, j] - means[new, j])
                    covariances[new, i, j] += weights[old] * (old_covariances[old, i, j] + spread)


@compiled
def _predict(mean: np.ndarray, covariance: np.ndarray, dt: float, model: int) -> None:
    """x = F x, P = F P Fᵀ + Q. In motion F = [[I, dt I], [0, I]] and, for the process noise q,
    Q = q² [[dt³/3, dt²/2], [dt²/2, dt]]. At rest F = [[I, 0], [0, 0]], Q = q² [[dt, 0], [0, 0]]."""
    moves = 0.0 if model == AT_REST else 1.0
    for i in range(6):
        mean[6 + i] *= moves
        mean[i] += dt * mean[6 + i]
        for j in range(STATE_SIZE):
            covariance[6 + i, j] *= moves
            covariance[i, j] += dt * covariance[6 + i, j]
    for i in range(6):
        for j in range(STATE_SIZE):
            covariance[j, 6 + i] *= moves
            covariance[j, i] += dt * covariance[j, 6 + i]
    for i in range(6):
        density = (_PROCESS_NOISE[model] * _PER_RADIAN[i]) ** 2
        covariance[i, i] += density * (dt if model == AT_REST else dt**3 / 3)
        covariance[i, 6 + i] += moves * density * dt**2 / 2
        covariance[6 + i, i] += moves * density * dt**2 / 2
        covariance[6 + i, 6 + i] += moves * density * dt


@compiled
def _correct(
    mean: np.ndarray,
    covariance: np.ndarray,
    measured: np.ndarray,
    noise: np.ndarray,
    axis_gains: np.ndarray,
) -> float:
    """With H = [I 0]: ν = z − H x, S = H P Hᵀ + R, K = P Hᵀ S⁻¹, x += K ν, P −= K H P.

    R is the part of `noise` that is new in each frame. Fills `axis_gains` with how far the
    measurement counts on each axis, and returns its log likelihood.
    """
    innovation, innovation_covariance = np.empty(6), np.empty((6, 6))
    observed = np.empty((6, STATE_SIZE))  # H P
    for i in range(6):
        innovation[i] = measured[i] - mean[i]
        for j in range(STATE_SIZE):
            observed[i, j] = covariance[i, j]
        for j in range(6):
            innovation_covariance[i, j] = covariance[i, j] + tuning.WHITE_SHARE * noise[i, j]
        axis_gains[i] = covariance[i, i] / innovation_covariance[i, i]
    information, log_determinant = invert(innovation_covariance)
    weighted, gain_transposed = matvec(information, innovation), matmul(information, observed)
    for i in range(STATE_SIZE):
        for k in range(6):
            mean[i] += observed[k, i] * weighted[k]
        for j in range(i + 1):  # one triangle, so that rounding cannot make it lopsided
            for k in range(6):
                covariance[i, j] -= gain_transposed[k, i] * observed[k, j]
            covariance[j, i] = covariance[i, j]
    return -0.5 * (quadratic_form(information, innovation) + log_determinant)


@compiled
def _error_covariance(
    last: np.ndarray, noise: np.ndarray, bias: np.ndarray, gain: np.ndarray
) -> np.ndarray:
    """E = (1 − k) E + k (R + B), with the gain k of each axis.

    A sensor errs alike for about ten frames, so smoothing does not shrink the error as the Kalman
    filters believe. The output errs like the measurements that it rests on.
    """
    covariance = np.empty((6, 6))
    for i in range(6):
        for j in range(6):
            kept, taken = np.sqrt((1 - gain[i]) * (1 - gain[j])), np.sqrt(gain[i] * gain[j])
            covariance[i, j] = kept * last[i, j] + taken * (noise[i, j] + bias[i, j])
    return covariance
