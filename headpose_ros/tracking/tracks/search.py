"""Search: where in the frame a head may be that no track has."""

import math
from collections.abc import Iterator

import numpy as np

from headpose_ros.geometry.virtual_camera import look_at
from headpose_ros.tracking import tuning
from headpose_ros.tracking.angles import FACING
from headpose_ros.tracking.clock import has_passed
from headpose_ros.tracking.colour.face_depth import face_depth
from headpose_ros.tracking.colour.face_finder import FaceFinder, Landmarks
from headpose_ros.tracking.colour.landmark_source import first_pose
from headpose_ros.tracking.colour.placed_image import PlacedImage
from headpose_ros.tracking.depth.detector import Detector
from headpose_ros.tracking.filtering.estimate import UNINFORMATIVE, Estimate
from headpose_ros.tracking.observation import Observation
from headpose_ros.tracking.tracks.plausibility import is_in_line, is_on_a_body, is_taken

Candidate = tuple[Estimate, float]  # a rough pose, and the log odds that it is a head


class Search:
    """The detector proposes heads in the depth. For the fallback, YuNet adds faces with none."""

    def __init__(
        self, detector: Detector, finder: FaceFinder | None, landmarks_m: np.ndarray
    ) -> None:
        self._detector, self._finder, self._landmarks_m = detector, finder, landmarks_m
        self.hasten()

    def hasten(self) -> None:
        """The next frame is searched, however recent the last search was."""
        self._searched_s = self._image_searched_s = -math.inf
        self._tried: list[tuple[np.ndarray, float]] = []  # doubtful places, and when

    def is_worth_a_try(self, candidate: Candidate, time_s: float) -> bool:
        """The same furniture is proposed in every search, and need not be refused as often."""
        (centre, _, _), odds = candidate
        if odds > tuning.DETECTED_LOGIT:
            return True
        self._tried = [
            (place, at_s)
            for place, at_s in self._tried
            if not has_passed(tuning.RETRY_AFTER_S, at_s, time_s)
        ]
        if is_taken(centre, (place for place, _ in self._tried)):
            return False
        self._tried.append((centre, time_s))
        return True

    def candidates(self, seen: Observation, heads: list[np.ndarray]) -> Iterator[Candidate]:
        """The likeliest first, or none between searches. `heads` are the known ones' centres."""
        if seen.time_s - self._searched_s > tuning.SEARCH_EVERY_S:
            self._searched_s = seen.time_s
            for centre, logit in self._detector.propose(seen.depth, seen.camera, seen.up):
                if not (is_taken(centre, heads) or is_in_line(centre, heads)):
                    odds = tuning.DETECTOR_WEIGHT * logit
                    odds -= tuning.ON_A_BODY_LOGIT * is_on_a_body(centre, heads, seen.up)
                    yield Estimate(centre, look_at(centre, seen.up) @ FACING, UNINFORMATIVE), odds
        # A search of the image costs as much as ten tracked frames.
        wait_s = tuning.SEARCH_IMAGE_EVERY_S if heads else tuning.SEARCH_EVERY_S
        image = seen.image
        if self._finder and image and seen.time_s - self._image_searched_s > wait_s:
            self._image_searched_s = seen.time_s
            faces = self._finder.anywhere(image, seen.up @ image.pose.rotation)
            for found in faces if image.is_usable else ():
                if pose := self._face_without_depth(found, image, seen, heads):
                    yield pose, tuning.MOST_FACE_LOGIT

    def _face_without_depth(
        self, found: Landmarks, image: PlacedImage, seen: Observation, heads: list[np.ndarray]
    ) -> Estimate | None:
        if not (pose := first_pose(found.slopes, self._landmarks_m)):
            return None
        pose = image.to_depth_frame(pose._replace(covariance=UNINFORMATIVE))
        middle = pose.centre + pose.rotation @ self._landmarks_m.mean(0)
        is_picture = face_depth(seen.depth, middle, seen.up).is_whole
        return None if is_picture or is_in_line(pose.centre, heads) else pose
