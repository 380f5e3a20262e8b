"""`~/events`: a message when an event begins, and another when it ends."""

from collections.abc import Sequence
from contextlib import ExitStack
from time import monotonic

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from headpose_ros.attention.chronicle import Chronicle
from headpose_ros.attention.event_file import cells_of
from headpose_ros.attention.events import Event
from headpose_ros.node.messages import header_message
from headpose_ros.node.outputs.facings import Facings
from headpose_ros.node.outputs.snapshot import Snapshot
from headpose_ros.node.outputs.topic import Topic
from headpose_ros.settings import Settings


class Events:
    """They are looked for only while someone subscribes."""

    def __init__(self, node: Node, facings: Facings, resources: ExitStack) -> None:
        self._node, self._facings = node, facings
        self._topic = Topic(node, DiagnosticArray, "~/events", resources, qos=100)
        resources.callback(self._topic.flush)
        self._chronicle: Chronicle | None = None
        self._clock_offset_s: float | None = None  # of the frames' time from the steady clock

    def publish(self, snapshot: Snapshot) -> None:
        time_s = snapshot.time_s
        self._clock_offset_s = time_s - monotonic()
        if chronicle := self._chronicle_if_wanted(snapshot.settings):
            facings = self._facings.of(snapshot)
            events = chronicle.update(snapshot.placed, facings, time_s, snapshot.is_blind)
            events += chronicle.note_stopped(snapshot.stopped_cameras, time_s)
            self._send(events, snapshot.stamp_ns)

    def on_silence(self, settings: Settings) -> None:
        if chronicle := self._chronicle_if_wanted(settings):
            now_s = self._now_s()
            self._send(chronicle.interrupt(now_s), round(now_s * 1e9))

    def on_stop(self) -> None:
        if self._chronicle:
            now_s = self._now_s()
            self._send(self._chronicle.close(now_s), round(now_s * 1e9))
        self._chronicle = None

    def _chronicle_if_wanted(self, settings: Settings) -> Chronicle | None:
        self._chronicle = (self._chronicle or Chronicle(settings)) if self._topic.wanted else None
        return self._chronicle

    def _now_s(self) -> float:
        """On the camera's clock, which need not be the node's."""
        if self._clock_offset_s is None:
            return self._node.get_clock().now().nanoseconds / 1e9
        return monotonic() + self._clock_offset_s

    def _send(self, events: Sequence[Event], stamp_ns: int) -> None:
        for event in events:
            pairs = zip(Event._fields, cells_of(event), strict=True)
            status = DiagnosticStatus(
                name=event.event,
                message="began" if event.end is None else "ended",
                values=[KeyValue(key=key, value=value) for key, value in pairs],
            )
            self._topic.publish(
                DiagnosticArray(header=header_message(stamp_ns, ""), status=[status])
            )
