"""A recording's frames, each with its heads, what they face, and the events that it brings."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from headpose_ros.attention.attention import Attention
from headpose_ros.attention.events import Event
from headpose_ros.attention.facing import Facing
from headpose_ros.drawing import draw_text, in_degrees
from headpose_ros.formats.stamps import format_stamp
from headpose_ros.recordings.feed import Tracked
from headpose_ros.recordings.locating import locator
from headpose_ros.recordings.overlay import overlay
from headpose_ros.settings import Settings
from headpose_ros.tracking.angles import Angles
from headpose_ros.tracking.clock import USUAL_PERIOD_S, Step


class Moment(NamedTuple):
    tracked: Tracked
    elapsed_s: float  # from the recording's start; it goes on where the stamps start again
    facings: list[Facing]
    angles: list[Angles]  # from straight ahead
    events: list[Event]

    def picture(self, settings: Settings) -> np.ndarray:
        """The frame with each head's axes, angles and target, and the time."""
        frame, pairs = self.tracked.frame, zip(self.angles, self.facings, strict=True)
        captions = [f"{in_degrees(angles)}  {facing.target}" for angles, facing in pairs]
        picture = overlay(frame, self.tracked.heads, settings, captions)
        time = f"{self.elapsed_s:.2f} s   stamp {format_stamp(frame.stamp_ns)}"
        draw_text(picture, time, (8, len(picture) - 10))
        return picture


def moments(
    frames: Iterable[Tracked], attention: Attention, settings: Settings, start_s: float = 0.0
) -> Iterator[Moment]:
    """Of the frames that are new. The first is `start_s` into the recording."""
    shift_s, next_s, centre = 0.0, start_s, attention.centre
    for tracked in frames:
        if not tracked.is_new:
            continue
        if tracked.step is Step.RESTART:
            shift_s = next_s - tracked.time_s
        frame, heads, elapsed_s = tracked.frame, tracked.heads, tracked.time_s + shift_s
        locate = locator(frame.transforms, settings.fixed_frame or frame.frame_id, frame.stamp_ns)
        facings, events = attention.update(
            heads, tracked.time_s, frame.camera_pose, locate=locate, is_blind=tracked.is_blind
        )
        angles = [
            centre.angles(head.pose.placed_by(frame.camera_pose)) if centre else head.angles
            for head in heads
        ]
        yield Moment(tracked, elapsed_s, facings, angles, events)
        next_s = elapsed_s + USUAL_PERIOD_S
