"""The TF tree, looked up as tf2 does it: interpolated, and never extrapolated.

The node and the bag reader share it, so that live and offline poses are the same.
"""

import math
from bisect import bisect_left
from typing import Any

import cv2
import numpy as np

from headpose_ros.formats.stamps import stamp_ns
from headpose_ros.geometry.pose import Pose

_HISTORY_NS = 10 * 10**9  # as long as tf2's
_DISORDER_NS = 500_000_000  # how far out of order transforms may come on one clock
_Transform = tuple[float, ...]  # x, y, z, qx, qy, qz, qw: cheap, since most are never asked for


def interpolate(start: Pose, end: Pose, share: float) -> Pose:
    """The pose that lies `share` of the way along the straight line and the shortest turn."""
    turn = cv2.Rodrigues(start.rotation.T @ end.rotation)[0]
    return Pose(
        start.position + share * (end.position - start.position),
        start.rotation @ cv2.Rodrigues(share * turn)[0],
    )


class _Link:
    """The recent transforms of one frame in its parent."""

    def __init__(self, parent: str, static: bool) -> None:
        self.parent = parent
        self.static = static
        self._stamps: list[int] = []
        self._transforms: list[_Transform] = []

    def add(self, stamp: int, transform: _Transform) -> None:
        if self.static or self.is_ahead_of(stamp):
            self._stamps, self._transforms = [], []
        place = bisect_left(self._stamps, stamp)
        end = place + (self._stamps[place : place + 1] == [stamp])
        self._stamps[place:end], self._transforms[place:end] = [stamp], [transform]
        expired = bisect_left(self._stamps, self._stamps[-1] - _HISTORY_NS)
        del self._stamps[:expired], self._transforms[:expired]

    def is_ahead_of(self, stamp: int) -> bool:
        """Whether the clock must have gone back, for this stamp to come now."""
        return not self.static and bool(self._stamps) and stamp < self._stamps[-1] - _DISORDER_NS

    def at(self, stamp: int) -> Pose | None:
        after = 0 if self.static else bisect_left(self._stamps, stamp)
        if self.static or self._stamps[after : after + 1] == [stamp]:
            return _as_pose(self._transforms[after])
        if not 0 < after < len(self._stamps):
            return None
        start, end = self._stamps[after - 1 : after + 1]
        first, second = map(_as_pose, self._transforms[after - 1 : after + 1])
        return interpolate(first, second, (stamp - start) / (end - start))


class TransformTree:
    """Takes transforms as they come, and keeps ten seconds of them."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(self, stamped: Any, static: bool) -> None:
        """Take a `geometry_msgs/TransformStamped`. Like tf2, ignore one that is no rigid motion."""
        shift, turn = stamped.transform.translation, stamped.transform.rotation
        numbers = (shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w)
        if not (math.isfinite(sum(numbers)) and abs(math.hypot(*numbers[3:]) - 1) < 0.1):
            return
        child, parent = stamped.child_frame_id.lstrip("/"), stamped.header.frame_id.lstrip("/")
        link = self._links.get(child)
        if link is None or (link.parent, link.static) != (parent, static):
            link = self._links[child] = _Link(parent, static)
        link.add(stamp_ns(stamped), numbers)

    def forget_future(self, stamp: int) -> None:
        """For when time has gone back to `stamp`. Transforms that have already followed it stay."""
        self._links = {
            name: link for name, link in self._links.items() if not link.is_ahead_of(stamp)
        }

    def lookup(self, fixed_frame: str, frame: str, stamp: int) -> Pose:
        """The pose of `frame` in `fixed_frame`, or a ValueError that says what is lacking."""
        upward, downward = self._ancestry(frame), self._ancestry(fixed_frame)
        meeting = next((name for name in upward if name in downward), None)
        if meeting is None:
            known = sorted({*self._links, *(link.parent for link in self._links.values())})
            raise ValueError(
                f"TF does not connect {frame!r} to fixed_frame {fixed_frame!r}; "
                f"it has {', '.join(known) or 'no frames'}"
            )
        moving = self._chain(upward[: upward.index(meeting)], stamp)
        fixed = self._chain(downward[: downward.index(meeting)], stamp)
        back = fixed.rotation.T
        return Pose(back @ (moving.position - fixed.position), back @ moving.rotation)

    def _ancestry(self, frame: str) -> list[str]:
        names = [frame.lstrip("/")]
        while (link := self._links.get(names[-1])) and link.parent not in names:
            names.append(link.parent)
        return names

    def _chain(self, names: list[str], stamp: int) -> Pose:
        position, rotation = np.zeros(3), np.eye(3)
        for name in names:
            step = self._links[name].at(stamp)
            if step is None:
                raise ValueError(f"TF has no transform of {name!r} at that time")
            position, rotation = step.rotation @ position + step.position, step.rotation @ rotation
        return Pose(position, rotation)


def _as_pose(numbers: _Transform) -> Pose:
    """By OpenCV, since SciPy would take longer over a robot's chain of links than tracking does."""
    sine = math.hypot(*numbers[3:6])
    turn = np.multiply(numbers[3:6], 2 * math.atan2(sine, numbers[6]) / (sine or 1))
    return Pose(np.array(numbers[:3], float), cv2.Rodrigues(turn)[0])
