"""Subscriptions to an image and to its `camera_info`."""

from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from headpose_ros.node.inputs.subscription import MatchedSubscription
from headpose_ros.recordings.topics import raw_topic

_AFTER_STAMP = slice(12, None)  # a serialised message starts with 4 bytes of CDR and 8 of stamp


def subscribe_to_images(
    node: Node,
    topic: str,
    callback: Callable[[Any], None],
    reliability: str,
    group: CallbackGroup | None = None,
) -> MatchedSubscription:
    """Raw or compressed, as the publisher has them. Until there is one, the name decides."""
    types = [Image, CompressedImage] if raw_topic(topic) == topic else [CompressedImage, Image]
    return MatchedSubscription(node, topic, types, callback, reliability, callback_group=group)


class InfoSubscription(MatchedSubscription):
    """It comes with every image and hardly ever changes, so it is parsed only when it does."""

    def __init__(
        self,
        node: Node,
        topic: str,
        on_change: Callable[[CameraInfo], None],
        reliability: str,
        group: CallbackGroup,
    ) -> None:
        self._on_change, self._last = on_change, b""
        options: dict[str, Any] = {"take_latched": True, "raw": True, "callback_group": group}
        super().__init__(node, topic, [CameraInfo], self._on_bytes, reliability, **options)

    def _on_bytes(self, serialised: bytes) -> None:
        if serialised[_AFTER_STAMP] != self._last:
            self._last = serialised[_AFTER_STAMP]
            self._on_change(deserialize_message(serialised, CameraInfo))
