"""Facing and events behind one call, for programs that hold a tracker or a merger."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from headpose_ros.attention.chronicle import Chronicle
from headpose_ros.attention.events import Event
from headpose_ros.attention.facing import Facing, FacingJudge, Locate, Surroundings
from headpose_ros.cockpit.centre import Centre
from headpose_ros.geometry.pose import Pose
from headpose_ros.settings import Settings
from headpose_ros.tracking.arguments import checked_pose, checked_stamp
from headpose_ros.tracking.head import Head


class Attended(NamedTuple):
    facings: list[Facing]  # one for each head, in their order
    events: list[Event]  # those that have begun or ended with this frame


class Attention:
    """Says what each head faces, and finds the events. Give it every frame, also empty ones."""

    def __init__(self, settings: Settings | None = None) -> None:
        settings = Settings() if settings is None else settings
        self.centre = Centre.saved_in(settings)
        self._judge, self._chronicle = FacingJudge(settings), Chronicle(settings)

    def update(
        self,
        heads: Sequence[Head],
        stamp: float,
        camera_pose: Pose | None = None,
        *,
        locate: Locate | None = None,
        is_blind: bool = False,
    ) -> Attended:
        """For the heads of a `HeadTracker`, with the stamp and the camera's pose that it was given.

        `locate` gives the pose of a target's TF frame, in the fixed frame or else the optical one.
        `is_blind` says that the image shows nothing at all, as through a covered lens.
        """
        camera_pose = None if camera_pose is None else checked_pose(camera_pose)
        around = Surroundings.of_camera(camera_pose, self.centre, locate)
        return self._update(
            [head.placed_by(camera_pose) for head in heads], stamp, around, is_blind
        )

    def update_merged(
        self,
        heads: Sequence[Head],
        stamp: float,
        cameras: Sequence[np.ndarray] = (),
        *,
        locate: Locate | None = None,
    ) -> Attended:
        """For the heads of a `HeadMerger`, with its `stamp` and its `camera_positions`."""
        around = Surroundings.of_rig(cameras, self.centre, locate)
        return self._update(heads, stamp, around, is_blind=False)

    @property
    def fault(self) -> str:
        """Why a target could not be placed, when there last was a head; else empty."""
        return self._judge.fault

    def interrupt(self, now: float) -> list[Event]:
        """Says that the frames have stopped, which begins `no_input`."""
        return self._chronicle.interrupt(now)

    def close(self, now: float | None = None) -> list[Event]:
        """Ends the events that are still going on: at the last frame, but `no_input` at `now`."""
        return self._chronicle.close(now)

    def _update(
        self, heads: Sequence[Head], stamp: float, around: Surroundings, is_blind: bool
    ) -> Attended:
        facings = self._judge.judge(heads, around)
        events = self._chronicle.update(heads, facings, checked_stamp(stamp), is_blind)
        return Attended(facings, events)
