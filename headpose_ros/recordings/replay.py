"""The tracker run over a recording, as the node would run it, with an account of what it met."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Iterator

from headpose_ros.recordings.feed import Feed, Tracked
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings
from headpose_ros.tracking.clock import Step
from headpose_ros.tracking.head import Head


def track_frames(
    frames: Iterable[Frame], settings: Settings, each_alone: bool = False
) -> Iterator[tuple[Frame, list[Head]]]:
    """Each frame with its heads. With `each_alone`, nothing is carried from frame to frame.

    Doubts about the input are logged at the end. If they leave no frame, that is a ValueError.
    """
    account = Account()
    for tracked in replay(frames, settings, account, each_alone):
        yield tracked.frame, tracked.heads
    for line in account.warnings():
        logging.warning("%s", line)


def replay(
    frames: Iterable[Frame], settings: Settings, account: "Account", each_alone: bool = False
) -> Iterator[Tracked]:
    """What came of every frame, also of those that are not new."""
    feed = Feed(settings)
    for frame in frames:
        if each_alone and feed.tracker:
            feed.tracker.reset()
        tracked = feed.track(frame)
        account.add(tracked)
        yield tracked
    account.check_usable()


class Account:
    """What a user should be told about a whole recording."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._doubts: dict[str, str] = {}  # the latest words of each kind
        self._nearest_seat: Tracked | None = None
        self._choice = self._image_fault = self._notice = self._refusal = ""

    def add(self, tracked: Tracked) -> None:
        counts, frame, doubt = self._counts, tracked.frame, tracked.doubt
        counts[tracked.step.name] += 1
        if not tracked.is_new:
            return
        counts["frames"] += 1
        counts["with a head"] += bool(tracked.heads)
        counts["with an image"] += bool(frame.image)
        counts["helped by it"] += tracked.used_image
        counts["image faults"] += bool(tracked.image_fault)
        if doubt:
            counts[doubt.words[:20]] += 1
            self._doubts[doubt.words[:20]] = doubt.words
            counts["refused"] += doubt.is_certain
            self._refusal = doubt.words if doubt.is_certain else self._refusal
        if tracked.from_seat_m < getattr(self._nearest_seat, "from_seat_m", math.inf):
            self._nearest_seat = tracked
        self._choice = frame.calibration_choice or self._choice
        self._image_fault = self._image_fault or tracked.image_fault
        self._notice = self._notice or tracked.color_notice

    def check_usable(self) -> None:
        if self._counts["refused"] == self._counts["frames"] > 0:
            raise ValueError(self._refusal)

    def warnings(self) -> list[str]:
        counts, total = self._counts, self._counts["frames"]
        lines = [
            f"in {counts[kind]} of {total} frames, {words}" for kind, words in self._doubts.items()
        ]
        if skipped := counts[Step.SKIP.name]:
            lines.append(f"skipped {skipped} frames whose stamps were out of line")
        if self._notice:
            lines.append(self._notice)
        return lines

    def summary(self) -> list[str]:
        """The warnings, and then what was found and used."""
        counts, total = self._counts, self._counts["frames"]
        lines = self.warnings()
        if self._choice:
            lines.append(f"calibration: {self._choice}")
        if counts["with an image"] and not self._notice:
            lines.append(
                f"colour: {counts['with an image']} of {total} frames have an image, "
                f"and poses used it in {counts['helped by it']}"
            )
        elif not self._image_fault:
            lines.append("colour: not used")
        if self._image_fault:
            lines.append(
                f"colour: not used in {counts['image faults']} frames; {self._image_fault}"
            )
        found = f"found a head in {counts['with a head']} of {total} frames"
        if self._nearest_seat and not counts["with a head"] and not self._nearest_seat.doubt:
            found += f"; {self._nearest_seat.status}"
        return [*lines, found]
