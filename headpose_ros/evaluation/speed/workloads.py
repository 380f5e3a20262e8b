"""What the tracker is timed on. Each workload checks that it really found what is there."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, cycle, islice

import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings
from headpose_ros.simulation.filming import RATE_HZ
from headpose_ros.tracking.tracker import HeadTracker

_FRAMES_TO_FIND = 6  # a second, third and fourth head may wait for the next search


class Workload:
    """A clip played to and fro for ever, to a tracker of its own."""

    def __init__(
        self,
        name: str,
        frames: Sequence[Frame],
        heads: int,
        restart_every: int,
        settings: Settings | None = None,
    ) -> None:
        """The tracker forgets everything every `restart_every` frames, to search and learn anew."""
        self._name, self._heads, self._restart_every = name, heads, restart_every
        self._tracker = HeadTracker(frames[0].camera, settings)
        self._stream = zip(count(), _to_and_fro(frames))

    def time_frames(self, frame_count: int) -> list[float]:
        """CPU seconds for each of the next frames, which leaves out other programs' turns."""
        seconds = []
        for number, frame in islice(self._stream, frame_count):
            age = number % self._restart_every
            if age == 0:
                self._tracker.reset()
            # A camera's image has just been written, so it is in the processor's cache.
            depth = frame.depth.copy()
            start = time.process_time()
            heads = self._tracker.update(depth, number / RATE_HZ)
            seconds.append(time.process_time() - start)
            if len(heads) != self._heads and not (self._heads > 1 and age < _FRAMES_TO_FIND):
                raise ValueError(
                    f"{self._name}: the tracker reports {len(heads)} heads and not {self._heads}, "
                    "so its time means nothing"
                )
        return seconds


def played_on(frames: Sequence[Frame], length: int) -> Iterator[Frame]:
    """The clip as a recording of any length."""
    for number, frame in enumerate(islice(_to_and_fro(frames), length)):
        yield replace(frame, stamp_ns=number * 10**9 // RATE_HZ)


def _to_and_fro(frames: Sequence[Frame]) -> Iterator[Frame]:
    return cycle([*frames, *frames[-2:0:-1]])


def in_metres(frames: Sequence[Frame]) -> list[Frame]:
    """The clip as 32FC1."""
    return [
        replace(frame, depth=np.where(frame.depth, frame.depth / 1000, np.nan).astype(np.float32))
        for frame in frames
    ]


def at_720p(camera: Camera) -> Camera:
    """A 1280x720 camera that sees as much from top to bottom."""
    zoom = 720 / camera.height
    return Camera(camera.fx * zoom, camera.fy * zoom, 639.5, 359.5, 1280, 720)


def newcomer_delay_s(empty: Sequence[Frame], occupied: Sequence[Frame]) -> float:
    """The longest wait for a first pose, wherever between two searches the person arrives."""
    tracker = HeadTracker(empty[0].camera)
    delays = []
    for arrival in range(RATE_HZ, 2 * RATE_HZ):
        tracker.reset()
        frames = [*islice(cycle(empty), arrival), *occupied]
        found = (
            number
            for number, frame in enumerate(frames)
            if tracker.update(frame.depth, number / RATE_HZ) and number >= arrival
        )
        delays.append((next(found, np.inf) - arrival) / RATE_HZ)
    return max(delays)
