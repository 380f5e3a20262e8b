"""The TF tree, looked up as tf2 does it: interpolated, and never extrapolated.

The node and the bag reader share it, so that live and offline poses are the same.
"""

import math
from bisect import bisect_left
from collections import deque
from typing import Any

import cv2
import numpy as np

from headpose_ros.formats.stamps import stamp_ns
from headpose_ros.geometry.pose import Pose

NOT_AT_THAT_TIME = "at that time"  # ends the message for a link that is there, but has a gap

_HISTORY_NS = 10 * 10**9  # as long as tf2's
_DISORDER_NS = 500_000_000  # how far transforms may be ahead of the images on one clock
_MOST_LINKS = 500  # that move; a robot has tens, and each visitor leaves a head_<id>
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
        # Since the last one in order. They are late, or else the start of a new recording.
        self._behind: deque[tuple[int, _Transform]] = deque(maxlen=100)

    @property
    def newest(self) -> int:
        return self._stamps[-1]

    def add(self, stamp: int, transform: _Transform) -> None:
        if self.static:
            self._stamps, self._transforms = [], []
        elif self._stamps and stamp < self.newest:
            self._behind.append((stamp, transform))
        else:
            self._behind.clear()
        place = bisect_left(self._stamps, stamp)
        end = place + (self._stamps[place : place + 1] == [stamp])
        self._stamps[place:end], self._transforms[place:end] = [stamp], [transform]
        expired = bisect_left(self._stamps, stamp - _HISTORY_NS)
        del self._stamps[:expired], self._transforms[:expired]

    def restarted_at(self, stamp: int) -> "_Link | None":
        """What is left of it once time has gone back to `stamp`."""
        if self.static or self.newest <= stamp + _DISORDER_NS:
            return self
        link = _Link(self.parent, static=False)
        for behind, transform in self._behind:
            if behind <= stamp + _DISORDER_NS:
                link.add(behind, transform)
        return link if link._stamps else None

    def at(self, stamp: int, or_nearest: bool) -> Pose | None:
        stamp = min(max(stamp, self._stamps[0]), self.newest) if or_nearest else stamp
        after = 0 if self.static else bisect_left(self._stamps, stamp)
        if self.static or self._stamps[after : after + 1] == [stamp]:
            return as_pose(self._transforms[after])
        if not 0 < after < len(self._stamps):
            return None
        start, end = self._stamps[after - 1 : after + 1]
        first, second = map(as_pose, self._transforms[after - 1 : after + 1])
        return interpolate(first, second, (stamp - start) / (end - start))


class TransformTree:
    """Takes transforms as they come, and keeps ten seconds of them."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}
        self._rigid: dict[tuple[str, str], Pose] = {}  # what static links alone have given

    def add(self, stamped: Any, static: bool) -> None:
        """Take a `geometry_msgs/TransformStamped`. Like tf2, ignore one that is no rigid motion."""
        shift, turn = stamped.transform.translation, stamped.transform.rotation
        numbers = (shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w)
        if not (math.isfinite(sum(numbers)) and abs(math.hypot(*numbers[3:]) - 1) < 0.1):
            return
        child, parent = stamped.child_frame_id.lstrip("/"), stamped.header.frame_id.lstrip("/")
        link = self._links.get(child)
        if link is None or (link.parent, link.static) != (parent, static):
            self._forget_unused(0 if static else stamp_ns(stamped))
            link = self._links[child] = _Link(parent, static)
            self._rigid.clear()
        elif static:
            self._rigid.clear()
        link.add(stamp_ns(stamped), numbers)

    def forget_future(self, stamp: int) -> None:
        """For when time has gone back to `stamp`. Transforms that have already followed it stay."""
        links = ((name, link.restarted_at(stamp)) for name, link in self._links.items())
        self._links = {name: link for name, link in links if link}

    def lookup(self, fixed_frame: str, frame: str, stamp: int, or_nearest: bool = False) -> Pose:
        """The pose of `frame` in `fixed_frame`, or a ValueError that says what is lacking.

        With `or_nearest`, a link's first or last transform stands for the times beyond it.
        """
        if pose := self._rigid.get((fixed_frame, frame)):
            return pose
        upward, downward = self._ancestry(frame), self._ancestry(fixed_frame)
        meeting = next((name for name in upward if name in downward), None)
        if meeting is None:
            known = sorted({*self._links, *(link.parent for link in self._links.values())})
            raise ValueError(
                f"TF does not connect {frame!r} to fixed_frame {fixed_frame!r}; "
                f"it has {', '.join(known) or 'no frames'}"
            )
        upward, downward = upward[: upward.index(meeting)], downward[: downward.index(meeting)]
        fixed = self._chain(downward, stamp, or_nearest)
        pose = self._chain(upward, stamp, or_nearest).placed_by(fixed.inverse())
        if all(self._links[name].static for name in upward + downward):
            self._rigid[fixed_frame, frame] = pose
        return pose

    def _forget_unused(self, stamp: int) -> None:
        """Moving links that have not been sent for as long as history lasts."""
        moving = sorted(
            (link.newest, name) for name, link in self._links.items() if not link.static
        )
        for rank, (newest, name) in enumerate(moving):
            if newest < stamp - _HISTORY_NS or len(moving) - rank >= _MOST_LINKS:
                del self._links[name]

    def _ancestry(self, frame: str) -> list[str]:
        names = [frame.lstrip("/")]
        while (link := self._links.get(names[-1])) and link.parent not in names:
            names.append(link.parent)
        return names

    def _chain(self, names: list[str], stamp: int, or_nearest: bool) -> Pose:
        pose = Pose(np.zeros(3), np.eye(3))
        for name in names:
            step = self._links[name].at(stamp, or_nearest)
            if step is None:
                raise ValueError(f"TF has no transform of {name!r} {NOT_AT_THAT_TIME}")
            pose = pose.placed_by(step)
        return pose


def as_pose(numbers: _Transform) -> Pose:
    """By OpenCV, since SciPy would take longer over a robot's chain of links than tracking does."""
    sine = math.hypot(*numbers[3:6])
    turn = np.multiply(numbers[3:6], 2 * math.atan2(sine, numbers[6]) / (sine or 1))
    return Pose(np.array(numbers[:3], float), cv2.Rodrigues(turn)[0])
