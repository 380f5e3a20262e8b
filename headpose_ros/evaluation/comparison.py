"""Where two pose files disagree."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from headpose_ros.evaluation.metrics import geodesic_rad
from headpose_ros.formats.pose_table import PoseTable

_SAME_HEAD_M = 0.25  # poses farther apart are of two heads: one vanished and one appeared


class Pair(NamedTuple):
    """One head in one frame of both files."""

    stamp_ns: int
    ids: tuple[int, int]
    distance_mm: float
    turn_deg: float


@dataclass
class Comparison:
    pairs: list[Pair] = field(default_factory=list)
    vanished: list[tuple[int, int]] = field(default_factory=list)  # stamp and id: only in the first
    appeared: list[tuple[int, int]] = field(default_factory=list)  # only in the second


def compare_poses(first: PoseTable, second: PoseTable) -> Comparison:
    """Frames are paired by stamp, and the heads of a frame by place, whatever the rows' order."""
    frames: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, stamps in enumerate(_common_stamps(first, second)):
        for row, stamp in enumerate(stamps.tolist()):
            frames[stamp][side].append(row)

    result = Comparison()
    for stamp, (ours, theirs) in sorted(frames.items()):
        distances = np.linalg.norm(first.positions[ours, None] - second.positions[theirs], axis=2)
        turns = geodesic_rad(first.rotations[ours, None], second.rotations[theirs])
        if first.angles is not None and second.angles is not None:  # another centre shows here
            steps = first.angles[ours, None] - second.angles[theirs]
            turns = np.maximum(turns, np.abs((steps + np.pi) % (2 * np.pi) - np.pi).max(axis=2))
        ids = first.ids[ours].tolist(), second.ids[theirs].tolist()
        # A bag that loops repeats its stamps and poses, and only the ids tell the rounds apart.
        cost = np.minimum(distances, _SAME_HEAD_M) + 1e-5 * np.not_equal.outer(*ids)
        matches = [
            (one, other)
            for one, other in zip(*linear_sum_assignment(cost), strict=True)
            if distances[one, other] < _SAME_HEAD_M
        ]
        for one, other in matches:
            gap_mm, turn_deg = 1000 * distances[one, other], np.degrees(turns[one, other])
            result.pairs.append(Pair(stamp, (ids[0][one], ids[1][other]), gap_mm, turn_deg))
        for side, lone in enumerate((result.vanished, result.appeared)):
            paired = {match[side] for match in matches}
            lone.extend((stamp, id_) for row, id_ in enumerate(ids[side]) if row not in paired)
    return result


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
