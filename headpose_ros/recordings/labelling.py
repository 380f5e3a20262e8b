"""Model-labelled poses: what the tracker makes of a recording when it may see all of it."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_ros.formats.pose_csv import LABELS_SUFFIX, PoseRow
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.replay import track_frames
from headpose_ros.recordings.transforms import interpolate
from headpose_ros.settings import Settings
from headpose_ros.tracking.head import Head

PASSES = 3
MAX_DISAGREEMENT_DEG = 4.0
MAX_DISAGREEMENT_M = 0.01
MAX_DEVIATION_DEG = 8.0  # by the tracker's own covariance, about its least certain axis
MIN_CONFIDENCE = 0.8


def labels_file(recording: Path) -> Path:
    """Where a recording's labels are kept: beside it, since it may be one file."""
    return Path(
        f"{recording.resolve() if recording.name in ('', '..') else recording}{LABELS_SUFFIX}"
    )


def label_frames(
    frames: Iterable[Frame],
    settings: Settings,
    progress: Callable[[Iterable[Frame]], Iterable[Frame]] = iter,
) -> list[PoseRow]:
    """The primary head in the optical frame, for the frames that are sure.

    One track runs through the recording forwards, backwards and forwards again. The first pass
    only learns the person's shape. The other two come at each frame from opposite sides, so
    their lag cancels, and their disagreement shows what is unsure.
    """
    passes = track_frames(progress(_there_and_back_and_there(frames)), settings)
    seen = [(frame.stamp_ns, frame.frame_id, heads[:1]) for frame, heads in passes]
    length = len(seen) // PASSES
    backwards, forwards = seen[length : 2 * length][::-1], seen[2 * length :]
    return [
        PoseRow.of(_between(*one, *other), stamp_ns, frame_id)
        for (stamp_ns, frame_id, _), (*_, one), (*_, other) in zip(
            seen, backwards, forwards, strict=False
        )
        if one and other and _are_sure(*one, *other)
    ]


def _there_and_back_and_there(frames: Iterable[Frame]) -> Iterator[Frame]:
    """The frames three times over, as one stream whose stamps keep their spacing and rise."""
    with TemporaryFile() as spool:  # a recording can be read only forwards, and may not fit memory
        places, stamps = [], []
        for frame in frames:
            places.append(spool.tell())
            stamps.append(frame.stamp_ns)
            pickle.dump(frame, spool)
            yield frame
        step_ns = int(np.median(np.abs(np.diff(stamps)))) if len(stamps) > 1 else 10**9 // 30
        clock_ns = last_ns = stamps[-1]
        for place in places[::-1] + places:
            spool.seek(place)
            frame = pickle.load(spool)
            clock_ns += abs(frame.stamp_ns - last_ns) or step_ns
            last_ns = frame.stamp_ns
            yield replace(frame, stamp_ns=clock_ns)


def _are_sure(one: Head, other: Head) -> bool:
    turn = Rotation.from_matrix(one.rotation.T @ other.rotation).magnitude()
    variance = max(np.linalg.eigvalsh(head.covariance[3:, 3:]).max() for head in (one, other))
    return bool(
        np.degrees(turn) <= MAX_DISAGREEMENT_DEG
        and np.linalg.norm(one.position - other.position) <= MAX_DISAGREEMENT_M
        and np.degrees(np.sqrt(variance)) <= MAX_DEVIATION_DEG
        and min(one.confidence, other.confidence) >= MIN_CONFIDENCE
    )


def _between(one: Head, other: Head) -> Head:
    start, end = (Pose(head.position, head.rotation) for head in (one, other))
    position, rotation = interpolate(start, end, share=0.5)
    return Head(1, position, rotation, one.covariance, min(one.confidence, other.confidence))
