"""The pose file: a CSV with a header, and one row a head a frame."""

import csv
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

import cv2
import numpy as np

from headpose_ros.formats.output import whole_or_nothing
from headpose_ros.formats.stamps import format_stamp
from headpose_ros.tracking.angles import Angles
from headpose_ros.tracking.head import Head, Pose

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
        pose = Pose(head.position, head.rotation)
        if camera_pose is not None:
            origin, axes = camera_pose
            pose = Pose(axes @ head.position + origin, axes @ head.rotation)
        return cls(stamp_ns, frame_id, head.id, pose, head.angles, head.confidence)


class PoseWriter:
    """Writes the header at once, and then rows. Open the stream with `newline=""`."""

    def __init__(self, stream: TextIO) -> None:
        self._csv = csv.writer(stream, lineterminator="\n")
        self._csv.writerow(COLUMNS)

    def write(self, row: PoseRow) -> None:
        numbers = (*row.pose.position, *_quaternion(row.pose.rotation), *row.angles, row.confidence)
        frame_id = "'" * row.frame_id.startswith(FORMULA_STARTS) + row.frame_id
        self._csv.writerow(
            (format_stamp(row.stamp_ns), frame_id, row.id, *map(_format_number, numbers))
        )


def _quaternion(rotation: np.ndarray) -> list[float]:
    """x, y, z, w with w ≥ 0. By OpenCV, since SciPy would take a fifth as long as tracking."""
    turn = cv2.Rodrigues(np.asarray(rotation, float))[0].ravel().tolist()
    angle = math.hypot(*turn)
    return [*(part * math.sin(angle / 2) / (angle or 1) for part in turn), math.cos(angle / 2)]


def _format_number(value: float) -> str:
    text = f"{value:.6f}"
    return "0.000000" if text == "-0.000000" else text


@contextmanager
def pose_file(path: Path) -> Iterator[PoseWriter]:
    """A writer whose file gets its name only if the block ends well."""
    with whole_or_nothing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        yield PoseWriter(file)
