"""Short seeded cuts of the accuracy suite. Each limit is under twice what was measured."""

from dataclasses import replace

import pytest
from stage import CAMERA

from headpose_ros import HeadTracker
from headpose_ros.evaluation.accuracy import scenes, scores
from headpose_ros.evaluation.accuracy.runs import prolonged, track


@pytest.fixture(scope="module")
def tracker():
    return HeadTracker(CAMERA)


def runs(tracker, data, scene, identities, seconds):
    clips = (scenes.SCENES[scene](scenes.Take(data, identity)) for identity in identities)
    return [track(tracker, list(replace(clip, seconds=seconds))) for clip in clips]


@pytest.mark.parametrize(
    ("scene", "most_deg", "most_mm"),
    [("0.6 m", 1.2, 3), ("1.0 m", 3, 8), ("1.5 m", 4.5, 13)],
)
def test_a_d435s_error_is_small_and_inside_the_covariance(tracker, data, scene, most_deg, most_mm):
    figures = scores.errors(runs(tracker, data, scene, range(3), 1.5))
    assert figures["misses"] == 0
    assert figures["relative MAE °"] < most_deg and figures["relative mm"] < most_mm
    assert figures["inside 95% region %"] >= 90
    assert figures["median NEES"] > 1.2  # or a huge covariance would pass


def test_the_back_of_a_head_is_not_wrong_by_many_sigmas(tracker, data):
    figures = scores.last_poses(runs(tracker, data, "turned away", (2, 5, 23, 34), 1.0))
    assert figures["reported %"] == 100 and figures["worst sigma"] < 4


def test_an_empty_chair_is_no_lasting_head(tracker, data, monkeypatch):
    monkeypatch.setattr(scenes, "CHAIR_DRAWS", 20)
    chairs = (list(scenes.empty_chair(scenes.Take(data, identity))) for identity in range(6))
    figures = scores.false_episodes([track(tracker, prolonged(draws, 5)) for draws in chairs])
    assert figures["frames with a head %"] <= 0.5 and figures["longest s"] < 0.5
