"""A stream of frames that outlasts damage, and owns up to it at the end."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from headpose_ros.recordings.frame import Frame

_PATIENCE_FRAMES = 30  # a recording that starts with so many bad frames is of the wrong kind


class IncompleteRecording(ValueError):
    """Raised after the last readable frame, if there was more that could not be read."""


class Recording(Iterator[Frame]):
    """The frames of one recording, read as they are asked for."""

    def __init__(self, path: Path, items: Iterable[Frame | ValueError], frame_count: int) -> None:
        """`items` holds an error in the place of whatever could not be read."""
        self.path = path
        self.frame_count = frame_count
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
            raise ValueError(f"{self.path}: {first_fault or 'it holds no depth frames'}")
        if faults:
            more = f" (and {faults - 1} more faults)" if faults > 1 else ""
            self._damage = f"{first_fault}{more}; {frames} frames were readable"


def in_natural_order(paths: Iterable[Path]) -> list[Path]:
    """2.png before 10.png. Hidden files, such as the ._* that macOS leaves, are left out."""

    def key(path: Path) -> list[str | float]:
        parts = re.split(r"(\d+)", str(path).lower())
        return [int(part) if index % 2 else part for index, part in enumerate(parts)]

    return sorted((path for path in paths if not path.name.startswith(".")), key=key)
