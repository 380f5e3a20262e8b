"""What the tracker is timed on. Each workload checks that it really found what is there."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, cycle, islice

import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.color_image import ColorImage
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.replay import track_frames
from headpose_ros.settings import Settings
from headpose_ros.simulation.filming import RATE_HZ
from headpose_ros.tracking.tracker import HeadTracker

_INCOMPLETE_FRAMES = 6  # of a crowd's turn: its further heads may wait for the next search


class Workload:
    """A clip played to and fro for ever, to a tracker of its own. Its images go with it."""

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
        self._stream = zip(count(), to_and_fro(frames))
        if frames[0].image:
            check_colour_counts(name, frames, settings)

    def time_frames(self, frame_count: int) -> list[float]:
        """CPU seconds for each of the next frames, which leaves out other programs' turns."""
        seconds, wrong_counts = [], []
        for number, frame in islice(self._stream, frame_count):
            stamp = number / RATE_HZ
            if number % self._restart_every == 0:
                self._tracker.reset()
            # A camera's images have just been written, so they are in the processor's cache.
            image = frame.image and ColorImage(frame.image.pixels.copy(), stamp=stamp)
            depth = frame.depth.copy()
            start = time.process_time()
            heads = self._tracker.update(depth, stamp, image=image)
            seconds.append(time.process_time() - start)
            if len(heads) != self._heads:
                wrong_counts.append(len(heads))
        if len(wrong_counts) > (_INCOMPLETE_FRAMES if self._heads > 1 else 0):
            raise ValueError(
                f"{self._name}: the tracker reports {wrong_counts[-1]} heads and not "
                f"{self._heads}, so its time means nothing"
            )
        return seconds


def check_colour_counts(
    name: str, frames: Sequence[Frame], settings: Settings | None = None
) -> None:
    """Each head must end with another pose than from depth alone. On good depth colour has so
    small a share that `Head.source` does not tell."""
    with_colour, without = (
        [heads for _, heads in track_frames(clip, settings or Settings())][-1]
        for clip in (frames, depth_alone(frames))
    )
    if any(np.array_equal(a.rotation, b.rotation) for a in with_colour for b in without):
        raise ValueError(f"{name}: colour changes nothing for a head, so its time means nothing")


def depth_alone(frames: Sequence[Frame]) -> list[Frame]:
    return [replace(frame, image=None) for frame in frames]


def played_on(frames: Sequence[Frame], length: int) -> Iterator[Frame]:
    """The clip as a recording of any length."""
    for number, frame in enumerate(islice(to_and_fro(frames), length)):
        yield frame.restamped(number * 10**9 // RATE_HZ)


def to_and_fro(frames: Sequence[Frame]) -> Iterator[Frame]:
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
