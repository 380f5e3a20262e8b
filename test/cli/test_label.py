from dataclasses import replace

from headpose_ros.formats.pose_table import read_poses
from headpose_ros.recordings.bag_writer import write_bag
from headpose_ros.recordings.reader import read_recording


def blank(frame):
    return replace(frame, depth=frame.depth * 0)


def test_labels_are_near_the_truth_and_skip_frames_without_a_head(headpose, bag, tmp_path):
    frames = list(read_recording(bag))
    write_bag(tmp_path / "run", [*frames[:10], *map(blank, frames[10:13]), *frames[13:]])
    assert headpose("label", tmp_path / "run").status == 0
    labels = tmp_path / "run.labels.csv"
    stamps = set(read_poses(labels).stamps_ns.tolist())
    assert len(stamps) >= 20
    assert stamps <= {frame.stamp_ns for frame in frames[:10] + frames[13:]}
    tolerances = ["--max-mm", 15, "--max-deg", 6, "--max-unmatched", 10]
    assert headpose("compare", bag / "truth.csv", labels, *tolerances).status == 0


def test_a_recording_of_nobody_gives_no_file(headpose, bag, tmp_path):
    write_bag(tmp_path / "run", [blank(next(read_recording(bag)))])
    assert "none of the 1 frames" in headpose("label", tmp_path / "run").err
    assert not (tmp_path / "run.labels.csv").exists()
