"""A node's outputs as one, which also know when their input has stopped."""

from collections.abc import Sequence
from time import monotonic
from typing import Generic, Protocol, TypeVar, runtime_checkable

from headpose_ros.settings import Settings

SILENT_AFTER_S = 1.0

Published = TypeVar("Published", contravariant=True)


class Output(Protocol[Published]):
    def publish(self, result: Published, /) -> None:
        """Called for every processed frame, also when nobody is in it."""


@runtime_checkable
class Standing(Protocol):
    """An output whose last message stays true for its readers until the next one comes."""

    def on_silence(self, settings: Settings) -> None:
        """Called a few times a second while frames are expected, and none comes."""

    def on_stop(self) -> None:
        """Called when no more frames are expected."""


class Outputs(Generic[Published]):
    def __init__(self, outputs: Sequence[Output[Published]]) -> None:
        self._outputs = outputs
        self._standing = [output for output in outputs if isinstance(output, Standing)]
        self._running_with: Settings | None = None
        self._heard_at = 0.0

    def start(self, settings: Settings) -> None:
        self._running_with, self._heard_at = settings, monotonic()

    def publish(self, result: Published) -> None:
        self._heard_at = monotonic()
        for output in self._outputs:
            output.publish(result)

    def tick(self) -> None:
        """Call a few times a second."""
        if self._running_with and monotonic() - self._heard_at > SILENT_AFTER_S:
            for output in self._standing:
                output.on_silence(self._running_with)

    def stop(self) -> None:
        self._running_with = None
        for output in self._standing:
            output.on_stop()
