"""A pose file that grows while a camera runs, and is whole whenever the program ends."""

import io
from collections.abc import Callable, Iterable
from pathlib import Path

from headpose_ros.formats.output import OutputKind, checked_target, is_stream, set_aside
from headpose_ros.formats.pose_csv import PoseRow, PoseWriter
from headpose_ros.formats.pose_kinds import TRACKED_POSES, is_reference
from headpose_ros.geometry.pose import Pose
from headpose_ros.tracking.angles import Angles

_MAX_BACKLOG_BYTES = 16 << 20  # about an hour of one head at 30 Hz

# The earlier file is only renamed, so one that a spreadsheet has saved need not stop a robot.
_EARLIER_RUN = OutputKind(
    TRACKED_POSES.words,
    lambda path: (path.suffix == ".csv" and not is_reference(path)) or TRACKED_POSES.matches(path),
)


class PoseLog:
    """Rows reach the file at once. While the disk refuses them, they wait in memory."""

    def __init__(self, path: Path, centred: Callable[[Pose], Angles] | None = None) -> None:
        self.path = path
        self.earlier: Path | None = None  # the new name of an earlier run's file
        self.fault = ""  # why rows are not being saved
        self.lost_rows = 0
        if not is_stream(path):
            self.earlier = set_aside(checked_target(path, _EARLIER_RUN))
        self._file = path.open("ab", buffering=0)
        self._backlog = bytearray()
        self._text = io.StringIO(newline="")
        self._writer = PoseWriter(self._text, centred)
        self.write([])

    def write(self, rows: Iterable[PoseRow]) -> None:
        """One frame's rows. A failure is not raised, but shows in `fault`."""
        for row in rows:
            if len(self._backlog) < _MAX_BACKLOG_BYTES:
                self._writer.write(row)
            else:
                self.lost_rows += 1
        self._backlog += self._text.getvalue().encode()
        self._text.seek(0)
        self._text.truncate()
        try:
            self._save_backlog()
            self.fault = ""
        except OSError as error:
            self.fault = f"{self.path} cannot be written: {error.strerror}"

    def close(self) -> None:
        """Raises OSError if any row has not been saved."""
        self.write([])
        self._file.close()
        if unsaved := self.lost_rows + self._backlog.count(b"\n"):
            raise OSError(f"{self.fault or f'{self.path} was full'}; {unsaved} rows are lost")

    def _save_backlog(self) -> None:
        saved = 0
        try:
            while saved < len(self._backlog):
                saved += self._file.write(memoryview(self._backlog)[saved:])
        finally:
            whole_rows = self._backlog.rfind(b"\n", 0, saved) + 1
            if whole_rows < saved and self._file.seekable():  # half a row would spoil the file
                self._file.truncate(self._file.seek(whole_rows - saved, io.SEEK_END))
            self._backlog = self._backlog[whole_rows:] if whole_rows else self._backlog
