"""Filter: steady when the head is still, and without lag when it moves.

Three Kalman filters run side by side (an interacting multiple model filter): for a head at rest,
one in smooth motion, and one that starts or stops. Each frame weighs them by how well they
foresaw it.
"""

import numpy as np

from headpose_ros.compiled import compiled
from headpose_ros.tracking.filtering.estimate import Estimate, step_between, stepped

MODELS = 3
# Each model's process noise: at rest in rad/√s, the others in rad/s/√s. Times LEVER_M for position.
AGILITY = (0.0015, 0.65, 6.0)
LEVER_M = 0.15
SWITCHES_HZ = 0.15  # from one model to each other
FRESH_SHARE = 0.75  # of a measurement's sigma, that is new in each frame
# Of each model, on each axis: its offset from the last output, its rate, and their covariance.
OFFSET, RATE, OFFSET_VARIANCE, CROSS_VARIANCE, RATE_VARIANCE = range(5)
FIRST_RATE_VARIANCE = (0.25, 0.25, 0.25, 4.0, 4.0, 4.0)
FURTHEST_LOOK_AHEAD_S = 0.15


class MotionFilter:
    def __init__(self, first: Estimate, stamp: float) -> None:
        self.estimate, self.stamp = first, stamp
        self._states = np.zeros((MODELS, 6, 5))
        self._states[..., OFFSET_VARIANCE] = first.covariance.diagonal()
        self._states[..., RATE_VARIANCE] = FIRST_RATE_VARIANCE
        self._shares = np.full(MODELS, 1 / MODELS)
        self._rate = np.zeros(6)

    def predict(self, stamp: float) -> Estimate:
        ahead_s = min(stamp - self.stamp, FURTHEST_LOOK_AHEAD_S)
        return stepped(self.estimate, self._rate * ahead_s, self.estimate.covariance)

    def update(self, measured: Estimate, stamp: float) -> Estimate:
        state = self._states, self._shares, self._rate
        self.estimate = _update(*state, self.estimate, measured, stamp - self.stamp)
        self.stamp = stamp
        return self.estimate


@compiled
def _update(
    states: np.ndarray,
    shares: np.ndarray,
    rate: np.ndarray,
    last: Estimate,
    measured: Estimate,
    elapsed_s: float,
) -> Estimate:
    _mix(states, shares, min(SWITCHES_HZ * elapsed_s, 1 / MODELS))
    step, best = step_between(last, measured), -np.inf
    for model in range(MODELS):
        shares[model] = np.log(shares[model])
        for axis in range(6):
            agility = (AGILITY[model] * (LEVER_M if axis < 3 else 1.0)) ** 2
            _advance(states[model, axis], elapsed_s, agility, model == 0)
            noise = FRESH_SHARE**2 * measured.covariance[axis, axis]
            shares[model] += _correct(states[model, axis], step[axis], noise)
        best = max(best, shares[model])
    total = 0.0
    for model in range(MODELS):
        shares[model] = np.exp(shares[model] - best) + 1e-12
        total += shares[model]
    for model in range(MODELS):
        shares[model] /= total
    for axis in range(6):
        step[axis] = rate[axis] = 0.0
        for model in range(MODELS):
            step[axis] += shares[model] * states[model, axis, OFFSET]
            rate[axis] += shares[model] * states[model, axis, RATE]
        for model in range(MODELS):
            states[model, axis, OFFSET] -= step[axis]
    # Most of a measurement's error is shared by the next ones, so smoothing does not shrink it.
    return stepped(last, step, measured.covariance)


@compiled
def _mix(states: np.ndarray, shares: np.ndarray, switch: float) -> None:
    """Each model starts from all three, by the chance that the head has just changed to it."""
    before, odds = states.copy(), np.empty((MODELS, MODELS))
    for new in range(MODELS):
        for old in range(MODELS):
            odds[new, old] = shares[old] * (1 - (MODELS - 1) * switch if old == new else switch)
    for new in range(MODELS):
        shares[new] = odds[new, 0] + odds[new, 1] + odds[new, 2]
        for axis in range(6):
            state = states[new, axis]
            for item in range(5):
                state[item] = 0.0
                for old in range(MODELS):
                    state[item] += odds[new, old] / shares[new] * before[old, axis, item]
            for old in range(MODELS):
                offset, rate = before[old, axis, OFFSET], before[old, axis, RATE]
                offset, rate = offset - state[OFFSET], rate - state[RATE]
                state[OFFSET_VARIANCE] += odds[new, old] / shares[new] * offset * offset
                state[CROSS_VARIANCE] += odds[new, old] / shares[new] * offset * rate
                state[RATE_VARIANCE] += odds[new, old] / shares[new] * rate * rate


@compiled
def _advance(state: np.ndarray, dt: float, agility: float, at_rest: bool) -> None:
    if at_rest:
        state[RATE] = state[CROSS_VARIANCE] = state[RATE_VARIANCE] = 0.0
        state[OFFSET_VARIANCE] += agility * dt
        return
    state[OFFSET] += state[RATE] * dt
    state[OFFSET_VARIANCE] += dt * (2 * state[CROSS_VARIANCE] + dt * state[RATE_VARIANCE])
    state[OFFSET_VARIANCE] += agility * dt**3 / 3
    state[CROSS_VARIANCE] += dt * state[RATE_VARIANCE] + agility * dt**2 / 2
    state[RATE_VARIANCE] += agility * dt


@compiled
def _correct(state: np.ndarray, measured: float, noise: float) -> float:
    """Returns the log likelihood of the measurement."""
    surprise, expected = measured - state[OFFSET], state[OFFSET_VARIANCE] + noise
    gain, rate_gain = state[OFFSET_VARIANCE] / expected, state[CROSS_VARIANCE] / expected
    state[OFFSET] += gain * surprise
    state[RATE] += rate_gain * surprise
    state[RATE_VARIANCE] -= rate_gain * state[CROSS_VARIANCE]
    state[CROSS_VARIANCE] *= 1 - gain
    state[OFFSET_VARIANCE] *= 1 - gain
    return -0.5 * (surprise**2 / expected + np.log(expected))
