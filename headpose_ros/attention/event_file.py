"""The events file: a CSV with one row for each event, in the order of their starts."""

import csv
from collections.abc import Iterable
from typing import TextIO

from headpose_ros.attention.events import Event
from headpose_ros.formats.output import text_kind

EVENTS_FILE = text_kind("an events file", ",".join(Event._fields))


def cells_of(event: Event) -> list[str]:
    """What it lacks is empty. A target's name is a word, so no spreadsheet runs it."""
    end = "" if event.end is None else f"{event.end:.6f}"
    person = "" if event.id is None else str(event.id)
    return [f"{event.start:.6f}", end, person, event.event, event.target]


def write_events(stream: TextIO, events: Iterable[Event]) -> None:
    rows = map(cells_of, sorted(events, key=lambda event: event.start))
    csv.writer(stream, lineterminator="\n").writerows([Event._fields, *rows])
