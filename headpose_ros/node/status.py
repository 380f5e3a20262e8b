"""A node's state in words: in the log, and on /diagnostics once a second."""

import re
from time import monotonic

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from headpose_ros.node.outputs.topic import Topic
from headpose_ros.node.throttle import LOG_SAME_EVERY_S

CONFIGURE_FAILED = "configure failed"
MAX_WORDS_LENGTH = 600  # a malformed message can hold strings of any length

_REPORT_EVERY_S = 0.9  # checked on the node's ticks, the first of which after this is at 1 s
_LOG_EVERY_S = 1.0


class Status:
    def __init__(self, node: Node, task: str, hardware_id: str = "") -> None:
        self._node, self._hardware_id = node, hardware_id
        self._name = f"{node.get_fully_qualified_name().lstrip('/')}: {task}"
        self._topic = Topic(node, DiagnosticArray, "/diagnostics")
        self._logged_kind, self._logged_at = "", -LOG_SAME_EVERY_S
        self._reported_at = monotonic()
        self._standing_fault = ""  # is reported beside any other words
        self.enter("unconfigured")

    def enter(self, state: str) -> None:
        """The node is now in this lifecycle state."""
        words = "waiting for the first image" if state == "active" else f"not active: {state}"
        self._set(DiagnosticStatus.WARN, words)

    def fail_configure(self, reason: str) -> None:
        self._set(DiagnosticStatus.ERROR, f"{CONFIGURE_FAILED}: {reason}")
        self._node.get_logger().error(self.words)

    def drop(self, reason: str) -> None:
        """A message could not be used."""
        self.complain(reason)

    def complain(self, reason: str, level: bytes = DiagnosticStatus.ERROR) -> None:
        self._set(level, reason[:MAX_WORDS_LENGTH])
        self._log_status()

    def report_if_due(self) -> None:
        elapsed_s = monotonic() - self._reported_at
        if elapsed_s < _REPORT_EVERY_S:
            return
        self._reported_at += elapsed_s
        figures = self._figures(elapsed_s)
        if self._topic.wanted:
            status = DiagnosticStatus(
                level=DiagnosticStatus.ERROR if self._standing_fault else self._level,
                name=self._name,
                hardware_id=self._hardware_id,
                message="; ".join(filter(None, (self._standing_fault, self.words))),
                values=[KeyValue(key=key, value=value) for key, value in figures.items()],
            )
            report = DiagnosticArray(status=[status])
            report.header.stamp = self._node.get_clock().now().to_msg()
            self._topic.publish(report)

    def _figures(self, elapsed_s: float) -> dict[str, str]:
        """Of the time since the last call."""
        return {}

    def _set(self, level: bytes, words: str) -> None:
        self._level, self.words = level, words

    def _log_status(self) -> None:
        kind = re.sub(r"\d+", "", self.words)
        quiet_s = LOG_SAME_EVERY_S if kind == self._logged_kind else _LOG_EVERY_S
        if monotonic() - self._logged_at >= quiet_s:
            self._logged_kind, self._logged_at = kind, monotonic()
            self._node.get_logger().warning(self.words)
