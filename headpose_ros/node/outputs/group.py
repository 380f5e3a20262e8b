"""A node's outputs as one, which also know when their input has stopped."""

from collections.abc import Sequence
from time import monotonic
from typing import Protocol, runtime_checkable

from headpose_ros.node.outputs.result import Result

SILENT_AFTER_S = 1.0


class Output(Protocol):
    def publish(self, result: Result) -> None:
        """Called for every processed frame, also when nobody is in it."""


@runtime_checkable
class Standing(Protocol):
    """An output whose last message stays true for its readers until the next one comes."""

    def withdraw(self) -> None:
        """Called once when the frames stop."""


class Outputs:
    def __init__(self, outputs: Sequence[Output]) -> None:
        self._outputs = outputs
        self._published_at: float | None = None

    def publish(self, result: Result) -> None:
        self._published_at = monotonic()
        for output in self._outputs:
            output.publish(result)

    def tick(self) -> None:
        """Call a few times a second."""
        if self._published_at is not None and monotonic() - self._published_at > SILENT_AFTER_S:
            self.stop()

    def stop(self) -> None:
        """No frame is to be expected for now."""
        if self._published_at is not None:
            self._published_at = None
            for output in self._outputs:
                if isinstance(output, Standing):
                    output.withdraw()
