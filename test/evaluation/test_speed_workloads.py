"""That the benchmark times what it says. Its figures are asserted nowhere."""

import numpy as np
import pytest

from headpose_ros.evaluation.speed.benchmark import Row
from headpose_ros.evaluation.speed.facemesh import start_facemesh
from headpose_ros.evaluation.speed.workloads import Workload, in_metres, newcomer_delay_s
from headpose_ros.settings import Settings
from headpose_ros.simulation.clips import demo_clip


@pytest.fixture(scope="module")
def face():
    return list(demo_clip(sensor="kinect", seconds=0.2))


def test_a_workload_plays_on_past_its_clip(face):
    assert len(Workload("face", in_metres(face), 1, restart_every=9).time_frames(20)) == 20


@pytest.mark.parametrize("heads", [0, 4])
def test_a_workload_refuses_to_time_a_wrong_answer(face, heads):
    with pytest.raises(ValueError, match=f"reports 1 heads and not {heads}"):
        Workload("face", face, heads, restart_every=100).time_frames(20)


def test_a_workload_with_colour_refuses_to_time_depth_alone(data):
    frames = list(demo_clip(distance_m=2.0, seconds=0.1, color=True))
    assert len(Workload("far", frames, 1, restart_every=100).time_frames(10)) == 10
    with pytest.raises(ValueError, match="colour changes nothing"):
        Workload("far", frames, 1, 100, Settings(color=False))


def test_a_newcomer_who_never_comes_is_never_found(face):
    empty = list(demo_clip(sensor="kinect", seconds=0.1, people=0))
    assert newcomer_delay_s(empty, empty) == np.inf
    assert newcomer_delay_s(empty, face * 5) < 1


def test_a_target_is_judged_on_the_ratio():
    peer = Row("peer", 3.0, "ms")
    assert [Row("ours", ms, "ms", peer, 1 / 3).is_met for ms in (0.9, 1.1)] == [True, False]
    assert peer.is_met is None


def test_a_peer_that_cannot_start_says_why():
    with (
        pytest.raises(ValueError, match="FaceMesh did not run"),
        start_facemesh("false", []),
    ):
        pass
