"""Which candidates get a track, and where a track may go."""

import math
from collections.abc import Iterator

import numpy as np

from headpose_ros.settings.tracker import TrackerSettings
from headpose_ros.tracking import tuning
from headpose_ros.tracking.filtering.fusion import Fused
from headpose_ros.tracking.observation import Observation
from headpose_ros.tracking.shape.head_model import CENTRE_M
from headpose_ros.tracking.shape.person import Person
from headpose_ros.tracking.shape.surface import ShapeBasis
from headpose_ros.tracking.tracks.plausibility import is_in_line, is_taken, is_watched
from headpose_ros.tracking.tracks.search import Search
from headpose_ros.tracking.tracks.seat import tracks_needed
from headpose_ros.tracking.tracks.track import Track
from headpose_ros.tracking.tracks.track_list import TrackList

MOST_DOUBTFUL_CANDIDATES = 4  # of one search, which bounds its cost in a cluttered room


def admit(
    search: Search,
    basis: ShapeBasis,
    tracks: TrackList,
    seen: Observation,
    settings: TrackerSettings,
) -> Iterator[Track]:
    """A tentative track for each candidate that no track has. Update each before the next."""
    doubtful, heads = 0, [t.centre for t in tracks.seen_at(seen.time_s) if t.is_shown]
    for start, logit in search.candidates(seen, heads):
        if doubtful == MOST_DOUBTFUL_CANDIDATES:
            break
        present = tracks.seen_at(seen.time_s)
        if holder := next((t for t in present if is_taken(start.centre, [t.centre])), None):
            holder.score.proposal_logit = logit
        elif (
            _has_room(start.centre, present, tracks_needed(settings))
            and is_watched(
                start.centre, seen.camera_pose, settings.watch_box, 2 * tuning.ONE_HEAD_M
            )
            and search.is_worth_a_try((start, logit), seen.time_s)
        ):
            track = tracks.add(Track(start, logit, Person(basis)))
            yield track
            doubtful += not track.score.is_confirmed


def is_head(
    fused: Fused, track: Track, tracks: TrackList, seen: Observation, settings: TrackerSettings
) -> bool:
    """Whether the evidence shows one, in the watched space, that no other track has already."""
    head, box = fused.estimate, settings.watch_box
    if not fused.evidence > tuning.DETECTED_LOGIT:
        return False
    if box and not is_watched(head.centre - head.rotation @ CENTRE_M, seen.camera_pose, box):
        return False
    others = tracks.seen_at(seen.time_s)
    if not track.id and is_in_line(head.centre, (t.centre for t in others if t.is_shown)):
        return False
    return not is_taken(head.centre, (other.centre for other in others))


def _has_room(centre: np.ndarray, present: list[Track], most: int) -> bool:
    """When all places are taken, only a clearly nearer head gets one."""
    ranges_m = [track.range_m for track in present if track.score.is_confirmed]
    return len(ranges_m) < most or math.hypot(*centre) + tuning.CLEARLY_NEARER_M < max(ranges_m)
