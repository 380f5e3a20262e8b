"""An event, and how a condition that holds for a while becomes one."""

from typing import NamedTuple

# A condition that is unknown for no longer than this, as over a few lost frames, still holds.
BRIDGED_S = 0.5


class Event(NamedTuple):
    """Each is told twice: with no `end` as soon as it is certain, and whole once it is over."""

    start: float  # seconds, on the clock of the stamps
    end: float | None
    id: int | None  # None where it is about nobody in particular
    event: str  # facing, away, nod, shake, absent or no_input
    target: str = ""  # for facing

    @property
    def seconds(self) -> float:
        """How long it lasted; 0 until it has ended."""
        return 0.0 if self.end is None else self.end - self.start


class Spell:
    """Makes an event of each stretch of at least `least_s` for which a condition holds."""

    def __init__(self, least_s: float, person: int | None, event: str, target: str = "") -> None:
        self._least_s, self._about = least_s, (person, event, target)
        self._start_s: float | None = None
        self._doubted_s: float | None = None  # since when the condition has been unknown
        self._is_told = False

    def update(self, holds: bool | None, time_s: float) -> list[Event]:
        if holds:
            self._doubted_s = None
            if self._start_s is None:
                self._start_s = time_s
            if not self._is_told and time_s - self._start_s >= self._least_s - 1e-6:
                self._is_told = True
                return [Event(self._start_s, None, *self._about)]
        elif self._start_s is not None:
            if self._doubted_s is None:
                self._doubted_s = time_s
            if holds is False or time_s - self._doubted_s >= BRIDGED_S:
                return self.close(time_s)
        return []

    def close(self, time_s: float) -> list[Event]:
        start_s, end_s = self._start_s, time_s if self._doubted_s is None else self._doubted_s
        was_told, self._is_told, self._start_s, self._doubted_s = self._is_told, False, None, None
        if not was_told or start_s is None:
            return []
        return [Event(start_s, max(end_s, start_s), *self._about)]
