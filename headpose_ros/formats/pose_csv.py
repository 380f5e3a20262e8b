"""The pose file: a CSV with a header, and one row a head a frame."""

import csv
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

from headpose_ros.formats.output import OutputKind, text_output
from headpose_ros.formats.pose_kinds import FIRST_COLUMNS, TRACKED_POSES, TRUTH
from headpose_ros.formats.stamps import format_stamp
from headpose_ros.geometry.pose import Pose
from headpose_ros.tracking.angles import Angles, quaternion_of
from headpose_ros.tracking.head import Head

POSITION = ("x", "y", "z")
QUATERNION = ("qx", "qy", "qz", "qw")
ANGLES = ("yaw", "pitch", "roll")
COLUMNS = (*FIRST_COLUMNS.split(","), "source", "position_sigma", "orientation_sigma", "target")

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
    source: str = TRUTH  # or LABEL, or the head's
    position_sigma_m: float = 0.0  # the root mean square of the distance from the true position
    orientation_sigma_rad: float = 0.0  # and of the turn from the true orientation
    target: str = ""  # the name of the target that the head faces

    @classmethod
    def of(
        cls,
        head: Head,
        stamp_ns: int,
        frame_id: str,
        camera_pose: Pose | None = None,
        target: str = "",
    ) -> "PoseRow":
        """The row of a head. With `camera_pose`, `frame_id` names the fixed frame."""
        variances = head.covariance.diagonal().tolist()
        return cls(
            stamp_ns,
            frame_id,
            head.id,
            head.pose.placed_by(camera_pose),
            head.angles,
            head.confidence,
            head.source,
            position_sigma_m=math.sqrt(sum(variances[:3])),
            orientation_sigma_rad=math.sqrt(sum(variances[3:])),
            target=target,
        )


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
        self._csv.writerow(
            (
                format_stamp(row.stamp_ns),
                text_cell(row.frame_id),
                row.id,
                *map(_format_number, numbers),
                row.source,
                _format_number(row.position_sigma_m),
                _format_number(row.orientation_sigma_rad),
                text_cell(row.target),
            )
        )


def text_cell(text: str) -> str:
    """A user's text, in a form that no spreadsheet takes for a formula."""
    return "'" * text.startswith(FORMULA_STARTS) + text


def _format_number(value: float) -> str:
    text = f"{value:.6f}"
    return "0.000000" if text == "-0.000000" else text


@contextmanager
def pose_file(path: Path, kind: OutputKind = TRACKED_POSES) -> Iterator[PoseWriter]:
    """A writer whose file gets its name only if the block ends well."""
    with text_output(path, kind) as file:
        yield PoseWriter(file)
