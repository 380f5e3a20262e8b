"""The life of tracks: tentative, confirmed, coasting, lost, and forgotten."""

from collections.abc import Iterator
from itertools import count

from headpose_ros.tracking import tuning
from headpose_ros.tracking.observation import Observation
from headpose_ros.tracking.tracks.association import reidentify
from headpose_ros.tracking.tracks.track import Track

MOST_LOST = 32  # bounds the memory in a crowd


class TrackList:
    """Live tracks are measured in every frame. A confirmed one that was missed coasts for a moment,
    with no pose, and is then lost: it is kept only so that its person can be recognised."""

    def __init__(self) -> None:
        self._ids = count(1)
        self.clear()

    def clear(self) -> None:
        """Forgets everyone. Their ids are not used again."""
        self.live: list[Track] = []
        self.lost: list[Track] = []
        self._primary_id = 0

    def add(self, track: Track) -> Track:
        self.live.append(track)
        return track

    def by_seniority(self) -> list[Track]:
        """Where two would take one head, the first of them keeps it."""
        return sorted(self.live, key=lambda track: (not track.id, track.missed_frames))

    def seen_at(self, time_s: float) -> list[Track]:
        return [track for track in self.live if track.seen_s == time_s]

    def confirm(self, seen: Observation) -> Iterator[Track]:
        """Gives ids to the newly confirmed. Yields each lost track that one of them turns out to
        be, restarted in its place, to be measured against what is known of that person."""
        for track in [t for t in self.seen_at(seen.time_s) if t.score.is_confirmed and not t.id]:
            missing = [t for t in self.live + self.lost if t.id and t.seen_s < seen.time_s]
            if known := reidentify(track, missing, seen):
                self.live = [t for t in self.live if t not in (track, known)] + [known]
                self.lost = [t for t in self.lost if t is not known]
                known.score = track.score
                known.restart(track.estimate)
                yield known
            else:
                track.id = next(self._ids)

    def expire(self, time_s: float, memory_s: float) -> None:
        """Before a frame. After a gap in the images, the motion so far tells nothing."""
        self._end([t for t in self.live if time_s - t.seen_s > tuning.DOUBT_LASTS_S])
        if self.lost:
            for track in self.lost:
                track.missed_frames += 1
            self.lost = [t for t in self.lost if time_s - t.seen_s < memory_s][-MOST_LOST:]

    def prune(self, time_s: float, most: int) -> list[Track]:
        """Deletes what is over. Returns the confirmed tracks of this frame, the primary first.

        That is the nearest, but it stays the primary until another is clearly nearer.
        """
        shown = [t for t in self.seen_at(time_s) if t.is_shown]
        shown.sort(key=lambda t: t.range_m - tuning.CLEARLY_NEARER_M * (t.id == self._primary_id))
        self._end([t for t in self.live if _has_ended(t, time_s)] + shown[most:])
        if shown:
            self._primary_id = shown[0].id
        return shown[:most]

    def _end(self, ended: list[Track]) -> None:
        if ended:
            self.live = [t for t in self.live if t not in ended]
            self.lost += [t for t in ended if t.id]


def _has_ended(track: Track, time_s: float) -> bool:
    return track.score.is_clutter or (track.seen_s < time_s and not track.id)
