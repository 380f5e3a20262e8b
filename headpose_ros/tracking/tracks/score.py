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
        """Frames close together show the same things, so each counts by the time since the last."""
        weight = min((time_s - self._time_s) / tuning.EVIDENCE_LASTS_S, 1.0)
        self._time_s = time_s
        if self.is_confirmed:
            ratio = evidence - tuning.KEEP_LOGIT
        else:
            ratio = evidence + self.proposal_logit - tuning.CLUTTER_LOGIT
        self.value = min(self.value + weight * ratio, 2 * tuning.CONFIRM_SCORE)
        self.is_confirmed |= self.value > tuning.CONFIRM_SCORE

    @property
    def is_clutter(self) -> bool:
        return self.value < 0
