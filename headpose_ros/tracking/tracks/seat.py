"""One seat: who is in it, among all the heads in view."""

import math
from collections.abc import Sequence

import numpy as np

from headpose_ros.geometry.pose import Pose
from headpose_ros.settings.tracker import TrackerSettings
from headpose_ros.tracking import tuning
from headpose_ros.tracking.head import Head

LEAST_TRACKS = 4


def tracks_needed(settings: TrackerSettings) -> int:
    """With a seat, a passenger who is nearer must not take the only track from its occupant."""
    return max(settings.max_heads, LEAST_TRACKS) if settings.seat_radius else settings.max_heads


class Seat:
    """Its occupant is followed wherever they lean. Once lost, they are looked for in the seat."""

    def __init__(self) -> None:
        self.nearest_m = math.inf  # from the seat to the nearest head in view
        self._occupant_id = 0
        self._followed: np.ndarray | None = None  # where the occupant was in the last frame
        self._stamp = -math.inf
        self._elsewhere_at: dict[int, float] = {}

    def occupant(
        self, heads: Sequence[Head], stamp: float, camera_pose: Pose, settings: TrackerSettings
    ) -> list[Head]:
        """One head or none."""
        place = _place(settings, camera_pose)
        away_m = {head.id: math.dist(head.position, place) for head in heads}
        self.nearest_m = min(away_m.values(), default=math.inf)
        self._elsewhere_at = {
            head_id: at
            for head_id, at in self._elsewhere_at.items()
            if stamp - at < tuning.SITTING_DOWN_S
        } | {head_id: stamp for head_id, away in away_m.items() if away > settings.seat_radius}

        # After a longer step, the track may be on another head.
        longest_step_m = max(tuning.ONE_HEAD_M, tuning.WALKING_M_S * (stamp - self._stamp))
        self._stamp = stamp

        def claims_it(head: Head) -> bool:
            if head.id != self._occupant_id:
                return head.id not in self._elsewhere_at
            step_m = (
                math.inf if self._followed is None else math.dist(head.position, self._followed)
            )
            return step_m < longest_step_m or away_m[head.id] <= settings.seat_radius

        claims = sorted(
            filter(claims_it, heads), key=lambda h: (h.id != self._occupant_id, away_m[h.id])
        )
        self._followed = None
        if claims:
            self._occupant_id, self._followed = claims[0].id, claims[0].position
        return claims[:1]


def _place(settings: TrackerSettings, camera_pose: Pose) -> np.ndarray:
    """Of the occupant's sellion, in the optical frame."""
    if settings.centre:
        return (
            Pose(np.array(settings.centre[:3]), np.eye(3)).placed_by(camera_pose.inverse()).position
        )
    return np.array([0.0, 0.0, settings.seat_distance])
