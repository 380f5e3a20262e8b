"""Why there is no pose, in words: in the log, and on /diagnostics once a second."""

import math
import re
from collections import deque
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low
from time import monotonic

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from headpose_ros.node.outputs.topic import Topic
from headpose_ros.tracking.head import Head

CONFIGURE_FAILED = "configure failed"

_REPORT_EVERY_S = 0.9  # checked on the node's ticks, the first of which after this is at 1 s
_LOG_EVERY_S = 1.0
_LOG_SAME_EVERY_S = 10.0
_MAX_WORDS_LENGTH = 600  # a malformed message can hold strings of any length


class Health:
    """Keeps count of frames. What happened to the latest one is the node's status."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._topic = Topic(node, DiagnosticArray, "/diagnostics")
        self._logged_kind, self._logged_at = "", -_LOG_SAME_EVERY_S
        self._reported_at = monotonic()
        self._dropped = self._received = 0
        self._stamps_ns: deque[int] = deque(maxlen=1000)
        self._latencies_s: deque[float] = deque(maxlen=1000)
        self._pose_file_fault = ""
        self.enter("unconfigured")

    def enter(self, state: str) -> None:
        """The node is now in this lifecycle state."""
        self._stamps_ns.clear()
        self._fallback = "off"
        words = "waiting for the first image" if state == "active" else f"not active: {state}"
        self._set(DiagnosticStatus.WARN, words)

    def fail_configure(self, reason: str) -> None:
        self._set(DiagnosticStatus.ERROR, f"{CONFIGURE_FAILED}: {reason}")
        self._node.get_logger().error(self.words)

    def receive(self, stamp_ns: int) -> None:
        """An image has arrived."""
        self._received += 1
        self._stamps_ns.append(stamp_ns)

    def answer(self, stamp_ns: int, heads: Sequence[Head], from_seat_m: float) -> None:
        """An image has been tracked. `from_seat_m` is to the nearest head, if a seat is watched."""
        self._latencies_s.append(self.age_s(stamp_ns))
        if heads:
            words = f"tracking {len(heads)} head{'s' * (len(heads) > 1)}"
        elif from_seat_m < math.inf:
            words = f"nobody in the seat: the nearest head is {from_seat_m:.2f} m from it"
            self._node.get_logger().info(words, throttle_duration_sec=_LOG_SAME_EVERY_S)
        else:
            words = "nobody in view"
        self._set(DiagnosticStatus.OK, words, heads)

    def note_fallback(self, fault: str) -> None:
        """Why the fallback has no images; empty if it has. The depth is tracked all the same."""
        self._fallback = fault[:_MAX_WORDS_LENGTH] or "ready"
        if fault:
            words = f"the fallback cannot work: {self._fallback}"
            self._node.get_logger().warning(words, throttle_duration_sec=_LOG_SAME_EVERY_S)

    def note_pose_file(self, fault: str) -> None:
        """Why poses are not being saved; empty if they are. They are published all the same."""
        self._pose_file_fault = fault and f"pose_file: {fault}"
        if fault:
            logger = self._node.get_logger()
            logger.error(self._pose_file_fault, throttle_duration_sec=_LOG_SAME_EVERY_S)

    def drop(self, reason: str) -> None:
        """An image could not be used."""
        self._dropped += 1
        self.complain(reason)

    def complain(self, reason: str) -> None:
        self._set(DiagnosticStatus.ERROR, reason[:_MAX_WORDS_LENGTH])
        kind = re.sub(r"\d+", "", self.words)
        quiet_s = _LOG_SAME_EVERY_S if kind == self._logged_kind else _LOG_EVERY_S
        if monotonic() - self._logged_at >= quiet_s:
            self._logged_kind, self._logged_at = kind, monotonic()
            self._node.get_logger().warning(self.words)

    def age_s(self, stamp_ns: int) -> float:
        """How long ago that was, by the node's clock."""
        return (self._node.get_clock().now().nanoseconds - stamp_ns) / 1e9

    def report_if_due(self) -> None:
        elapsed_s = monotonic() - self._reported_at
        if elapsed_s < _REPORT_EVERY_S:
            return
        self._reported_at += elapsed_s
        self._dropped += _missed_frames(list(self._stamps_ns))
        if self._topic.wanted:
            self._topic.publish(self._report(self._received / elapsed_s))
        self._received = 0
        self._latencies_s.clear()
        while len(self._stamps_ns) > 1:
            self._stamps_ns.popleft()

    def _set(self, level: bytes, words: str, heads: Sequence[Head] = ()) -> None:
        self._level, self.words, self.heads = level, words, heads

    def _report(self, rate_hz: float) -> DiagnosticArray:
        latencies = self._latencies_s
        figures = {
            "input rate (Hz)": f"{rate_hz:.1f}",
            "dropped frames": str(self._dropped),
            "latency (ms)": f"{1000 * median_low(latencies):.1f}" if latencies else "",
            "heads": str(len(self.heads)),
            "source": self.heads[0].source if self.heads else "",
            "fallback": self._fallback,
        }
        status = DiagnosticStatus(
            level=DiagnosticStatus.ERROR if self._pose_file_fault else self._level,
            name=f"{self._node.get_fully_qualified_name().lstrip('/')}: tracking",
            hardware_id=self._node.resolve_topic_name("depth/image"),
            message="; ".join(filter(None, (self._pose_file_fault, self.words))),
            values=[KeyValue(key=key, value=value) for key, value in figures.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        return report


def _missed_frames(stamps_ns: list[int]) -> int:
    """Images lost on the way, or overtaken by a newer one, show only as gaps in the stamps."""
    # A gap of over a second is a pause or a jump of the clock.
    gaps = [late - early for early, late in pairwise(stamps_ns) if 0 < late - early < 10**9]
    period = median_low(gaps) if gaps else 1
    return sum(max(round(gap / period) - 1, 0) for gap in gaps)
