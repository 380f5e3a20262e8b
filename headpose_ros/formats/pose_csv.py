"""The pose file: a CSV with a header, and one row a head a frame."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

from headpose_ros.formats.output import whole_or_nothing
from headpose_ros.formats.stamps import format_stamp
from headpose_ros.geometry.pose import Pose
from headpose_ros.tracking.angles import Angles, quaternion_of
from headpose_ros.tracking.head import Head

POSITION = ("x", "y", "z")
QUATERNION = ("qx", "qy", "qz", "qw")
ANGLES = ("yaw", "pitch", "roll")
COLUMNS = ("stamp", "frame_id", "id", *POSITION, *QUATERNION, *ANGLES, "confidence")

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


class PoseRow(NamedTuple):
    """One head in one frame."""

    stamp_ns: int
    frame_id: str
    id: int
    pose: Pose  # in `frame_id`
    angles: Angles  # from facing the camera, or from the centre where one is set
    confidence: float

    @classmethod
    def of(
        cls, head: Head, stamp_ns: int, frame_id: str, camera_pose: Pose | None = None
    ) -> "PoseRow":
        """The row of a head. With `camera_pose`, `frame_id` names the fixed frame."""
        pose = head.pose.placed_by(camera_pose)
        return cls(stamp_ns, frame_id, head.id, pose, head.angles, head.confidence)


class PoseWriter:
    """Writes the header at once, and then rows. Open the stream with `newline=""`.

    `centred` gives the angles of a row's pose, in place of those from facing the camera.
    """

    def __init__(self, stream: TextIO, centred: Callable[[Pose], Angles] | None = None) -> None:
        self._centred = centred
        self._csv = csv.writer(stream, lineterminator="\n")
        self._csv.writerow(COLUMNS)

    def write(self, row: PoseRow) -> None:
        position, rotation = row.pose
        angles = self._centred(row.pose) if self._centred else row.angles
        numbers = (*position, *quaternion_of(rotation), *angles, row.confidence)
        frame_id = "'" * row.frame_id.startswith(FORMULA_STARTS) + row.frame_id
        self._csv.writerow(
            (format_stamp(row.stamp_ns), frame_id, row.id, *map(_format_number, numbers))
        )


def _format_number(value: float) -> str:
    text = f"{value:.6f}"
    return "0.000000" if text == "-0.000000" else text


@contextmanager
def pose_file(path: Path, centred: Callable[[Pose], Angles] | None = None) -> Iterator[PoseWriter]:
    """A writer whose file gets its name only if the block ends well."""
    with whole_or_nothing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        yield PoseWriter(file, centred)
