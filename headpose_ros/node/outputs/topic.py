"""A publisher that knows whether anyone listens."""

from contextlib import ExitStack
from functools import partial

from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.publisher import Publisher, PublisherEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_FLUSH_TIMEOUT = Duration(nanoseconds=200_000_000)


class Topic:
    """Reliable, which suits every subscriber. It lasts until `resources` is closed."""

    def __init__(
        self,
        node: Node,
        kind: type,
        name: str,
        resources: ExitStack | None = None,
        qos: int | QoSProfile = 10,
    ) -> None:
        # rclpy's QoS event handlers would slow every turn of the executor.
        no_events = PublisherEventCallbacks(use_default_callbacks=False)
        self._publisher: Publisher = node.create_publisher(
            kind, name, qos, event_callbacks=no_events
        )
        self.publish = self._publisher.publish
        self.close = partial(node.destroy_publisher, self._publisher)
        if resources is not None:
            resources.callback(self.close)

    @property
    def wanted(self) -> bool:
        return self._publisher.get_subscription_count() > 0

    def flush(self) -> None:
        """Wait briefly for what was published to arrive, since it is lost with the publisher."""
        self._publisher.wait_for_all_acked(_FLUSH_TIMEOUT)
