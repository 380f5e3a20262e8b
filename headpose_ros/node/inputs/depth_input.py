"""Depth images and their `camera_info`, joined into frames."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic

import numpy as np
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from headpose_ros.formats import stamps
from headpose_ros.formats.calibration import Calibration
from headpose_ros.formats.depth import decode_compressed, decode_image
from headpose_ros.geometry.camera import Camera
from headpose_ros.node.health import Health
from headpose_ros.node.inputs.subscription import MatchedSubscription, OnlyWhile
from headpose_ros.recordings.frame import Frame
from headpose_ros.settings import Settings

STALE_AFTER_S = 1.5
_INFO_WAIT_S = 0.5
_AFTER_STAMP = slice(12, None)  # a serialised message starts with 4 bytes of CDR and 8 of stamp


@dataclass
class _Waiting:
    depth: np.ndarray
    stamp_ns: int
    frame_id: str
    since: float = field(default_factory=monotonic)


class DepthInput:
    """Hands `deliver` each usable frame, and tells `health` why any other is not."""

    def __init__(
        self, node: Node, settings: Settings, health: Health, deliver: Callable[[Frame], None]
    ) -> None:
        self._node, self._health, self._deliver = node, health, deliver
        self._max_age_s = settings.max_age
        self._info_bytes = b""
        self._info: CameraInfo | None = None
        self._camera: Camera | None = None
        self._refusal = ""  # why the last camera_info does not fit the waiting image
        self._waiting: _Waiting | None = None
        self._started = monotonic()
        self._last_image: float | None = None

        # A turn of the executor costs half a tracked frame, so camera_info is fetched by its image.
        self._infos = MatchedSubscription(
            node,
            node.resolve_topic_name("depth/camera_info"),
            [CameraInfo],
            self._on_info,
            settings.reliability,
            take_latched=True,
            raw=True,
            callback_group=OnlyWhile(lambda: self._waiting is not None),
        )
        topic = node.resolve_topic_name("depth/image")
        if settings.image_transport != "raw":
            topic = topic.removesuffix("/compressedDepth") + "/compressedDepth"
        compressed = topic.endswith(("/compressedDepth", "/compressed"))
        types = [CompressedImage, Image] if compressed else [Image, CompressedImage]
        self._images = MatchedSubscription(node, topic, types, self._on_image, settings.reliability)

    def tick(self) -> None:
        self._infos.match()
        self._images.match()
        if self._waiting and monotonic() - self._waiting.since > _INFO_WAIT_S:
            self._give_up_waiting()
        silent_s = monotonic() - (self._last_image or self._started)
        if silent_s > STALE_AFTER_S:
            self._health.complain(self._images.obstacle() or self._silence(silent_s))

    def close(self) -> None:
        self._infos.close()
        self._images.close()

    def _on_info(self, serialised: bytes) -> None:
        # It comes with every image and hardly ever changes, so it is parsed only when it does.
        if serialised[_AFTER_STAMP] != self._info_bytes:
            self._info_bytes = serialised[_AFTER_STAMP]
            self._info, self._camera = deserialize_message(serialised, CameraInfo), None
            self._try_to_deliver()

    def _on_image(self, image: Image | CompressedImage) -> None:
        self._last_image = monotonic()
        stamp_ns = stamps.stamp_ns(image)
        self._health.receive(stamp_ns)
        self._give_up_waiting()
        self._infos.poll()
        if self._max_age_s and (age_s := self._health.age_s(stamp_ns)) > self._max_age_s:
            self._health.drop(f"stale input: the image is {age_s:.2f} s old, over max_age")
            return
        try:
            depth = decode_image(image) if isinstance(image, Image) else decode_compressed(image)
        except ValueError as error:
            self._health.drop(f"bad encoding: {error}")
            return
        self._waiting = _Waiting(depth, stamp_ns, image.header.frame_id)
        self._try_to_deliver()

    def _try_to_deliver(self) -> None:
        """An image waits a moment for its camera_info, which may travel behind it."""
        image = self._waiting
        if image is None or self._info is None:
            return
        height, width = image.depth.shape
        if self._camera is None or (self._camera.width, self._camera.height) != (width, height):
            try:
                self._camera = Calibration.of_info(self._info).camera(width, height)
            except ValueError as error:
                self._refusal = f"bad camera_info: {error}"
                return
        self._waiting = None
        frame_id = image.frame_id or self._info.header.frame_id
        self._deliver(Frame(image.depth, image.stamp_ns, self._camera, frame_id))

    def _give_up_waiting(self) -> None:
        if self._waiting is None:
            return
        self._waiting = None
        if self._info is None:
            cause = self._infos.obstacle() or f"nothing has arrived on {self._infos.topic}"
            self._health.drop(f"no camera_info: {cause}")
        else:
            self._health.drop(self._refusal)

    def _silence(self, silent_s: float) -> str:
        topic = self._images.topic
        if self._last_image is None:
            return f"no image: {topic} has a publisher, but nothing came in {silent_s:.0f} s"
        return f"stale input: the last image on {topic} came {silent_s:.0f} s ago"
