"""The depth, its `camera_info`, the colour image and TF, joined into frames."""

from collections.abc import Callable
from time import monotonic

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image

from headpose_ros.formats import stamps
from headpose_ros.formats.calibration import Calibration
from headpose_ros.node.health import Health
from headpose_ros.node.inputs.image_topics import InfoSubscription, subscribe_to_images
from headpose_ros.node.inputs.subscription import OnlyWhile
from headpose_ros.node.inputs.transforms import TransformSubscriptions
from headpose_ros.recordings import joining
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.joining import Joiner, Patience, Stream, Unjoined
from headpose_ros.recordings.topics import info_topic_beside
from headpose_ros.recordings.transforms import NOT_AT_THAT_TIME
from headpose_ros.settings import Settings

STALE_AFTER_S = 1.5
_INFO_WAIT_S = 0.5
_IMAGES_KEPT = 4
_LOST_TRANSFORM = (
    ". Either TF's clock is not the camera's, or DDS loses the transforms that are sent just "
    "before an image: give their sender headpose's Fast DDS shared-memory profile, fastdds.xml"
)


class CameraInput:
    """Hands `deliver` each usable frame, and tells `health` why any other is not.

    A turn of the executor costs half a tracked frame, so only depth and TF wake it. The depth
    fetches whichever camera_info and colour image have come by then, and never waits for colour.
    """

    def __init__(
        self,
        node: Node,
        settings: Settings,
        intrinsics: Calibration | None,
        health: Health,
        deliver: Callable[[Frame], None],
    ) -> None:
        self._health, self._deliver, self._max_age_s = health, deliver, settings.max_age
        self._started = monotonic()
        self._last_depth: float | None = None
        self._images_checked = self._started

        topic, color_topic = map(node.resolve_topic_name, ("depth/image", "color/image"))
        if settings.image_transport != "raw":
            topic = (
                topic.removesuffix(f"/{settings.image_transport}") + f"/{settings.image_transport}"
            )
        depth = Stream(topic, intrinsics, settings.is_rectified)
        color = Stream(color_topic) if settings.wants_image else None
        patience = Patience(_INFO_WAIT_S, settings.transform_timeout, 0.0, _IMAGES_KEPT)
        joiner = self._joiner = Joiner(depth, color, settings.fixed_frame, patience, monotonic)

        # In this order, so that of what has come at once, the depth is taken last.
        self._transforms = TransformSubscriptions(node, self._on_transforms)
        needs_tf = bool(settings.fixed_frame or settings.target_frames)
        self._transforms.listen(static=needs_tf or bool(color), moving=needs_tf)
        self._images = self._image_infos = None
        reliability, never = settings.reliability, OnlyWhile(lambda: False)
        if color:
            info_topic = node.resolve_topic_name("color/camera_info")
            if info_topic == node.resolve_topic_name("color/camera_info", only_expand=True):
                info_topic = info_topic_beside(color_topic)
            self._image_infos = InfoSubscription(
                node, info_topic, color.add_info, reliability, never
            )
            self._images = subscribe_to_images(
                node, color_topic, self._on_image, reliability, never
            )
        info_topic, waiting = (
            node.resolve_topic_name("depth/camera_info"),
            OnlyWhile(lambda: joiner.is_waiting),
        )
        self._infos = InfoSubscription(node, info_topic, self._on_info, reliability, waiting)
        self._depths = subscribe_to_images(node, topic, self._on_depth, reliability)
        everything = (self._image_infos, self._images, self._infos, self._depths)
        self._subscriptions = list(filter(None, everything))

    def tick(self) -> None:
        """Do what no message prompts: follow the publishers, and give up on what is late."""
        for subscription in self._subscriptions:
            subscription.match()
        if self._joiner.lacks_color_transform:  # /tf is busy, so it is not heard without need
            self._transforms.listen(static=True, moving=True)
        self._release()
        silent_s = monotonic() - (self._last_depth or self._started)
        if silent_s > STALE_AFTER_S:
            self._health.complain(self._depths.obstacle() or self._silence(silent_s))
        if self._images and monotonic() - self._images_checked > STALE_AFTER_S:
            self._images_checked = monotonic()
            idle = f"no image: nothing on {self._images.topic} has met a depth image lately"
            self._health.note_image_fault(self._images.obstacle() or idle)

    def close(self) -> None:
        self._transforms.close()
        for subscription in self._subscriptions:
            subscription.close()

    def _on_depth(self, message: Image | CompressedImage) -> None:
        self._last_depth = monotonic()
        stamp_ns = stamps.stamp_ns(message)
        self._health.receive(stamp_ns)
        if self._max_age_s and (age_s := self._health.age_s(stamp_ns)) > self._max_age_s:
            self._health.drop(f"stale input: the image is {age_s:.2f} s old, over max_age")
            return
        self._infos.poll()
        if self._images:
            self._images.poll()
        try:
            self._joiner.add_depth(message)
        except ValueError as error:
            self._health.drop(f"bad encoding: {error}")
        self._release()

    def _on_image(self, message: Image | CompressedImage) -> None:
        assert self._image_infos
        self._images_checked = monotonic()
        self._image_infos.poll()
        self._joiner.add_image(message)

    def _on_info(self, info: object) -> None:
        self._joiner.depth.add_info(info)
        self._release()

    def _on_transforms(self, message: object, static: bool) -> None:
        self._joiner.add_transforms(message, static)
        self._release()

    def _release(self) -> None:
        for joined in self._joiner.ready():
            if isinstance(joined, Frame):
                self._deliver(joined)
            else:
                self._health.drop(f"{joined.lack}: {self._cause(joined)}")

    def _cause(self, unjoined: Unjoined) -> str:
        if unjoined.lack == joining.NO_INFO:
            cause = self._infos.obstacle() or f"nothing has arrived on {self._infos.topic}"
            return f"{cause}. If the driver sends none, set intrinsics"
        return unjoined.cause + _LOST_TRANSFORM * unjoined.cause.endswith(NOT_AT_THAT_TIME)

    def _silence(self, silent_s: float) -> str:
        topic = self._depths.topic
        if self._last_depth is None:
            return f"no image: {topic} has a publisher, but nothing came in {silent_s:.0f} s"
        return f"stale input: the last image on {topic} came {silent_s:.0f} s ago"
