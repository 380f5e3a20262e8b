"""Association: which lost track, if any, a newly confirmed head belongs to."""

import math
from collections.abc import Iterable

from headpose_ros.tracking import tuning
from headpose_ros.tracking.depth.icp_source import misfit
from headpose_ros.tracking.observation import Observation
from headpose_ros.tracking.tracks.track import Track


def reidentify(newcomer: Track, lost: Iterable[Track], seen: Observation) -> Track | None:
    """The lost track that could have got here, and whose shape fits."""
    costs = {track: _cost(newcomer, track, seen) for track in lost}
    return min((t for t in costs if costs[t] < math.inf), key=costs.__getitem__, default=None)


def _cost(newcomer: Track, lost: Track, seen: Observation) -> float:
    """How far it is, as a share of how far it could be, plus the misfit of its shape."""
    gone_s = seen.time_s - lost.seen_s
    reach_m = min(2 * tuning.ONE_HEAD_M + tuning.WALKING_M_S * gone_s, tuning.FARTHEST_RETURN_M)
    away = math.dist(newcomer.centre, lost.predict(seen).predicted.centre) / reach_m
    if away > 1:
        return math.inf
    # Nobody changes places unseen between two frames, and a shape hardly learned tells nothing.
    is_continuous = lost.missed_frames <= 1 and gone_s < 1
    if is_continuous or not lost.person.shape.is_settled or newcomer.is_by_image_alone:
        return away + 1
    mismatch = misfit(seen, newcomer.estimate, lost.person.shape)
    return away + mismatch if mismatch < tuning.OTHERS_MISFIT else math.inf
