"""Where two pose files disagree."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from headpose_ros.evaluation.metrics import geodesic_rad
from headpose_ros.formats.pose_table import PoseTable

_SAME_HEAD_M = 0.25  # poses farther apart are of two heads: one vanished and one appeared
# More rows of one stamp are many frames from a clock that stands still, and pair in their order.
_MAX_HEADS_IN_FRAME = 100


class Pair(NamedTuple):
    """One head in one frame of both files."""

    stamp_ns: int
    ids: tuple[int, int]
    distance_mm: float
    turn_deg: float


class Comparison(NamedTuple):
    pairs: list[Pair]
    vanished: list[tuple[int, int]]  # stamp and id: only in the first
    appeared: list[tuple[int, int]]  # only in the second


def compare_poses(first: PoseTable, second: PoseTable) -> Comparison:
    """Frames are paired by stamp, and the heads of a frame by place, whatever the rows' order."""
    stamps = _common_stamps(first, second)
    frames: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side in range(2):
        for row, stamp in enumerate(stamps[side].tolist()):
            frames[stamp][side].append(row)
    matches = [pair for stamp in sorted(frames) for pair in _match(first, second, *frames[stamp])]
    ours, theirs = np.array(matches, int).reshape(-1, 2).T

    distances = np.linalg.norm(first.positions[ours] - second.positions[theirs], axis=1)
    is_one_head = distances < _SAME_HEAD_M
    ours, theirs, distances = ours[is_one_head], theirs[is_one_head], distances[is_one_head]
    turns = geodesic_rad(first.rotations[ours], second.rotations[theirs])
    if first.angles is not None and second.angles is not None:  # another centre shows here
        steps = first.angles[ours] - second.angles[theirs]
        turns = np.maximum(turns, np.abs((steps + np.pi) % (2 * np.pi) - np.pi).max(axis=1))
    ids = zip(first.ids[ours].tolist(), second.ids[theirs].tolist(), strict=True)
    gaps = (1000 * distances).tolist(), np.degrees(turns).tolist()
    return Comparison(
        pairs=list(map(Pair, stamps[0][ours].tolist(), ids, *gaps)),
        vanished=_unpaired(stamps[0], first.ids, ours),
        appeared=_unpaired(stamps[1], second.ids, theirs),
    )


def _match(
    first: PoseTable, second: PoseTable, ours: list[int], theirs: list[int]
) -> list[tuple[int, int]]:
    """The rows of one frame, paired so that they lie nearest."""
    if len(ours) == len(theirs) == 1 or max(len(ours), len(theirs)) > _MAX_HEADS_IN_FRAME:
        return list(zip(ours, theirs, strict=False))
    cost = cdist(first.positions[ours], second.positions[theirs]).clip(max=_SAME_HEAD_M)
    # A bag that loops repeats its stamps and poses, and only the ids tell the rounds apart.
    cost += 1e-5 * np.not_equal.outer(first.ids[ours], second.ids[theirs])
    return [(ours[one], theirs[other]) for one, other in np.transpose(linear_sum_assignment(cost))]


def _unpaired(stamps: np.ndarray, ids: np.ndarray, paired: np.ndarray) -> list[tuple[int, int]]:
    return sorted(zip(*(np.delete(part, paired).tolist() for part in (stamps, ids)), strict=True))


def _common_stamps(first: PoseTable, second: PoseTable) -> tuple[np.ndarray, np.ndarray]:
    """Both files' stamps, with the rounded ones put back on those that they came from."""
    if first.stamp_error_ns > second.stamp_error_ns:
        return _common_stamps(second, first)[::-1]
    exact, rounded = np.unique(first.stamps_ns), second.stamps_ns
    if not len(exact):
        return first.stamps_ns, rounded
    nearest = exact[np.searchsorted(exact[:-1] + np.diff(exact) // 2, rounded)]
    close = np.abs(nearest - rounded) <= second.stamp_error_ns
    return first.stamps_ns, np.where(close, nearest, rounded)
