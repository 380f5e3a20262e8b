"""The one loop that feeds the tracker, for the node and the commands alike. It needs no ROS."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from headpose_ros.formats.calibration import Doubt
from headpose_ros.geometry.camera import Camera
from headpose_ros.recordings.depth_check import DepthCheck
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.frame_axes import AxesCheck, as_optical
from headpose_ros.settings import Settings
from headpose_ros.tracking.clock import Step
from headpose_ros.tracking.head import Head
from headpose_ros.tracking.tracker import HeadTracker


@dataclass(frozen=True, eq=False)
class Tracked:
    """What came of one frame."""

    frame: Frame  # as the tracker saw it, with the settings `mirrored` and `frame_axes` applied
    heads: list[Head]  # the primary first, in the optical frame
    time_s: float  # use it for durations: unlike the stamp, it rises steadily until a RESTART
    step: Step
    doubt: Doubt | None = None  # about the input
    from_seat_m: float = math.inf  # to the nearest head, if a seat is watched
    image_fault: str = ""  # why an image that is there was not used
    color_notice: str = ""  # what is missing for the image to be used
    used_image: bool = False

    @property
    def is_new(self) -> bool:
        """False for a repeated frame, and for one whose stamp is out of line. Report neither."""
        return self.step in (Step.NEXT, Step.RESTART)

    @property
    def is_blind(self) -> bool:
        """Whether the camera, and not an empty scene, is why there is no head."""
        doubt = None if self.heads else self.doubt
        return doubt is not None and (doubt.is_certain or doubt is not self.frame.calibration_doubt)

    @property
    def status(self) -> str:
        """How many heads there are or why there is none, in words."""
        if self.doubt:
            return self.doubt.words
        if self.heads:
            return f"tracking {len(self.heads)} head{'s' * (len(self.heads) > 1)}"
        if self.from_seat_m < math.inf:
            return f"nobody in the seat: the nearest head is {self.from_seat_m:.2f} m from it"
        return "nobody in view"


class Feed:
    """Checks each frame, follows changes of the camera, and tracks what can be trusted."""

    def __init__(self, settings: Settings, tracker: HeadTracker | None = None) -> None:
        """Without a tracker, the first frame loads one."""
        self.tracker = tracker
        self.restart(settings)

    def restart(self, settings: Settings) -> None:
        """Forgets every head, and takes new settings."""
        if self.tracker:
            self.tracker.reset()
        self.settings = settings
        self._source: tuple[Camera, str] | None = None
        self._axes_check, self._depth_check = AxesCheck(settings), DepthCheck(settings)
        self._image_fault = ""

    def adjust(self, settings: Settings) -> None:
        """Takes settings that say nothing new about the input, and keeps every head."""
        self.settings = settings
        if self.tracker and self._source:
            self.tracker.reconfigure(self._source[0], settings)

    def track(self, frame: Frame) -> Tracked:
        doubt = self._axes_check.doubt(frame) or frame.calibration_doubt
        frame = self._corrected(frame)
        tracker = self._tracker_for(frame)
        if doubt and doubt.is_certain:
            step = tracker.clock.advance(frame.stamp, frame.depth)
            return Tracked(frame, [], tracker.clock.time_s, step, doubt)

        heads = tracker.update(frame.depth, frame.stamp, frame.camera_pose, frame.image)
        clock, from_seat_m = tracker.clock, tracker.seat.nearest_m
        if heads or from_seat_m < math.inf:
            self._depth_check.prove_unit()
        elif not doubt and clock.step is not Step.SKIP:
            doubt = self._depth_check.doubt(frame, clock.time_s)
        image_fault = frame.image_fault or (self._image_fault if frame.image else "")
        notice, used = (tracker.color_notice, tracker.used_image) if frame.image else ("", False)
        return Tracked(
            frame, heads, clock.time_s, clock.step, doubt, from_seat_m, image_fault, notice, used
        )

    def _corrected(self, frame: Frame) -> Frame:
        settings, image = self.settings, frame.image
        is_x_forward = settings.is_x_forward(frame.frame_id)
        if not (image or settings.mirrored or is_x_forward):
            return frame
        if image and settings.wants_image:
            camera = image.camera and image.camera.mirrored_if(settings.mirrored)
            data = image.data
            if callable(data):
                data = partial(self._decoded, data)
            image = replace(image, data=data, camera=camera)
        else:
            image = None
        frame = replace(frame, camera=frame.camera.mirrored_if(settings.mirrored), image=image)
        return as_optical(frame) if is_x_forward else frame

    def _decoded(self, decode: Callable[[], np.ndarray]) -> np.ndarray:
        """The tracker passes over an image that is damaged, and says nothing."""
        try:
            pixels, self._image_fault = decode(), ""
        except ValueError as error:
            self._image_fault = f"bad image: {error}"
            raise
        return pixels

    def _tracker_for(self, frame: Frame) -> HeadTracker:
        source = (frame.camera, frame.frame_id)
        if self.tracker is None:
            self.tracker = HeadTracker(frame.camera, self.settings)
        elif source != self._source:
            if self._source and self._source[1] != frame.frame_id:  # another camera
                self.tracker.reset()
                self._depth_check = DepthCheck(self.settings)
            self.tracker.reconfigure(frame.camera, self.settings)
        self._source = source
        return self.tracker
