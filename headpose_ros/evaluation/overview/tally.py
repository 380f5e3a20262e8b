"""What the report needs of a recording. No frame is kept, but those of its few pictures."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from headpose_ros.attention.events import BRIDGED_S, Event
from headpose_ros.recordings.moments import Moment
from headpose_ros.settings.attention import UNKNOWN

PICTURES = 4  # of each kind
GAPS, LOOKS_AWAY = ("absent", "no_input"), ("away",)
_BINS = 2048


class Envelope:
    """The least and greatest angles in each of a fixed number of bins, which widen as needed."""

    def __init__(self, start_s: float) -> None:
        self._start_s, self._bin_s = start_s, 1 / 32
        self.lows, self.highs = np.full((2, _BINS, 3), np.nan)

    def add(self, time_s: float, angles: Iterable[float]) -> None:
        while (index := int((time_s - self._start_s) / self._bin_s)) >= _BINS:
            for bins, pick in ((self.lows, np.fmin), (self.highs, np.fmax)):
                bins[: _BINS // 2], bins[_BINS // 2 :] = pick(bins[::2], bins[1::2]), np.nan
            self._bin_s *= 2
        self.lows[index] = np.fmin(self.lows[index], tuple(angles))
        self.highs[index] = np.fmax(self.highs[index], tuple(angles))

    @property
    def times_s(self) -> np.ndarray:
        return self._start_s + self._bin_s * (np.arange(_BINS) + 0.5)


class Pictured(NamedTuple):
    event: Event
    moment: Moment  # the one at which it became certain


class Tally:
    """Its times are the moments' `elapsed_s`."""

    def __init__(self) -> None:
        self.start_s = self.end_s = 0.0
        self.frames = self.frames_with_head = 0
        self.angles = Envelope(0.0)  # of the primary head
        self.events: list[Event] = []
        self.seen_s: dict[int, float] = defaultdict(float)  # by id, as is the next
        self.unknown_s: dict[int, float] = defaultdict(float)
        self.longest: dict[tuple[str, ...], list[Pictured]] = {GAPS: [], LOOKS_AWAY: []}
        self._begun: dict[Event, Moment] = {}
        self._last: Moment

    def add(self, moment: Moment) -> None:
        if not self.frames:
            self.start_s = self.end_s = moment.elapsed_s
            self.angles, self._last = Envelope(moment.elapsed_s), moment
        for event in moment.events:
            if event.end is None and event.event in GAPS + LOOKS_AWAY:
                has_stopped = (
                    moment.elapsed_s - self.end_s > BRIDGED_S and event.event == "no_input"
                )
                self._begun[event] = self._last if has_stopped else moment
        self.add_whole(event for event in moment.events if event.end is not None)

        step_s = moment.elapsed_s - self.end_s
        if not any(event.event == "no_input" for event in moment.events):
            for head, facing in zip(self._last.tracked.heads, self._last.facings, strict=True):
                self.seen_s[head.id] += step_s
                self.unknown_s[head.id] += step_s * (facing.target == UNKNOWN)
        if moment.angles:
            self.angles.add(moment.elapsed_s, moment.angles[0])
        self.frames += 1
        self.frames_with_head += bool(moment.angles)
        self.end_s, self._last = moment.elapsed_s, moment

    def add_whole(self, events: Iterable[Event]) -> None:
        """Events that have ended, on the clock of the latest moment."""
        shift_s = self._last.elapsed_s - self._last.tracked.time_s
        for stamped in events:
            event = stamped._replace(
                start=stamped.start + shift_s, end=(stamped.end or 0) + shift_s
            )
            self.events.append(event)
            if moment := self._begun.pop(stamped._replace(end=None), None):
                longest = self.longest[GAPS if event.event in GAPS else LOOKS_AWAY]
                longest.append(Pictured(event, moment))
                longest.sort(key=lambda each: -each.event.seconds)
                del longest[PICTURES:]
