"""The one policy for stamps: which frames count, and how far apart they were taken."""

import math
from collections import deque
from collections.abc import Iterable
from enum import Enum, auto
from itertools import pairwise
from statistics import median_low

import numpy as np

USUAL_PERIOD_S = 1 / 30  # taken until the stamps show another, and if they never move

_MOST_REPEATS = 5  # a driver repeats depth for each colour frame; after more, its clock is stuck
_MOST_ODD_FRAMES = 3  # in a row; one more, and the clock has been set
_MOST_DISORDER_S = 0.5  # further back than this, two rising stamps show a new recording
_LONGEST_PAUSE_S = 3600.0  # a running stream that jumps further has a stray stamp, or a new clock
_LONGEST_PERIOD_S = 1.0  # a longer interval is a pause, and says nothing about the rate
_BURST_SHARE, _BURST_S = 0.4, 0.0105  # frames closer than both this share of a period and 90 Hz
_CATCH_UP = 0.75  # the least share of a period that passes while time waits for the stamps
_ROUNDING_S = 0.001  # of stamps, which some files give in milliseconds
_MOST_AHEAD_S = 0.5  # time is never further ahead of the stamps, so that a pause still shows


class Step(Enum):
    NEXT = auto()  # a later frame of the same recording
    REPEAT = auto()  # the last frame again: its heads stand
    SKIP = auto()  # an odd frame, which gets no poses
    RESTART = auto()  # the first frame of a new recording


class Clock:
    """Turns a camera's stamps into a time that only rises within one recording.

    `time_s` is the stamp itself while stamps are sound. Frames that share a stamp, or were
    stamped in a burst as they arrived, are spread a period apart.
    """

    def __init__(self) -> None:
        self.time_s = -math.inf
        self.step = Step.RESTART  # what the last frame was
        self._stamp = -math.inf  # of the last frame that counted
        self._offset_s = 0.0  # what time has gained on the stamps while they stood still
        self._intervals_s: deque[float] = deque(maxlen=30)
        self._sample, self._repeats = b"", 0
        self._odd_stamps: list[float] = []

    def advance(self, stamp: float, depth: np.ndarray) -> Step:
        """Takes the next frame that has come."""
        self.step = self._classify(stamp, depth[::16, ::16].tobytes())
        if self.step is Step.RESTART:
            self.time_s, self._stamp, self._offset_s = stamp, stamp, 0.0
            self._intervals_s.clear()
        elif self.step is Step.NEXT:
            self._move_to(stamp)
        return self.step

    def _classify(self, stamp: float, sample: bytes) -> Step:
        interval_s = stamp - self._stamp
        is_same = interval_s == 0 and sample == self._sample
        has_leapt = interval_s > _LONGEST_PAUSE_S and any(self._intervals_s)
        has_looped = is_same and self._odd_stamps  # a clip of a few frames has come round again
        if interval_s < 0 or has_leapt or has_looped:
            if not self._stays_odd(stamp):
                return Step.SKIP
            interval_s, is_same = math.inf, False
        self._sample, self._repeats = sample, (self._repeats + 1) * is_same
        self._odd_stamps.clear()
        if 0 < self._repeats <= _MOST_REPEATS:
            return Step.REPEAT
        return Step.RESTART if interval_s == math.inf else Step.NEXT

    def _stays_odd(self, stamp: float) -> bool:
        before = self._odd_stamps[-1] if self._odd_stamps else math.inf
        self._odd_stamps.append(stamp)
        is_far = abs(stamp - self._stamp) > _MOST_DISORDER_S
        follows_on = 0 < stamp - before < abs(stamp - self._stamp)
        return (is_far and follows_on) or len(self._odd_stamps) > _MOST_ODD_FRAMES

    def _move_to(self, stamp: float) -> None:
        interval_s, period_s = stamp - self._stamp, self._period_s()
        in_burst = _is_burst(interval_s, period_s)
        least_s = period_s if in_burst else _CATCH_UP * min(interval_s, period_s)
        self.time_s = max(stamp + self._offset_s, self.time_s + least_s)
        self._offset_s = max(self._offset_s, self.time_s - stamp - _MOST_AHEAD_S)
        self._stamp = stamp
        if interval_s <= _LONGEST_PERIOD_S:
            self._intervals_s.append(interval_s)

    def _period_s(self) -> float:
        """The mean, which bursts leave right. Three usual periods steady it at the start."""
        if not (total_s := sum(self._intervals_s)):
            return USUAL_PERIOD_S
        assumed = min(3, 30 - len(self._intervals_s))
        return (total_s + assumed * USUAL_PERIOD_S) / (len(self._intervals_s) + assumed)


def has_passed(wait_s: float, since_s: float, time_s: float) -> bool:
    """A wait is often a whole number of frames, and the rounding of stamps must not decide it."""
    return time_s - since_s > wait_s - _ROUNDING_S


def missed_frames(stamps_ns: Iterable[int], after_ns: int) -> int:
    """How many frames the gaps after `after_ns` would hold.

    Only stamps that keep to a period can tell. Those given on arrival, or with much jitter, cannot.
    """
    pairs = pairwise(sorted(set(stamps_ns)))
    gaps = {late: (late - early) / 1e9 for early, late in pairs}
    gaps = {late: gap_s for late, gap_s in gaps.items() if gap_s < _LONGEST_PERIOD_S}
    if not gaps:
        return 0
    period_s, mean_s = median_low(gaps.values()), sum(gaps.values()) / len(gaps)
    periods = {late: gap_s / period_s for late, gap_s in gaps.items()}
    uneven = sum(abs(count - max(round(count), 1)) > 0.25 for count in periods.values())
    if _is_burst(period_s, mean_s) or uneven > 0.15 * len(gaps):
        return 0
    return sum(max(round(count) - 1, 0) for late, count in periods.items() if late > after_ns)


def _is_burst(interval_s: float, period_s: float) -> bool:
    return interval_s < min(_BURST_SHARE * period_s, _BURST_S)
