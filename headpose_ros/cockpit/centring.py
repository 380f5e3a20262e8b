"""Takes a centre, by itself or on request, and glides from the one before."""

from collections import deque
from typing import NamedTuple

import numpy as np

from headpose_ros.cockpit.centre import Centre
from headpose_ros.cockpit.steadiness import Steadiness
from headpose_ros.geometry.pose import Pose
from headpose_ros.settings import Settings
from headpose_ros.tracking.angles import Angles
from headpose_ros.tracking.head import Head

AVERAGE_S, GLIDE_S = 0.25, 0.5


class Offset(NamedTuple):
    """How far a head has turned and moved from straight ahead."""

    angles: Angles
    neck_shift: np.ndarray  # metres ahead, to the left and up


class _Sighting(NamedTuple):
    time_s: float
    head: Head  # in the optical frame
    pose: Pose  # in the centre's frame

    def counted_from(self, centre: Centre | None) -> np.ndarray:
        """The six numbers of an `Offset`."""
        if centre is None:
            return np.array([*self.head.angles, 0.0, 0.0, 0.0])
        return np.array([*centre.angles(self.pose), *centre.neck_shift(self.pose)])


class Centring:
    """Follows one head. A centre that is taken here holds until the saved one changes.

    With `by_itself`, the first second in which the head holds still becomes the centre.
    """

    def __init__(self, settings: Settings, by_itself: bool = False) -> None:
        self.centre = Centre.saved_in(settings)
        self._settings, self._by_itself = settings, by_itself
        self._steadiness = Steadiness()
        self._recent: deque[_Sighting] = deque(maxlen=64)
        self._shown = self.centre  # what the latest sighting counts from
        self._jump, self._jumped_s = np.zeros(6), -np.inf

    def adopt(self, settings: Settings) -> None:
        """Takes their centre, if they have another one or another `fixed_frame`."""
        before, self._settings = self._settings, settings
        if settings.fixed_frame != before.fixed_frame:
            self.centre = self._shown = Centre.saved_in(settings)
            self._recent.clear()
        elif settings.centre != before.centre:
            self.centre = Centre.saved_in(settings)

    def add(self, time_s: float, head: Head, camera_pose: Pose | None = None) -> bool:
        """Takes the head of the next frame. True if that has completed the first steady second."""
        now = _Sighting(time_s, head, head.pose.placed_by(camera_pose))
        self._recent.append(now)
        if time_s < self._jumped_s:  # the clock has started again
            self._jumped_s = -np.inf
        is_waiting = self._by_itself and self.centre is None
        if steady := is_waiting and self._steadiness.add(time_s, now.pose):
            self._take(steady)
        if self.centre is not self._shown:
            # A view that waited for its first centre has no place to glide from.
            if self._shown or not self._by_itself:
                self._jump = self._numbers(now) - now.counted_from(self.centre)
                self._jump[:3] = (self._jump[:3] + np.pi) % (2 * np.pi) - np.pi
                self._jumped_s = time_s
            self._shown = self.centre
        return bool(steady)

    def recentre(self) -> Centre | None:
        """Takes the mean of the head's latest poses. None if there has been no head."""
        if not self._recent:
            return None
        now = self._recent[-1]
        return self._take(
            [
                each.pose
                for each in self._recent
                if each.head.id == now.head.id and 0 <= now.time_s - each.time_s <= AVERAGE_S
            ]
        )

    @property
    def offset(self) -> Offset:
        """Of the head that was added last. With no centre, it counts from facing the camera."""
        numbers = self._numbers(self._recent[-1])
        return Offset(Angles(*numbers[:3].tolist()), numbers[3:])

    def _take(self, poses: list[Pose]) -> Centre:
        self.centre = Centre.mean_of(poses, up_is_known=bool(self._settings.fixed_frame))
        return self.centre

    def _numbers(self, now: _Sighting) -> np.ndarray:
        """The jump between two centres fades out, while the head's own movement shows at once."""
        numbers, share = now.counted_from(self._shown), (now.time_s - self._jumped_s) / GLIDE_S
        return numbers + self._jump * (1 + np.cos(np.pi * share)) / 2 if share < 1 else numbers
