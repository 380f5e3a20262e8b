"""The policy for stamps, and what it does for the tracker."""

import numpy as np
import pytest

from headpose_ros import HeadTracker
from headpose_ros.simulation.clips import demo_clip
from headpose_ros.tracking.clock import Clock, Step, missed_frames

START = 1_700_000_000.0
EVEN = START + np.arange(90) / 30
SEEDS = range(5)


def run(stamps, images=None):
    """Each frame's step and time. Unless they are numbered otherwise, all images differ."""
    clock = Clock()
    return [
        (clock.advance(stamp, np.full((1, 1), image)), clock.time_s)
        for stamp, image in zip(stamps, images or range(len(stamps)), strict=True)
    ]


def letters(stamps, images=None):
    marks = {Step.NEXT: ".", Step.REPEAT: "=", Step.SKIP: "x", Step.RESTART: "R"}
    return "".join(marks[step] for step, _ in run(stamps, images))


def in_bursts(stamps, size=3):
    return np.array(
        [stamps[n // size * size + size - 1] + n % size / 1e3 for n in range(len(stamps))]
    )


def jittered(stamps, seed):
    return stamps + np.random.default_rng(seed).normal(0, 0.015, len(stamps))


@pytest.mark.parametrize("rate_hz", [2, 5, 30, 90])
@pytest.mark.parametrize("seed", SEEDS)
def test_sound_stamps_are_the_time_itself_also_with_frames_lost(rate_hz, seed):
    stamps = START + np.flatnonzero(np.random.default_rng(seed).random(200) < 0.6) / rate_hz
    assert [time_s for _, time_s in run(stamps)] == stamps.tolist()


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ([0, 1, 3, 2, 4], "R..x."),
        ([0, 1, 4, 2, 3, 5], "R..xx."),
        ([0, 1, -30 * START, 2, 3], "R.x.."),
        ([0, 1, -30 * START, -30 * START, 2], "R.xx."),
        ([0, 1, 2, 30 * START, 3], "R..x."),
        ([0, 1, 900, 901], "R..."),
        ([90, 91, 0, 1, 2], "R.xR."),
        ([8, 9, 0, 1, 2, 3, 4], "R.xxxR."),
        ([0, 1, 10**6, 10**6 + 1], "R.xR"),
    ],
)
def test_an_odd_frame_is_skipped_and_only_a_clock_that_stays_odd_restarts(frames, expected):
    assert letters(START + np.array(frames) / 30) == expected


def test_a_clip_of_three_frames_in_a_loop_is_still_tracked():
    assert letters([1.0, 1.03, 1.06] * 3, [0, 1, 2] * 3) == "R..xxxR.."


def test_an_image_that_comes_again_is_a_repeat_until_the_clock_seems_stuck():
    assert letters([1, 1, 2, 2], [0, 0, 1, 1]) == "R=.="
    assert letters([0] * 8, [0] * 8) == "R=====.."


@pytest.mark.parametrize(
    "stamps", [0 * EVEN, in_bursts(EVEN), in_bursts(EVEN, 6), np.arange(90) // 3 / 10]
)
def test_frames_with_no_time_of_their_own_are_spread_a_period_apart(stamps):
    times = np.array([time_s for _, time_s in run(stamps)])
    assert np.diff(times)[30:] == pytest.approx(1 / 30, rel=0.5)
    assert times[-1] - times[29] == pytest.approx(2, abs=0.1)


def test_a_pause_shows_after_stamps_that_stood_still():
    (_, before), (_, after) = run([*[5.0] * 300, 7.0])[-2:]
    assert after - before > 1


@pytest.mark.parametrize("seed", SEEDS)
def test_jitter_never_restarts_and_time_always_rises(seed):
    steps, times = zip(*run(jittered(START + np.arange(3000) / 30, seed)), strict=True)
    assert steps.count(Step.RESTART) == 1 and steps.count(Step.SKIP) < 300
    assert np.diff(np.array(times)[np.array(steps) != Step.SKIP]).min() > 0.005


@pytest.mark.parametrize(
    ("stamps", "missed"),
    [
        (np.delete(EVEN, [5, 6, 7, 40]), 4),
        (np.repeat(EVEN, 2), 0),
        (EVEN[[0, 2, 1, *range(3, 90)]], 0),
        (0 * EVEN, 0),
        (in_bursts(EVEN), 0),
        *((jittered(EVEN, seed), 0) for seed in SEEDS),
    ],
)
def test_only_frames_that_were_lost_count_as_missed(stamps, missed):
    assert missed_frames((stamps * 1e9).astype(int).tolist(), 0) == missed


@pytest.fixture(scope="module")
def clip():
    return list(demo_clip(sensor="kinect", seconds=1.5))


def follow(clip, order, stamps):
    tracker = HeadTracker(clip[0].camera)
    return {
        n: tracker.update(clip[n].depth, stamp) for n, stamp in zip(order, stamps, strict=False)
    }


def test_each_image_twice_gives_the_poses_of_each_once(clip):
    once = follow(clip, range(45), EVEN)
    twice = follow(clip, np.repeat(range(45), 2), np.repeat(EVEN, 2))
    for n in range(45):
        np.testing.assert_array_equal(once[n][0].rotation, twice[n][0].rotation)


SWAPPED = [*range(20), 21, 20, *range(22, 45)]


@pytest.mark.parametrize(
    ("order", "stamps", "most_skipped"),
    [
        (SWAPPED, EVEN[SWAPPED], 1),
        (range(45), np.where(np.arange(90) == 20, 0, EVEN), 1),
        (range(45), jittered(EVEN, 0), 4),
        (range(45), 0 * EVEN, 0),
        (range(45), in_bursts(EVEN), 0),
    ],
    ids=["swapped", "a stray zero", "jitter", "always zero", "bursts"],
)
def test_bad_stamps_cost_neither_the_id_nor_the_pose(clip, order, stamps, most_skipped):
    sound, found = follow(clip, range(45), EVEN), follow(clip, order, stamps)
    pairs = [(heads[0], sound[n][0]) for n, heads in found.items() if heads]
    assert len(pairs) >= 45 - most_skipped and {head.id for head, _ in pairs} == {1}
    apart = [np.linalg.norm(one.rotation - other.rotation) / np.sqrt(2) for one, other in pairs]
    print(np.degrees(max(apart)))
    assert np.degrees(max(apart)) < 2
