"""Finds nods and shakes: three quick swings of the head in a row, to and fro about one axis."""

import math
from collections import deque
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from headpose_ros.attention.events import Event
from headpose_ros.tracking.head import Head

SWINGS = 3  # two are a glance aside and back
SMALLEST_SWING_RAD, LARGEST_SWING_RAD = math.radians(6), math.radians(45)
QUICKEST_SWING_S, SLOWEST_SWING_S = 0.09, 0.65  # half a period: 5.5 Hz to 0.8 Hz
NOISE_SIGMAS = 3.0  # a swing must stand out from the pose's noise by so much
STEADY_ERROR_RAD = math.radians(2)  # the part of a covariance that does not change, and is no noise
MOST_ASIDE = 0.6  # of the swing, about the other axis
LARGEST_STEP = 0.75  # of the swing, in one frame: more is a jump of the estimate

_AXES = {"nod": 1, "shake": 2}  # of the head's frame, and so also places in a _Sample


class _Sample(NamedTuple):
    """How far the head has turned about its own axes, which no camera's mounting changes."""

    time_s: float
    about_y: float
    about_z: float


class _Swings:
    """Notes each time that an angle has come back far enough from its last extreme."""

    def __init__(self) -> None:
        self.times_s: deque[float] = deque(maxlen=SWINGS)  # of the latest unbroken run
        self._lowest = self._highest = 0.0
        self._direction = 0

    def add(self, time_s: float, angle: float, least_rad: float) -> bool:
        """Whether a swing is noted now."""
        self._lowest, self._highest = min(self._lowest, angle), max(self._highest, angle)
        if self._direction <= 0 and angle - self._lowest >= least_rad:
            self._direction, self._highest = 1, angle
        elif self._direction >= 0 and self._highest - angle >= least_rad:
            self._direction, self._lowest = -1, angle
        else:
            return False
        if self.times_s and not QUICKEST_SWING_S <= time_s - self.times_s[-1] <= SLOWEST_SWING_S:
            self.times_s.clear()
        self.times_s.append(time_s)
        return True


class Gestures:
    """Of one person. A gesture is told when it is recognised, and again when it has ended."""

    def __init__(self, person: int) -> None:
        self._person = person
        self._rotation: np.ndarray | None = None
        self._samples: deque[_Sample] = deque()
        self._swings = {kind: _Swings() for kind in _AXES}
        self._going_on: dict[str, Event] = {}  # each with the end that it would have now

    def update(self, head: Head | None, time_s: float) -> list[Event]:
        over = [k for k in self._going_on if time_s - self._swings[k].times_s[-1] > SLOWEST_SWING_S]
        events = [self._going_on.pop(kind) for kind in over]
        if head is None:
            return events
        sample = self._add_sample(head, time_s)
        variances = (head.rotation.T @ head.covariance[3:, 3:] @ head.rotation).diagonal().tolist()
        for kind, axis in _AXES.items():
            noise_rad = math.sqrt(max(variances[axis] - STEADY_ERROR_RAD**2, 0))
            least_rad = max(SMALLEST_SWING_RAD, NOISE_SIGMAS * noise_rad)
            if self._swings[kind].add(time_s, sample[axis], least_rad):
                events += self._on_swing(kind, time_s)
        return events

    def close(self, time_s: float) -> list[Event]:
        events = [each._replace(end=min(each.end or 0, time_s)) for each in self._going_on.values()]
        self._going_on.clear()
        return events

    def _add_sample(self, head: Head, time_s: float) -> _Sample:
        sample = _Sample(time_s, 0.0, 0.0)
        if self._rotation is not None:
            step, last = (self._rotation.T @ head.rotation).tolist(), self._samples[-1]
            # To first order, the turn between two frames is the skew part of its matrix.
            about_y, about_z = (step[0][2] - step[2][0]) / 2, (step[1][0] - step[0][1]) / 2
            sample = _Sample(time_s, last.about_y + about_y, last.about_z + about_z)
        self._rotation = head.rotation
        self._samples.append(sample)
        while time_s - self._samples[0].time_s > SWINGS * SLOWEST_SWING_S:
            self._samples.popleft()
        return sample

    def _on_swing(self, kind: str, time_s: float) -> list[Event]:
        times_s = self._swings[kind].times_s
        half_swing_s = (time_s - times_s[0]) / (SWINGS - 1) / 2  # a swing is noted about midway
        if going_on := self._going_on.get(kind):
            self._going_on[kind] = going_on._replace(end=time_s + half_swing_s)
        elif len(times_s) == SWINGS and self._is_to_and_fro(_AXES[kind], times_s[0]):
            start_s = max(times_s[0] - half_swing_s, self._samples[0].time_s)
            event = Event(start_s, None, self._person, kind)
            self._going_on[kind] = event._replace(end=time_s + half_swing_s)
            return [event]
        return []

    def _is_to_and_fro(self, axis: int, since_s: float) -> bool:
        samples = [sample for sample in self._samples if sample.time_s >= since_s]
        along, aside = ([sample[index] for sample in samples] for index in (axis, 3 - axis))
        swing_rad = max(along) - min(along)
        return (
            swing_rad <= LARGEST_SWING_RAD
            and max(aside) - min(aside) <= MOST_ASIDE * swing_rad
            and max(abs(b - a) for a, b in pairwise(along)) <= LARGEST_STEP * swing_rad
        )
