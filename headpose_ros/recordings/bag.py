"""A bag's messages, fed to the joiner in the order in which they were recorded."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from headpose_ros.formats.depth import in_metres
from headpose_ros.formats.stamps import format_stamp, stamp_ns
from headpose_ros.recordings import realsense_sdk
from headpose_ros.recordings.containers import Bag
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.joining import NO_TRANSFORM, Joiner, Patience, Stream, Unjoined
from headpose_ros.recordings.message_types import CAMERA_INFO
from headpose_ros.recordings.recording import Reading, Recording
from headpose_ros.recordings.topics import (
    find_depth_topic,
    find_image_topic,
    find_info_topic,
    find_tf_topics,
    info_topic_beside,
)

# A recorder may write a message well after the depth image that it belongs to.
_PATIENCE = Patience(info_s=2.0, transform_s=2.0, image_s=0.5, images_kept=16)


def read_bag(path: Path, reading: Reading) -> Recording:
    """The frames of one depth topic, in recorded order."""
    try:
        reader = _BagReader(Bag(path), reading)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return Recording(path, reader.frames(), reader.frame_count)


class _BagReader:
    def __init__(self, bag: Bag, reading: Reading) -> None:
        self._bag, self._reading = bag, reading
        self._streams: dict[str, list[Stream]] = {}  # by their camera_info topics
        self._topic, first = find_depth_topic(bag, reading.topic)
        self._first_ns, self.frame_count = stamp_ns(first), bag.topics[self._topic].messages
        self._unit_m = realsense_sdk.depth_unit_m(bag, self._topic)

        given = reading.intrinsics
        if not (given or reading.info_topic):
            given = realsense_sdk.calibration_of(bag, self._topic)
        depth = Stream(self._topic, given, reading.rectified)
        if not given:
            info_topic = find_info_topic(bag, self._topic, first, reading.info_topic)
            if not self._follow(info_topic, depth):
                raise ValueError(f"every message of {info_topic} is malformed; give --intrinsics")

        self._image_topic, color = "", None
        if reading.color:
            self._image_topic = find_image_topic(bag, self._topic, first, reading.color_topic)
        if self._image_topic:
            color = Stream(self._image_topic, realsense_sdk.calibration_of(bag, self._image_topic))
            self._follow(info_topic_beside(self._image_topic), color)
        self._joiner = Joiner(depth, color, reading.fixed_frame, _PATIENCE)
        self._joiner.color_pose = realsense_sdk.image_pose(bag, self._topic, self._image_topic)

        image = bag.first_message(self._image_topic)
        is_apart = image and image.header.frame_id != first.header.frame_id
        needs_tf = reading.fixed_frame or reading.transforms or is_apart
        self._tf_topics = find_tf_topics(bag) if needs_tf else []
        if reading.fixed_frame and not self._tf_topics:
            raise ValueError("fixed_frame cannot be honoured: the bag has no /tf or /tf_static")
        # A recorder may get the latched transforms well after the first images.
        static = [name for name in self._tf_topics if name.endswith("_static")]
        for _, message in reversed(list(bag.messages(static))):
            if message:
                self._joiner.add_transforms(message, static=True)

    def frames(self) -> Iterator[Frame | ValueError]:
        placed, unplaced, reason = 0, 0, ""
        for item in self._joined():
            if isinstance(item, Frame):
                placed += 1
                unit_m = self._unit_m
                yield replace(item, depth=in_metres(item.depth, unit_m)) if unit_m else item
            elif isinstance(item, ValueError):
                yield item
            elif item.lack == NO_TRANSFORM:  # usual at a bag's two ends, where images outlast TF
                unplaced, reason = unplaced + 1, _at(item.stamp_ns, item.cause)
            else:
                yield ValueError(_at(item.stamp_ns, item.cause))
        if self._bag.damage:
            yield ValueError(self._bag.damage)
        if unplaced and not placed:
            yield ValueError(reason)
        elif unplaced:
            logging.warning("left out %d of %d frames; %s", unplaced, unplaced + placed, reason)

    def _follow(self, info_topic: str, stream: Stream) -> bool:
        """Whether it has a message. The first stands for the images that were recorded before."""
        if info := self._bag.first_message(info_topic, CAMERA_INFO):
            stream.add_info(info)
            self._streams.setdefault(info_topic, []).append(stream)
        return bool(info)

    def _joined(self) -> Iterator[Frame | Unjoined | ValueError]:
        joiner = self._joiner
        topics = [self._topic, self._image_topic, *self._streams, *self._tf_topics]
        for topic, message in self._bag.messages(topics):
            if message is None:
                yield ValueError(f"{topic}: {self._bag.malformed(topic)}")
            elif topic == self._topic:
                try:
                    if self._reading.includes(stamp_ns(message) - self._first_ns):
                        joiner.add_depth(message)
                except ValueError as error:
                    yield ValueError(_at(stamp_ns(message), str(error)))
            elif topic == self._image_topic:
                joiner.add_image(message)
            elif topic in self._streams:
                for stream in self._streams[topic]:
                    stream.add_info(message)
            else:
                joiner.add_transforms(message, static=topic.endswith("_static"))
            yield from joiner.ready()
        yield from joiner.finish()


def _at(frame_ns: int, cause: str) -> str:
    return f"the frame at {format_stamp(frame_ns)}: {cause}"
