"""Joins each depth image with its `camera_info`, its transform and its colour image.

The node and the bag reader share it, so that live and offline frames are the same.
"""

import math
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from headpose_ros.formats.calibration import Calibration, Doubt
from headpose_ros.formats.depth import decode_depth
from headpose_ros.formats.picture import picture_of
from headpose_ros.formats.stamps import stamp_ns
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.color import with_image
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.transforms import TransformTree
from headpose_ros.tracking.clock import Clock, Step

_RECTIFIED = re.compile(r"(?<![a-z])rect(ified)?(?![a-z])", re.IGNORECASE)
_MOST_WAITING = 45  # frames, in a recording


class Patience(NamedTuple):
    """Seconds that a depth image waits for each thing that may travel behind it."""

    info_s: float
    transform_s: float
    image_s: float
    images_kept: int  # for depth that comes later than its image


class Unjoined(NamedTuple):
    """A depth image that has waited in vain."""

    stamp_ns: int
    lack: str  # one of the three below
    cause: str


NO_INFO, BAD_INFO, NO_TRANSFORM = "no camera_info", "bad camera_info", "no transform"


class Stream:
    """What is known of the calibration of one image topic."""

    def __init__(
        self, topic: str, given: Calibration | None = None, rectified: bool | None = None
    ) -> None:
        """`given` overrules `camera_info`, and `rectified` the topic's name."""
        self.rectified = bool(_RECTIFIED.search(topic)) if rectified is None else rectified
        self.calibration, self.fault, self._is_given = given, "", given is not None

    def add_info(self, info: Any) -> None:
        if not self._is_given:
            try:
                self.calibration, self.fault = Calibration.of_info(info), ""
            except ValueError as error:
                self.calibration, self.fault = None, str(error)


class _Image(NamedTuple):
    stamp_ns: int
    message: Any
    calibration: Calibration | None  # as it was when the image came


@dataclass
class _Waiting:
    depth: np.ndarray
    stamp_ns: int
    frame_id: str
    calibration: Calibration | None
    image: _Image | None  # the nearest so far
    since_s: float
    is_odd: bool  # its stamp is out of line, so the tracker will skip it


