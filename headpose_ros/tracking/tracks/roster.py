"""Who is in view, who was a moment ago, and who comes first."""

import math
from itertools import count

import numpy as np

from headpose_ros.geometry.pose import Pose
from headpose_ros.tracking.fitting import SOMEONE_ELSE
from headpose_ros.tracking.fusion import misfit
from headpose_ros.tracking.sighting import Sighting
from headpose_ros.tracking.tracks.plausibility import ONE_HEAD_M
from headpose_ros.tracking.tracks.track import Track

MEMORY_S, JUST_NOW_S = 5.0, 0.3
MOST_REMEMBERED = 16
CLEARLY_NEARER_M = 0.15
# A lost head may come back this far from where it was heading: at once, each second, and at most.
REACH_M, REACH_M_S, FARTHEST_REACH_M = 0.3, 1.5, 1.0


class Roster:
    def __init__(self) -> None:
        self._ids = count(1)
        self.clear()

    def clear(self) -> None:
        """Forgets everyone. Their ids are not used again."""
        self.in_view: list[Track] = []
        self.lost: list[Track] = []
        self._primary: Track | None = None

    def admit(self, track: Track) -> None:
        if track in self.lost:
            self.lost.remove(track)
        else:
            track.id = next(self._ids)
        self.in_view.append(track)

    def lose(self, track: Track) -> None:
        self.in_view.remove(track)
        self.lost = [*self.lost, track][-MOST_REMEMBERED:]

    def expire(self, stamp: float) -> None:
        self.lost = [track for track in self.lost if stamp - track.filter.stamp < MEMORY_S]

    def recognise(self, sighting: Sighting, stamp: float, camera_pose: Pose) -> Track | None:
        """The lost head that could have got here, and whose shape fits."""
        if track := self.just_lost_at(sighting.centre, stamp, camera_pose, ONE_HEAD_M):
            return track
        best, least = None, math.inf
        for track in self.lost:
            reach_m = min(REACH_M + REACH_M_S * (stamp - track.filter.stamp), FARTHEST_REACH_M)
            away = math.dist(sighting.centre, track.predict(stamp, camera_pose).centre) / reach_m
            mismatch = misfit(sighting, track.shape) if away < 1 else math.inf
            if mismatch < SOMEONE_ELSE and away + mismatch < least:
                best, least = track, away + mismatch
        return best

    def just_lost_at(
        self, centre: np.ndarray, stamp: float, camera_pose: Pose, within_m: float = REACH_M
    ) -> Track | None:
        """Too short a time ago for anyone else to have taken that place."""
        for track in self.lost:
            just_now = 0 < stamp - track.filter.stamp < JUST_NOW_S
            if just_now and math.dist(centre, track.predict(stamp, camera_pose).centre) < within_m:
                return track
        return None

    def has_room(self, centre: np.ndarray, most: int) -> bool:
        """When all places are taken, only a clearly nearer head gets one."""
        range_m = math.hypot(*centre.tolist()) + CLEARLY_NEARER_M
        return len(self.in_view) < most or any(track.range_m > range_m for track in self.in_view)

    def rank(self, most: int) -> None:
        """Nearest first, but the primary head stays so until another is clearly nearer."""
        self.in_view.sort(key=lambda t: t.range_m - CLEARLY_NEARER_M * (t is self._primary))
        for track in self.in_view[most:]:
            self.lose(track)
        if self.in_view:
            self._primary = self.in_view[0]
