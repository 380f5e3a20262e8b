"""Subscriptions to /tf and /tf_static."""

from collections.abc import Callable
from functools import partial

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.subscription import Subscription
from tf2_msgs.msg import TFMessage

from headpose_ros.node.inputs.subscription import subscribe

STATIC_QOS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
MOVING_QOS = QoSProfile(depth=100)


class TransformSubscriptions:
    """Calls back with each message, and with whether it is `static`."""

    def __init__(self, node: Node, callback: Callable[..., None]) -> None:
        self._node, self._callback = node, callback
        self._subscriptions: dict[str, Subscription] = {}

    def listen(self, static: bool, moving: bool) -> None:
        """To these too, if it does not yet."""
        for topic, qos, wanted in (("/tf_static", STATIC_QOS, static), ("/tf", MOVING_QOS, moving)):
            if wanted and topic not in self._subscriptions:
                callback = partial(self._callback, static=qos is STATIC_QOS)
                self._subscriptions[topic] = subscribe(self._node, TFMessage, topic, callback, qos)

    def close(self) -> None:
        for subscription in self._subscriptions.values():
            self._node.destroy_subscription(subscription)
