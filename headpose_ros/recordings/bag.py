"""A bag's depth images, each joined with its calibration and its camera's pose."""

import logging
import math
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from headpose_ros.formats.calibration import Calibration, camera_from_info
from headpose_ros.formats.stamps import format_stamp, stamp_ns
from headpose_ros.recordings.containers import Bag
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.message_types import OLD_TF_MESSAGE, TF_MESSAGE
from headpose_ros.recordings.recording import Recording
from headpose_ros.recordings.topics import decode, find_depth_topic, find_info_topic, first_message
from headpose_ros.recordings.transforms import TransformTree

# How long an image waits for a transform or a camera_info that was recorded after it.
_MAX_WAIT_NS = 2 * 10**9
_MAX_WAITING_FRAMES = 45


class _NoTransform(ValueError):
    """Usual at a bag's two ends, where the images outlast TF."""


def read_bag(
    path: Path, topic: str, info_topic: str, calibration: Calibration | None, fixed_frame: str
) -> Recording:
    """The frames of one depth topic, in recorded order."""
    try:
        bag = Bag(path)
        topic, image = find_depth_topic(bag, topic)
        info_topic = "" if calibration else find_info_topic(bag, topic, image, info_topic)
        joiner = _Joiner(bag, topic, info_topic, calibration, fixed_frame)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return Recording(path, joiner.frames(), bag.topics[topic].messages)


class _Joiner:
    """Holds each image until what it needs has been read, as the node does."""

    def __init__(
        self, bag: Bag, topic: str, info_topic: str, lens: Calibration | None, fixed_frame: str
    ) -> None:
        self._bag, self._topic, self._info_topic = bag, topic, info_topic
        self._lens, self._fixed_frame = lens, fixed_frame
        self._info = first_message(bag, info_topic)
        if not (lens or self._info):
            raise ValueError(f"every message of {info_topic} is malformed; give --intrinsics")
        self._unit_m = _viewer_depth_unit(bag, topic)
        self._tree = TransformTree()
        self._tf_topics = _tf_topics(bag) if fixed_frame else []
        # A recorder may get the latched transforms well after the first images.
        static = [name for name in self._tf_topics if name.endswith("_static")]
        for _, message in reversed(list(bag.messages(static))):
            for transform in message.transforms if message else ():
                self._tree.add(transform, static=True)

    def frames(self) -> Iterator[Frame | ValueError]:
        placed = unplaced = 0
        reason = ValueError()
        for item in self._joined():
            if isinstance(item, _NoTransform):
                unplaced, reason = unplaced + 1, item
            else:
                placed += isinstance(item, Frame)
                yield item
        if self._bag.damage:
            yield ValueError(self._bag.damage)
        if unplaced and not placed:
            yield reason
        elif unplaced:
            logging.warning("left out %d of %d frames; %s", unplaced, unplaced + placed, reason)

    def _joined(self) -> Iterator[Frame | ValueError]:
        waiting: deque[Any] = deque()
        for topic, message in self._bag.messages([self._topic, self._info_topic, *self._tf_topics]):
            if message is None:
                yield ValueError(f"a message of {topic} is malformed")
            elif topic == self._topic:
                try:
                    waiting.append((message, decode(message), self._info))
                except ValueError as error:
                    yield ValueError(_at(message, error))
            elif topic == self._info_topic:
                self._info = message
            else:
                for transform in message.transforms:
                    self._tree.add(transform, static=topic.endswith("_static"))
            while waiting:
                item = self._frame(*waiting[0])
                waited_ns = stamp_ns(waiting[-1][0]) - stamp_ns(waiting[0][0])
                may_wait = 0 <= waited_ns < _MAX_WAIT_NS and len(waiting) <= _MAX_WAITING_FRAMES
                if isinstance(item, ValueError) and may_wait:
                    break
                waiting.popleft()
                yield item
        yield from (self._frame(*entry) for entry in waiting)

    def _frame(self, image: Any, depth: np.ndarray, info_then: Any) -> Frame | ValueError:
        height, width = depth.shape
        try:
            if self._lens:
                camera = self._lens.camera(width, height)
            else:
                try:
                    camera = camera_from_info(info_then, width, height)
                except ValueError:  # on a change of size the image may precede its camera_info
                    camera = camera_from_info(self._info, width, height)
        except ValueError as error:
            return ValueError(_at(image, error))
        stamp, frame_id, camera_pose = stamp_ns(image), image.header.frame_id, None
        if self._fixed_frame:
            try:
                camera_pose = self._tree.lookup(self._fixed_frame, frame_id, stamp)
            except ValueError as error:
                return _NoTransform(_at(image, error))
        if self._unit_m and depth.dtype == np.uint16:
            depth = np.where(depth == 65535, 0, depth).astype(np.float32) * np.float32(self._unit_m)
        return Frame(depth, stamp, camera, frame_id, camera_pose)


def _at(image: Any, error: ValueError) -> str:
    return f"the frame at {format_stamp(stamp_ns(image))}: {error}"


def _tf_topics(bag: Bag) -> list[str]:
    """/tf and /tf_static or, in a bag without them, those of a robot's namespace."""
    types = (TF_MESSAGE, OLD_TF_MESSAGE)
    names = [name for name, topic in bag.topics.items() if topic.type in types]
    if not names:
        raise ValueError("fixed_frame cannot be honoured: the bag has no /tf or /tf_static")
    return [name for name in names if name.strip("/") in ("tf", "tf_static")] or names


def _viewer_depth_unit(bag: Bag, topic: str) -> float | None:
    """Metres a unit, where RealSense Viewer recorded that it is not a millimetre."""
    option = first_message(bag, topic.split("/Depth_")[0] + "/option/Depth Units/value")
    return option.data if option and not math.isclose(option.data, 0.001, rel_tol=1e-4) else None
