"""The tracker's status: why there is no pose, and how its frames fare."""

import math
from collections import deque
from collections.abc import Sequence
from statistics import median_low

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node

from headpose_ros.node.status import MAX_WORDS_LENGTH, Status
from headpose_ros.node.throttle import Throttle
from headpose_ros.recordings.feed import Tracked
from headpose_ros.settings import Settings
from headpose_ros.tracking.clock import Step, missed_frames
from headpose_ros.tracking.head import Head

_STAMPS_KEPT = 30  # from one report to the next, to know the camera's period by


class Health(Status):
    """Keeps count of frames. What happened to the latest one is the node's status."""

    def __init__(self, node: Node) -> None:
        self._dropped = self._received = 0
        self._stamps_ns: deque[int] = deque(maxlen=1000)
        self._latencies_s: deque[float] = deque(maxlen=1000)
        self._seat_log, self._image_log, self._file_log = Throttle(), Throttle(), Throttle()
        super().__init__(node, "tracking", node.resolve_topic_name("depth/image"))

    def enter(self, state: str) -> None:
        """The node is now in this lifecycle state."""
        self._stamps_ns.clear()
        self._counted_to_ns = 0
        self._color, self._calibration, self._needs_image = "off", "", False
        self._said_once: set[str] = set()
        super().enter(state)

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
        self._set(level, tracked.status[:MAX_WORDS_LENGTH], tracked.heads)
        if tracked.doubt:
            self._log_status()
        elif not tracked.heads and tracked.from_seat_m < math.inf and self._seat_log.lets_pass():
            self._node.get_logger().info(self.words)

        self._calibration = frame.calibration_choice
        self._say_once(self._calibration and f"calibration: {self._calibration}")
        self._say_once(tracked.color_notice)
        if tracked.image_fault:
            self.note_image_fault(tracked.image_fault, is_unusual=True)
        elif frame.image:
            self._color = tracked.color_notice or "ready"

    def note_image_fault(self, fault: str, is_unusual: bool = False) -> None:
        """Why there is no colour image to use. The depth is tracked all the same."""
        self._color = fault[:MAX_WORDS_LENGTH]
        if (is_unusual or self._needs_image) and self._image_log.lets_pass():
            loss = "the fallback cannot work" if self._needs_image else "colour is not used"
            self._node.get_logger().warning(f"{loss}: {self._color}")

    def note_pose_file(self, fault: str) -> None:
        """Why poses are not being saved; empty if they are. They are published all the same."""
        self._standing_fault = fault and f"pose_file: {fault}"
        if fault and self._file_log.lets_pass():
            self._node.get_logger().error(self._standing_fault)

    def drop(self, reason: str) -> None:
        """An image could not be used."""
        self._dropped += 1
        self.complain(reason)

    def _say_once(self, words: str) -> None:
        if words and words not in self._said_once:
            self._said_once.add(words)
            self._node.get_logger().info(words)

    def age_s(self, stamp_ns: int) -> float:
        """How long ago that was, by the node's clock."""
        return (self._node.get_clock().now().nanoseconds - stamp_ns) / 1e9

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

    def _figures(self, elapsed_s: float) -> dict[str, str]:
        self._count_missed_frames()
        latencies = self._latencies_s
        figures = {
            "input rate (Hz)": f"{self._received / elapsed_s:.1f}",
            "dropped frames": str(self._dropped),
            "latency (ms)": f"{1000 * median_low(latencies):.1f}" if latencies else "",
            "heads": str(len(self.heads)),
            "source": self.heads[0].source if self.heads else "",
            "color": self._color,
            "fallback": self._color if self._needs_image else "off",
            "calibration": self._calibration,
        }
        self._received = 0
        latencies.clear()
        return figures
