"""Scores the events of simulated people, and counts the gestures found where none was made."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from headpose_ros.attention.attention import Attention
from headpose_ros.attention.events import Event
from headpose_ros.cockpit.centre import Centre
from headpose_ros.evaluation.accuracy.runs import Run
from headpose_ros.evaluation.accuracy.scores import Figures
from headpose_ros.evaluation.people.scenes import STRAIGHT_AHEAD_S, ZONES, Gesture
from headpose_ros.settings import Settings

SHORTEST_GLANCE_S, ON_TIME_S = 0.5, 0.2
GESTURES = ("nod", "shake")


class Told(NamedTuple):
    first_s: float  # when it was first told
    event: Event


def events_of(run: Run, zones: Iterable[str] = ()) -> list[Told]:
    """With zones, centred on the tracker's poses of the first second, as a driver would be."""
    described = {name: dict(zip(("yaw", "pitch"), ZONES[name], strict=True)) for name in zones}
    attention = Attention(Settings().changed({"targets": list(described), **described}))
    if described:
        first = zip(run.primary, run.seconds < STRAIGHT_AHEAD_S, strict=True)
        attention.centre = Centre.mean_of([h.pose for h, early in first if h and early], False)
    first_told, events = dict[Event, float](), []
    for seconds, heads in zip(run.seconds.tolist(), run.heads, strict=True):
        for event in attention.update(heads, seconds).events:
            first_told.setdefault(event._replace(end=None), seconds)
            events.append(event)
    whole = [event for event in (*events, *attention.close()) if event.end is not None]
    return [Told(first_told[event._replace(end=None)], event) for event in whole]


def _is_in(run: Run, zone: str) -> np.ndarray:
    """In each frame, by the true poses."""
    centre = Centre.mean_of(run.truth[: np.count_nonzero(run.seconds < STRAIGHT_AHEAD_S)], False)
    angles = np.array([centre.angles(pose)[:2] for pose in run.truth])
    low, high = np.transpose(ZONES[zone])
    return ((low <= angles) & (angles <= high)).all(1)


def _stretches(run: Run, holds: np.ndarray) -> Iterator[tuple[float, float]]:
    for is_true, group in groupby(range(len(holds)), holds.__getitem__):
        frames = list(group)
        if is_true:
            yield run.seconds[frames[0]], run.seconds[min(frames[-1] + 1, len(holds) - 1)]


def glances(runs: Sequence[Run]) -> Figures:
    """A glance is right if one event has its zone, and both its ends within ON_TIME_S."""
    errors_s = []
    for run in runs:
        events = [told.event for told in events_of(run, ZONES)]
        for zone in ZONES:
            spans = [(event.start, event.end) for event in events if event.target == zone]
            errors_s += [
                np.abs(np.array(spans).reshape(-1, 2) - (start, end)).max(1).min(initial=np.inf)
                for start, end in _stretches(run, _is_in(run, zone))
                if end - start >= SHORTEST_GLANCE_S
            ]
    right = np.array(errors_s) <= ON_TIME_S + 1e-6
    return {"glances": len(right), "right %": 100 * right.mean(), "median s": np.median(errors_s)}


def away(runs: Sequence[Run]) -> Figures:
    """With the road as the one target. A look that lasts about the set time may go either way."""
    wait_s, delays_s, false = Settings().away_time, [], 0
    for run in runs:
        told_s = np.array([t.first_s for t in events_of(run, ["road"]) if t.event.event == "away"])
        looks = list(_stretches(run, ~_is_in(run, "road")))
        delays_s += [
            np.abs(told_s - start - wait_s).min(initial=np.inf)
            for start, end in looks
            if end - start >= wait_s + ON_TIME_S
        ]
        due = [(start + wait_s - ON_TIME_S, end + ON_TIME_S) for start, end in looks]
        false += sum(not any(start <= at <= end for start, end in due) for at in told_s)
    on_time = np.array(delays_s) <= ON_TIME_S + 1e-6
    figures = {"looks away": len(on_time), "on time %": 100 * on_time.mean()}
    return figures | {"worst s": max(delays_s), "false": false}


def gestures(runs: Sequence[Run], scripts: Sequence[Sequence[Gesture]]) -> Figures:
    """A gesture is found if exactly one event overlaps it, and that is of its kind."""
    found, extra = [], 0
    for run, script in zip(runs, scripts, strict=True):
        events = [told.event for told in events_of(run) if told.event.event in GESTURES]
        for made in script:
            during = [
                e.event for e in events if e.start < made.end_s and made.start_s < (e.end or 0)
            ]
            found.append(during == [made.kind])
        extra += len(events)
    return {"gestures": len(found), "found %": 100 * np.mean(found), "other": extra - sum(found)}


def false_gestures(runs: Sequence[Run]) -> Figures:
    count = sum(told.event.event in GESTURES for run in runs for told in events_of(run))
    return {"minutes": sum(run.seconds[-1] for run in runs) / 60, "gestures": count}
