"""One list of people from any number of trackers, which may be late, stop or join."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from headpose_ros.geometry.pose import Pose
from headpose_ros.merging.association import People
from headpose_ros.merging.intersection import intersect
from headpose_ros.merging.view import STALE_S
from headpose_ros.settings import Settings
from headpose_ros.tracking.arguments import checked_pose, checked_stamp
from headpose_ros.tracking.head import Head

_OUT_OF_ORDER_S = 1.0  # a camera whose stamps go back by more has started a new recording


@dataclass
class _Camera:
    stamp: float  # of its latest frame
    position: np.ndarray | None = None
    waiting: tuple[float, float] | None = None  # the merger's stamp, and its own when that came


class HeadMerger:
    """Gives each person one id and one pose. Of the settings it reads `memory`."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._people = People()
        self.reset(Settings() if settings is None else settings)

    def reset(self, settings: Settings) -> None:
        """Forgets every camera and every person. Their ids are not used again."""
        self._memory_s = settings.memory
        self._cameras: dict[str, _Camera] = {}
        self._people.known.clear()
        self.stamp = -math.inf  # the newest of all cameras, at which the heads are given

    def update(
        self, camera_name: str, heads: Sequence[Head], stamp: float, camera_pose: Pose | None = None
    ) -> list[Head]:
        """Takes all the heads of one frame, and returns everyone in view in the fixed frame.

        `camera_pose` is the camera's optical frame in the fixed one. Without it, the heads are in
        the fixed frame already. The cameras' stamps are seconds on one clock.
        """
        self.add(camera_name, heads, stamp, camera_pose)
        return self.heads()

    def add(
        self, camera_name: str, heads: Sequence[Head], stamp: float, camera_pose: Pose | None = None
    ) -> None:
        """The first half of `update`, for a caller who wants one result for several cameras."""
        stamp = checked_stamp(stamp)
        camera_pose = None if camera_pose is None else checked_pose(camera_pose)
        placed = [_checked(head).placed_by(camera_pose) for head in heads]
        camera = self._cameras.setdefault(camera_name, _Camera(stamp))
        if 0 < camera.stamp - stamp <= _OUT_OF_ORDER_S:
            return
        if not 0 <= stamp - camera.stamp <= _OUT_OF_ORDER_S:
            self._people.forget_camera(camera_name)
        camera.stamp, camera.position = stamp, camera_pose and camera_pose.position
        self._advance(camera)
        if self.lag_s(camera_name) <= STALE_S:
            self._people.assign(camera_name, placed, stamp)

    def heads(self) -> list[Head]:
        """Everyone in view at `stamp`, in the order in which they came."""
        return [
            intersect([view.head_at(self.stamp) for view in person.views.values()], person.id)
            for person in self._people.known
            if person.views
        ]

    def remove(self, camera_name: str) -> None:
        """Leaves out at once a camera that is known to have stopped. It may join again."""
        self._cameras.pop(camera_name, None)
        self._people.forget_camera(camera_name)

    def lag_s(self, camera_name: str) -> float:
        """How far that camera's latest stamp is behind the newest."""
        camera = self._cameras.get(camera_name)
        return self.stamp - camera.stamp if camera else math.inf

    @property
    def cameras_in_use(self) -> list[str]:
        """The names of those that are not too far behind."""
        return [name for name, one in self._cameras.items() if self.stamp - one.stamp <= STALE_S]

    def cameras_of(self, person: int) -> list[str]:
        """The names of those that see this person now."""
        return [name for one in self._people.known if one.id == person for name in one.views]

    @property
    def camera_positions(self) -> list[np.ndarray]:
        """Where the cameras are, as far as they have said."""
        return [one.position for one in self._cameras.values() if one.position is not None]

    def _advance(self, camera: _Camera) -> None:
        if camera.waiting is None or camera.waiting[0] != self.stamp:
            camera.waiting = (self.stamp, camera.stamp)
        elif camera.stamp < self.stamp and camera.stamp - camera.waiting[1] > _OUT_OF_ORDER_S:
            # Time passes here while the newest stamp stands: it is of a camera that has stopped.
            for name in self.cameras_in_use:
                if self._cameras[name] is not camera:
                    self.remove(name)
        before, self.stamp = self.stamp, max(one.stamp for one in self._cameras.values())
        if self.stamp < before - STALE_S:
            self._people.known.clear()
        if self.stamp != before:
            self._people.drop_views_before(self.stamp - STALE_S)
            self._people.expire(self.stamp, self._memory_s)


def _checked(head: Head) -> Head:
    if not isinstance(head, Head):
        raise ValueError(f"expected the heads that a HeadTracker returns, not {head!r}")
    if not math.isfinite(head.position.sum() + head.rotation.sum() + head.covariance.sum()):
        raise ValueError(f"head {head.id} has a pose or a covariance that is not finite")
    return head
