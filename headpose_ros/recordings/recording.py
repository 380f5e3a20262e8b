"""A stream of frames that outlasts damage, and owns up to it at the end."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from headpose_ros.formats.calibration import Calibration
from headpose_ros.recordings.frame import Frame

_PATIENCE_FRAMES = 30  # a recording that starts with so many bad frames is of the wrong kind


@dataclass(frozen=True)
class Reading:
    """How a recording is to be read."""

    topic: str = ""  # a bag's topics, where they are not to be found by themselves
    info_topic: str = ""
    color_topic: str = ""
    intrinsics: Calibration | None = None  # overrules the recording's own, for the depth
    rectified: bool | None = None  # whether the depth is; None goes by its topic's name
    fixed_frame: str = ""  # gives each frame its camera's pose from the bag's TF
    transforms: bool = False  # reads a bag's TF even without that, for targets
    color: bool = True  # gives each frame its colour or infrared image, where there is one
    rate_hz: float = 30.0  # stamps the files whose names hold no time
    start_s: float = 0.0  # only the frames in this span after the first are read
    end_s: float = math.inf

    def includes(self, since_first_ns: int) -> bool:
        return self.start_s <= max(since_first_ns, 0) / 1e9 <= self.end_s


class IncompleteRecording(ValueError):
    """Raised after the last readable frame, if there was more that could not be read."""


class Recording(Iterator[Frame]):
    """The frames of one recording, read as they are asked for."""

    def __init__(self, path: Path, items: Iterable[Frame | ValueError], frame_count: int) -> None:
        """`items` holds an error in the place of whatever could not be read."""
        self.path = path
        self.frame_count = frame_count
        self.when_empty = "it holds no depth frames"  # the message, if it turns out to be
        self._damage = ""
        self._frames = self._skip_damage(items)

    def __next__(self) -> Frame:
        frame = next(self._frames, None)
        if frame is None:
            self.check_complete()
            raise StopIteration
        return frame

    def readable(self) -> Iterator[Frame]:
        """The frames, for a caller who finishes its output and then calls `check_complete`."""
        return self._frames

    def check_complete(self) -> None:
        if self._damage:
            raise IncompleteRecording(f"{self.path}: {self._damage}")

    def _skip_damage(self, items: Iterable[Frame | ValueError]) -> Iterator[Frame]:
        frames = faults = 0
        first_fault = ""
        for item in items:
            if isinstance(item, Frame):
                frames += 1
                yield item
                continue
            faults += 1
            first_fault = first_fault or str(item)
            if not frames and faults >= _PATIENCE_FRAMES:
                break
        if not frames:
            raise ValueError(f"{self.path}: {first_fault or self.when_empty}")
        if faults:
            more = f" (and {faults - 1} more faults)" if faults > 1 else ""
            self._damage = f"{first_fault}{more}; {frames} frames were readable"
