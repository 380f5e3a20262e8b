"""YuNet's five landmarks as a measurement source: the fallback, where there is no face mesh."""

import math

import cv2
import numpy as np

from headpose_ros.tracking import reprojection, tuning
from headpose_ros.tracking.angles import aside_rad
from headpose_ros.tracking.colour.face_depth import face_depth
from headpose_ros.tracking.colour.face_finder import FaceFinder
from headpose_ros.tracking.filtering.estimate import UNINFORMATIVE, Estimate
from headpose_ros.tracking.filtering.measurement import Measurement
from headpose_ros.tracking.observation import Observation
from headpose_ros.tracking.shape.person import Person
from headpose_ros.tracking.source import Prior, Source, made_by

NAME = "landmarks"
MOST_ASIDE_RAD = math.radians(60)  # beyond this YuNet guesses the far eye


class LandmarkSource(Source):
    """It is far rougher than depth, so it speaks only where the depth shows no head."""

    def __init__(self, finder: FaceFinder) -> None:
        self._finder = finder

    def measure(self, seen: Observation, prior: Prior, person: Person) -> Measurement | None:
        image, points_m = seen.image, person.face.landmarks.points_m
        if prior.evidence > tuning.CLUTTER_LOGIT or not (image and image.is_usable):
            return None
        head = prior.predicted
        if face_depth(seen.depth, head.centre + head.rotation @ points_m.mean(0), seen.up).is_whole:
            return None
        expected = image.from_depth_frame(head)
        found = self._finder.at(image, points_m, expected)
        if found is None:
            return None
        is_learned = person.face.landmarks.views > 0
        if prior.is_new:
            pose = first_pose(found.slopes, points_m)
        else:
            pose = next_pose(found.slopes, points_m, expected)
        if pose is None:
            return None
        pose = image.to_depth_frame(pose)
        turn_rad = tuning.LANDMARK_BIAS_RAD * (1 if is_learned else 1.4)
        bias = _spread(pose.centre, turn_rad, tuning.FACE_SIZE_SIGMA)
        return Measurement(
            NAME,
            pose,
            tuning.MOST_FACE_LOGIT,
            bias,
            is_of_learned_shape=True,
            from_image=True,
            has_depth=False,
        )

    def learn(
        self, seen: Observation, fused: Estimate, measurements: list[Measurement], person: Person
    ) -> None:
        image, face = seen.image, person.face
        wait_s = tuning.SEARCH_EVERY_S if face.landmarks.views > tuning.VIEWS_A_FIT else 0.0
        is_due = seen.time_s - face.looked_s > wait_s
        if made_by(NAME, measurements) or not (is_due and shows_face(fused)):
            return
        if image and image.is_usable:
            face.looked_s = seen.time_s
            head = image.from_depth_frame(fused)
            if found := self._finder.at(image, face.landmarks.points_m, head):
                face.landmarks.learn(found.slopes, head)


def first_pose(slopes: np.ndarray, landmarks_m: np.ndarray) -> Estimate | None:
    """Started by EPnP. None if the points make no face."""
    found, turn, centre = cv2.solvePnP(
        landmarks_m, slopes[:, None], np.eye(3), np.zeros(4), flags=cv2.SOLVEPNP_EPNP
    )
    if not (found and np.isfinite(turn).all() and centre[2, 0] > 0):
        return None
    start = Estimate(centre.ravel(), cv2.Rodrigues(turn)[0], UNINFORMATIVE)
    return _solved(slopes, landmarks_m, start, iterations=8)


def next_pose(slopes: np.ndarray, landmarks_m: np.ndarray, expected: Estimate) -> Estimate | None:
    """Five points hardly tell a nearer face from a less turned one, so the range is held tight."""
    covariance = _spread(expected.centre, tuning.LANDMARK_BIAS_RAD, tuning.LANDMARK_RANGE_STEP)
    return _solved(slopes, landmarks_m, expected._replace(covariance=covariance), iterations=3)


def shows_face(pose: Estimate) -> bool:
    return aside_rad(pose.centre, pose.rotation) < MOST_ASIDE_RAD


def _solved(
    slopes: np.ndarray, landmarks_m: np.ndarray, prior: Estimate, iterations: int
) -> Estimate | None:
    sigmas = np.full(len(slopes), tuning.LANDMARK_SIGMA_M / prior.centre[2])
    seen = np.column_stack([slopes, sigmas])
    pose, rms = reprojection.solve(prior, seen, np.ascontiguousarray(landmarks_m), 1.0, iterations)
    return pose if rms**2 < tuning.GATE_CHI2 and pose.centre[2] > 0 and shows_face(pose) else None


def _spread(centre: np.ndarray, turn_rad: float, range_share: float) -> np.ndarray:
    """A covariance with this sigma of any turn, and this share of the range along the sight."""
    covariance = np.diag([tuning.LEVER_M * turn_rad] * 3 + [turn_rad] * 3) ** 2
    sight = np.outer(centre, centre)
    covariance[:3, :3] += sight * (range_share**2 - covariance[0, 0] / np.trace(sight))
    return covariance
