"""Stamps are kept as whole nanoseconds, since a float cannot hold a Unix time exactly."""

from typing import Any


def stamp_ns(message: Any) -> int:
    """The stamp in a message's header."""
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def format_stamp(nanoseconds: int) -> str:
    """Seconds, with all nine decimals."""
    seconds, fraction = divmod(abs(nanoseconds), 10**9)
    return f"{'-' * (nanoseconds < 0)}{seconds}.{fraction:09d}"
