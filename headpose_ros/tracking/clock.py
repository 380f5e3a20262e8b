"""The one policy for stamps."""

import math
from enum import Enum, auto

import numpy as np

CLOCK_JITTER_S = 0.02  # a stamp that goes back by more is a new recording


class Step(Enum):
    NEXT = auto()  # a later frame of the same recording
    REPEAT = auto()  # the last frame again: its heads stand
    SKIP = auto()  # an odd frame, which gets no poses
    RESTART = auto()  # the first frame of a new recording


class Clock:
    """Turns a camera's stamps into a time that only rises within one recording."""

    def __init__(self) -> None:
        self.time_s = -math.inf
        self._sample = b""

    def advance(self, stamp: float, depth: np.ndarray) -> Step:
        before, self._sample = self._sample, depth[::16, ::16].tobytes()
        if stamp == self.time_s:
            return Step.REPEAT if before == self._sample else Step.RESTART
        if self.time_s - CLOCK_JITTER_S <= stamp < self.time_s:
            return Step.SKIP
        step = Step.NEXT if stamp > self.time_s > -math.inf else Step.RESTART
        self.time_s = stamp
        return step
