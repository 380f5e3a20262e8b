"""Decides which cameras' heads are one person, and keeps that person's id."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, count

import numpy as np

from headpose_ros.merging.view import STALE_S, View
from headpose_ros.tracking.head import Head

# Between the centres of two cameras' heads. This leaves room for errors of the cameras' poses.
SAME_PERSON_M, OTHER_PERSON_M = 0.25, 0.45
# Someone whom no camera sees may turn up farther off: by so much a second, and at most.
WALKING_M_S, FARTHEST_M = 1.5, 1.5
MOST_REMEMBERED = 256


class Person:
    def __init__(self, number: int, view: View) -> None:
        self.id = number
        self.views: dict[str, View] = {}  # by the cameras that see them now
        self.known_as: dict[str, int] = {}  # their id with each camera's tracker, seen now or not
        self.last, self.last_camera = view, ""

    def add(self, camera: str, view: View) -> None:
        self.views[camera], self.known_as[camera] = view, view.head.id
        if view.stamp >= self.last.stamp:
            self.last, self.last_camera = view, camera

    def distance_m(self, view: View) -> float:
        """From where the cameras that see them have them, or else from where they were heading."""
        seen = max(self.views.values(), key=lambda each: each.stamp, default=self.last)
        return _distance_m(seen.centre_at(view.stamp), view.centre)

    def reach_m(self, stamp: float) -> float:
        unseen_s = abs(stamp - self.last.stamp)
        return (
            SAME_PERSON_M if self.views else min(SAME_PERSON_M + WALKING_M_S * unseen_s, FARTHEST_M)
        )


class People:
    """Those who are seen or remembered, in the order in which they came."""

    def __init__(self) -> None:
        self._ids = count(1)
        self.known: list[Person] = []

    def assign(self, camera: str, heads: Sequence[Head], stamp: float) -> None:
        """These are now all the heads that this camera sees."""
        before = {person: person.views.pop(camera, None) for person in self.known}
        owners = {one.known_as[camera]: one for one in self.known if camera in one.known_as}
        strangers = []
        for head in heads:  # a tracker knows faces, so its id holds unless another camera objects
            person = owners.pop(head.id, None)
            view = View(head, stamp, before[person] if person else None)
            if person and (not person.views or person.distance_m(view) < OTHER_PERSON_M):
                person.add(camera, view)
                continue
            if person:
                del person.known_as[camera]
            strangers.append(view)
        if strangers:
            self._admit(camera, strangers)
        self._unite()

    def forget_camera(self, camera: str) -> None:
        """Its tracker may have started anew, and then its ids mean other people."""
        for person in self.known:
            person.views.pop(camera, None)
            person.known_as.pop(camera, None)

    def drop_views_before(self, stamp: float) -> None:
        for person in self.known:
            person.views = {name: one for name, one in person.views.items() if one.stamp >= stamp}

    def expire(self, now: float, memory_s: float) -> None:
        kept = [one for one in self.known if one.views or now - one.last.stamp <= memory_s]
        unseen = [one for one in kept if not one.views]
        too_many = set(unseen[:-MOST_REMEMBERED])
        self.known = [one for one in kept if one not in too_many]

    def _admit(self, camera: str, views: list[View]) -> None:
        """The nearest pairs first, and those who are seen before those who are remembered."""
        pairs = [
            (not person.views, distance_m, number, person)
            for number, view in enumerate(views)
            for person in self.known
            if _may_be_new_to(person, camera, view.stamp)
            and (distance_m := person.distance_m(view)) < person.reach_m(view.stamp)
        ]
        left = dict(enumerate(views))
        for *_, number, person in sorted(pairs, key=lambda pair: pair[:3]):
            if number in left and camera not in person.views:
                person.add(camera, left.pop(number))
        for view in left.values():
            self.known.append(Person(next(self._ids), view))
            self.known[-1].add(camera, view)

    def _unite(self) -> None:
        """Two people in one place, whom no one camera sees both of, are the earlier of them."""
        for first, second in combinations([one for one in self.known if one.views], 2):
            if _are_one(first.views, second.views):
                for camera, view in second.views.items():
                    first.add(camera, view)
                self.known.remove(second)
                return


def _may_be_new_to(person: Person, camera: str, stamp: float) -> bool:
    """If the camera that lost them a while ago does not recognise them, it is someone else."""
    was_lost_here = not person.views and person.last_camera == camera and camera in person.known_as
    return camera not in person.views and not (
        was_lost_here and stamp - person.last.stamp > STALE_S
    )


def _are_one(first: Mapping[str, View], second: Mapping[str, View]) -> bool:
    if not first.keys().isdisjoint(second):
        return False
    one, other = (max(views.values(), key=lambda view: view.stamp) for views in (first, second))
    stamp = max(one.stamp, other.stamp)
    return _distance_m(one.centre_at(stamp), other.centre_at(stamp)) < SAME_PERSON_M


def _distance_m(a: np.ndarray, b: np.ndarray) -> float:
    return math.dist(a.tolist(), b.tolist())
