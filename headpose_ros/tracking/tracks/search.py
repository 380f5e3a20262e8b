"""Search: the detector's proposals, each verified by the pose network."""

import math
from collections.abc import Iterator

import numpy as np

from headpose_ros.geometry.camera import Camera
from headpose_ros.geometry.pose import Pose
from headpose_ros.geometry.virtual_camera import DepthImage
from headpose_ros.settings import Settings
from headpose_ros.tracking.depth.detector import Detector
from headpose_ros.tracking.sighting import Sighter, Sighting
from headpose_ros.tracking.tracks.plausibility import is_on_a_body, is_taken, is_watched
from headpose_ros.tracking.tracks.roster import Roster

# A new head must convince both networks together. The detector also sees the body, and its focal
# loss keeps its logits small. Set on simulated scenes, for under one false head in 1,000.
ACQUIRE_LOGIT, DETECTOR_WEIGHT, ON_A_BODY_LOGIT = 8.5, 2.5, 5.0
EXPECTED_LOGIT = 3.0  # less is asked where a head was just lost
NEAR_MISS_LOGIT = 3.0
SEARCH_EVERY_S, SEARCH_EAGERLY_S = 0.16, 0.09  # eagerly after a loss or a near miss
MOST_FALSE_LEADS = 4
PROPOSAL_SLACK_M = 0.2


class Search:
    def __init__(self, detector: Detector, sighter: Sighter, roster: Roster) -> None:
        self._detector, self._sighter, self._roster = detector, sighter, roster
        self.hasten()

    def hasten(self) -> None:
        """The next frame is searched, however recent the last search was."""
        self._searched_at, self._near_miss = -math.inf, False

    def newcomers(
        self,
        image: DepthImage,
        stamp: float,
        camera: Camera,
        camera_pose: Pose,
        up: np.ndarray,
        settings: Settings,
    ) -> Iterator[Sighting]:
        """Heads that are not in the roster's view. Admit each before taking the next."""
        roster, false_leads = self._roster, 0
        eager = roster.lost or self._near_miss
        if stamp - self._searched_at <= (SEARCH_EAGERLY_S if eager else SEARCH_EVERY_S):
            return
        self._searched_at, self._near_miss = stamp, False
        for centre, logit in self._detector.propose(image, camera, up):
            known = [track.centre for track in roster.in_view]
            if false_leads == MOST_FALSE_LEADS:
                break
            if (
                is_taken(centre, known)
                or not roster.has_room(centre, settings.max_heads)
                or not is_watched(centre, camera_pose, settings.watch_box, PROPOSAL_SLACK_M)
            ):
                continue
            needed = ACQUIRE_LOGIT - DETECTOR_WEIGHT * logit
            needed += ON_A_BODY_LOGIT * is_on_a_body(centre, known, up)
            needed -= EXPECTED_LOGIT * bool(roster.just_lost_at(centre, stamp, camera_pose))
            sighting = self._sighter.look(
                image, centre, up, settings.method, needed - NEAR_MISS_LOGIT, acquiring=True
            )
            if sighting is None or sighting.conviction < needed:
                false_leads, self._near_miss = false_leads + 1, self._near_miss or bool(sighting)
            elif not is_taken(sighting.centre, known) and is_watched(
                sighting.position, camera_pose, settings.watch_box
            ):
                yield sighting
