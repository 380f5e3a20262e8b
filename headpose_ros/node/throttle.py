"""Keeps what could be logged with every frame from being logged that often."""

import math
from time import monotonic

LOG_SAME_EVERY_S = 10.0


class Throttle:
    """rclpy's own first inspects the stack, which takes about as long as tracking a frame."""

    def __init__(self) -> None:
        self._due_at = -math.inf

    def lets_pass(self) -> bool:
        """True the first time, and then once in `LOG_SAME_EVERY_S`."""
        if is_due := monotonic() >= self._due_at:
            self._due_at = monotonic() + LOG_SAME_EVERY_S
        return is_due
