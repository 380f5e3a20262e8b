"""Where the camera was, in `fixed_frame`, at each image's stamp."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import monotonic

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from headpose_ros.node.health import Health
from headpose_ros.node.inputs.subscription import subscribe
from headpose_ros.recordings.frame import Frame
from headpose_ros.recordings.transforms import TransformTree
from headpose_ros.settings import Settings

_TF_TOPICS = (
    ("/tf", QoSProfile(depth=100), False),
    ("/tf_static", QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL), True),
)


class FixedFrame:
    """Holds a frame until its transform has come, for `transform_timeout` at most."""

    def __init__(
        self, node: Node, settings: Settings, health: Health, deliver: Callable[[Frame], None]
    ) -> None:
        self._node, self._settings, self._health, self._deliver = node, settings, health, deliver
        self._tree = TransformTree()
        self._waiting: deque[tuple[Frame, float]] = deque()  # each with its deadline
        self._last_stamp_ns = 0
        self._subscriptions = [
            subscribe(node, TFMessage, topic, partial(self._on_transforms, static), qos)
            for topic, qos, static in _TF_TOPICS
        ]

    def offer(self, frame: Frame) -> None:
        if frame.stamp_ns < self._last_stamp_ns:
            self._waiting.clear()
            self._tree.forget_future(frame.stamp_ns)
        self._last_stamp_ns = frame.stamp_ns
        self._waiting.append((frame, monotonic() + self._settings.transform_timeout))
        self.tick()

    def tick(self) -> None:
        """Deliver in order what can be placed, and drop what has waited too long."""
        while self._waiting:
            frame, deadline = self._waiting[0]
            try:
                pose = self._tree.lookup(self._settings.fixed_frame, frame.frame_id, frame.stamp_ns)
            except ValueError as error:
                if monotonic() < deadline:
                    return
                self._waiting.popleft()
                self._health.drop(f"no transform: {error}")
            else:
                self._waiting.popleft()
                self._deliver(replace(frame, camera_pose=pose))

    def close(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def _on_transforms(self, static: bool, message: TFMessage) -> None:
        for transform in message.transforms:
            self._tree.add(transform, static)
        self.tick()
