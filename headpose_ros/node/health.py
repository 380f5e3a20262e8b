"""Why there is no pose, in words: in the log, and on /diagnostics once a second."""

import math
import re
from collections import deque
from collections.abc import Sequence
from statistics import median_low
from time import monotonic

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from headpose_ros.node.outputs.topic import Topic
from headpose_ros.recordings.feed import Tracked
from headpose_ros.settings import Settings
from headpose_ros.tracking.clock import Step, missed_frames
from headpose_ros.tracking.head import Head

CONFIGURE_FAILED = "configure failed"

_REPORT_EVERY_S = 0.9  # checked on the node's ticks, the first of which after this is at 1 s
_LOG_EVERY_S = 1.0
_LOG_SAME_EVERY_S = 10.0
_STAMPS_KEPT = 30  # from one report to the next, to know the camera's period by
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
        self._counted_to_ns = 0
        self._color, self._calibration, self._needs_image = "off", "", False
        self._said_once: set[str] = set()
        words = "waiting for the first image" if state == "active" else f"not active: {state}"
        self._set(DiagnosticStatus.WARN, words)

    def fail_configure(self, reason: str) -> None:
        self._set(DiagnosticStatus.ERROR, f"{CONFIGURE_FAILED}: {reason}")
        self._node.get_logger().error(self.words)

    def receive(self, stamp_ns: int) -> None:
        """An image has arrived."""
        self._received += 1
        self._stamps_ns.append(stamp_ns)

    def expect_images(self, settings: Settings) -> None:
        """Whether colour or infrared images are looked for, and whether the fallback needs them."""
        self._color = "no image yet" if settings.wants_image else "off"
        self._needs_image = settings.fallback

    def answer(self, tracked: Tracked) -> None:
        """An image has been through the tracker."""
        frame = tracked.frame
        if tracked.step is Step.RESTART:
            self._stamps_ns, self._counted_to_ns = deque([frame.stamp_ns], maxlen=1000), 0
        self._dropped += tracked.step is Step.SKIP
        if not tracked.is_new:
            return
        if frame.stamp_ns:
            self._latencies_s.append(self.age_s(frame.stamp_ns))
        level = DiagnosticStatus.WARN if tracked.doubt else DiagnosticStatus.OK
        self._set(level, tracked.status[:_MAX_WORDS_LENGTH], tracked.heads)
        if tracked.doubt:
            self._log_status()
        elif not tracked.heads and tracked.from_seat_m < math.inf:
            self._node.get_logger().info(self.words, throttle_duration_sec=_LOG_SAME_EVERY_S)

        self._calibration = frame.calibration_choice
        self._say_once(self._calibration and f"calibration: {self._calibration}")
        self._say_once(tracked.color_notice)
        if tracked.image_fault:
            self.note_image_fault(tracked.image_fault, is_unusual=True)
        elif frame.image:
            self._color = tracked.color_notice or "ready"

    def note_image_fault(self, fault: str, is_unusual: bool = False) -> None:
        """Why there is no colour image to use. The depth is tracked all the same."""
        self._color = fault[:_MAX_WORDS_LENGTH]
        if is_unusual or self._needs_image:
            loss = "the fallback cannot work" if self._needs_image else "colour is not used"
            words = f"{loss}: {self._color}"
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
        self._log_status()

    def _say_once(self, words: str) -> None:
        if words and words not in self._said_once:
            self._said_once.add(words)
            self._node.get_logger().info(words)

    def _log_status(self) -> None:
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
        self._count_missed_frames()
        if self._topic.wanted:
            self._topic.publish(self._report(self._received / elapsed_s))
        self._received = 0
        self._latencies_s.clear()

    def _count_missed_frames(self) -> None:
        """Images lost on the way, or overtaken by a newer one, show only as gaps in the stamps."""
        self._dropped += missed_frames(self._stamps_ns, self._counted_to_ns)
        self._counted_to_ns = max(
            self._counted_to_ns, self._stamps_ns[-1] if self._stamps_ns else 0
        )
        while len(self._stamps_ns) > _STAMPS_KEPT:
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
            "color": self._color,
            "fallback": self._color if self._needs_image else "off",
            "calibration": self._calibration,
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
