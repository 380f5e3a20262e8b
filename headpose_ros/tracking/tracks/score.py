"""A track's score: the running log-likelihood ratio that it follows a head, and not clutter."""

import math

from headpose_ros.tracking import tuning


class Score:
    def __init__(self, proposal_logit: float) -> None:
        self.value = 0.0
        self.proposal_logit = proposal_logit  # what the latest search made of this place
        self.is_confirmed = False
        self._time_s = -math.inf

    def add(self, evidence: float, time_s: float) -> None:
        if self.is_confirmed:
            ratio = evidence - tuning.KEEP_LOGIT
        else:
            ratio = evidence + self.proposal_logit - tuning.CLUTTER_LOGIT
        self._add(ratio, time_s)
        self.is_confirmed |= self.value > tuning.CONFIRM_SCORE

    def miss(self, time_s: float) -> None:
        """Clutter comes and goes, so a track that is often missed must be confirmed anew."""
        self._add(tuning.HOPELESS_LOGIT - tuning.KEEP_LOGIT, time_s)
        self.is_confirmed &= self.value > tuning.CONFIRM_SCORE

    @property
    def is_clutter(self) -> bool:
        return self.value < 0

    def _add(self, log_ratio: float, time_s: float) -> None:
        """Frames close together show the same things, so each counts by the time since the last."""
        weight = min((time_s - self._time_s) / tuning.ERRORS_LAST_S, 1.0)
        self.value = min(self.value + weight * log_ratio, 2 * tuning.CONFIRM_SCORE)
        self._time_s = time_s
