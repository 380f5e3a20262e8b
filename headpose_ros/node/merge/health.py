"""Which cameras are being merged, and why any is not."""

from collections.abc import Mapping

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node

from headpose_ros.merging.view import STALE_S
from headpose_ros.node.status import Status


class MergeHealth(Status):
    def __init__(self, node: Node) -> None:
        self._cameras: dict[str, str] = {}
        super().__init__(node, "merging")

    def enter(self, state: str) -> None:
        super().enter(state)
        self._cameras = {}

    def review(self, troubles: Mapping[str, str], lags_s: Mapping[str, float], heads: int) -> None:
        """Both are by topic. A tracker has either a trouble or a lag behind the newest stamp."""
        left_out = {topic: words for topic, words in troubles.items() if words} | {
            topic: f"it is {lag_s:.1f} s behind the others: is its machine's clock right?"
            for topic, lag_s in lags_s.items()
            if lag_s > STALE_S
        }
        self._cameras = {
            topic: f"{1000 * s:.0f} ms behind" for topic, s in lags_s.items()
        } | left_out
        in_use = len(troubles) - len(left_out)
        reasons = "; ".join(f"{topic}: {words}" for topic, words in left_out.items())
        words = f"merging {heads} head{'s' * (heads != 1)} from {in_use} of {len(troubles)} cameras"
        if not in_use:
            self.complain(f"no input: {reasons or 'no tracker publishes ~/heads'}")
        elif left_out:
            self.complain(f"{words}; {reasons}", DiagnosticStatus.WARN)
        else:
            self._set(DiagnosticStatus.OK, words)

    def _figures(self, elapsed_s: float) -> dict[str, str]:
        return self._cameras