class Joiner:
    """Takes messages as they come, and gives frames in the order of their depth images."""

    def __init__(
        self,
        depth: Stream,
        color: Stream | None,
        fixed_frame: str,
        patience: Patience,
        timer: Callable[[], float] | None = None,
    ) -> None:
        """Waiting is measured by `timer`, in seconds, or else by the depth's own stamps."""
        self.depth, self.color = depth, color
        self.color_pose: Pose | None = None  # where it is known other than from TF
        self.lacks_color_transform = False
        self._fixed_frame, self._patience = fixed_frame, patience
        self._recorded_s = 0.0
        self._timer = timer or (lambda: self._recorded_s)
        self._clock, self._tree = Clock(), TransformTree()
        self._waiting: deque[_Waiting] = deque()
        self._images: deque[_Image] = deque(maxlen=patience.images_kept)
        self._done: deque[Frame | Unjoined] = deque()

    @property
    def is_waiting(self) -> bool:
        return bool(self._waiting)

    def add_depth(self, message: Any) -> None:
        """Raises ValueError if it is no depth."""
        depth, stamp, before_s = decode_depth(message), stamp_ns(message), self._clock.time_s
        step = self._clock.advance(stamp / 1e9, depth)
        if step is Step.RESTART and before_s > -math.inf:
            self._done = deque(self.finish())
            self._tree.forget_future(stamp)
        interval_s = self._clock.time_s - before_s if step is Step.NEXT else 0.0
        self._recorded_s += max(interval_s, self._patience.transform_s / _MOST_WAITING)
        image = min(reversed(self._images), key=lambda one: abs(one[0] - stamp), default=None)
        known = message.header.frame_id, self.depth.calibration, image
        self._waiting.append(_Waiting(depth, stamp, *known, self._timer(), step is Step.SKIP))

    def add_image(self, message: Any) -> None:
        assert self.color
        image = _Image(stamp_ns(message), message, self.color.calibration)
        self._images.append(image)
        for each in self._waiting:
            apart_ns = abs(image.stamp_ns - each.stamp_ns)
            if each.image is None or apart_ns < abs(each.image.stamp_ns - each.stamp_ns):
                each.image = image

    def add_transforms(self, message: Any, static: bool) -> None:
        for transform in message.transforms:
            self._tree.add(transform, static)

    def ready(self) -> Iterator[Frame | Unjoined]:
        """What is whole, or has waited long enough."""
        return self._release(self._timer())

    def finish(self) -> Iterator[Frame | Unjoined]:
        """The rest, for when nothing more will come."""
        return self._release(math.inf)

    def _release(self, now_s: float) -> Iterator[Frame | Unjoined]:
        while self._done:
            yield self._done.popleft()
        while self._waiting:
            first = self._waiting[0]
            joined = self._join(first, math.inf if first.is_odd else now_s - first.since_s)
            if joined is None:
                return
            self._waiting.popleft()
            if isinstance(joined, Frame) or not first.is_odd:
                yield joined

    def _join(self, waiting: _Waiting, waited_s: float) -> Frame | Unjoined | None:
        """None while it is worth waiting."""
        patience, stamp = self._patience, waiting.stamp_ns
        nearer_may_come = self.color and not (self._images and self._images[-1].stamp_ns >= stamp)
        if nearer_may_come and waited_s < patience.image_s:
            return None
        frame = self._calibrated(waiting)
        if isinstance(frame, Unjoined):
            return None if waited_s < patience.info_s else frame
        if self._fixed_frame:
            try:
                pose = self._tree.lookup(self._fixed_frame, frame.frame_id, stamp)
            except ValueError as error:
                is_late = waited_s >= patience.transform_s
                return Unjoined(stamp, NO_TRANSFORM, str(error)) if is_late else None
            frame = replace(frame, camera_pose=pose)
        return self._with_image(frame, waiting.image) if waiting.image else frame

    def _calibrated(self, waiting: _Waiting) -> Frame | Unjoined:
        cause = self.depth.fault
        # On a change of size, an image may come before its camera_info.
        for calibration in filter(None, (waiting.calibration, self.depth.calibration)):
            try:
                frame = Frame.calibrated(
                    waiting.depth,
                    waiting.stamp_ns,
                    calibration,
                    self.depth.rectified,
                    frame_id=waiting.frame_id or calibration.frame_id,
                    transforms=self._tree,
                )
            except ValueError as error:
                cause = str(error)
                continue
            if frame.calibration_doubt or _are_same(calibration.frame_id, frame.frame_id):
                return frame
            words = (
                f"camera_info is in the frame {calibration.frame_id!r}, but the depth is in "
                f"{frame.frame_id!r}, so it may be another camera's. Take the camera_info beside "
                "the depth, or give the setting intrinsics"
            )
            return replace(frame, calibration_doubt=Doubt(words))
        return Unjoined(waiting.stamp_ns, BAD_INFO if cause else NO_INFO, cause)

    def _with_image(self, frame: Frame, image: _Image) -> Frame:
        assert self.color
        image_frame, pose = image.message.header.frame_id, None
        if self.color_pose or (image_frame and frame.frame_id):
            pose = partial(self._pose_of, image_frame, frame.frame_id, image.stamp_ns)
        picture, rectified = partial(picture_of, image.message), self.color.rectified
        for calibration in (image.calibration or self.color.calibration, self.color.calibration):
            own = (
                calibration
                if calibration and _are_same(calibration.frame_id, image_frame)
                else None
            )
            joined = with_image(frame, image.stamp_ns, picture, own, pose, rectified)
            if joined.image:
                break
        self.lacks_color_transform &= joined.image is None
        return joined

    def _pose_of(self, image_frame: str, depth_frame: str, stamp: int) -> Pose | None:
        if self.color_pose or _are_same(image_frame, depth_frame):
            return self.color_pose
        try:
            return self._tree.lookup(depth_frame, image_frame, stamp, or_nearest=True)
        except ValueError:
            self.lacks_color_transform = True
            raise ValueError(f"TF does not connect {image_frame!r} to {depth_frame!r}") from None


def _are_same(frame_id: str, other: str) -> bool:
    """As far as anyone can tell: a message may leave its frame empty."""
    return not (frame_id and other) or frame_id.lstrip("/") == other.lstrip("/")
