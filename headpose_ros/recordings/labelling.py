"""Model-labelled poses: what the tracker makes of a recording when it may see all of it."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_ros.formats.pose_csv import PoseRow
from headpose_ros.formats.pose_kinds import LABELS_SUFFIX
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.replay import track_frames
from headpose_ros.recordings.transforms import interpolate
from headpose_ros.settings import Settings
from headpose_ros.tracking.clock import USUAL_PERIOD_S, Clock, Step
from headpose_ros.tracking.head import Head

PASSES = 3
MAX_DISAGREEMENT_DEG = 4.0
MAX_DISAGREEMENT_M = 0.01  # within 1 m; it grows as depth's error does, by the range squared
MAX_DEVIATION_DEG = 8.0  # by the tracker's own covariance, about its least certain axis
MIN_CONFIDENCE = 0.8
_BETWEEN_RECORDINGS_S = 60.0  # long enough for the tracker to carry no motion over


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
    headers: list[tuple[int, str]] = []
    passes = track_frames(progress(_there_and_back_and_there(frames, headers)), settings)
    seen = [heads[:1] for _, heads in passes]
    backwards, forwards = seen[len(headers) : 2 * len(headers)][::-1], seen[2 * len(headers) :]
    return [
        PoseRow.of(_between(*one, *other), *header)
        for header, one, other in zip(headers, backwards, forwards, strict=True)
        if one and other and _are_sure(*one, *other)
    ]


def _there_and_back_and_there(
    frames: Iterable[Frame], headers: list[tuple[int, str]]
) -> Iterator[Frame]:
    """The frames three times over, as one stream whose stamps keep their spacing and rise.

    Repeated and odd frames are left out. `headers` gets the true stamp and frame of the others.
    """
    with TemporaryFile() as spool:  # a recording can be read only forwards, and may not fit memory
        places, steps_ns, clock, now_ns = [], [], Clock(), 0
        for frame in frames:
            before_s = clock.time_s
            if (step := clock.advance(frame.stamp, frame.depth)) in (Step.REPEAT, Step.SKIP):
                continue
            step_s = clock.time_s - before_s if step is Step.NEXT else _BETWEEN_RECORDINGS_S
            steps_ns.append(round(min(step_s, _BETWEEN_RECORDINGS_S) * 1e9))
            places.append(spool.tell())
            headers.append((frame.stamp_ns, frame.frame_id))
            # TF has placed the camera already, and its history is far larger than the frame.
            pickle.dump(replace(frame, transforms=None), spool, pickle.HIGHEST_PROTOCOL)
            now_ns += steps_ns[-1]
            yield frame.restamped(now_ns)
        turn_ns = int(np.median(steps_ns[1:] or [round(USUAL_PERIOD_S * 1e9)]))
        for direction in (-1, 1):
            gaps_ns = [turn_ns, *steps_ns[1:][::direction]]
            for place, gap_ns in zip(places[::direction], gaps_ns, strict=False):
                spool.seek(place)
                now_ns += gap_ns
                yield pickle.load(spool).restamped(now_ns, backwards=direction < 0)


def _are_sure(one: Head, other: Head) -> bool:
    turn = Rotation.from_matrix(one.rotation.T @ other.rotation).magnitude()
    variance = max(np.linalg.eigvalsh(head.covariance[3:, 3:]).max() for head in (one, other))
    most_apart_m = MAX_DISAGREEMENT_M * max(one.position @ one.position, 1)
    return bool(
        np.degrees(turn) <= MAX_DISAGREEMENT_DEG
        and np.linalg.norm(one.position - other.position) <= most_apart_m
        and np.degrees(np.sqrt(variance)) <= MAX_DEVIATION_DEG
        and min(one.confidence, other.confidence) >= MIN_CONFIDENCE
    )


def _between(one: Head, other: Head) -> Head:
    position, rotation = interpolate(one.pose, other.pose, share=0.5)
    return Head(1, position, rotation, one.covariance, min(one.confidence, other.confidence))
