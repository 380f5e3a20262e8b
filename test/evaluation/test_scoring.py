from dataclasses import replace

import numpy as np
import pytest

from headpose_ros import Camera, Head
from headpose_ros.evaluation.scoring import score_frames, summarise
from headpose_ros.evaluation.truth import TruthFile
from headpose_ros.geometry.pose import Pose
from headpose_ros.recordings.frame import Frame
from headpose_ros.tracking.angles import FACING, head_angles


def frame_at(milliseconds):
    camera = Camera(9, 9, 4, 4, 8, 8)
    return Frame(np.zeros((8, 8), np.uint16), milliseconds * 10**6, camera, "eye")


def head_at(x):
    return Head(7, np.array([x, 0, 1]), FACING, np.eye(6), 1.0)


@pytest.fixture
def truth(tmp_path):
    def truth(*rows, fixed_frame=""):
        path = tmp_path / "truth.csv"
        path.write_text("\n".join(["stamp,frame_id,id,x,y,z,yaw_rad,pitch_rad,roll_rad", *rows]))
        return TruthFile(path, fixed_frame)

    return truth


def test_motion_capture_is_interpolated_but_not_across_a_drop_out(truth):
    file = truth("0.000,eye,1,0,0,1,0,0,0", "0.020,eye,1,0.4,0,1,0.8,0,0", "0.2,eye,1,0,0,1,0,0,0")
    pose = file.at(frame_at(5))[1]
    assert (pose.position[0], head_angles(pose.rotation).yaw) == pytest.approx((0.1, 0.2))
    assert [len(file.at(frame_at(time))) for time in (-5, 20, 100, 200, 210)] == [0, 1, 0, 1, 0]


def test_truth_in_the_fixed_frame_is_seen_from_the_camera(truth):
    frame = replace(frame_at(0), camera_pose=Pose(np.array([5, 0, 0]), FACING))
    pose = truth("0.000,world,1,5,0,-1,0,0,0", fixed_frame="world").at(frame)[1]
    np.testing.assert_allclose(pose.position, [1, 0, 0])
    np.testing.assert_allclose(pose.rotation, np.eye(3), atol=1e-12)


@pytest.mark.parametrize(
    ("row", "cause"),
    [("0,world,1,0,0,1,0,0,0", "in frame world"), ("0,eye,1,0,0,800,0,0,0", "must be in metres")],
)
def test_truth_that_would_be_misread_is_refused(truth, row, cause):
    with pytest.raises(ValueError, match=cause):
        truth(row).at(frame_at(0))


def test_each_person_is_scored_apart(truth):
    file = truth("0,eye,1,0,0,1,0.1,0,0", "0,eye,2,1,0,1,0,0,0", "0,eye,3,2,0,1,0,0,0")
    tracked = [(frame_at(0), [head_at(1.01), head_at(0), head_at(9)])]
    summary = summarise(score_frames("run", tracked, file, head_angles))
    yaws = {name: one["raw"]["yaw_deg"] for name, one in summary["sequences"].items()}
    assert yaws == {"run #1": 5.7296, "run #2": 0, "run #3": None}
    assert (summary["overall"]["frames"], summary["overall"]["misses"]) == (3, 1)


def test_a_lone_truth_does_not_pick_the_head_that_suits_it(truth):
    tracked = [(frame_at(0), [head_at(1), head_at(0)])]
    (score,) = score_frames("run", tracked, truth("0,eye,1,0,0,1,0,0,0"), head_angles)
    assert score.raw.mean_position_mm == 1000


def test_one_of_several_people_keeps_their_head_through_anothers_drop_out(truth):
    file = truth("0,eye,2,1,0,1,0,0,0", "1,eye,1,0,0,1,0,0,0")
    (score,) = score_frames("run", [(frame_at(0), [head_at(0), head_at(1)])], file, head_angles)
    assert score.raw.mean_position_mm == 0


def test_truth_on_another_clock_is_an_error(truth):
    with pytest.raises(ValueError, match="no frame has a true pose"):
        score_frames("run", [(frame_at(0), [])], truth("9,eye,1,0,0,1,0,0,0"), head_angles)
