"""A subscription that takes its type and QoS from whoever publishes."""

from collections.abc import Callable, Sequence
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription, SubscriptionEventCallbacks

_SIMILAR_TOPICS = 8


class OnlyWhile(ReentrantCallbackGroup):
    """Its subscriptions wake the executor only while the condition holds."""

    def __init__(self, condition: Callable[[], bool]) -> None:
        super().__init__()
        self._condition = condition

    def can_execute(self, entity: Any) -> Any:
        return self._condition()


class MatchedSubscription:
    """Keeps only the newest message. Call `match` now and then, as publishers come and go.

    No one QoS serves all: a reliable subscriber hears nothing from a best-effort publisher, and a
    best-effort one loses most large images.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        types: Sequence[type],
        callback: Callable[[Any], None],
        reliability: str,
        *,
        take_latched: bool = False,
        **options: Any,
    ) -> None:
        self.topic = topic
        self._node, self._callback, self._options = node, callback, options
        self._types = {f"sensor_msgs/msg/{kind.__name__}": kind for kind in types}
        self._reliability, self._take_latched = reliability, take_latched
        self._terms = (types[0], reliability != "best_effort", False)
        self._subscription = self._subscribe()
        self.match()

    def match(self) -> None:
        """Subscribe anew if the publishers now call for other terms."""
        publishers = [each for each in self._publishers() if each.topic_type in self._types]
        if not publishers:
            return
        reliable = self._reliability == "reliable"
        if self._reliability == "auto":
            reliable = all(map(_is_reliable, publishers))
        latched = self._take_latched and all(
            each.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in publishers
        )
        terms = (self._types[publishers[0].topic_type], reliable, latched)
        if terms != self._terms:
            self.close()
            self._terms = terms
            self._subscription = self._subscribe()

    def poll(self) -> None:
        take(self._subscription)

    def obstacle(self) -> str:
        """What in the ROS graph keeps messages from arriving; empty if nothing does."""
        publishers = self._publishers()
        if not publishers:
            return f"no publisher on {self.topic}; similar topics: {self._similar_topics()}"
        if not any(each.topic_type in self._types for each in publishers):
            expected = " or ".join(self._types)
            return f"wrong type: {self.topic} carries {publishers[0].topic_type}, not {expected}"
        if self._reliability == "reliable" and not any(map(_is_reliable, publishers)):
            return (
                f"QoS mismatch: the publisher on {self.topic} is best-effort, "
                "but the parameter reliability is reliable"
            )
        return ""

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _subscribe(self) -> Subscription:
        kind, reliable, latched = self._terms
        qos = QoSProfile(
            depth=1,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        return subscribe(self._node, kind, self.topic, self._callback, qos, **self._options)

    def _publishers(self) -> list[Any]:
        return self._node.get_publishers_info_by_topic(self.topic)

    def _similar_topics(self) -> str:
        own = f"{self._node.get_fully_qualified_name()}/"
        names = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if self._types.keys() & types
            and not name.startswith(own)
            and self._node.count_publishers(name)
        ]
        names.sort(key=lambda name: ("depth" not in name, name))
        return ", ".join(names[:_SIMILAR_TOPICS]) or "none"


def subscribe(
    node: Node, kind: type, topic: str, callback: Callable, qos: QoSProfile, **options: Any
) -> Subscription:
    """Subscribe without rclpy's QoS event handlers, which slow every turn of the executor."""
    no_events = SubscriptionEventCallbacks(use_default_callbacks=False)
    return node.create_subscription(
        kind, topic, callback, qos, event_callbacks=no_events, **options
    )


def take(subscription: Subscription) -> None:
    """Call back now if a message is there, as the executor would."""
    with subscription.handle:
        taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
    if taken is not None:
        subscription.callback(taken[0])  # type: ignore[call-arg]


def _is_reliable(publisher: Any) -> bool:
    return publisher.qos_profile.reliability == ReliabilityPolicy.RELIABLE
