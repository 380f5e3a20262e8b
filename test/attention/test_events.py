import numpy as np
import pytest
from people import head

from headpose_ros import Attention, Settings

ROAD = Settings().changed({"targets": ["road"], "road": {"yaw": [-0.35, 0.35]}})
BLIND, DROPPED = "blind", "dropped"


def told(scene, seconds, settings=ROAD, rate_hz=30):
    """Each event with the time at which it was told. `scene` gives the heads at a time."""
    attention, events = Attention(settings), []
    for time_s in np.arange(0, seconds, 1 / rate_hz):
        heads = scene(time_s + 1e-9)
        if heads != DROPPED:
            seen = attention.update(
                [] if heads == BLIND else heads, time_s, is_blind=heads == BLIND
            )
            events += [(time_s, event) for event in seen.events]
    return events + [(seconds, event) for event in attention.close()]


def spans(events, *kinds):
    whole = [
        e for _, e in events if e.end is not None and e.event in kinds and e.target != "camera"
    ]
    return sorted((round(e.start, 1), round(e.end, 1), e.id, e.event) for e in whole)


def between(start, end, inside, outside=None):
    return lambda t: inside if start <= t < end else outside or [head()]


def test_away_is_told_at_its_time_and_again_when_it_ends():
    events = told(between(1, 4, [head(50)]), 5)
    (told_s, begun), (_, ended) = (each for each in events if each[1].event == "away")
    assert (told_s, begun.start, begun.end) == (pytest.approx(3), pytest.approx(1), None)
    assert (ended.start, ended.end) == pytest.approx((1, 4))
    assert spans(events, "facing") == [(0, 1, 1, "facing"), (4, 5, 1, "facing")]


def test_a_short_glance_and_an_unsure_head_are_not_away():
    assert not spans(told(between(1, 2.9, [head(50)]), 5), "away")
    assert not spans(told(between(1, 4.5, [head(50, sigma=35)]), 5), "away")
    sooner = ROAD.changed({"away_time": 1})
    assert spans(told(between(1, 2.9, [head(50)]), 5, sooner), "away") == [(1, 2.9, 1, "away")]


def test_a_few_lost_frames_neither_split_an_event_nor_restart_the_wait():
    events = told(lambda t: [] if 1 <= t < 1.2 else [head(50)], 3)
    assert spans(events, "away", "absent") == [(0, 3, 1, "away")]


def test_a_person_who_is_not_seen_is_absent_and_not_away():
    assert spans(told(between(1, 4, []), 5), "away", "absent") == [(1, 4, 1, "absent")]


def test_an_absence_ends_with_the_memory_unless_nobody_is_left():
    alone = told(lambda t: [head()] if t < 1 else [] if t < 20 else [head(id=2)], 21)
    assert spans(alone, "absent") == [(1, 20, 1, "absent")]
    settings = ROAD.changed({"memory": 3})
    among_others = told(lambda t: [head(id=2), head()][: 1 + (t < 1)], 21, settings)
    assert spans(among_others, "absent") == [(1, 4, 1, "absent")]


def test_an_empty_start_is_an_absence_of_nobody_in_particular():
    assert spans(told(between(0, 2, []), 3), "absent") == [(0, 2, None, "absent")]


@pytest.mark.parametrize("fault", [BLIND, DROPPED])
def test_a_covered_or_stopped_camera_is_no_input_and_not_the_persons_fault(fault):
    events = told(between(1, 4, fault, [head(50)]), 5)
    assert spans(events, "away", "absent", "no_input") == [(1, 4, None, "no_input")]


def test_a_slow_camera_is_not_a_stopped_one():
    events = told(lambda t: [head()], 10, rate_hz=1)
    assert spans(events, "facing", "no_input") == [(0, 9, 1, "facing")]


def test_time_that_goes_back_ends_every_event():
    attention = Attention()
    for stamp in (10, 10.2, 10.4):
        attention.update([head()], stamp)
    assert attention.update([head()], 0).events == [(10, 10.4, 1, "facing", "camera")]


def waving(yaw, pitch, rate_hz, cycles, sigma=2.5):
    """From one extreme to the other by these degrees, from 1 s on."""

    def scene(t):
        wave = np.sin(2 * np.pi * np.clip((t - 1) * rate_hz, 0, cycles)) / 2
        return [head(yaw * wave, pitch * wave, sigma)]

    return scene


@pytest.mark.parametrize(("size", "rate_hz", "cycles"), [(10, 1, 2), (10, 3, 2), (30, 1, 5)])
def test_a_nod_or_a_shake_is_one_event(size, rate_hz, cycles):
    for kind, turn in (("nod", (0, size)), ("shake", (size, 0))):
        ((start, end, _, found),) = spans(told(waving(*turn, rate_hz, cycles), 8), "nod", "shake")
        assert found == kind
        assert (start, end) == pytest.approx((1, 1 + cycles / rate_hz), abs=0.45)


@pytest.mark.parametrize(
    "scene",
    [
        waving(20, 0, 0.5, 3),
        waving(4, 0, 2, 4),
        waving(100, 0, 1, 4),
        waving(20, 20, 2, 4),
        waving(15, 0, 2, 4, sigma=10),
        lambda t: [head(20 * (int(4 * t) % 2))],
        lambda t: [head(0, 10 - 10 * np.cos(2 * np.pi * np.clip(t - 1, 0, 1)))],
    ],
    ids=["slow", "tiny", "wide", "slanting", "within the noise", "jumps", "one glance"],
)
def test_other_movements_are_no_gestures(scene):
    assert not spans(told(scene, 8), "nod", "shake")
