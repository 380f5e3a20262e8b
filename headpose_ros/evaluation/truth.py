"""True poses from a pose file, at the stamps of a recording's frames."""

from pathlib import Path

import numpy as np

from headpose_ros.formats.pose_kinds import TRUTH_FILE
from headpose_ros.formats.pose_table import read_poses
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.biwi import is_biwi
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.transforms import interpolate

_SAME_INSTANT_NS = 1_000_000
_MAX_GAP_NS = 50_000_000  # motion capture has its own clock ticks; a longer gap is a drop-out
_MAX_RANGE_M = 20.0


class TruthFile:
    """Each id in the file is one person."""

    def __init__(
        self, path: Path, fixed_frame: str = "", max_gap_ns: int = _MAX_GAP_NS, angle_unit: str = ""
    ) -> None:
        self._max_gap_ns = max_gap_ns
        self._path = path
        self._fixed_frame = fixed_frame
        self._table = table = read_poses(path, angle_unit)
        order = np.argsort(table.stamps_ns, kind="stable")
        self._people = []
        for person in np.unique(table.ids).tolist():
            rows = order[table.ids[order] == person]
            self._people.append((person, table.stamps_ns[rows], rows))
        self.has_several_people = len(self._people) > 1
        spans = np.array([stamps[[0, -1]] for _, stamps, _ in self._people], np.int64)
        self._arrivals, self._departures = spans.reshape(-1, 2).T

    def at(self, frame: Frame) -> dict[int, Pose]:
        """The people whose pose is known at this frame's stamp, in its optical frame."""
        poses = {}
        # An hour of passers-by has hundreds of ids, of which few are there at once.
        away_ns = np.maximum(self._arrivals - frame.stamp_ns, frame.stamp_ns - self._departures)
        for index in np.flatnonzero(away_ns <= _MAX_GAP_NS):
            person, stamps, rows = self._people[index]
            if (pose := self._pose_at(frame.stamp_ns, stamps, rows)) is not None:
                poses[person] = self._in_optical_frame(pose, frame)
                if (distance := np.linalg.norm(poses[person].position)) > _MAX_RANGE_M:
                    raise ValueError(
                        f"{self._path} puts a head {distance:.0f} m from the camera; "
                        "x, y and z must be in metres"
                    )
        return poses

    def _pose_at(self, stamp: int, stamps: np.ndarray, rows: np.ndarray) -> Pose | None:
        after = int(np.searchsorted(stamps, stamp))
        around = slice(max(after - 1, 0), after + 1)
        offsets = stamps[around] - stamp
        poses = [
            Pose(self._table.positions[row], self._table.rotations[row]) for row in rows[around]
        ]
        nearest = np.abs(offsets).argmin()
        rounding_ns = min(self._table.stamp_error_ns, 5 * _SAME_INSTANT_NS)
        if abs(offsets[nearest]) <= max(_SAME_INSTANT_NS, rounding_ns):
            return poses[nearest]
        if len(poses) == 2 and offsets[1] - offsets[0] <= self._max_gap_ns:
            return interpolate(poses[0], poses[1], offsets[0] / (offsets[0] - offsets[1]))
        return None

    def _in_optical_frame(self, pose: Pose, frame: Frame) -> Pose:
        names = self._table.frame_ids
        if names <= {frame.frame_id}:
            return pose
        if names != {self._fixed_frame} or frame.camera_pose is None:
            raise ValueError(
                f"{self._path} is in frame {', '.join(sorted(names))}, but the images are in "
                f"{frame.frame_id}; give --fixed-frame, or drop the frame_id column if they are one"
            )
        origin, axes = frame.camera_pose
        return Pose(axes.T @ (pose.position - origin), axes.T @ pose.rotation)


def find_truth(
    recording: Path, given: Path | None, fixed_frame: str, angle_unit: str = ""
) -> TruthFile | None:
    """The file that is given, or the recording's own. None for Biwi, whose frames carry theirs."""
    if not given and is_biwi(recording):
        return None
    if not given and not (recording / TRUTH_FILE).is_file():
        raise ValueError(f"{recording} has no {TRUTH_FILE}; give its true poses with --truth")
    return TruthFile(given or recording / TRUTH_FILE, fixed_frame, angle_unit=angle_unit)
