"""The colour or infrared images of the fallback, each joined to the depth of its moment."""

from collections import deque
from time import monotonic

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image

from headpose_ros.formats import stamps
from headpose_ros.formats.picture import picture_of
from headpose_ros.node.health import Health
from headpose_ros.node.inputs.depth_input import STALE_AFTER_S
from headpose_ros.node.inputs.subscription import MatchedSubscription, OnlyWhile
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings
from headpose_ros.tracking.arguments import checked_image

MOST_APART_S = 0.05
_KEPT = 4  # depth often comes later than its image


class ImageInput:
    """Depth never waits for an image: it fetches whichever have come by then."""

    def __init__(self, node: Node, settings: Settings, health: Health) -> None:
        self._health = health
        self._recent: deque[tuple[int, Image]] = deque(maxlen=_KEPT)
        self._fault, self._used_at = "", monotonic()
        self._images = MatchedSubscription(
            node,
            node.resolve_topic_name("fallback/image"),
            [Image],
            lambda image: self._recent.append((stamps.stamp_ns(image), image)),
            settings.reliability,
            callback_group=OnlyWhile(lambda: False),
        )

    def image_for(self, frame: Frame) -> np.ndarray | None:
        self._images.poll()
        if not self._recent:
            return None
        stamp_ns, message = min(self._recent, key=lambda each: abs(each[0] - frame.stamp_ns))
        if (apart_s := abs(stamp_ns - frame.stamp_ns) / 1e9) > MOST_APART_S:
            self._fault = f"stale image: the nearest is {apart_s:.2f} s from the depth"
            return None
        try:
            image = checked_image(picture_of(message).decode(), frame.camera)
        except ValueError as error:
            self._fault = f"bad image: {error}"
            return None
        self._fault, self._used_at = "", monotonic()
        return image

    def tick(self) -> None:
        self._images.match()
        fault = ""
        if monotonic() - self._used_at > STALE_AFTER_S:
            idle = f"no image: nothing on {self._images.topic} has met a depth image lately"
            fault = self._images.obstacle() or self._fault or idle
        self._health.note_fallback(fault)

    def close(self) -> None:
        self._images.close()
