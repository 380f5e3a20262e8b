"""Follows a face that has no depth in a colour or infrared image, by five landmarks."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from headpose_ros.tracking.colour import landmark_pose
from headpose_ros.tracking.colour.face_finder import FaceFinder
from headpose_ros.tracking.colour.personal_landmarks import PersonalLandmarks
from headpose_ros.tracking.colour.view import View
from headpose_ros.tracking.filtering.estimate import Estimate, step_between
from headpose_ros.tracking.head import Head
from headpose_ros.tracking.shape.surface import ShapeBasis
from headpose_ros.tracking.tracks.plausibility import is_taken
from headpose_ros.tracking.tracks.roster import Roster
from headpose_ros.tracking.tracks.track import Track

# Shares of a face that have depth. Below the first, the image is asked before the depth. Above the
# second it never is: a face that has depth and is no head to the networks is a picture of one.
TOO_LITTLE_DEPTH, ENOUGH_DEPTH = 0.4, 0.85
FIRST_VIEWS, LEARN_EVERY_S = 8, 0.2
SEARCH_EVERY_S, SEARCH_FOR_OTHERS_S = 0.16, 1.0  # a search costs as much as ten tracked frames
FASTEST_LEARNING_RAD_S = 0.6  # since the image may be a frame older than the depth
SAME_HEAD_M, RETURN_REACH_M, FARTHEST_M = 0.14, 0.3, 2.5
BRIEF_LOSS_S = 0.2  # as between the images of a slower stream
# What no filter averages out: metres across the view, a share of the range, and radians.
LEARNED_ERROR, GENERIC_ERROR = (0.015, 0.04, 0.13), (0.02, 0.08, 0.18)


@dataclass
class _Person:
    landmarks: PersonalLandmarks
    learned_at: float = -math.inf


class Fallback:
    def __init__(self, model_file: str, basis: ShapeBasis, roster: Roster) -> None:
        self._finder, self._basis, self._roster = FaceFinder(model_file), basis, roster
        self._people: WeakKeyDictionary[Track, _Person] = WeakKeyDictionary()
        self.hasten()

    def hasten(self) -> None:
        """The next image is searched, however recent the last search was."""
        self._searched_at = -math.inf

    def follow(self, track: Track, view: View, by_depth: Callable[[], bool]) -> bool:
        """Whether the track got a pose: from `by_depth`, or else from the image."""
        share = view.depth_share(self._person(track).landmarks.points_m, _last_pose(track))
        if share < TOO_LITTLE_DEPTH:
            return self._by_image(track, view) or by_depth()
        if by_depth():
            self._learn(track, view)
            return True
        return share < ENOUGH_DEPTH and self._by_image(track, view)

    def _by_image(self, track: Track, view: View) -> bool:
        last, points_m = _last_pose(track), self._person(track).landmarks.points_m
        seen = self._finder.at(view, points_m, last)
        pose = seen and landmark_pose.next_pose(seen.slopes, points_m, last)
        others = (other.centre for other in view.posed)
        if not (seen and pose) or is_taken(pose.centre, others):
            return False
        view.give(track, pose, seen.score, fresh=False)
        return True

    def _learn(self, track: Track, view: View) -> None:
        """From a frame in which the depth has given the track its pose."""
        person, pose = self._person(track), _last_pose(track)
        if person.landmarks.views >= FIRST_VIEWS and view.stamp - person.learned_at < LEARN_EVERY_S:
            return
        now, soon = (track.predict(view.stamp + ahead_s, view.camera_pose) for ahead_s in (0, 0.1))
        is_slow = math.hypot(*step_between(now, soon)[3:]) < 0.1 * FASTEST_LEARNING_RAD_S
        if is_slow and landmark_pose.shows_face(pose):
            person.learned_at = view.stamp
            if seen := self._finder.at(view, person.landmarks.points_m, pose):
                person.landmarks.learn(seen.slopes, pose)

    def newcomers(self, view: View) -> Iterator[Track]:
        """A started track for each face that has no depth. Admit each before taking the next."""
        all_is_well = self._roster.in_view and not self._roster.lost
        wait_s = SEARCH_FOR_OTHERS_S if all_is_well else SEARCH_EVERY_S
        if view.stamp - self._searched_at <= wait_s:
            return
        self._searched_at, generic_m = view.stamp, self._basis.model.landmarks_m
        for seen in self._finder.anywhere(view):
            rough = landmark_pose.first_pose(seen.slopes, generic_m)
            if rough is None or not self._is_new(rough, view):
                continue
            track = self._returning(rough.centre) or Track(self._basis)
            points_m = self._person(track).landmarks.points_m
            is_brief = track.id and 0 < view.stamp - track.filter.stamp < BRIEF_LOSS_S
            if is_brief and self._by_image(track, view):
                yield track
            elif pose := landmark_pose.first_pose(seen.slopes, points_m):
                view.give(track, pose, seen.score, fresh=True)
                yield track

    def head(self, track: Track, view: View) -> Head:
        """With its source and a wider covariance, if the image gave its pose."""
        if track not in view.posed:
            return track.head
        is_learned = self._person(track).landmarks.views > 0
        across_m, share, turn_rad = LEARNED_ERROR if is_learned else GENERIC_ERROR
        range_m = math.hypot(*track.centre)
        bias = landmark_pose.spread(track.centre, across_m, share * range_m, turn_rad)
        return replace(track.head, covariance=track.head.covariance + bias, source="image")

    def _person(self, track: Track) -> _Person:
        if track not in self._people:
            self._people[track] = _Person(PersonalLandmarks(self._basis.model.landmarks_m))
        return self._people[track]

    def _is_new(self, face: Estimate, view: View) -> bool:
        """Its range is only a guess, so any known head on its line of sight is taken for it."""
        range_m = math.hypot(*face.centre)
        aside_m = (
            math.hypot(*np.cross(face.centre / range_m, t.centre)) for t in self._roster.in_view
        )
        return (
            range_m < FARTHEST_M
            and min(aside_m, default=math.inf) > SAME_HEAD_M
            and view.depth_share(self._basis.model.landmarks_m, face) < ENOUGH_DEPTH
        )

    def _returning(self, centre: np.ndarray) -> Track | None:
        near = [t for t in self._roster.lost if math.dist(centre, t.centre) < RETURN_REACH_M]
        return min(near, key=lambda track: math.dist(centre, track.centre), default=None)


def _last_pose(track: Track) -> Estimate:
    return Estimate(track.centre, track.head.rotation, track.head.covariance)
