"""Turns the heads and verdicts of frame after frame into events."""

from collections import deque
from collections.abc import Sequence
from statistics import median_low

from headpose_ros.attention.events import BRIDGED_S, Event, Spell
from headpose_ros.attention.facing import Facing
from headpose_ros.attention.gestures import Gestures
from headpose_ros.settings import Settings
from headpose_ros.tracking.head import Head

SHORTEST_FACING_S = 0.15  # a turn sweeps past a target in less
_MISSED_FRAMES = 3  # a slow camera's gap is no_input only from so many periods on
_SLOWEST_PERIOD_S = 0.5  # assumed until two frames have come


class _Person:
    def __init__(self, person: int, targets: Sequence[str], away_time: float) -> None:
        self.seen_s = 0.0
        self._facing = {name: Spell(SHORTEST_FACING_S, person, "facing", name) for name in targets}
        self._away = Spell(away_time, person, "away")
        self._absent = Spell(BRIDGED_S, person, "absent")
        self._gestures = Gestures(person)

    def see(self, head: Head, facing: Facing, time_s: float) -> list[Event]:
        self.seen_s = time_s
        events = self._absent.update(False, time_s)
        for name, spell in self._facing.items():
            events += spell.update(facing.verdicts[name], time_s)
        events += self._away.update(facing.is_away, time_s)
        return events + self._gestures.update(head, time_s)

    def miss(self, time_s: float, is_absent: bool | None) -> list[Event]:
        events = self._gestures.update(None, time_s)
        for spell in (*self._facing.values(), self._away):
            events += spell.update(None, time_s)
        return events + self._absent.update(is_absent, time_s)

    def close(self, time_s: float) -> list[Event]:
        parts: list[Spell | Gestures] = [*self._facing.values(), self._away, self._absent]
        return [event for part in (*parts, self._gestures) for event in part.close(time_s)]


class Chronicle:
    """Each method returns the events that have begun or ended with that call."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._people: dict[int, _Person] = {}
        self._nobody = Spell(BRIDGED_S, None, "absent")  # until there is someone to miss
        self._blind = Spell(BRIDGED_S, None, "no_input")
        self._silent = Spell(0.0, None, "no_input")
        self._stopped: dict[str, Spell] = {}  # by camera, in a rig
        self._time_s: float | None = None
        self._periods_s: deque[float] = deque(maxlen=5)

    def update(
        self, heads: Sequence[Head], facings: Sequence[Facing], time_s: float, is_blind: bool
    ) -> list[Event]:
        """`is_blind` says that the frame shows nothing at all. Time that goes back starts anew."""
        events = self._advance(time_s)
        events += self._blind.update(is_blind, time_s)
        for head, facing in zip(heads, facings, strict=True):
            if head.id not in self._people:
                targets, away_time = list(facing.verdicts), self._settings.away_time
                self._people[head.id] = _Person(head.id, targets, away_time)
            events += self._people[head.id].see(head, facing, time_s)
        is_absent = None if is_blind else True
        for number, person in list(self._people.items()):
            if heads and time_s - person.seen_s > self._settings.memory:
                events += self._people.pop(number).close(time_s)
            elif person.seen_s != time_s:  # the last to leave stay absent until someone comes
                events += person.miss(time_s, is_absent)
        return events + self._nobody.update(not self._people and is_absent, time_s)

    def note_stopped(self, cameras: Sequence[str], time_s: float) -> list[Event]:
        """These cameras of a rig give nothing now. Each is the target of its own `no_input`."""
        for name in set(cameras) - self._stopped.keys():
            self._stopped[name] = Spell(0.0, None, "no_input", name)
        spells = self._stopped.items()
        return [event for name, spell in spells for event in spell.update(name in cameras, time_s)]

    def interrupt(self, now_s: float) -> list[Event]:
        """The frames have stopped: since the last one or, if there was none, since `now_s`."""
        since_s = now_s if self._time_s is None else self._time_s
        return self._close_people(since_s) + self._silent.update(True, since_s)

    def close(self, now_s: float | None = None) -> list[Event]:
        """Ends every event: with the last frame or, if the frames have stopped, at `now_s`."""
        last_s = self._time_s or 0.0
        events = self._close_people(last_s) + self._silent.close(now_s or last_s)
        events += self.note_stopped((), now_s or last_s)
        self._people.clear()
        self._time_s = None
        return events

    def _advance(self, time_s: float) -> list[Event]:
        events = []
        if self._time_s is not None and time_s < self._time_s:
            events = self.close()
        elif self._time_s is not None and time_s > self._time_s:
            period_s = median_low(self._periods_s or [_SLOWEST_PERIOD_S])
            self._periods_s.append(time_s - self._time_s)
            if self._periods_s[-1] > max(BRIDGED_S, _MISSED_FRAMES * period_s):
                events = self.interrupt(time_s)
        self._time_s = time_s
        return events + self._silent.close(time_s)

    def _close_people(self, time_s: float) -> list[Event]:
        parts: list[_Person | Spell] = [*self._people.values(), self._nobody, self._blind]
        return [event for part in parts for event in part.close(time_s)]
